"""What must hold in any scenario."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.scenarios import evolved

share = st.floats(0, 1)
scenarios = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 2**63 - 1),
        "landscape.kind": st.sampled_from(["homogeneous", "patchy", "foothills"]),
        "landscape.edge": st.sampled_from(["lost", "barrier"]),
        "landscape.rows": st.integers(3, 40),
        "landscape.columns": st.integers(3, 40),
        "landscape.cell_size": st.floats(5, 200),
        "landscape.relief": st.floats(0, 200),
        "grass.maturing": share,
        "grass.regrowth": share,
        "grass.usable_share": share,
        "body.fat_share": st.floats(0.3, 1),
        "season.active_hours": st.floats(1, 24),
        "season.days": st.integers(1, 5),
        "evolution.elk": st.integers(1, 25),
        "evolution.generations": st.just(2),
        "body.exploring_speed": st.just(0.5),
    }
)


@given(scenarios)
def test_grass_is_conserved(changes):
    """Each morning's grass is yesterday's, less what was eaten, plus eq. 2's new growth."""
    run = evolved(changes)
    replay, s = run.replay(), run.scenario
    bouts, qmax = replay.bouts(), run.maps["forage"].values * s.grass.usable_share
    rounding = 1e-5 * max(qmax.max(), 1e-6)
    for day, meals in bouts.groupby("day"):
        left = replay.grass(day).values.astype(float)
        for grams, name in zip(left, ["young", "medium", "mature"], strict=True):
            np.subtract.at(grams, (meals["row"], meals["column"]), meals[name] / s.landscape.cell_size**2)
        assert left.min() >= -rounding
        expected = left.sum(0) + s.grass.regrowth * (qmax - left.sum(0))
        np.testing.assert_allclose(replay.grass(day + 1).sum("grass_class"), expected, atol=rounding)


@given(scenarios)
def test_energy_is_conserved(changes):
    """What a body gained is what it ate, less maintenance and walking."""
    run = evolved(changes)
    s, elk, bouts = run.scenario, run.elk, run.replay().bouts()
    b, heights = s.body, run.maps["elevation"].values.astype(float)
    for number, own in bouts.groupby("id"):
        own = own.assign(climb=np.diff(heights[own["row"], own["column"]], append=np.nan))
        own["metres"] = np.hypot(own["x"].diff(-1), own["y"].diff(-1))
        lived = own[own["day"] < elk["days"][number]]
        if lived["metres"][lived["behaviour"] != "rest"].isna().any():
            continue  # with no rest after it, the last step's end is not in the table
        lean = b.start_lean + (lived["fat"] - b.start_fat) * b.fat_energy * (1 / b.fat_share - 1) / b.protein_energy
        mass = lived["fat"].astype(float) + lean
        climbing = np.where(lived["climb"] > 0, 20.15, 1.2) * mass * lived["climb"]
        walking = (12.43 * mass**0.66 * lived["metres"] + climbing).clip(lower=0).sum() / 1000
        maintenance = (445 * mass.groupby(lived["day"]).first() ** 0.75).sum()
        eaten = (lived[["young", "medium", "mature"]].astype(float) @ [0.72, 0.52, 0.32]).sum() * 18.5 * 0.82
        stored = (elk["fat"][number] - 20) * 38_120 + (elk["lean"][number] - 200) * 22_640
        assert stored == pytest.approx(eaten - maintenance - walking, abs=1.0)


@given(scenarios, st.floats(30, 280), st.tuples(*[st.floats(20, 75)] * 3))
def test_the_gut_never_holds_more_than_eq3_allows(changes, lean, fibre):
    bouts = evolved(changes | {"body.start_lean": lean, "body.start_fat": 2, "grass.fibre": fibre}).replay().bouts()
    fat = bouts["fat"].astype(float)
    mass = fat + lean + (fat - 2) * 38_120 * (1 / changes["body.fat_share"] - 1) / 22_640
    so_far = bouts[["young", "medium", "mature"]].astype(float).groupby([bouts["id"], bouts["day"]]).cumsum()
    eaten = so_far.sum(axis=1)
    limit = 1000 * (2.5 - 0.049 * (so_far @ fibre) / eaten + 0.061 * mass**0.9)
    assert (eaten <= limit + 0.05)[eaten > 0].all()


@given(scenarios)
def test_only_a_bout_with_a_meal_is_foraging(changes):
    bouts = evolved(changes).replay().bouts()
    foraging = bouts["behaviour"] == "forage"
    assert (bouts["intake"][foraging] >= 0.5).all() and (bouts["intake"][~foraging] == 0).all()


@given(scenarios)
def test_bouts_fill_every_day_and_join_neighbouring_cells(changes):
    run = evolved(changes)
    bouts, elk, last = run.replay().bouts(), run.elk, run.fitness.iloc[-1]
    assert (bouts["duration"] > 0).all()
    assert (bouts["behaviour"] != "rest").sum() == last["decisions"]
    assert last["survivors"] + last["starved"] + last["left_map"] == len(elk)
    for number, own in bouts.groupby("id"):
        gaps = own["time"].diff().dt.total_seconds().to_numpy()[1:]
        np.testing.assert_allclose(gaps, own["duration"][:-1], atol=1e-4)
        assert own["duration"][own["day"] < elk["days"][number]].sum() == pytest.approx(86_400 * elk["days"][number])
        cells_moved = own[["row", "column"]].diff().abs().max(axis=1).to_numpy()[1:]
        np.testing.assert_array_equal(cells_moved, own["behaviour"][:-1] != "rest")
    assert changes["landscape.edge"] == "lost" or last["left_map"] == 0
