"""The twin is fed the engine's decisions, and must agree on every input, output and state.

Run freely, two right versions part at the first near-tie. So each stage of a decision is checked, and then the twin
goes on from the engine's result for it: its output sums, its meal and its choices.
"""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from support.scenarios import evolved, write_raster
from support.twin import STEPS, Twin, network, sigmoid

from workbench.scenario.formats import FORMAT_1_DEFAULTS

CROWDED = {"evolution.elk": 14, "season.days": 6, "season.active_hours": 5, "body.exploring_speed": 0.4}
CROWDED |= {"release.square": 0.5, "evolution.generations": 4, "predation.hazard": 0.01}
OTHER_CONSTANTS = {
    "landscape.cell_size": 20,
    "season.first_day": 362,
    "season.hemisphere": "south",
    "feeding.min_meal": 20,
    "grass.maturing": 0.6,
    "grass.regrowth": 0.1,
    "grass.head_start": 3,
    "grass.usable_share": 0.02,
    "grass.plant_size": (0.3, 2, 7),
    "grass.fibre": (30, 60, 70),
    "feeding.max_bout": 1.5,
    "feeding.min_bout": 0.2,
    "feeding.search_speed": 10,
    "body.growth_form": "tapering",
    "body.start_fat": 1.5,
    "body.fat_share": 0.7,
    "networks.food_scale": 0.5,
    "networks.fat_scale": 0.1,
    "networks.saturation": 4,
}
CASES = {
    "open edge": {},
    "barrier edge": {"landscape.edge": "barrier", "seed": 2},
    "full grown": {"body.max_mass": 220.3, "body.maintenance": 100, "grass.usable_share": 0.3, "seed": 3},
    "other constants": OTHER_CONSTANTS | {"landscape.edge": "barrier"},
    "small guts": {"body.start_lean": 40, "body.start_fat": 8, "grass.usable_share": 0.02, "landscape.edge": "barrier"},
    "format 1": FORMAT_1_DEFAULTS | {"season.first_day": 362, "body.start_lean": 80, "grass.usable_share": 0.3},
    "other networks": {
        f"networks.{name}_nodes": n for name, n in {"switch": 3, "diet": 7, "forage": 1, "explore": 21}.items()
    },
}


def rough_country(folder):
    """Small, with bare cells, holes in the data, and cliffs."""
    rng = np.random.default_rng(0)
    forage = rng.uniform(0, 120, (26, 40)) * (rng.random((26, 40)) > 0.2)
    forage[rng.random(forage.shape) < 0.06] = np.nan
    layers = {"forage": forage, "risk": rng.random(forage.shape), "elevation": rng.normal(1000, 25, forage.shape)}
    return {f"landscape.{name}": write_raster(folder / f"{name}.tif", values) for name, values in layers.items()}


class Lockstep:
    def __init__(self, run):
        self.replay = run.replay()
        bouts = self.replay.bouts()
        self.bouts = bouts.assign(turn=bouts.groupby("id").cumcount())
        self.networks = [self.replay.networks(elk) for elk in run.elk.index]
        starts = bouts.groupby("id")[["row", "column"]].first().to_numpy()
        self.twin = Twin(run.scenario, run.maps, run.genomes(), starts, run.scenario.season.hemisphere == "south")
        self.release_time = bouts["time"].min()
        self.seen = Counter()

    def check_network(self, elk, bout, name, shaky=False):
        """Checks a network's inputs and outputs, and returns the engine's."""
        expected = getattr(self.twin, f"{name}_senses")(elk)
        senses, sums = np.split(self.networks[elk.id][name].loc[bout.turn].to_numpy(float), [len(expected)])
        checked = 2 if shaky else len(expected)
        np.testing.assert_allclose(senses[:checked], expected[:checked], rtol=2e-5, atol=2e-5, err_msg=f"{name} {bout}")
        # A hidden node sums up to 108 products, each rounded to single precision.
        rounding = 2e-7 * (1 + np.abs(senses) @ np.abs(elk.weights[name][0])) @ np.abs(elk.weights[name][1])
        assert (np.abs(sums - network(senses, elk.weights[name])) <= rounding).all(), f"{name} {bout}"
        return senses, sums

    def step(self, elk, bout, name):
        _, sums = self.check_network(elk, bout, name)
        way = None if pd.isna(bout.direction) else bout.direction
        best = self.twin.best(sums, STEPS, self.twin.open_ways(elk), 1e-6)
        assert way in (best or [None])
        self.seen["tie"] += len(best) > 1
        return way

    def decision(self, bout):
        twin, elk = self.twin, self.twin.elk[bout.id]
        assert elk in twin.due() and elk.clock <= twin.due()[0].clock + 1e-9, "out of clock order"
        assert (elk.row, elk.column) == (bout.row, bout.column)
        assert (bout.time - self.release_time).total_seconds() / 3600 == pytest.approx(
            24 * twin.day + elk.clock, abs=1e-6
        )
        senses, sums = self.check_network(elk, bout, "switch")
        choice = "forage" if bout.behaviour == "idle" else bout.behaviour
        assert choice in twin.best(sums, *[("forage", "explore")] * 2, 1e-6)
        hours = bout.duration / 3600
        if choice == "forage":
            assert hours == pytest.approx(twin.foraging_hours(elk, sigmoid(sums[2])), abs=5e-6)
            grass = senses[4:7] * twin.s.networks.food_scale
            # In a cell eaten bare, the classes' shares are shares of rounding.
            _, diet = self.check_network(
                elk, bout, "diet", shaky=0 < twin.q[:, elk.row, elk.column].sum() + grass.sum() < 0.05
            )
            meal = np.array([bout.young, bout.medium, bout.mature], float)
            np.testing.assert_allclose(meal, twin.meal(elk, grass, sigmoid(diet), hours), rtol=2e-5, atol=5e-3)
            assert meal.any() == (bout.behaviour == "forage")
            twin.eat(elk, meal)
            way = self.step(elk, bout, "forage")
        else:
            way = self.step(elk, bout, "explore")
            assert hours == pytest.approx(twin.exploring_hours(elk, way), abs=1e-9)
            assert bout.intake == 0
        assert (bout.gut, bout.fat) == pytest.approx((elk.gut.sum(), elk.fat), rel=1e-5, abs=1e-5)
        self.seen[bout.behaviour] += 1
        twin.end_bout(elk, hours, way)

    def same_grass(self):
        grass = self.replay.grass(self.twin.day).values
        np.testing.assert_allclose(grass, np.where(self.twin.known, self.twin.q, np.nan), rtol=1e-5, atol=1e-5)

    def season(self):
        for day in range(self.twin.s.season.days):
            self.same_grass()
            for elk in self.twin.alive():
                self.twin.start_day(elk)
            for bout in self.bouts[(self.bouts["day"] == day) & (self.bouts["behaviour"] != "rest")].itertuples():
                self.decision(bout)
            assert not self.twin.due()
            self.twin.night()
        self.same_grass()


COMPILES = {"other networks"}  # other sizes of network need an engine of their own


@pytest.mark.parametrize(
    "case", [pytest.param(case, marks=pytest.mark.slow) if case in COMPILES else case for case in CASES]
)
def test_the_twin_agrees(case, tmp_path):
    run = evolved(CROWDED | rough_country(tmp_path) | CASES[case])
    lockstep = Lockstep(run)
    lockstep.season()
    twin = lockstep.twin
    assert list(run.elk["fate"]) == [elk.fate for elk in twin.elk]
    expected = [(twin.fitness(elk), elk.fat, elk.lean) for elk in twin.elk]
    np.testing.assert_allclose(run.elk[["fitness", "fat", "lean"]], expected, rtol=1e-6, atol=1e-6)
    assert min(lockstep.seen[what] for what in ("forage", "explore", "tie")) > 20, lockstep.seen
    assert lockstep.seen["idle"] or case == "format 1"
