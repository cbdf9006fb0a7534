"""The live view in a real browser: only there does a blank page show."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from conftest import evolved, small, write_raster
from playwright.sync_api import expect, sync_playwright
from test_runs import assert_same

import workbench as wb

NOTEBOOK = Path(__file__).parents[1] / "notebooks" / "a-first-evolution.ipynb"
SOURCES = """() => Bokeh.documents.flatMap(d => [...d.all_models]).filter(m => m.type == "ColumnDataSource")"""
expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs chromium or google-chrome on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1366, "height": 768})
        page.outside = outside = []  # asked for, and refused: all must work without the internet
        page.route(
            re.compile(r"^https?://(?!localhost|127\.0\.0\.1)"),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        yield page


@contextlib.contextmanager
def server(*arguments, **env):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    line = [sys.executable, "-m", *map(str, arguments), "--port", str(port), "--no-browser"]
    with psutil.Popen(line, env=os.environ | env, stdin=subprocess.DEVNULL) as process:
        try:
            while not (
                listening := [
                    c.laddr for c in process.net_connections() if c.status == "LISTEN" and c.laddr.port == port
                ]
            ):
                assert process.poll() is None
                time.sleep(0.1)
            assert {address.ip for address in listening} == {"127.0.0.1"}
            yield f"http://127.0.0.1:{port}"
        finally:
            for each in [*process.children(recursive=True), process]:
                each.kill()


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def status(page):
    return page.locator(".status").first


def generation(page):
    return int(
        re.search(r"Generation ([\d,]+)", status(page).get_by_text("Generation").inner_text())[1].replace(",", "")
    )


def drawn(page, column):
    """The longest of the browser's own columns of that name."""
    return page.evaluate(f"Math.max(0, ...({SOURCES})().map(s => s.data['{column}']?.length ?? 0))")


def grass_drawn(page):
    return page.evaluate(f"({SOURCES})().find(s => s.data.image).data.image[0].reduce((a, b) => a + b)")


def test_start_pause_save_and_reset(page, tmp_path):
    small({"evolution.generations": 100_000, "season.days": 60, "landscape.edge": "barrier"}).save(
        tmp_path / "study.toml"
    )
    with server("workbench", "serve", tmp_path / "study.toml") as url:
        page.goto(url)
        expect(status(page)).to_contain_text("Ready")
        click(page, "Start")
        expect(status(page)).to_contain_text(re.compile("Running.*mean fitness"))
        click(page, "Pause")
        expect(status(page)).to_contain_text("Paused")
        paused = generation(page)
        with page.expect_download() as download:
            click(page, "Save run")
        run = wb.load_run(download.value.path())
        assert run.generations == paused == generation(page)
        assert drawn(page, "generation") >= min(paused, 1000) and drawn(page, "x") > 60
        assert grass_drawn(page) == pytest.approx(float(run.replay().grass(60).sum()), rel=1e-5)
        assert_same(run, wb.evolve(run.scenario.updated({"evolution.generations": paused}), progress=False))
        for name, said in ("classroom", "80 elk"), ("study.toml", f"Paused · Generation {paused:,} of"):
            page.get_by_label("Scenario").select_option(name)
            expect(status(page)).to_contain_text(said)
        click(page, "Reset")
        expect(status(page)).to_contain_text("Generation 0 of")
        assert not page.outside


def test_a_saved_run_opens_and_goes_on_and_names_stay_text(page, tmp_path):
    name = "&lt;b&gt;{x}.tif"  # Windows allows no < in a name
    evolved({"landscape.risk": write_raster(tmp_path / name, [[1, 0] * 30] * 60)}, out=tmp_path / "run.nc")
    with server("workbench", "serve", tmp_path / "run.nc") as url:
        page.goto(url)
        expect(status(page)).to_contain_text(re.compile("Finished · Generation 6 of 6"))
        expect(status(page)).to_contain_text(name)
        for typed, said, kept in ("3", "already has 6", "6"), ("9", "Generation 6 of 9", "9"):
            page.get_by_label("Generations").fill(typed)
            page.keyboard.press("Enter")
            expect(status(page)).to_contain_text(said)
            expect(page.get_by_label("Generations")).to_have_value(kept)
        click(page, "Start")
        expect(status(page)).to_contain_text("Finished · Generation 9 of 9")
        assert drawn(page, "generation") == 9


def test_the_notebook_draws_while_it_runs_in_jupyterlab(page, tmp_path):
    shutil.copy(NOTEBOOK, tmp_path)
    options = "--ip=127.0.0.1", "--allow-root", "--expose-app-in-browser", "--IdentityProvider.token=test"
    offline = "--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    folders = {
        f"JUPYTER{name}_DIR": str(tmp_path / name) for name in ("_CONFIG", "_RUNTIME", "LAB_SETTINGS", "LAB_WORKSPACES")
    }
    with server("jupyterlab", f"--notebook-dir={tmp_path}", *options, *offline, **folders) as url:
        page.goto(f"{url}/lab/tree/{NOTEBOOK.name}?token=test")
        expect(page.get_by_text("| Idle")).to_be_visible()
        for _ in range(4):
            page.evaluate("jupyterapp.commands.execute('notebook:run-cell-and-select-next')")
        expect(status(page)).to_contain_text(re.compile("Running.*mean fitness"))
        click(page, "Pause")
        expect(status(page)).to_contain_text("Paused")
        assert 0 < drawn(page, "generation") == generation(page) < 200
        click(page, "Start")
        expect(status(page)).to_contain_text("Running")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-below')")
        expect(status(page)).to_contain_text("Finished · Generation 200")
        assert drawn(page, "generation") == 200
        assert page.locator(".status").count() == 1
