"""Which column names the animal, as the times and positions show."""

import numpy as np
import pandas as pd
import pytest

from workbench.io import read_fixes
from workbench.tracks import read_tracks
from workbench.utils.errors import WorkbenchError


def track(start="2021-05-01", east=0, seed=0, fixes=60, **columns):
    """Four-hourly fixes of a resident, with steps of some 300 m."""
    x, y = np.random.default_rng(seed).normal(0, 200, (2, fixes))
    times = pd.date_range(start, periods=fixes, freq="4h")
    return pd.DataFrame({"when_time": times, "x": 6e5 + east + x, "y": 57e5 + y} | columns)


def counts(*parts, **options):
    table = read_fixes(pd.concat(parts) if isinstance(parts[0], pd.DataFrame) else parts[0], **options)
    return pd.Series(table.ids[table.animal]).value_counts().to_dict()


@pytest.mark.parametrize("name", ["Satelite.ID", "SatID", "BeamID", "GatewayID", "BurstID", "Band", "ID", "Name"])
@pytest.mark.parametrize("values", [np.arange(60) // 4, np.random.default_rng(1).integers(0, 7, 60)])
def test_an_id_that_one_track_runs_through_is_not_an_animals(name, values):
    assert counts(track(**{name: values})) == {"animal": 60}
    assert counts(track(**{name: values}, Collar=7), track(east=9000, **{name: values}, Collar=8)) == {"7": 60, "8": 60}


def test_an_id_that_counts_each_animals_fixes_is_not_an_animals():
    first, second = track(ID=range(60), Collar=7), track("2022-05-01", ID=range(60), Collar=8)
    assert counts(first, second) == {"7": 60, "8": 60}


@pytest.mark.parametrize("east", [0, 20_000])
@pytest.mark.parametrize("name", ["band", "Ring number", "EarTag", "GooseID", "TapirID"])
def test_a_tag_that_went_to_another_animal(name, east):
    birds = track(**{name: "R1"}, tag_ID=9), track("2022-03-01", east, 1, **{name: "R2"}, tag_ID=9)
    assert counts(*birds) == {"R1": 60, "R2": 60}
    assert counts(*(one.drop(columns="tag_ID") for one in birds)) == {"R1": 60, "R2": 60}


@pytest.mark.parametrize("tag", [{}, {"tag_ID": 9}])
@pytest.mark.parametrize(("name", "values"), [("Who", "AB"), ("sex", "FM"), ("Vogel", (4711, 4712))])
def test_a_column_with_no_telling_name_is_asked_about(name, values, tag):
    birds = track(**{name: values[0]}, **tag), track("2022-03-01", 20_000, **{name: values[1]}, **tag)
    with pytest.raises(WorkbenchError, match=rf'another animal.*columns={{"id": "{name}"}}, and if not, columns='):
        counts(*birds)
    assert len(counts(*birds, columns={"id": name})) == 2


@pytest.mark.parametrize("known", [{}, {"Collar": 7}, {"Animal": "Ada"}, {"id": "Ada"}])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, "ab") for name in ("season", "SeasonID", "burst", "burst_id", "Fix type", "Schedule Set")),
        ("Saison", ("summer", "winter")),
        ("Jahr", (2021, 2022)),
        ("Main [V]", (3.68, 3.6)),
        ("On animal", ("No", "Yes")),
    ],
)
def test_what_changes_along_a_migrants_track_does_not_split_it(name, values, known):
    summer, winter = track(**{name: values[0]}, **known), track("2022-01-01", 40_000, **{name: values[1]}, **known)
    assert list(counts(summer, winter).values()) == [120]


@pytest.mark.parametrize("name", ["Animal", "Name", "band", "CougarID"])
def test_a_new_collar_does_not_split_an_animal(name):
    old, new = track(**{name: "Ada"}, Collar=7), track("2022-03-01", seed=1, **{name: "Ada"}, Collar=8)
    assert counts(old, new, track(east=9000, **{name: "Bea"}, Collar=9)) == {"Ada": 120, "Bea": 60}


def test_an_unknown_id_over_two_collars_needs_the_track_to_run_on():
    old = track(TapirID="Ada", Collar=7)
    assert counts(old, track("2021-05-11", seed=1, TapirID="Ada", Collar=8)) == {"Ada": 120}
    with pytest.raises(WorkbenchError, match="'Collar' and 'TapirID' do not tell the same animals apart"):
        counts(old, track("2022-03-01", seed=1, TapirID="Ada", Collar=8))


def test_a_second_wearer_is_found_late_in_a_long_file():
    with pytest.raises(WorkbenchError, match="'Who' changes only at a long gap"):
        counts(track("2000-01-01", fixes=21_000, Who="A", tag=9), track(Who="B", tag=9))


def test_a_few_test_fixes_are_no_second_wearer():
    assert counts(track(fixes=4, antenna="a"), track("2022-01-01", 90_000, antenna="b")) == {"animal": 64}


def test_bursts_that_run_side_by_side_are_asked_about():
    with pytest.raises(WorkbenchError, match="zigzag between different 'burst'"):
        counts(track(burst="a"), track("2021-05-01 01:00", 9000, burst="b"))


def test_repeated_dates_are_no_evidence_of_several_animals():
    seen = track(fixes=30, seen_from=["air", "ground"] * 15)
    assert counts(seen.assign(when_time=pd.date_range("2021", periods=15).repeat(2))) == {"animal": 30}


@pytest.mark.parametrize("ending", ["csv", "gpkg", "parquet"])
def test_saved_tracks_keep_the_animals_that_they_were_given(tmp_path, ending):
    birds = pd.concat([track(band="R1", tag=9), track("2022-03-01", band="R2", tag=9)])
    read_tracks(birds, columns={"id": "tag"}, keep_suspect=True).save(tmp_path / f"a.{ending}")
    assert counts(tmp_path / f"a.{ending}") == {"9": 120}


def test_a_band_of_horses_is_a_group():
    assert counts(track(band="North", Collar=7), track(seed=1, band="North", Collar=8)) == {"7": 60, "8": 60}


def test_companions_are_neither_joined_nor_guessed():
    mother = track(TapirID="mother")
    calf = mother.assign(TapirID="calf", when_time=mother["when_time"] + pd.Timedelta("5min"), x=mother["x"] + 20)
    assert counts(*(one.rename(columns={"TapirID": "id"}) for one in (mother, calf))) == {"mother": 60, "calf": 60}
    with pytest.raises(WorkbenchError, match="do not show whether 'TapirID'"):
        counts(mother, calf)


def test_movebanks_animal_stands_when_its_times_have_lost_their_minutes():
    wolf = track(**{"individual-local-identifier": "85"})
    assert counts(wolf.assign(when_time=wolf["when_time"].dt.floor("12h"))) == {"85": 60}


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_an_animal_may_be_called_na(tmp_path, ending):
    names, path = ["NA", "nan", "None", "N/A", "Ada"], tmp_path / f"a.{ending}"
    herd = pd.concat([track(seed=at, fixes=5, animal=name, collar=at, dop="NA") for at, name in enumerate(names)])
    for frame in herd, herd.drop(columns="collar"), herd[:5].drop(columns="collar"):
        frame.to_csv(path, index=False) if ending == "csv" else frame.to_excel(path, index=False)
        assert counts(path) == dict.fromkeys(frame["animal"], 5)
        assert read_fixes(path).others["dop"].isna().all()


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"animal": ["NA"] * 10 + ["Ada"] * 50, "collar": 7}, {"Ada": 50}),
        ({"animal": ["NA"] * 10 + ["44"] * 50}, {"44": 50}),
        ({"animal": "N/A", "collar": 7}, {"7": 60}),
    ],
)
def test_na_is_a_blank_where_the_file_shows_that(tmp_path, columns, expected):
    track(**columns).to_csv(tmp_path / "a.csv", index=False)
    assert counts(tmp_path / "a.csv") == expected


def test_r_quotes_a_name_but_not_a_blank(tmp_path):
    text = '"id","time","x","y"\n"A",2021-05-01,500,500\nNA,2021-05-02,600,500\n'
    for written, expected in (text, {"A": 1}), (text.replace("NA", '"NA"'), {"A": 1, "NA": 1}):
        (tmp_path / "a.csv").write_text(written)
        assert counts(tmp_path / "a.csv") == expected
