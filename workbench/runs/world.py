"""A scenario and its maps, put in the engine's terms. All of a run's randomness is drawn here."""

import enum
import functools
from typing import Any

import numpy as np
import xarray as xr

from workbench import landscapes
from workbench.engine import genetics
from workbench.engine.grass import growth_table
from workbench.engine.networks import genome_layout
from workbench.engine.season import Season
from workbench.engine.state import Terrain
from workbench.engine.terrain import build_terrain
from workbench.scenario import LAYERS, Scenario, require_scenario
from workbench.scenario.growing_season import YEAR, hemisphere, season_problems
from workbench.utils.errors import WorkbenchError, seeded
from workbench.utils.projections import moved


class Stream(enum.IntEnum):
    """The random streams. Each generation has its own of each, so any can be drawn again without those before it."""

    FOUNDERS = 0
    PARENTS = 1
    MUTATIONS = 2
    RELEASE = 3
    COLLARS = 4


def model_constants(scenario: Scenario, latitude: float | None) -> dict[str, Any]:
    """Return what the kernels read as `p.name`.

    Parameters
    ----------
    scenario : Scenario
    latitude : float or None
        Degrees north of the map's centre, or None for a map with no place on Earth.

    Returns
    -------
    dict
        Each of the model's numbers that is never unset, and its choices as flags. The names and types are the same
        for every scenario, so that no value causes compiling.
    """
    groups = scenario.season, scenario.grass, scenario.feeding, scenario.body, scenario.predation, scenario.networks
    numbers = {
        name: value
        for group in groups
        for name, value in group.values().items()
        if not isinstance(value, str) and type(group).param[name].default is not None
    }
    return numbers | {
        "tapering_growth": scenario.body.growth_form == "tapering",
        "gut_limit_as_eaten": scenario.feeding.gut_limit == "as_eaten",
        "senses_day_of_year": scenario.networks.date_sense == "day_of_year",
        "appetite_shift": YEAR // 2 if hemisphere(scenario.season, latitude) == "south" else 0,
        "cell_size": scenario.landscape.cell_size,
    }


def with_senses_of(home: Scenario, scenario: Scenario) -> Scenario:
    """Return a scenario in which elk from elsewhere sense the date and the grass as their networks evolved to.

    Parameters
    ----------
    home : Scenario
        Where the elk evolved.
    scenario : Scenario
        Where they are moved to.

    Returns
    -------
    Scenario
        A copy of `scenario`, with the `networks.date_sense` of `home`. It has that `networks.food_scale` too, unless
        `scenario` sets another than the default.
    """
    require_scenario(scenario)
    kept = {"networks.date_sense": home.networks.date_sense}
    if scenario.networks.food_scale == scenario.networks.param.food_scale.default:
        kept["networks.food_scale"] = home.networks.food_scale
    return scenario.updated(kept)


def network_sizes(scenario: Scenario) -> dict[str, int]:
    """Return the number of hidden nodes in each network, by the name of its parameter."""
    return {name: value for name, value in scenario.networks.values().items() if name.endswith("_nodes")}


def most_bouts_a_day(scenario: Scenario) -> int:
    """Return the most bouts that one elk can have in a day, with its rest."""
    shortest = min(scenario.feeding.min_bout, scenario.landscape.cell_size / (1000 * scenario.body.exploring_speed))
    return int(scenario.season.active_hours / shortest) + 3


def _centre_in_degrees(grid: landscapes.Grid) -> tuple[float | None, float | None]:
    """Longitude and latitude, if the map has a place on Earth."""
    if grid.crs is None:
        return None, None
    west, south, east, north = grid.bounds
    return moved((west + east) / 2, (south + north) / 2, grid.crs, 4326)


class World:
    """A run's scenario and maps, which stay the same from one generation to the next."""

    def __init__(self, scenario: Scenario, maps: xr.Dataset | None = None) -> None:
        require_scenario(scenario)
        self.scenario = scenario.updated({"seed": seeded(scenario.seed)})
        self.maps = landscapes.build(self.scenario) if maps is None else maps
        for layer in self.maps.data_vars.values():
            layer.values.flags.writeable = False
        self.grid = landscapes.Grid.of(self.maps)
        self.longitude, self.latitude = _centre_in_degrees(self.grid)
        if problems := " ".join(season_problems(self.scenario.season, self.scenario.grass, self.latitude)):
            raise WorkbenchError(problems)
        self.layout = genome_layout(**network_sizes(self.scenario))
        evolution = self.scenario.evolution
        self._gene_ranges = genetics.gene_ranges(self.layout, evolution.weight_limit, evolution.delta_limit)

    @functools.cached_property
    def _terrain(self) -> Terrain:
        capacity = self.maps["forage"].values * np.float32(self.scenario.grass.usable_share)
        barrier = self.scenario.landscape.edge == "barrier"
        return build_terrain(capacity, self.maps["risk"].values, self.maps["elevation"].values, barrier)

    @functools.cached_property
    def _sites(self) -> np.ndarray:
        counts = self.maps["release"].values.reshape(-1)
        cells = np.flatnonzero(counts)
        return cells.repeat(counts[cells])

    def rng(self, stream: Stream, generation: int) -> np.random.Generator:
        """Return a fresh generator of one random stream, for one generation."""
        return np.random.default_rng(np.random.SeedSequence(self.scenario.seed, spawn_key=(stream, generation)))

    def _draw_evenly(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """One of `count` things for each elk, with none given twice until all have been given."""
        elk = self.scenario.evolution.elk
        return np.resize(rng.choice(count, min(count, elk), replace=False), elk)

    @functools.cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The lowest and the highest value of each layer."""
        return {name: (float(self.maps[name].min()), float(self.maps[name].max())) for name in LAYERS}

    @functools.cached_property
    def ungrazed(self) -> np.ndarray:
        """The grass over Qmax where no elk has fed, as [day, class]."""
        grass = self.scenario.grass
        return growth_table(grass.maturing, grass.regrowth, grass.head_start, self.scenario.season.days)["ungrazed"]

    def new_season(self) -> Season:
        """Return a season on these maps, in which no herd has been released yet."""
        return Season(self._terrain, self.grid.shape, model_constants(self.scenario, self.latitude))

    def compile(self) -> None:
        """Compile the kernels for this world's network sizes, or load them from the cache."""
        season = self.new_season()
        season.release(genetics.genomes_from(np.zeros((1, 1)), self.layout), np.zeros(1), np.zeros(1), np.zeros(1))
        season.advance(0)
        season.grass(np.s_[:1, :1])

    def copy(self) -> "World":
        """Return a world with the same maps, but without the engine's larger form of them until that is needed."""
        return World(self.scenario, self.maps)

    def random_founders(self) -> np.ndarray:
        """Return the first generation's genomes, with every gene uniform within its range."""
        shape = self.scenario.evolution.elk, len(self._gene_ranges[0])
        return genetics.genomes_from(self.rng(Stream.FOUNDERS, 1).uniform(*self._gene_ranges, shape), self.layout)

    def founders_from(self, genomes: np.ndarray, home: "World") -> np.ndarray:
        """Return another world's elk as this one's founders, drawn evenly if the herds differ in size."""
        for name, size in network_sizes(home.scenario).items():
            if size != (wanted := getattr(self.scenario.networks, name)):
                raise WorkbenchError(f"The population has networks.{name} = {size}, but the scenario has {wanted}.")
        for name in "weight_limit", "delta_limit":
            if (limit := getattr(home.scenario.evolution, name)) > getattr(self.scenario.evolution, name):
                raise WorkbenchError(f"The population has evolution.{name} = {limit:g}, and the scenario's is lower.")
        if len(genomes) == self.scenario.evolution.elk:
            return genomes
        chosen = self._draw_evenly(len(genomes), self.rng(Stream.FOUNDERS, 1))
        return genetics.genomes_from(genetics.genes_of(genomes)[chosen], self.layout)

    def parents_of(self, generation: int, fitness: np.ndarray) -> np.ndarray:
        """Draw the parent of each elk of a generation, from the fitness of the one before."""
        return genetics.select_parents(fitness, self.rng(Stream.PARENTS, generation))

    def breed(self, generation: int, parent_genomes: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """Return a generation's genomes, as mutated copies of its parents'."""
        evolution = self.scenario.evolution
        rng = self.rng(Stream.MUTATIONS, generation)
        return genetics.offspring(
            parent_genomes, parents, evolution.mutation_rate, evolution.mutation_sd, self._gene_ranges, rng
        )

    def release(self, season: Season, generation: int, genomes: np.ndarray) -> None:
        """Start a generation's season, with each elk at one of the release sites."""
        rng = self.rng(Stream.RELEASE, generation)
        rows, columns = np.divmod(self._sites[self._draw_evenly(len(self._sites), rng)], self.grid.columns)
        season.release(genomes, rows, columns, rng.bit_generator.random_raw(len(genomes)))
