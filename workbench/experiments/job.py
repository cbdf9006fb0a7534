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
from workbench.runs.world import World, with_senses_of
from workbench.utils.errors import WorkbenchError

# For each of a season's measures, its name in a run's history.
OUTCOMES = {
    "fitness": "mean",
    "best_fitness": "best",
    "survivors": "survivors",
    "starved": "starved",
    "left_map": "left_map",
    "predation": "predation",
}
MEASURES = (*OUTCOMES, *PATTERNS)
# Release points and luck come with a generation's number. From this one on, they are new to any evolved elk.
FIRST_VISIT = 1_000_000
# In a record, these begin the names of what the evolved elk did, and what a given population did before it evolved.
EVOLVED, GIVEN = "", "given_"


class Job(NamedTuple):
    """All that a worker needs for one run, except the maps that come from files or edits."""

    home: Setting  # where the elk evolve
    versions: dict[str, str]
    sites: tuple[Setting, ...] = ()  # where its last elk then live, for so many seasons each
    seasons: int = 0
    home_site: int = 0  # which of the sites is its home. The first is the baseline
    population: np.ndarray | None = None  # genomes of the baseline's elk, to start from in place of random ones


class JobProgress:
    """The callback by which a job on a thread reports the share that it has done, and is told to stop."""

    def __init__(self, stop: threading.Event) -> None:
        self.stop = stop
        self.share = 0.0

    def __call__(self, share: float) -> None:
        """Note the share that is done, or cancel the job if the experiment has been stopped."""
        if self.stop.is_set():
            raise CancelledError
        self.share = share


def _measures(world: World, generation: Generation) -> dict[str, float]:
    """Measure a season. The patterns are those of the survivors' daily positions."""
    history = dict(zip(HISTORY_COLUMNS, generation.history_row(), strict=True))
    patterns = paths.patterns(generation.tracks(world, survivors_only=True))
    return {name: float(history[column]) for name, column in OUTCOMES.items()} | patterns.to_dict()


def run_job(job: Job, progress: Callable[[float], None] | None, *maps: xr.Dataset | None) -> Record:
    """Evolve a job's elk at home, and then let them live at each of its sites.

    Parameters
    ----------
    job : Job
    progress : callable or None
        Called at each season with the share of the job that is done.
    *maps : xarray.Dataset or None
        The home's maps and then each site's, or None for those that are generated.

    Returns
    -------
    Record
    """
    for name, installed in VERSIONS.items():
        if job.versions[name] != installed:
            raise WorkbenchError(f"The worker has {name} {installed}, and the experiment {job.versions[name]}.")
    home_maps, *site_maps = maps
    scenario = job.home.scenario()
    scenario.check()
    world = World(scenario, home_maps)
    arrays: dict[str, np.ndarray] = {}
    if job.population is None:
        founders = world.random_founders()
    else:
        founders = world.founders_from(job.population, World(job.sites[0].scenario(), site_maps[0]))
        arrays["founders"] = founders

    # Today's elk are those that were given, or else those that evolve in the baseline. The baseline's job tries them.
    todays_herd = None
    if job.home_site == 0:
        todays_herd = EVOLVED if job.population is None else GIVEN
    herds = [EVOLVED, GIVEN] if todays_herd == GIVEN else [EVOLVED]
    seasons_in_all = scenario.evolution.generations + len(herds) * len(job.sites) * job.seasons

    def report(seasons_done: int) -> None:
        if progress:
            progress(seasons_done / seasons_in_all)

    lineage = Lineage({1: founders}, [])
    run = Run(world, lineage)
    for _ in run.steps():
        report(run.generations)

    season_counter = itertools.count(run.generations)
    metadata: dict[str, Any] = {"measures": _measures(world, run.last), "maps": digest(world.maps)}
    for herd in herds:
        genomes = founders if herd == GIVEN else run.last.genomes
        visits = []
        for number, setting in enumerate(job.sites):
            site = World(with_senses_of(scenario, setting.scenario()), site_maps[number])
            map_time = herd == todays_herd or number == job.home_site  # the others are mapped only at home
            seasons, hours = _visit(genomes, world, site, job.seasons, map_time, lambda: report(next(season_counter)))
            visits.append(seasons)
            if map_time:
                arrays[f"{herd}cells_{number}"] = np.flatnonzero(hours)
                arrays[f"{herd}hours_{number}"] = hours[hours != 0]
        metadata[f"{herd}visits"] = visits
    return Record.of(lineage, run.last, metadata, arrays)


def _visit(
    genomes: np.ndarray, home: World, site: World, seasons: int, map_time: bool, on_season: Callable[[], None]
) -> tuple[list[dict[str, Any]], np.ndarray]:
    """Return the measures of each season at a site and, with `map_time`, the mean hours in each cell."""
    hours = np.zeros(1)
    try:
        genomes = site.founders_from(genomes, home)
    except WorkbenchError as error:  # as when its networks are of another size
        return [{"error": str(error)}], hours
    measures = []
    for season in range(seasons):
        on_season()
        replay = Replay(site, FIRST_VISIT + season, genomes)
        measures.append(_measures(site, replay.end))
        if map_time:
            hours = hours + time_spent(replay).reshape(-1) / seasons
    return measures, hours
