"""Search against its closed form, and against a twin that tries every item on every move."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from workbench import walks
from workbench.walks import Searcher
from workbench.walks.search_race import KINDS
from workbench.walks.walk import START


def every_find(race, reach, renewal, moving):
    """Retrace the path. Items are found on coming within reach if `moving`, and otherwise at the end of a pause."""
    path, times, side = race.tracks.xy.T @ [1, 1j], race.tracks.seconds - START, race.prey.side
    own, finds, back_at = race.prey.xy @ [1, 1j], [], {}
    for leg, (start, end) in enumerate(itertools.pairwise(path)):
        across, up = (
            np.arange((min(ends) - reach) // side, (max(ends) + reach) // side + 1)
            for ends in zip((start.real, start.imag), (end.real, end.imag), strict=True)
        )
        items = (own + side * (across[:, None] + 1j * up).reshape(-1, 1)).ravel()
        inside = np.abs(items - start) <= reach
        if not moving:
            when = np.where(inside & (start == end) & (times[leg + 1] < times[-1]), times[leg + 1], np.nan)
        else:
            heading = (end - start) / (abs(end - start) or 1)
            half = ((items - start) * np.conj(heading)).real
            with np.errstate(invalid="ignore"):
                entry = half - np.sqrt(half**2 - np.abs(items - start) ** 2 + reach**2)
            when = np.where((entry > 0) & (entry <= abs(end - start)), times[leg] + entry, np.nan)
            when[inside] = np.nan if leg else 0
        for item, time in zip(items[when >= 0], when[when >= 0], strict=True):
            if back_at.get(item, 0) <= time:
                back_at[item] = time + renewal
                finds.append(item)
    return np.sort(finds)


@given(
    st.sampled_from(list(KINDS)),
    st.sampled_from([walks.uniform_prey, walks.patchy_prey]),
    st.sampled_from([3, 100, 700]),
    st.floats(0.2, 12),
    st.sampled_from([None, 17.3]),
    st.booleans(),
    st.integers(0, 1000),
)
def test_no_item_is_skipped_or_invented(kind, field, items, width, renewal, moving, seed):
    prey = field(items, 0.05, seed=seed)
    options = {"width": width, "renewal": renewal, "detection": int(moving), "seed": seed}
    race = walks.search(prey, kind, replicates=1, duration=600, **options)
    expected = every_find(race, width / 2, renewal or np.inf, moving)
    assert np.sort(race.finds["x"] + 1j * race.finds["y"]) == pytest.approx(expected)
    assert race.replicates["found"].tolist() == [len(expected)]


@pytest.mark.parametrize("field", [walks.uniform_prey, walks.patchy_prey])
@pytest.mark.parametrize(("width", "detection", "renewal"), [(1, 1, None), (4, 0.3, 50)])
def test_a_straight_searcher_finds_density_times_width_times_detection(field, width, detection, renewal):
    options = {"width": width, "detection": detection, "renewal": renewal}
    race = walks.search(field(density=0.01, seed=1), "straight", replicates=1000, seed=1, **options)
    assert race.straight == pytest.approx(0.01 * width * detection)
    rates = race.replicates["efficiency"]
    assert abs(rates.mean() - race.straight) < 3.5 * rates.sem() < 0.05 * race.straight


def test_intervals_cover_the_closed_form():
    prey = walks.patchy_prey(seed=1)
    rows = [walks.search(prey, "straight", replicates=30, seed=seed).efficiency.iloc[0] for seed in range(100)]
    assert 88 <= sum(row["efficiency_low"] <= 0.005 <= row["efficiency_high"] for row in rows) <= 99


@pytest.mark.parametrize("cost", [1, 10])
def test_a_blind_searcher_finds_what_its_scans_cover(cost):
    searcher, prey = Searcher("composite", step_length=20, ratio=1), walks.uniform_prey(density=0.05, seed=1)
    race = walks.search(prey, searcher, width=2, detection=0, scan_cost=cost, renewal=1e-3, seed=1)
    assert race.efficiency["efficiency"].item() == pytest.approx(0.05 * np.pi / (20 + cost), rel=0.03)


def test_only_truncated_moves_stop_at_a_find_and_only_cues_shorten_the_next():
    race = walks.search(replicates=1, duration=100_000, seed=1)
    stopped, following = {}, {}
    for name, finds in race.finds.groupby("id"):
        fixes = race.tracks.select(name).fixes
        ends = np.minimum(fixes["time"].searchsorted(finds["time"]), len(fixes) - 2)
        stopped[name] = (np.hypot(*(fixes[["x", "y"]].to_numpy()[ends] - finds[["x", "y"]].to_numpy()).T) <= 0.5).mean()
        following[name] = np.hypot(fixes["x"].diff(), fixes["y"].diff()).to_numpy()[ends + 1].mean()
    assert stopped.pop("levy") < 0.5 and min(stopped.values()) > 0.95
    assert following["cue_driven"] < 5 < following["truncated_composite"]


def test_a_searchers_result_depends_on_the_seed_and_not_on_its_rivals():
    race = walks.search(replicates=5)
    alone = walks.search(race.prey, "cue_driven", **race.parameters)
    assert alone.replicates.loc["cue_driven"].equals(race.replicates.loc["cue_driven"])
    assert race.replicates.loc["levy", "moves"].nunique() > 1


def test_finding_nothing_is_not_certainty():
    row = walks.search(walks.uniform_prey(10, 1e-12, seed=1), "levy", replicates=5, seed=1).efficiency.iloc[0]
    assert row["efficiency"] == 0 < row["efficiency_high"]


def test_cues_pay_in_patches_and_nowhere_else():
    table = walks.cue_driven_advantage(replicates=100, seed=1)
    assert (table.loc["patchy", "better"] == "cue-driven").all()
    assert (table.loc["uniform", "better"] != "cue-driven").all()


def test_prey_repeats_in_every_direction():
    prey = walks.Prey([[1, 2], [8, 8]], 10)
    items, share = prey.within(np.array([-10, 0]), np.array([12, 9]), 100)
    assert (sorted(items.tolist()), share) == ([[-9, 2], [-2, 8], [1, 2], [8, 8], [11, 2]], 1)
    assert prey.within(np.array([-10, 0]), np.array([12, 9]), 2)[1] == 0.4


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: walks.uniform_prey(10**10), "items"),
        (lambda: walks.Prey([[1, 20]], 10), "from 0 to side"),
        (lambda: walks.Prey([[1, np.nan]], 10), "from 0 to side"),
        (lambda: walks.search("patchy"), "patchy_prey"),
        (lambda: walks.search(searchers="brownian"), "no searcher"),
        (lambda: walks.search(searchers=["levy", Searcher("levy", mu=3)]), "name any"),
        (lambda: walks.search(duration=1e10), "Shorten duration"),
        (lambda: walks.search(duration=1e6, replicates=10**6), "most work"),
        (lambda: walks.search(detection=2), "detection"),
        (lambda: walks.search(renewal=0), "renewal"),
        (lambda: Searcher("levy", mu=1), "mu"),
        (lambda: Searcher("levy", max_length=50), "has no max_length"),
        (lambda: Searcher("levy", scans="no"), "True or False"),
        (lambda: walks.search(walks.uniform_prey(density=1), width=100, detection=0.1, renewal=1), "Shorten duration"),
    ],
)
def test_refusals_name_their_cause(ask, words):
    with pytest.raises(wb.WorkbenchError, match=words):
        ask()
