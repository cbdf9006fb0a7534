import json

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from support.hand_tracks import track, walkers
from support.scenarios import evolved, write_raster

import workbench as wb

HOSTILE = ["</script><b>bold</b>", "=1+1", "{x} $$y$$"]


def test_a_run_against_collars_in_a_browser(page, workbench, tmp_path):
    run = evolved(
        {"landscape.forage": write_raster("forage.tif", np.full((60, 60), 80)), "season.days": 20}, out="run.nc"
    )
    fixes = walkers(3, 199, 0.5).fixes
    on_map = fixes["id"] == 0  # a third of the fixes
    x, y = fixes["x"] / 100 + np.where(on_map, 582_300, 600_000), fixes["y"] / 100 + 5_739_700
    fixes.assign(id=np.array(HOSTILE)[fixes["id"]], x=x, y=y).to_csv("collars.csv", index=False)

    said = json.loads(workbench("analyse collars.csv --crs EPSG:26911 --against run.nc --out report.html --json"))
    real, simulated = said["subjects"]
    lost = int((run.elk["fate"] != "alive").sum())
    assert real["fixes_off_map"] == pytest.approx(2 / 3) and simulated["lost"] == lost > 0
    assert simulated["displacement_mean"] == wb.paths.patterns(run.tracks())["displacement_mean"]

    errors = []
    page.on("pageerror", errors.append)
    page.on("requestfailed", errors.append)
    page.goto((tmp_path / "report.html").as_uri())
    page.wait_for_function("document.body.dataset.drawn", timeout=120_000)
    text = page.locator("body").inner_text()
    assert all(name in text for name in HOSTILE) and page.locator("b").count() == 0
    assert "67% of these fixes" in text and f"{lost} of 20 elk" in text
    assert page.locator(".bk-Figure").count() == page.locator(".figures > div").count() > 30
    assert not errors and not page.outside


@pytest.mark.parametrize("points", [[(0, 0)], [(500, 500)] * 30, [(0, 0), (900, 0)]])
def test_tracks_that_support_little_still_get_a_report(points, tmp_path):
    (side,) = wb.analyse(track(points), tmp_path / "report.html")
    assert side["daily_positions"] == len(points) and side["weibull_shape"] is None
    assert "Modes, from steps and turns" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_report_replaces_only_a_report(workbench, tmp_path):
    (tmp_path / "collars.csv").write_text(
        "animal,when,lon,lat\nA,03/04/2004 07:00,-115.5,51.7\nA,04/04/2004 07:00,-115.5,51.71\n"
    )
    assert "dayfirst" in workbench("describe collars.csv", fails=True)
    assert json.loads(workbench("describe collars.csv --dayfirst --column id=animal --json"))["fixes"] == 2
    (tmp_path / "on.csv").write_text("id;start;end\nA;2004-04-04;\n")
    said = json.loads(workbench("describe collars.csv --dayfirst --deployments on.csv --json"))
    assert said["dropped"] == {"outside_deployment": 1}
    for _ in range(2):
        assert "displacement mean: 1112.6" in workbench("analyse collars.csv --dayfirst --out report.html")
    assert "not a report" in workbench("analyse collars.csv --dayfirst --out on.csv", fails=True)


def test_figures_hold_their_analyses():
    tracks = walkers(6, 80, 0.9)
    (bars,) = wb.plots.daily_displacement(tracks)
    assert bars.dimension_values(1).sum() == pytest.approx(100)
    np.testing.assert_allclose(
        wb.plots.mean_squared_displacement(tracks).Curve.I["y"] * 1e6, wb.paths.mean_squared_displacement(tracks)["msd"]
    )
    always_left = track([(0, 0), (9, 0), (9, 9), (0, 9), (0, 0)])
    petals = wb.plots.turning_angles(always_left).Polygons.I
    assert petals.range("x")[0] == pytest.approx(-np.sqrt(24)) and petals.range("x")[1] == pytest.approx(0)
    stays = wb.paths.residence_time(tracks, 300)
    dots = wb.plots.along_track(tracks, stays)
    assert pd.Series(dots.Points.I["value"]).mean() == pytest.approx(stays.mean() / 3600)
    assert hv.render(dots).renderers


def test_figures_side_by_side_keep_their_own_axes():
    tracks = walkers(6, 80, 0.9)
    figures = wb.plots.quantiles(tracks, tracks) + wb.plots.turning_angles(tracks) + wb.plots.returns(tracks)
    drawn = [figure for figure, *_ in hv.render(figures + wb.plots.daily_displacement(tracks)).children]
    assert len({figure.x_range.id for figure in drawn}) == len({figure.y_range.id for figure in drawn}) == 5
    assert drawn[0].x_range.start > 0  # distances take no room from the turns beside them
