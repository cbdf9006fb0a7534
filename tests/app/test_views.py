"""The views' state, without a browser: nothing goes stale, and no work is lost."""

import holoviews as hv
import pytest
from bokeh.core.property.bases import validation_on
from support.scenarios import assert_same, evolved, small
from support.views import evolve, settled, type_in, view_of

import workbench as wb
from workbench.app import AnalyseView, InspectView, LiveView
from workbench.app.session import background, uploads
from workbench.app.session.limits import Limits
from workbench.app.session.session import Session, Setup
from workbench.runs import Replay, Run
from workbench.runs.snapshot import Viewport


@pytest.fixture
def live(tmp_path):
    return view_of(Session(Setup(small(), "study", Limits(elk=30)), tmp_path))


def test_bokeh_goes_on_validating_for_other_threads_while_holoviews_updates_a_figure(live):
    pipe = hv.streams.Pipe([(0, 1), (1, 2)])
    plot, seen = hv.renderer("bokeh").get_plot(hv.DynamicMap(hv.Curve, streams=[pipe])), []
    plot.handles["source"].on_change("data", lambda attr, old, new: seen.append(validation_on()))
    pipe.send([(0, 3), (1, 4)])
    assert seen == [True]


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [("grass.fibre", "35, 55, 70", (35, 55, 70)), ("release.points", "[900, 800]", ((900, 800),))],
)
def test_a_run_starts_after_a_list_is_typed(live, name, text, value):
    type_in(live, name, text)
    assert evolve(settled(live), 1).scenario.to_dict()[name] == value


@pytest.mark.parametrize(("slip", "said"), [("2o", "whole number"), ("200", "up to 30 elk")])
def test_mending_a_slip_keeps_the_run(live, slip, said):
    run = evolve(live, 2)
    type_in(live, "evolution.elk", slip)
    with pytest.raises(wb.WorkbenchError, match=said):
        settled(live).start()
    type_in(live, "evolution.elk", "20")
    assert evolve(settled(live), 1) is run and run.generations == 3 and live._scenario_controls._name.value == "study"


def test_reset_drops_a_change_that_is_still_being_opened(live):
    type_in(live, "evolution.elk", "25")
    live.reset()
    assert len(evolve(settled(live), 1).elk) == 20


def test_figures_are_marked_as_old_while_the_settings_are_refused(live):
    evolve(live, 1)
    type_in(live, "evolution.elk", "200")
    live._map_controls.colouring.value = "fitness"  # which takes the alert away
    assert "have not been applied" in settled(live)._status.object
    live.reset()
    assert "have not been applied" not in settled(live)._status.object


def test_day_by_day_plays_the_first_last_and_every_twentieth_season_and_changes_nothing(monkeypatch):
    monkeypatch.setattr(background, "DAYS_A_SECOND", 1000)
    monkeypatch.setattr(background, "LONGEST_REST", 0.001)
    seen, picture = set(), Replay.snapshot
    monkeypatch.setattr(
        Replay, "snapshot", lambda self, viewport: seen.add((self.generation, viewport.day)) or picture(self, viewport)
    )
    watched = background.Background(Run.start(small({"evolution.generations": 45})), Viewport())
    watched.day_by_day = True
    watched.start()
    assert_same(watched.wait(), evolved({"evolution.generations": 45}))
    assert {number for number, day in seen if day is not None} == {1, 20, 40, 45}
    assert len({day for number, day in seen if number == 20}) > 4 and {(20, 0), (20, 8)} <= seen


def test_a_page_that_gave_way_does_not_pause_the_next(live):
    live.close()
    live.session.background.pace = 0.01
    live.session.background.start()
    live.close()  # as its session expires
    assert live.session.background.running
    live.pause()


def test_inspect_takes_the_generation_that_was_clicked_and_later_the_fittest(live):
    evolve(live, 2)
    inspect, background = InspectView(live.session), live.session.background
    background.start(2)  # the worker gets ahead of the page
    run = background.wait()
    live._pick(weakest := run.replay(2).elk["fitness"].idxmin())
    inspect.opened()
    assert (settled(inspect)._replay.generation, inspect._elk.value) == (2, weakest)

    inspect._generation.value = 1
    settled(inspect).opened()  # back from another tab
    assert settled(inspect)._replay.generation == 1
    inspect._elk.value = run.replay(1).elk["fitness"].idxmin()
    evolve(live, 1)
    settled(inspect).opened()
    assert (settled(inspect)._replay.generation, inspect._elk.value) == (5, run.elk["fitness"].idxmax())


@pytest.mark.slow
def test_an_elk_that_left_on_its_first_step_can_be_inspected():
    run = evolved({"release.points": [(10, 10)], "evolution.generations": 1})
    elk = run.elk.query("fate == 'left_map' and decisions == 1").index[0]
    view = settled(InspectView(run, elk=elk))
    assert not view.alert.visible and f"Elk {elk} left the map" in view._about.object
    assert f"On day 0 at 07:00, elk {elk} chose" in view._choice.object


def test_the_python_lines_run_when_no_elk_survived(tmp_path, monkeypatch):
    view = LiveView(small({"body.start_fat": 0.1, "landscape.peak_forage": 0.01}))
    assert evolve(view, 1).fitness["survivors"].tolist() == [0]
    monkeypatch.chdir(tmp_path)
    with pytest.warns(UserWarning, match="No elk survived"):
        exec(view._recipe(), {})
    assert (tmp_path / "figures.html").exists()


def test_analyse_shows_nothing_of_what_was_taken_away_and_keeps_saying_why(live):
    evolve(live, 1)
    view = AnalyseView(live.session)
    view.opened()
    view._with_run.value = False
    assert len(settled(view)._results) == 1 and not view._blocks

    for name in "first.csv", "second.csv":
        view._form._received(name, b"id,time,lon,lat\na,03/04/2004,-115,51\na,04/03/2004,-115,51.1")
    settled(view).guarded(view.opened)()
    assert "date order" in settled(view).alert.object
    view._form._remove(0)
    assert {path.name for path in view.session.uploads.iterdir()} == {"second.csv", ".collars.json"}


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.gpx"])
def test_geojson_does_not_pass_under_another_name(tmp_path, name):
    with pytest.raises(wb.WorkbenchError, match="not what its name says"):
        uploads.keep(tmp_path, name, b'{"type": "FeatureCollection", "features": []}', uploads.COLLARS, 1)


def test_real_vector_files_pass(tmp_path, shared):
    for name in "fishers.gpkg", "wolves_date_only.shp", "garmin_two_tracks.gpx":
        assert uploads.keep(tmp_path, name, (shared / "data/forms" / name).read_bytes(), uploads.COLLARS, 1).exists()


def test_a_reloaded_page_still_says_why_its_collar_file_is_not_read(live):
    view = AnalyseView(live.session)
    view._form._received("collars.csv", b"id,time,x,y\na,2004-05-01,500000,5700000")
    view._form._boxes["crs"].value = "+proj=utm +zone=11"
    again = AnalyseView(live.session)
    again.guarded(again.opened)()
    assert "as a code" in settled(again).alert.object
    (live.session.uploads / ".collars.json").write_text("")
    assert AnalyseView(live.session)._form.paths == []


def test_inspects_python_lines_run_for_the_elk_that_it_chose_itself(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(settled(InspectView(run))._recipe(), {})
    assert (tmp_path / "figures.html").exists()
