"""Every feature through every interface, on a small and a large synthetic study. On an idle machine:

uv run python -m tests.benchmarks.interfaces [api] [notebook] [command] [dashboard] [compiling] [--only FEATURE]...
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from jupyter_client.manager import run_kernel
from playwright.sync_api import expect
from support.browsing import browser, click, dashboard, status, upload, visitor

import workbench as wb
from workbench.report.topics import TOPICS

SIZES = {  # animals and fixes of each; the preset; and a factor for the rest
    "small": (5, 600, "classroom", 1),
    "large": (40, 10_000, "foothills", 20),
}
ANY_RESULT = ".results table, .results .bk-Figure"
READ = {"elk": "elk = wb.read_tracks('collars.csv')", "run": "run = wb.load_run('run.nc')"}
# What each needs read, its work, and what a notebook then shows.
FEATURES = {
    "evolve": ("", "made = wb.evolve(wb.Scenario.load('study.toml'), progress=False)", "wb.plots.fitness(made)"),
    "open a run": ("", READ["run"], "wb.plots.landscape(run)"),
    "replay": ("run", "replay = run.replay(10)", "wb.plots.season(replay)"),
    "worth of senses": ("run", "found = run.replay().worth()", "wb.plots.worth(found)"),
    "virtual collars": ("run", "found = run.tracks(every='2h')", "wb.plots.tracks(found)"),
    "read tracks": ("", READ["elk"], "wb.plots.tracks(elk)"),
    "save tracks": ("elk", "elk.save('out.csv', overwrite=True)", "elk"),
    "patterns": ("elk", "wb.paths.pattern_intervals(elk)", "wb.plots.redistribution_kernels(elk)"),
    "by radius": ("elk", "found = wb.paths.by_radius(elk)", "wb.plots.by_scale(found, 'visits')"),
    "visits": ("elk", "found = wb.paths.visits(elk, 300, '4h')", "wb.plots.along_track(elk, found)"),
    "phases": ("elk", "found = wb.paths.phases(elk)", "wb.plots.phases(found)"),
    "hidden Markov": ("elk", "found = wb.paths.hidden_markov(elk)", "wb.plots.hidden_markov(found)"),
    "home ranges": ("elk", "found = wb.spaceuse.bridge_density(elk); found.areas()", "wb.plots.spaceuse.ranges(found)"),
    "recursions": ("elk", "found = wb.spaceuse.bridge_density(elk, 'rd')", "wb.plots.spaceuse.density(found['A0'])"),
    "contacts": ("elk", "found = wb.spaceuse.shift_test(elk, 100)", "wb.plots.spaceuse.shift_test(found)"),
    "encounters": ("elk", "found = wb.spaceuse.time_within(elk, 100)", "wb.plots.spaceuse.pairs(found)"),
    "report": ("elk run", "wb.analyse(elk, 'report.html', run)", "None"),
    "walks": (
        "",
        "walk = wb.walks.correlated(500 * {factor}, seed=1)",
        "wb.plots.walks.mean_squared_displacement(walk)",
    ),
    "move lengths": (
        "",
        "found = wb.walks.fit_move_lengths(wb.walks.moves(wb.walks.composite(4 * {factor} ** 2, seed=1)))",
        "wb.plots.walks.model_weights(found)",
    ),
    "search": ("", "race = wb.walks.search(replicates=200 * {factor}, seed=1)", "wb.plots.walks.search_maps(race)"),
    "replicates": (
        "",
        "found = wb.experiments.replicate(wb.Scenario.load('study.toml'), 4, progress=False)",
        "wb.plots.experiments.response(found)",
    ),
}
COMMANDS = {
    "scenario": "scenario study.toml",
    "evolve": "evolve study.toml --out out.nc --overwrite --quiet",
    "open a run": "describe run.nc",
    "read tracks": "describe collars.csv",
    "report": "analyse collars.csv --against run.nc --out report.html",
    "replicates": "sweep study.toml --replicates 4 --out {fresh} --quiet",
}


def prepared(folder, animals, fixes, preset):
    """Foragers that share a range in Alberta, fixed every two hours in degrees; and a run of 20 generations."""
    walk = wb.walks.two_scale(
        animals, fixes - 1, large_scale="home-ranging", step_length=400, patch_step_length=80, patch_radius=300,
        patch_distance=4000, patch_steps=30, interval="2h", seed=1,
    ).fixes  # fmt: skip
    place = {"lon": -115.5 + walk["x"] / 69_000, "lat": 51.7 + walk["y"] / 111_000}
    table = pd.DataFrame({"animal": "A" + walk["id"].astype(str), "time": walk["time"].dt.tz_localize(None), **place})
    folder.mkdir()
    table.to_csv(folder / "collars.csv", index=False, float_format="%.6f")
    scenario = wb.Scenario.preset(preset).updated({"seed": 1, "evolution.generations": 20})
    scenario.save(folder / "study.toml")
    wb.evolve(scenario, out=folder / "run.nc", progress=False)
    return folder


def timed(action, *arguments, **options):
    began = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - began


def reading(needs):
    return "\n".join(READ[name] for name in needs.split())


def in_a_script(folder, factor, feature, env=None):
    """The seconds of a whole script, and of the same work again on files read afresh."""
    needs, work, _ = FEATURES[feature]
    once = f"{reading(needs)}\nbegan = time.time()\n{work.format(factor=factor)}\nprint(time.time(), began)\n"
    code, began = "import time, workbench as wb\n" + once * (1 if env else 2), time.time()
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, env=env, capture_output=True, text=True, check=True)
    first, *_, ended, again = map(float, ("0 " + done.stdout).split()[1:] * (2 if env else 1))
    return first - began, ended - again


def api(folder, factor, features):
    for feature in features:
        yield feature, dict(zip(("script", "again"), in_a_script(folder, factor, feature), strict=True))


def compiling(folder, factor, features):
    for feature in features if factor == 1 else ():
        with tempfile.TemporaryDirectory() as cache:
            seconds, _ = in_a_script(folder, factor, feature, os.environ | {"NUMBA_CACHE_DIR": cache})
        yield feature, {"first ever": seconds}


def notebook(folder, factor, features):
    """One kernel does them all, and each cell ends with its figure."""
    with run_kernel(kernel_name="python3", cwd=folder, extra_arguments=["--log-level=ERROR"]) as kernel:

        def cell(code):
            reply = kernel.execute(code, reply=True, timeout=900)["content"]
            assert reply["status"] == "ok", reply["evalue"]

        yield "first figure", {"cell": timed(cell, "import workbench as wb\nwb.plots.tracks(wb.walks.square())")}
        for feature in features:
            needs, work, shown = FEATURES[feature]
            cell(reading(needs) or "pass")
            yield feature, {"cell": timed(cell, f"{work.format(factor=factor)}\n{shown}")}


def command(folder, factor, features):
    for feature, line in COMMANDS.items():
        if feature in features or features == list(FEATURES):
            words = [sys.executable, "-m", "workbench", *line.format(fresh=time.time_ns()).split()]
            yield feature, {"command": timed(subprocess.run, words, cwd=folder, capture_output=True, check=True)}


def served(folder, factor, features):
    """From a click to the last figure of its answer, in a browser on the same machine."""
    began = time.perf_counter()
    with dashboard(folder, folder / "run.nc", stdout=subprocess.DEVNULL) as server, browser() as chromium:
        page = visitor(chromium)
        page.goto(server.url)
        expect(status(page)).to_contain_text("Generation 20")
        yield "start the server", {"dashboard": time.perf_counter() - began}

        def answered(action, shown):
            action()
            expect(page.locator(shown).filter(visible=True).first).to_be_visible()
            expect(page.get_by_text("Working…").filter(visible=True)).to_have_count(0, timeout=600_000)

        def topic(name):
            click(page, name)
            expect(page.locator(".topic").filter(visible=True)).to_contain_text(name)

        for tab, shown in ("Inspect", ".elk"), ("Walks", ".topic h2"), ("Analyse", ".results li"):
            yield f"open {tab}", {"dashboard": timed(answered, lambda tab=tab: click(page, tab), shown)}
        dropped = lambda: upload(page, "Collar files", folder / "collars.csv")  # noqa: E731
        yield "read tracks", {"dashboard": timed(answered, dropped, ".results h3:text('collars.csv')")}
        for name in list(TOPICS)[1:]:
            yield name, {"dashboard": timed(answered, lambda name=name: topic(name), ANY_RESULT)}


PARTS = {"api": api, "notebook": notebook, "command": command, "dashboard": served, "compiling": compiling}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--only", action="append", choices=list(FEATURES))
    asked, seconds = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as scratch:
        for size, (animals, fixes, preset, factor) in SIZES.items():
            folder = prepared(Path(scratch) / size, animals, fixes, preset)
            for part in asked.parts:
                for feature, found in PARTS[part](folder, factor, asked.only or list(FEATURES)):
                    print(size, feature, found, file=sys.stderr)
                    seconds.setdefault(feature, {}).update({(size, how): value for how, value in found.items()})
    print(pd.DataFrame.from_dict(seconds, orient="index").to_string(float_format="{:.2f}".format, na_rep=""))
