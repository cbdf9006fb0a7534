"""Snapshots, one elk's days and decisions, and blinding."""

import dataclasses
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support.scenarios import evolved, small
from support.twin import network, split_genes
from support.views import offered, settled

import workbench as wb
from workbench.app.inspect.view import _senses_table
from workbench.app.session import background
from workbench.engine import season
from workbench.engine.genetics import genes_of
from workbench.plots.seasons import elk_marks, herd_marks
from workbench.runs.snapshot import Viewport


@pytest.fixture(scope="module")
def replay():
    return evolved({"landscape.kind": "foothills", "body.exploring_speed": 0.3, "landscape.edge": "barrier"}).replay()


places = st.floats(-500, 2500)


@given(places, places, st.floats(1, 3000), st.integers(2, 90), st.sampled_from(["young", "risk", "elevation"]))
def test_each_pixel_of_a_snapshot_is_the_cell_at_its_middle(replay, west, south, width, side, layer):
    frame = replay.snapshot(Viewport(day=3, layer=layer, window=(west, south, west + width, south + width), side=side))
    whole = replay.grass(3).sel(grass_class=layer) if layer == "young" else replay.world.maps[layer]
    (rows, columns), (west, south, east, north) = frame.values.shape, frame.bounds
    x, y = (
        west + (np.arange(columns) + 0.5) * (east - west) / columns,
        north - (np.arange(rows) + 0.5) * (north - south) / rows,
    )
    np.testing.assert_array_equal(frame.values, whole.sel(x=x + 0.01, y=y - 0.01, method="nearest"))
    assert max(rows, columns) <= side + 1


def test_grazing_is_what_is_missing_from_a_map_without_elk(replay):
    eaten = replay.bouts(day=0).groupby(["row", "column"])["intake"].sum()
    grazing = replay.snapshot(Viewport(day=1, layer="grazing")).values
    assert set(zip(*np.nonzero(grazing > 1e-3), strict=True)) <= set(eaten.index[eaten > 0])
    assert 0.5 < grazing.sum() * 28.5**2 / eaten.sum() < 1  # a night's regrowth has made some good
    assert replay.snapshot(Viewport(day=0, layer="grazing")).values.max() < 1e-5


def steps_of(x, y):
    ends = np.column_stack([x[:-1], y[:-1], x[1:], y[1:]])
    return sorted(map(tuple, ends[np.isfinite(ends).all(1)]))


def test_paths_are_coloured_by_what_each_day_was_spent_on(replay):
    bouts = replay.bouts()
    counts = pd.crosstab([bouts["id"], bouts["day"]], bouts["behaviour"])
    x, y = replay.end.positions(replay.world)
    marks = herd_marks(replay.world, replay.snapshot(Viewport()), "behaviour")
    exploring = counts["explore"] > counts["forage"] + counts["idle"]
    labels = np.select([exploring, counts["forage"] > 0], ["Exploring", "Foraging"], "Idle")
    for label, days in counts.groupby(labels):
        assert steps_of(*marks[label]) == sorted((x[d, e], y[d, e], x[d + 1, e], y[d + 1, e]) for e, d in days.index)
    own = replay.bouts(2).query("behaviour != 'rest'")
    marks = elk_marks(replay.world, replay.snapshot(Viewport()), replay.bouts(2))
    steps = np.column_stack([own[["x", "y"]][:-1], own[["x", "y"]][1:]])
    for behaviour, label in {"forage": "Foraging", "idle": "Idle", "explore": "Exploring"}.items():
        assert set(steps_of(*marks[label])) == set(map(tuple, steps[own["behaviour"][:-1] == behaviour]))


def test_a_diary_adds_up(replay):
    diary = replay.diary(4)
    np.testing.assert_allclose(diary[["forage", "idle", "explore", "rest"]].sum(axis=1), 24)
    np.testing.assert_allclose(diary[["young", "medium", "mature"]].sum(axis=1), diary["gut"], rtol=1e-5)
    assert diary["fat"][0] == 20


def test_an_elk_with_nothing_to_eat_is_idle_and_says_so():
    replay = evolved({"landscape.peak_forage": 0, "landscape.edge": "barrier"}).replay()
    first = replay.bouts().query("behaviour == 'idle'").iloc[0]
    diary, decision = replay.diary(first["id"]), replay.decisions(first["id"], 0)[0]
    assert diary["forage"].sum() == 0 < diary["idle"].sum()
    marks = herd_marks(replay.world, replay.snapshot(Viewport()), "behaviour")
    assert steps_of(*marks["Idle"]) and not steps_of(*marks["Foraging"])
    assert decision.choice == "forage" and "chose to forage but ate nothing, stood idle for" in repr(decision)
    assert set(decision.senses.index.get_level_values("network")) == {"switch", "diet", "forage"}


def test_a_decision_shows_the_map_as_it_is_and_the_step_that_was_taken(replay):
    risk, seen = replay.world.maps["risk"].values, set()
    for elk in range(20):
        decisions = replay.decisions(elk, 2)
        pd.testing.assert_frame_equal(decisions.bouts, replay.bouts(elk).query("day == 2").reset_index(drop=True)[:-1])
        decision, after = decisions[0], decisions.bouts.iloc[1]
        bout = decision.bout
        way = {"N": (-1, 0), "S": (1, 0), "E": (0, 1), "W": (0, -1)}
        step = np.sum([way[letter] for letter in bout["direction"]], axis=0)
        assert (after["row"] - bout["row"], after["column"] - bout["column"]) == tuple(step)
        choice = "explore" if bout["behaviour"] == "explore" else "forage"
        assert list(decision.outputs.query("chosen").index) == [("switch", choice), (choice, bout["direction"])]
        for square in decision.surroundings.itertuples():
            row, column, half = bout["row"] - square.north, bout["column"] + square.east, square.side // 2
            block = np.pad(risk, 13)[row + 13 - half : row + 14 + half, column + 13 - half : column + 14 + half]
            assert square.risk == pytest.approx(block.mean(), abs=1e-5)
        seen.add(len(decision.surroundings))
    assert seen == {9, 25}


@pytest.mark.parametrize(("sense", "inputs"), [("risk", 1 + 9 + 24), ("far vision", 64), ("position", 2), ("date", 2)])
def test_a_blinded_sense_is_held_at_its_mean_and_the_networks_get_that(replay, sense, inputs):
    def pooled(replay):
        tables = [replay.networks(elk) for elk in range(20)]
        return {name: pd.concat([by_network[name] for by_network in tables], keys=range(20)) for name in tables[0]}

    sighted, blind, held = pooled(replay), pooled(replay.blinded(sense)), 0
    for name, table in blind.items():
        senses, sums = table.filter(regex="^(?!sum_)"), table.filter(regex="^sum_")
        fixed = senses.columns[(senses.nunique() == 1) & (sighted[name][senses.columns].nunique() > 1)]
        np.testing.assert_allclose(senses[fixed].iloc[0], sighted[name][fixed].astype(float).mean(), rtol=1e-3)
        held += len(fixed)
        weights, _ = split_genes(genes_of(replay.end.genomes)[table.index[0][0]], small().networks)
        np.testing.assert_allclose(sums.iloc[0], network(senses.iloc[0].to_numpy(float), weights[name]), atol=2e-3)
    assert held == inputs


def test_a_sense_that_tells_nothing_is_worth_nothing():
    table = evolved({"landscape.territories": 0}).replay().worth()
    assert table.loc["risk", ["worth", "worth_low", "worth_high"]].tolist() == [0, 0, 0]
    assert table.loc["far vision", "worth"] != 0


def test_the_interval_is_that_of_a_paired_t_test(replay):
    test = stats.ttest_rel(replay.elk["fitness"], replay.blinded("date").elk["fitness"])
    assert replay.worth("date").loc["date", ["worth_low", "worth_high"]].tolist() == pytest.approx(
        test.confidence_interval()
    )
    with pytest.raises(wb.WorkbenchError, match="sense must be 'risk', "):
        replay.blinded("smell")


def test_a_long_season_is_shown_unfinished_but_never_at_rest(run, monkeypatch):
    monkeypatch.setattr(season, "DECISIONS_A_CALL", 1)
    monkeypatch.setattr(background, "LONGEST_WAIT", -1)
    turns = []
    watched = background.Background(wb.Run.start(small()), Viewport(), SimpleNamespace(submit=turns.append, tasks=1))
    watched.start()
    for _ in range(8 + 3):  # a day each
        turns[0]()
    frame = watched.frame
    assert (frame.number, frame.under_way.number, frame.day) == (1, 2, 3)
    expected = run.replay(2).snapshot(Viewport(day=3))
    np.testing.assert_array_equal(frame.values, expected.values)
    np.testing.assert_array_equal(*(herd_marks(run.world, shown, "behaviour")["Elk"] for shown in (frame, expected)))
    watched.pause()
    assert turns[0]() is None and watched.frame.under_way is None and watched.frame.day == 8


def test_tied_outputs_have_equal_bars_and_keep_their_sums(replay):
    decision = replay.decisions(0, 0)[0]
    outputs = decision.outputs.assign(sum=1.0, tied=False)
    rivals = outputs.index[-3:-1]
    outputs.loc[rivals, ["sum", "tied"]] = [[20.0, True], [14.0, True]]
    outputs.loc[("switch", "time"), ["sum", "tied"]] = 30.0, True  # it has no rival
    figure = wb.plots.decision(dataclasses.replace(decision, outputs=outputs)).values()[-1]
    lengths = np.concatenate([bars["x1"] for bars in figure.Rectangles])
    assert sorted(lengths)[-4:] == [1, 14, 14, 30]
    assert figure.Labels.I["text"].tolist() == [" tied (20)", " tied (14)"]


def test_the_table_and_the_picture_of_a_decision_agree_on_the_grass(replay):
    decision, scale = replay.decisions(0, 0)[0], replay.world.scenario.networks.food_scale
    here = replay.grass(0)[:, decision.bout["row"], decision.bout["column"]].values
    sensed = _senses_table(decision, scale)["Sensed"].filter(like="grass here")
    assert scale != 1 and sensed.tolist() == pytest.approx([*here, here.sum()], rel=1e-4)
    assert wb.plots.decision(decision).values()[0].Rectangles.I["food"][0] == pytest.approx(here.sum(), rel=1e-4)


@pytest.mark.slow
def test_inspect_offers_only_what_its_controls_show_and_its_lines_make_all_of_it(run, tmp_path, monkeypatch):
    view = settled(wb.app.InspectView(run))
    view._generation.value = 99
    assert "from 1 to 6" in view.alert.object and view._generation.value == 6
    view._elk.value = other = view._elk.values[3]
    assert view._working.visible and view._shown.styles["opacity"] != "1" and not view._downloads._offers
    assert offered(settled(view), "Its days (.csv)")[0] == f"elk-{other}-days.csv"
    assert view._shown.styles["opacity"] == "1" and not view._working.visible

    view._senses._blind("date")
    settled(view)._senses._blind("risk")
    settled(view)._layer.value = "elevation"
    assert settled(view)._senses.trials.layer == "elevation"
    monkeypatch.chdir(tmp_path)
    exec(lines := offered(view, "Python (.py)")[1], made := {})
    assert list(made["worth"].index) == ["none", "date", "risk"] and "season(blind, layer='elevation')" in lines
    assert made["blind"].elk.equals(run.replay().blinded("risk").elk)
    assert len(offered(view, "Figures (.html)")[1]) == 7
