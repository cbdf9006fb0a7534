"""Each view's main journey, served."""

import re
import runpy

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browsing import (
    alert,
    choose,
    click,
    dashboard,
    download,
    drawn,
    enter,
    generation,
    layer,
    listed_runs,
    on_the_map,
    show_run,
    slide,
    status,
    unfold,
    until,
    upload,
    visitor,
)
from support.ranging import fixes_of, residents
from support.scenarios import assert_same, evolved, small, write_raster

import workbench as wb

STUDY = {"evolution.generations": 2000, "season.days": 12, "landscape.edge": "barrier"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    small(STUDY).save(folder / "study.toml")
    with dashboard(folder, folder / "study.toml", "--max-upload", "1") as process:
        yield process.url


@pytest.fixture
def page(chromium, served):
    page = visitor(chromium)
    page.goto(served)
    expect(status(page)).to_contain_text("Ready")  # a study of one's own waits
    yield page
    assert not page.outside and not page.errors


def step(page, count):
    done = generation(page)
    for number in range(done + 1, done + count + 1):
        click(page, "Step")
        expect(status(page)).to_contain_text(f"Paused · Generation {number} of")


def remade(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    return runpy.run_path(download(page, "Python (.py)"))


def test_run_pause_download_and_reset(page, tmp_path, monkeypatch):
    choose(page, "Speed", "10 gen. a second")
    click(page, "Run")
    expect(status(page)).to_contain_text(re.compile("Running.*mean fitness"))
    click(page, "Pause")
    expect(status(page)).to_contain_text("Paused")
    run = wb.load_run(download(page, "Run (.nc)"))
    expect(status(page)).to_contain_text(f"Generation {run.generations} of")
    assert_same(run, wb.evolve(run.scenario.updated({"evolution.generations": run.generations}), progress=False))
    assert drawn(page, "Mean", "fitness")[::-1] == pytest.approx(run.fitness["mean"].tolist(), rel=1e-6)
    assert drawn(page, "Elk", "x") == pytest.approx(run.tracks().fixes.groupby("id")["x"].last().tolist())
    grass = run.replay().grass(12).sum("grass_class").values[::-1].ravel()
    shades = page.evaluate("s => [...s]", layer_image(page))
    assert np.corrcoef(shades, grass)[0, 1] > 0.999
    expect(page.locator(".patterns")).to_contain_text(f"{wb.paths.patterns(run.tracks())['displacement_mean']:.3g}")
    assert pd.read_csv(download(page, "Fitness (.csv)"))["best"].tolist() == pytest.approx(run.fitness["best"].tolist())
    assert wb.Scenario.load(download(page, "Scenario (.toml)")) == run.scenario
    assert "Fat" in download(page, "Figures (.html)").read_text(encoding="utf-8")
    assert_same(remade(page, tmp_path, monkeypatch)["run"], run)

    click(page, "Reset")
    expect(status(page)).to_contain_text("Generation 0 of")
    page.reload()
    show_run(page, f"Run 1: study.toml {run.generations} of 2,000 generations")
    expect(status(page)).to_contain_text(f"Generation {run.generations} of")
    click(page, "Delete")
    click(page, "Delete Run 1")
    expect(listed_runs(page)).to_have_text(["Run 2: study.toml not started"])


def layer_image(page):
    return page.evaluate_handle("Bokeh.documents[0].get_model_by_name('layer').data_source.data.image[0]")


def test_settings_comparing_scrubbing_and_playing(page):
    step(page, 3)
    enter(page, "Elk", "many")
    expect(alert(page)).to_contain_text("“Elk” must be a whole number")
    click(page, "Run")
    expect(alert(page)).to_contain_text("not 'many'")
    enter(page, "Generations", "1,000")
    page.get_by_role("textbox", name="Elk").fill("15")
    click(page, "Step")  # straight from the field
    expect(status(page)).to_contain_text(re.compile("Generation 1 of 1,000.*15 elk"))
    expect(listed_runs(page)).to_contain_text(["Run 2: study.toml, Elk 15", "Run 1: study.toml"])
    choose(page, "Compare with", "Run 1: study.toml")
    expect(page.locator(".patterns")).to_contain_text("Run 1, at generation 3, has Elk 20.")
    assert len(drawn(page, "Other run", "fitness")) == 3

    step(page, 3)
    slide(page, "Generation", "ArrowLeft", "ArrowLeft")
    expect(status(page)).to_contain_text("Generation 2 of")
    slide(page, "Day", "Home")
    run = wb.evolve(small(STUDY | {"evolution.elk": 15, "evolution.generations": 2}), progress=False)
    starts = run.tracks(survivors_only=False).fixes.groupby("id")["x"].first().tolist()
    until(lambda: drawn(page, "Elk", "x") == pytest.approx(starts))
    click(page, "Play season")
    expect(page.get_by_text("Day: 12")).to_be_visible()
    expect(page.get_by_role("button", name="Play season")).to_be_visible()


def test_a_zoom_shows_single_cells_and_survives_frames(page):
    choose(page, "Scenario", "patchy")
    expect(status(page)).to_contain_text("100 elk")
    until(lambda: layer(page, "layer", "data_source.data.dw[0] / 28.5") > 800)
    page.mouse.move(*on_the_map(page, 12_000, 12_000))
    page.mouse.wheel(0, -600)
    cell = "data_source.data.dw[0] / Bokeh.documents[0].get_model_by_name('layer').data_source.data.image[0].shape[1]"
    until(lambda: layer(page, "layer", cell) == pytest.approx(28.5))
    before = on_the_map(page, 12_500, 12_500)
    choose(page, "Map", "Grazing")
    choose(page, "Paths", "By fitness")
    step(page, 2)
    assert on_the_map(page, 12_500, 12_500) == pytest.approx(before, abs=2) and layer(page, "Fittest", "visible")


def test_click_an_elk_ask_it_why_and_blind_the_herd(page, tmp_path, monkeypatch):
    click(page, "Inspect")
    expect(page.get_by_text("No elk has lived yet")).to_be_visible()
    click(page, "Evolve")
    step(page, 2)
    replay = wb.evolve(small(STUDY | {"evolution.generations": 2}), progress=False).replay()
    ends = replay.tracks().fixes.groupby("id")[["x", "y"]].last().drop_duplicates(keep=False)
    elk = ends.index[np.hypot(*(ends - 900).to_numpy().T).argmin()]
    page.mouse.click(*on_the_map(page, *ends.loc[elk]))
    expect(page.locator(".elk")).to_contain_text(f"Elk {elk} survived · {replay.elk['fat'][elk]:.1f} kg of fat")
    click(page, "One decision")
    slide(page, "Day", "ArrowRight", "ArrowRight")
    expect(page.locator(".decision")).to_contain_text(repr(replay.decisions(elk, 2)[0]))
    slide(page, "Decision", "ArrowRight")
    expect(page.locator(".decision")).to_contain_text(repr(replay.decisions(elk, 2)[1]))
    click(page, "What a sense is worth")
    click(page, "Far vision")
    mean = replay.blinded("far vision").elk["fitness"].mean()
    expect(page.locator(".worth").get_by_role("row", name="Blind to far vision")).to_contain_text(f"{mean:.3g}")
    assert pd.read_csv(download(page, "Its days (.csv)"))["fat"].tolist() == pytest.approx(
        replay.diary(elk)["fat"].tolist()
    )
    assert repr(remade(page, tmp_path, monkeypatch)["decision"]) == repr(replay.decisions(elk, 2)[1])


def test_rasters_and_saved_runs_are_uploaded_and_bad_files_explained(page, tmp_path):
    name = "&lt;b&gt;{x}.tif"  # Windows allows no < in a name
    raster = write_raster(tmp_path / name, [[1, 0] * 30] * 60)
    saved = evolved({"landscape.risk": raster}, out=tmp_path / "run.nc")
    saved.scenario.save(tmp_path / "study.toml")
    (tmp_path / "large.nc").write_bytes(bytes(1_500_000))
    (tmp_path / "cut.nc").write_bytes((tmp_path / "run.nc").read_bytes()[:9000])

    unfold(page, "Open a saved")
    upload(page, "A run", tmp_path / "large.nc")
    expect(page.get_by_text("File is too large").first).to_be_visible()
    upload(page, "A run", tmp_path / "cut.nc")
    expect(alert(page)).to_contain_text(re.compile("^cut.nc is not a saved run"))
    upload(page, "A run", tmp_path / "study.toml")
    expect(alert(page)).to_contain_text(f"There is no file '{name}'")  # though it is there, on the server's disk
    unfold(page, "Your own maps")
    upload(page, "predation risk", raster)
    expect(status(page)).to_contain_text(f"risk: {name}")

    upload(page, "A run", tmp_path / "run.nc")
    expect(status(page)).to_contain_text("Finished · Generation 6 of 6")
    enter(page, "Generations", "3")
    expect(alert(page)).to_contain_text("already has 6")
    enter(page, "Generations", "9")
    choose(page, "Speed", "Full speed")
    click(page, "Run")
    expect(status(page)).to_contain_text("Finished · Generation 9 of 9")
    taken = download(page, "Run (.nc)")
    assert_same(wb.load_run(taken), saved.resume(9, progress=False))
    assert b"visitor-" not in taken.read_bytes() + download(page, "Scenario (.toml)").read_bytes()


def test_a_collar_file_is_settled_and_set_beside_the_run(page, tmp_path, monkeypatch):
    click(page, "Analyse")
    expect(page.get_by_text("Drop collar files")).to_be_visible()
    rows = [f"=1+1<i>,{day:02}/{month:02}/2004 07:00,-115.5{day},51.7{month}" for month in (3, 4) for day in (3, 4)]
    (tmp_path / "collars.csv").write_text("\n".join(["id,time,lon,lat", *rows, "=1+1<i>,05/05/2004 07:00,,"]))
    upload(page, "Collar files", tmp_path / "collars.csv")
    expect(alert(page)).to_contain_text("the date order")
    choose(page, "Date order", "Day first")
    expect(page.locator(".results")).to_contain_text("1 animal and 4 fixes")
    expect(page.locator(".results")).to_contain_text("1 with no position")
    click(page, "Evolve")
    step(page, 1)
    click(page, "Analyse")
    click(page, "Scale of observation")
    expect(page.locator(".results h3")).to_have_text(["collars.csv", "Simulated, generation 1", "Side by side"])
    expect(page.locator(".results").get_by_text("=1+1<i>")).to_be_visible()
    assert "\n'=1+1<i>," in download(page, "Steps and turns by animal: collars.csv (.csv)").read_text(encoding="utf-8")
    for topic, said in ("Modes, from steps and turns", "Steps (%)"), ("Home ranges", "95% area (km²)"):
        click(page, topic)
        expect(page.locator(".results")).to_contain_text(said)
    assert len(remade(page, tmp_path, monkeypatch)["tracks"].fixes) == 4 and (tmp_path / "report.html").exists()
    page.reload()
    click(page, "Analyse")
    expect(page.locator(".results")).to_contain_text("1 animal and 4 fixes")  # and so still day first


def test_fixes_of_several_files_are_restored_and_set_aside(page, tmp_path, monkeypatch):
    for name, (x, y) in zip("AB", residents(2, 300).swapaxes(0, 1), strict=True):
        x[100] += 30_000
        fixes_of(name, range(300), x + 5e5, y + 57e5, crs="EPSG:32611").to_csv(tmp_path / f"{name}.csv", index=False)
    results = page.locator(".results")
    click(page, "Analyse")
    upload(page, "Collar files", tmp_path / "A.csv", tmp_path / "B.csv")
    expect(results).to_contain_text("2 animals and 598 fixes")
    assert pd.read_csv(download(page, "Fixes set aside (.csv)"))["reason"].tolist() == ["spike"] * 2
    unfold(page, "Which fixes count")
    click(page, "Restore")
    expect(results).to_contain_text("2 animals and 600 fixes")
    expect(page.get_by_role("button", name="Restore", exact=True)).to_be_disabled()
    enter(page, "To", "2020-01-01")
    click(page, "Set aside")
    expect(results).to_contain_text("2 animals and 552 fixes")
    for label, text in ("East", "530"), ("North", "5700"), ("Radius", "2000"):
        enter(page, label, text)
    click(page, "Set aside")
    expect(results).to_contain_text("2 animals and 550 fixes")
    assert remade(page, tmp_path, monkeypatch)["tracks"].reading.dropped == {"by_user": 50}
    page.reload()
    click(page, "Analyse")
    expect(results).to_contain_text("2 animals and 550 fixes")
    page.get_by_role("button", name="Undo").nth(1).click()
    expect(results).to_contain_text("2 animals and 598 fixes")
    page.get_by_role("button", name="Remove").first.click()
    expect(results).to_contain_text("1 animal and 299 fixes")


def test_walks_follow_their_sliders_and_searchers_race(page, tmp_path, monkeypatch):
    click(page, "Walks")
    choose(page, "Walk", "Biased")
    slide(page, "Mean cosine of headings", "End")
    expect(page.locator(".topic")).to_contain_text("Biased")
    until(lambda: pd.read_csv(download(page, "Spread (.csv)"))["msd"].iloc[-1] == pytest.approx((500 * 10) ** 2))
    click(page, "Search race")
    expect(page.locator(".topic")).to_contain_text("The race")
    table = pd.read_csv(download(page, "Efficiency (.csv)"))
    assert remade(page, tmp_path, monkeypatch)["race"].efficiency["efficiency"].tolist() == pytest.approx(
        table["efficiency"].tolist()
    )
