"""Replicates and sweeps."""

import dataclasses
import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any

from workbench.experiments.designs import MAX_RUNS, Design, points_of
from workbench.experiments.dispatch import Dispatcher
from workbench.experiments.executors import open_pool
from workbench.experiments.experiment import Experiment
from workbench.experiments.folder import Folder, ResultStore
from workbench.experiments.map_cache import MapCache, require_same_maps
from workbench.experiments.migration import with_saved_defaults
from workbench.experiments.plan import Plan, named_settings
from workbench.experiments.versions import VERSIONS
from workbench.runs import Run
from workbench.runs.world import World
from workbench.scenario import Scenario
from workbench.tracks.writing import as_csv
from workbench.utils.errors import Interrupted, WorkbenchError, seeded, whole_number
from workbench.utils.files import PathLike, write_atomically

Scenarios = Scenario | Mapping[str, Scenario]


def sweep(
    scenarios: Scenarios | Run,
    design: Design | None = None,
    replicates: int = 1,
    *,
    seed: int | None = None,
    paired: bool = False,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> Experiment:
    """Evolve a scenario at each of several sets of parameter values, and tabulate the results.

    The results are the same on one worker or many. A run that fails is warned of and listed, and costs no other.
    Ctrl-C raises ``wb.Interrupted``, whose ``experiment`` holds the finished runs.

    Parameters
    ----------
    scenarios : Scenario, dict of Scenario, or Run
        The scenario to evolve, or several by name. A run stands for its scenario, and is refused if its rasters have
        changed.
    design : dict or pandas.DataFrame, optional
        Lists of values by full name, such as ``{"grass.maturing": [0.1, 0.25]}``, of which every combination is run.
        Or a table with a row for each point and a column for each parameter, such as `space_filling` makes. By
        default nothing is varied.
    replicates : int, default 1
        The number of runs of each scenario at each point. An experiment has up to 100,000 runs in all.
    seed : int, optional
        The seed from which every run's own is derived. By default it is the (first) scenario's, or else that of the
        runs in `out`, or else a new one.
    paired : bool, default False
        Whether the n-th replicates of all points and scenarios share a seed.
    out : str or path, optional
        A folder in which each run is saved as it finishes. The same call then does only the runs that are missing.
    workers : int, optional
        The number of threads. By default there is one for each core.
    scheduler : str, Dask cluster or Dask client, optional
        A Dask scheduler or its address, to use in place of threads.
    executor : concurrent.futures.Executor, optional
        Any executor, to use in place of threads.
    progress : bool, default True
        Whether to show a progress bar.

    Returns
    -------
    Experiment
        Its ``table`` has a row for each run.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> experiment = wb.experiments.sweep(study, {"grass.maturing": [0.1, 0.25]}, 2, progress=False)
    >>> experiment.table["grass.maturing"].tolist()
    [0.1, 0.1, 0.25, 0.25]
    """
    if isinstance(scenarios, Run):
        require_same_maps(scenarios, scenarios.scenario)
        scenarios = scenarios.scenario
    settings = named_settings(scenarios)
    replicates = whole_number(replicates, "replicates", 1, MAX_RUNS)
    plan = Plan(settings, points_of(design), replicates, choose_seed(seed, scenarios, out), bool(paired))
    return run_plan(plan, out=out, workers=workers, scheduler=scheduler, executor=executor, progress=progress)


def replicate(scenarios: Scenarios | Run, replicates: int = 10, **options: Any) -> Experiment:
    """Evolve a scenario several times with different seeds, and tabulate the results.

    Parameters
    ----------
    scenarios : Scenario, dict of Scenario, or Run
        The scenario to evolve, or several by name. A run stands for its scenario.
    replicates : int, default 10
        The number of runs of each scenario.
    **options
        ``seed``, ``paired``, ``out``, ``workers``, ``scheduler``, ``executor`` and ``progress``, as in `sweep`.

    Returns
    -------
    Experiment
        Its ``table`` has a row for each run.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> wb.experiments.replicate(study, 3, progress=False)
    <Experiment: 3 runs; seed 1>
    """
    return sweep(scenarios, None, replicates, **options)


def choose_seed(seed: int | None, scenarios: Scenarios, out: PathLike | None) -> int:
    """Return the seed given, or else the first scenario's, or that of the runs in the folder, or a new one."""
    if seed is None:
        first = scenarios if isinstance(scenarios, Scenario) else next(iter(scenarios.values()))
        seed = first.seed
    if seed is None and out is not None and (manifest := Folder(out).manifest()):
        seed = manifest["seed"]
    return seeded(seed)


def run_plan(
    plan: Plan, *, out: PathLike | None = None, progress: bool = True, label: str = "Experiment", **pool_options: Any
) -> Experiment:
    """Do those runs of a plan that `out` does not hold already. `label` names the progress bar."""
    store = ResultStore() if out is None else Folder(out)
    plan = dataclasses.replace(plan, scenarios=with_saved_defaults(plan.scenarios, store.manifest_of_runs()))
    map_cache = MapCache(store.path)
    if not plan.points[0]:
        for setting in plan.scenarios.values():
            setting.scenario().check()
            if not setting.generated:  # whether grass grows in its season depends on where its maps are
                World(setting.scenario(), map_cache.build(setting))
    manifest = {"versions": VERSIONS, "files": map_cache.file_digests(plan)} | plan.to_dict()
    with open_pool(**pool_options) as pool, store.locked():
        store.begin(manifest, map_cache.changed_maps(plan, store))
        missing = [index for index in plan.indices if not store.get(index)]
        dispatcher = Dispatcher(plan, missing, store, map_cache, pool)
        try:
            dispatcher.run_all(progress, label)
        except KeyboardInterrupt:
            so_far = Experiment(plan, store, dispatcher.errors)
            message = f"Stopped with {len(so_far) - len(so_far.failures):,} of {len(so_far):,} runs finished."
            raise Interrupted(message, experiment=so_far) from None
        experiment = Experiment(plan, store, dispatcher.errors)
        failures = experiment.failures
        if len(failures):
            first = f"Run {failures.index[0]}: {failures['error'].iloc[0]}"
            if len(failures) == len(experiment):
                raise WorkbenchError(f"Every run failed. {first}")
            warnings.warn(f"{len(failures):,} of {len(experiment):,} runs failed. {first}", stacklevel=3)
        if store.path and (saved := store.manifest()):
            holds_more = saved["replicates"] != plan.replicates or len(saved["points"]) != len(plan.points)
            all_runs = Experiment(Plan.from_dict(saved), store, dispatcher.errors) if holds_more else experiment
            write_atomically(store.path / "table.csv", as_csv(all_runs.table.reset_index()))
    return experiment
