"""How results show themselves in a cell."""

import subprocess
import sys

import pandas as pd
from bs4 import BeautifulSoup

import workbench as wb
from workbench.tracks import Reading

MARKUP = "<img src=x> $a$ &amp;"


def shown(result):
    page = BeautifulSoup(result._repr_html_(), "html.parser")
    assert not page.find("img") and "mathjax_ignore" in page.div["class"]
    return page.get_text(" ")


def test_a_scenario_shows_what_was_changed_from_its_preset():
    text = shown(wb.Scenario.preset("classroom").updated({"body.start_fat": 31, "landscape.crs": MARKUP}))
    assert "preset classroom" in text and MARKUP in text and "landscape.rows" not in text
    assert "body.start_fat 31.0 kg 20.0 Fat at release" in " ".join(text.split())


def test_a_run_and_a_replay_show_how_the_herd_fared(run):
    assert "6 of 6 generations" in shown(run) and f"{run.fitness['best'][1]:.4g}" in shown(run)
    assert "0 of 6 generations" in shown(wb.Run.start(run.scenario))
    assert "generation 3" in shown(run.replay(3)) and "alive" in shown(run.replay(3))


def test_tracks_show_their_animals_and_what_was_left_out():
    fixes = pd.DataFrame({"id": MARKUP, "time": pd.date_range("2020", periods=3, tz="UTC"), "x": 0.0, "y": 0.0})
    tracks = wb.Tracks(fixes, "EPSG:26911", reading=Reading(MARKUP, dropped={"no position": 2}, notes=(MARKUP,)))
    text = shown(tracks)
    assert text.count(MARKUP) == 3 and "26911" in text and "no position: 2" in text
    assert "0 fixes" in shown(tracks.where([False] * 3))
    assert len(wb.walks.brownian(5000, 2, seed=1)._repr_html_()) < 5000


def test_showing_loads_no_figures():
    code = (
        "import sys, workbench as wb; wb.Scenario()._repr_html_(); wb.walks.brownian()._repr_html_();"
        "assert not {'holoviews', 'bokeh', 'panel'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
