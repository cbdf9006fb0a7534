"""One run, as a worker does it: a thread or a machine of a cluster alike. It reads and writes no file of the user's."""

import itertools
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from workbench import paths
from workbench.experiments.map_cache import digest
from workbench.experiments.occupancy import time_spent
from workbench.experiments.plan import Setting
from workbench.experiments.record import Record
from workbench.experiments.versions import VERSIONS
from workbench.paths.daily_patterns import PATTERNS
from workbench.runs import Replay, Run
from workbench.runs.generation import HISTORY_COLUMNS, Generation
from workbench.runs.lineage import Lineage
from workbench.runs.world import World, with_date_sense_of
from workbench.utils.errors import WorkbenchError

# For each of a season's measures, its name in a run's history.
OUTCOMES = {"fitness": "mean", "best_fitness": "best"} | {
    name: name for name in ("survivors", "starved", "left_map", "predation")
}
MEASURES = (*OUTCOMES, *PATTERNS)
# Release points and luck come with a generation's number. From this one on, they are new to any evolved elk.
FIRST_VISIT = 1_000_000
GIVEN = "given_"  # in a record, begins the names of what the given population did before it evolved further


class Job(NamedTuple):
    home: Setting
    versions: dict[str, str]
    sites: tuple[Setting, ...] = ()  # where its last elk then live, for so many seasons each
    seasons: int = 0
    own_site: int = 0  # which of the sites is its home. The first is the baseline
    population: np.ndarray | None = None  # genomes of the baseline's elk, to start from in place of random ones


class Watch:
    """Shared with a thread, which says how far it is, and hears when to stop."""

    def __init__(self, stop: threading.Event) -> None:
        self.stop, self.share = stop, 0.0

    def __call__(self, share: float) -> None:
        if self.stop.is_set():
            raise CancelledError
        self.share = share


def measures(world: World, generation: Generation) -> dict[str, float]:
    """The patterns are those of the survivors' daily positions."""
    history = dict(zip(HISTORY_COLUMNS, generation.history_row(), strict=True))
    patterns = paths.patterns(generation.tracks(world, survivors_only=True))
    return {name: float(history[known]) for name, known in OUTCOMES.items()} | patterns.to_dict()


def work(job: Job, watch: Callable[[float], None] | None, *maps: xr.Dataset | None) -> Record:
    """`maps` are the home's and then each site's, or None for those that are generated."""
    for name, ours in VERSIONS.items():
        if job.versions[name] != ours:
            raise WorkbenchError(f"The worker has {name} {ours}, and the experiment {job.versions[name]}.")
    watch, scenario = watch or (lambda _: None), job.home.scenario()
    scenario.check()
    world = World(scenario, maps[0])
    arrays: dict[str, np.ndarray] = {}
    if job.population is not None:
        arrays["founders"] = world.founders_from(job.population, World(job.sites[0].scenario(), maps[1]))
    lineage = Lineage({1: arrays["founders"] if arrays else world.random_founders()}, [])
    with_given = job.population is not None and not job.own_site
    seasons = scenario.evolution.generations + (1 + with_given) * len(job.sites) * job.seasons
    run = Run(world, lineage)
    for _ in run.steps():
        watch(run.generations / seasons)

    facts: dict[str, Any] = {"measures": measures(world, run.last), "maps": digest(world.maps)}
    herds = {"": run.last.genomes} | ({GIVEN: arrays["founders"]} if with_given else {})
    done = itertools.count(run.generations)
    for herd, genomes in herds.items():
        # Today's elk are mapped wherever they go, and the others at home.
        todays = herd == GIVEN or (job.population is None and not job.own_site)
        visits = facts[f"{herd}visits"] = []
        for number, (setting, land) in enumerate(zip(job.sites, maps[1:], strict=True)):
            site = World(with_date_sense_of(scenario, setting.scenario()), land)
            mapped = todays or number == job.own_site
            lived, hours = _visit(genomes, world, site, job.seasons, mapped, lambda: watch(next(done) / seasons))
            visits.append(lived)
            if mapped:
                arrays |= {f"{herd}cells_{number}": np.flatnonzero(hours), f"{herd}hours_{number}": hours[hours != 0]}
    return Record.of(lineage, run.last, facts, arrays)


def _visit(
    genomes: np.ndarray, home: World, site: World, seasons: int, mapped: bool, tick: Callable[[], None]
) -> tuple[list[dict[str, Any]], np.ndarray]:
    """Each season's measures, and if `mapped`, the mean hours in each cell."""
    lived, hours = [], np.zeros(1)
    try:
        genomes = site.founders_from(genomes, home)
    except WorkbenchError as error:  # as when its networks are of another size
        return [{"error": str(error)}], hours
    for season in range(seasons):
        tick()
        replay = Replay(site, FIRST_VISIT + season, genomes)
        lived.append(measures(site, replay.end))
        if mapped:
            hours = hours + time_spent(replay).reshape(-1) / seasons
    return lived, hours
