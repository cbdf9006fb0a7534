import holoviews as hv
import numpy as np
import panel as pn
import pytest
from support.scenarios import evolved, small, write_raster

import workbench as wb


def test_markdown_panes_work():
    """They break, and with them any page that has one, under linkify-it-py 3.0."""
    assert "hi" in pn.pane.Markdown("hi").get_root().text


def test_figures_hold_the_runs_data(run):
    np.testing.assert_allclose(wb.plots.fitness(run).Curve.Mean["fitness"], run.fitness["mean"], rtol=1e-6)
    last_day = run.tracks().fixes.groupby("id").last()
    np.testing.assert_array_equal(wb.plots.season(run).Scatter.Elk.array(), last_day[["x", "y"]])
    grass = run.replay().grass(3)
    place = grass.sum("grass_class")[5, 9]
    assert wb.plots.vegetation(grass)[float(place.x), float(place.y)] == place


@pytest.mark.parametrize("shape", [(2, 2), (3, 1500), (40, 30)])
def test_maps_of_any_shape_with_holes_are_drawn(shape, tmp_path):
    values = np.random.default_rng(0).random(shape)
    values[0, 0] = np.nan
    run = evolved({"landscape.risk": write_raster(tmp_path / "{a}.tif", values), "release.square": 1})
    for figure in wb.plots.season(run), wb.plots.season(run.release(small())), wb.plots.landscape(run):
        assert hv.render(figure).references()
    view = wb.live(run, start=False)
    assert view.wait().generations == 6
