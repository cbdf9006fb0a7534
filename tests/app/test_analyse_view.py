"""The Analyse and Walks views without a browser: what they show and offer matches their controls."""

import io
import re

import geopandas
import numpy as np
import pandas as pd
import pytest
from support.ranging import fixes_of, hourly, residents
from support.scenarios import evolved, small
from support.views import offered, settled

import workbench as wb
from workbench.app import AnalyseView, WalksView
from workbench.app.session.limits import Limits
from workbench.app.session.session import Session, Setup

AMBIGUOUS = b"id,time,lon,lat\na,03/04/2004,-115,51\na,04/04/2004,-115,51.1"
PLAIN = b"id,time,lon,lat\nb,2004-04-03 07:00,-115,52\nb,2004-04-04 07:00,-115,52.1"
WRONG = b"name,price\nhay,3"


@pytest.fixture
def view(tmp_path):
    return AnalyseView(Session(Setup(small(), "study", Limits()), tmp_path))


def drop(view, name, content):
    view.receiving(view._form._received)(name, content)
    return settled(view)


def remove(view, place):
    view.guarded(lambda: view._form._remove(place))()
    return settled(view)


def months(view):
    fixes = settled(view)._collars.tracks.fixes
    return fixes["time"].dt.month.groupby(fixes["id"]).agg(list).to_dict()


@pytest.mark.parametrize("name", ["wrong.csv", "good.csv", "a.csv"])
def test_a_wrong_file_loses_neither_the_good_one_nor_its_settings(view, name):
    drop(view, "good.csv", AMBIGUOUS)._form._order.value = "Day first"
    drop(settled(view), name, WRONG)
    assert months(view) == {"a": [4, 4]} and "No columns are named" in view.alert.object
    assert "read_tracks('good.csv', dayfirst=True)" in offered(view, "Python (.py)")[1]
    assert months(remove(view, 1)) == {"a": [4, 4]} and not view.alert.visible


def test_a_refused_file_is_still_named_after_the_next_one_arrives(view):
    drop(drop(view, "junk.gpkg", b"junk"), "a.csv", PLAIN)
    assert months(view) == {"b": [4, 4]} and "junk.gpkg" in view.warnings.object
    assert not remove(view, 0).warnings.visible


def test_of_files_dropped_together_only_the_wrong_ones_are_left_out(view):
    for name, content in ("data.csv", WRONG), ("a.csv", PLAIN), ("z.csv", b""), ("b.csv", PLAIN.replace(b"b,", b"c,")):
        view._form._received(name, content)
    assert months(view) == {"b": [4, 4], "c": [4, 4]}
    assert view._form._files._shown == ["data.csv (not read)", "a.csv", "z.csv (not read)", "b.csv"]


def test_settings_stay_for_a_new_file_only_if_they_make_no_difference_to_it(view):
    drop(view, "good.csv", AMBIGUOUS)._form._order.value = "Day first"
    assert months(drop(view, "plain.csv", PLAIN)) == {"a": [4, 4], "b": [4, 4]}
    drop(view, "new.csv", AMBIGUOUS.replace(b"a,", b"c,").replace(b"51", b"53"))
    assert "c" not in months(view) and "Not read yet: new.csv" in view.alert.object
    again = settled(AnalyseView(view.session))
    assert "c" not in months(again) and again._form._consent.visible
    again._form._consent.clicks += 1
    assert months(again)["c"] == [4, 4] and not again.alert.visible


def test_a_file_under_an_old_name_inherits_nothing(view):
    drop(view, "collars.csv", AMBIGUOUS)._form._order.value = "Day first"
    settled(view)._form.screening._end.value = "2004-04-03"
    view._form.screening._setter.clicks += 1
    assert months(drop(view, "collars.csv", AMBIGUOUS)) == {"a": [4]}  # the same file again
    drop(view, "collars.csv", AMBIGUOUS.replace(b"51.1", b"51.2"))
    assert "collars (2).csv" in view.warnings.object
    assert "date order" in remove(view, 0).alert.object and not view._collars
    view._form._order.value = "Month first"
    assert months(view) == {"a": [3, 4]}


def test_fixes_set_aside_are_not_those_of_a_later_animal(view):
    drop(view, "first.csv", PLAIN)._form.screening._end.value = "2004-04-03"
    view._form.screening._setter.clicks += 1
    assert months(drop(view, "second.csv", PLAIN.replace(b"b,", b"c,").replace(b"52", b"53"))) == {
        "b": [4],
        "c": [4, 4],
    }
    assert "set_aside(end='2004-04-03', ids=['b'])" in offered(view, "Python (.py)")[1]


def test_a_shapefile_is_never_mixed_with_the_parts_of_another(view, tmp_path):
    def parts(animal):
        table = pd.read_csv(io.BytesIO(PLAIN)).assign(id=animal)
        points = geopandas.points_from_xy(table.pop("lon") + len(animal), table.pop("lat"), crs=4326)
        geopandas.GeoDataFrame(table, geometry=points).to_file(tmp_path / "elk.shp")
        return {path.name: path.read_bytes() for path in tmp_path.glob("elk.*")}

    for animal in "old", "newer":
        for name, content in sorted(parts(animal).items(), key=lambda part: part[0] != "elk.dbf"):
            drop(view, name, content)
        assert list(months(view)) == ["old"]
    assert [path.name for path in remove(view, 0).session.uploads.iterdir()] == [".collars.json"]


def test_controls_that_do_not_apply_are_disabled_and_not_used(view):
    form = view._form
    assert all(control.disabled for control in [*form._controls.values(), form.screening._setter])
    drop(view, "plain.csv", PLAIN)
    assert [name for name, control in form._controls.items() if control.disabled] == ["sheet", "layer"]
    assert form.screening._restorer.disabled and not form.screening._setter.disabled


@pytest.mark.parametrize(
    ("box", "text"),
    [("timezone", "Edmonton"), ("time_format", "d/m/y"), ("sep", "tab"), ("encoding", "x"), ("crs", "EPSG:1")],
)
def test_a_refused_setting_is_named_as_the_page_names_it(view, box, text):
    control = drop(view, "plain.csv", PLAIN)._form._boxes[box]
    control.value = text
    said = re.sub("<.*?>", "", settled(view).alert.object)
    assert said.lower().startswith(f"the {control.label.lower().removesuffix(' of x and y')} must be") and text in said
    assert not view._collars and not view._downloads._offers


@pytest.mark.slow
def test_downloads_have_their_own_names_and_the_python_lines_draw_the_chosen_animal(tmp_path, monkeypatch):
    view = AnalyseView(hourly(residents(3, 120)))
    view._topic.value = "Home ranges"
    settled(view)._animal.value = "2"
    assert view._working.visible or view._drawn_animal.styles["opacity"] != "1"
    name, table = offered(settled(view), "Home ranges by animal (.csv)")
    assert name == "home-ranges-by-animal.csv" and view._drawn_animal.styles["opacity"] == "1"
    name, content = offered(view, "Home-range outlines (.gpkg)")
    (tmp_path / name).write_bytes(content)
    outlines = geopandas.read_file(tmp_path / name).query("level == 0.95")
    assert outlines.area.to_numpy() / 1e6 == pytest.approx(table["95% area (km²)"].to_numpy(), rel=0.02)

    monkeypatch.chdir(tmp_path)
    offered(view, "Fixes that count (.csv)")[1].save("fixes.csv")
    exec(offered(view, "Python (.py)")[1], {})
    assert "Animal 2: utilisation" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_tracks_given_in_a_notebook_return_when_an_upload_is_removed():
    view = drop(AnalyseView(wb.Tracks(fixes_of("own", [0, 24], 0.0, 0.0))), "plain.csv", PLAIN)
    assert list(months(view)) == ["b"] and list(months(remove(view, 0))) == ["own"]


def test_a_run_that_has_gone_on_is_said_to_have(view):
    view.session.background.start(1)
    view.session.background.wait()
    view.opened()
    assert not settled(view)._update.visible
    view.session.background.start(2)
    view.session.background.wait()
    assert "generation 3" in settled(view)._update.label and view._simulated.name.endswith("generation 1")
    view._update.clicks += 1
    assert not settled(view)._update.visible and view._simulated.name.endswith("generation 3")


@pytest.mark.filterwarnings("ignore:No elk survived")
def test_a_run_with_no_survivor_keeps_saying_so():
    run = evolved({"body.start_fat": 0.1, "landscape.peak_forage": 0.01, "evolution.generations": 1})
    view = AnalyseView(hourly(residents(1, 30)), run)
    view._topic.value = "Patterns"
    assert "No elk survived generation 1" in settled(view).alert.object and view._blocks


def test_walks_show_and_offer_nothing_that_the_sliders_do_not_give():
    view = settled(WalksView())
    view._arguments["mean_cosine"].value = 0.9
    assert view._working.visible and view._figures.styles["opacity"] != "1" and not view._downloads._offers
    assert "mean_cosine=0.9" in offered(settled(view), "Python (.py)")[1]
    assert not view._working.visible and view._figures.styles["opacity"] == "1"

    view._arguments["mean_sine"].value = 0.6
    assert "No turns have" in settled(view).alert.object
    assert not (view._figures.objects or view._downloads._offers or view._working.visible)

    view._tabs._bar.value = "Search race"
    assert settled(view)._figures.objects and not view.alert.visible
    view._tabs._bar.value = "Walks"
    assert not view._figures.objects and "Correlated" in view._about.object
    assert not settled(view)._figures.objects and view.alert.visible


@pytest.mark.parametrize(
    ("walk", "slider", "idle"),
    [
        ("biased", "heading_cosine", ["direction"]),
        ("single_process", "bias", ["goal_distance", "direction"]),
        ("single_process", "goal_distance", ["direction"]),
        ("single_process", "mean_cosine", ["bias", "goal_distance", "direction"]),
    ],
)
def test_a_slider_that_would_change_no_walk_is_disabled(walk, slider, idle):
    view = WalksView()
    view._kind.value = walk
    assert not any(one.disabled for one in view._arguments.values())
    view._arguments[slider].value = 0
    assert [name for name, one in view._arguments.items() if one.disabled] == idle
    view.close()
    drawn = [wb.walks.WALKS[walk](4000, 20, seed=1, **{slider: 0} | dict.fromkeys(idle, x)) for x in (0.1, 1)]
    first, second = (np.mean(each.positions, axis=1)[:, -1] for each in drawn)
    assert first == pytest.approx(second, abs=4)  # m, of a path of 200


def test_a_walks_warning_reaches_the_page_in_its_words():
    view = WalksView()
    view._kind.value = "levy"
    for name, value in {"walkers": 1000, "steps": 2000, "mu": 1.5, "min_length": 1}.items():
        view._arguments[name].value = value
    view._arguments["mu"].param.update(start=1.1, value=1.2)
    assert "Choose the truncated Lévy walk" in settled(view).warnings.object
