"""Replicates and sweeps."""

import dataclasses
import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any

from workbench.experiments.designs import MAX_RUNS, Design, points_of
from workbench.experiments.dispatch import Dispatch
from workbench.experiments.executors import opened
from workbench.experiments.experiment import Experiment
from workbench.experiments.folder import Folder, Shelf
from workbench.experiments.map_cache import Atlas, require_same_maps
from workbench.experiments.migration import as_begun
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
    """Evolve a scenario, or several by name, at each point of a design, so many times each.

    The design is values to combine, as in {"grass.maturing": [0.1, 0.25]}, or a table such as `space_filling` makes.
    With `paired`, the n-th replicates of all points share a seed. With `out`, a folder, runs are saved as they finish,
    and the same call goes on where it stopped. They are done by `workers` threads (one for each core unless given),
    by a Dask `scheduler` (an address, a cluster or a client), or by an `executor`. A run stands for its scenario,
    and is refused if its rasters have changed.
    """
    if isinstance(scenarios, Run):
        require_same_maps(scenarios, scenarios.scenario)
        scenarios = scenarios.scenario
    settings, replicates = named_settings(scenarios), whole_number(replicates, "replicates", 1, MAX_RUNS)
    plan = Plan(settings, points_of(design), replicates, chosen_seed(seed, scenarios, out), bool(paired))
    return carry_out(plan, out=out, workers=workers, scheduler=scheduler, executor=executor, progress=progress)


def replicate(scenarios: Scenarios | Run, replicates: int = 10, **options: Any) -> Experiment:
    """A `sweep` that varies only the seed."""
    return sweep(scenarios, None, replicates, **options)


def chosen_seed(seed: int | None, scenarios: Scenarios, out: PathLike | None) -> int:
    """The one given, or the first scenario's, or that of the runs in the folder, or a new one."""
    if seed is None:
        seed = (scenarios if isinstance(scenarios, Scenario) else next(iter(scenarios.values()))).seed
    if seed is None and out is not None and (manifest := Folder(out).manifest()):
        seed = manifest["seed"]
    return seeded(seed)


def carry_out(
    plan: Plan, *, out: PathLike | None = None, progress: bool = True, label: str = "Experiment", **where: Any
) -> Experiment:
    """Do the runs that `out` does not hold already."""
    shelf = Shelf() if out is None else Folder(out)
    plan = dataclasses.replace(plan, scenarios=as_begun(plan.scenarios, shelf.manifest_of_runs()))
    atlas = Atlas(shelf.path)
    if not plan.points[0]:
        for setting in plan.scenarios.values():
            setting.scenario().check()
            if not setting.generated:  # whether grass grows in its season depends on where its maps are
                World(setting.scenario(), atlas.build(setting))
    manifest = {"versions": VERSIONS, "files": atlas.contents(plan)} | plan.to_dict()
    with opened(**where) as pool, shelf.locked():
        shelf.begin(manifest, atlas.changes(plan, shelf))
        dispatch = Dispatch(plan, [place for place in plan.places if not shelf.get(place)], shelf, atlas, pool)
        try:
            dispatch.complete(progress, label)
        except KeyboardInterrupt:
            so_far = Experiment(plan, shelf, dispatch.errors)
            done = f"Stopped with {len(so_far) - len(so_far.failures):,} of {len(so_far):,} runs finished."
            raise Interrupted(done, experiment=so_far) from None
        experiment = Experiment(plan, shelf, dispatch.errors)
        if len(failures := experiment.failures):
            first = f"Run {failures.index[0]}: {failures['error'].iloc[0]}"
            if len(failures) == len(experiment):
                raise WorkbenchError(f"Every run failed. {first}")
            warnings.warn(f"{len(failures):,} of {len(experiment):,} runs failed. {first}", stacklevel=3)
        if shelf.path and (saved := shelf.manifest()):
            more = (saved["replicates"], len(saved["points"])) != (plan.replicates, len(plan.points))
            whole = Experiment(Plan.from_dict(saved), shelf, dispatch.errors) if more else experiment
            write_atomically(shelf.path / "table.csv", as_csv(whole.table.reset_index()))
    return experiment
