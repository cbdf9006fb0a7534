"""An experiment's results: one tidy table, and any row of it as a run."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import xarray as xr

from workbench.experiments.folder import Folder, ResultStore
from workbench.experiments.job import MEASURES
from workbench.experiments.map_cache import MapCache
from workbench.experiments.plan import UNNAMED, Plan, RunIndex
from workbench.experiments.record import Record
from workbench.experiments.summaries import summarise
from workbench.runs import Run
from workbench.runs.generation import history_table
from workbench.runs.world import World
from workbench.scenario import Scenario
from workbench.tracks import Tracks
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, whole_number
from workbench.utils.files import PathLike
from workbench.utils.units import several

UNFINISHED = "The run has not finished."


class Experiment:
    """The runs that `sweep` or `replicate` made, as a table of which any row can be opened as a whole run.

    Attributes
    ----------
    factors : list of str
        The columns of `table` that the design varies: "scenario" if scenarios have names, and each parameter.
    seed : int
        The seed from which every run's own was derived.
    folder : pathlib.Path or None
        Where the runs are saved, if they are.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> experiment = wb.experiments.sweep(study, {"grass.maturing": [0.1, 0.25]}, 2, progress=False)
    >>> experiment
    <Experiment: 4 runs over grass.maturing; seed 1>
    >>> list(experiment.table.columns[:4])
    ['grass.maturing', 'replicate', 'seed', 'fitness']
    """

    def __init__(self, plan: Plan, store: ResultStore, errors: Mapping[RunIndex, str] | None = None) -> None:
        self.plan = plan
        self.seed = plan.seed
        self.folder = store.path
        self.factors = list(plan.points[0])
        if UNNAMED not in plan.scenarios:
            self.factors.insert(0, "scenario")
        self._store = store
        self._map_cache = MapCache(store.path)

        names = list(plan.scenarios)
        rows = []
        for index in plan.indices:
            row = {"scenario": names[index.scenario], **plan.points[index.point]}
            row |= {"replicate": index.replicate, "seed": plan.seed_at(index)}
            if record := store.get(index):
                row |= record.metadata["measures"]
            else:
                row["error"] = (errors or {}).get(index, UNFINISHED)
            rows.append(row)
        columns = [*self.factors, "replicate", "seed", *MEASURES, "error"]
        self._table = pd.DataFrame(rows, columns=columns).astype({"error": "string"}).rename_axis("run")

    @property
    def table(self) -> pd.DataFrame:
        """A row for each run, with its place in the design and the measures of its last generation.

        - The `factors`, ``replicate`` and ``seed`` say which run it is.
        - ``fitness`` and ``best_fitness`` are the mean and the highest, in kg.
        - ``survivors``, ``starved`` and ``left_map`` count elk by fate, and ``predation`` is the number of survivors
          that predators are expected to kill.
        - ``displacement_mean`` (m a day), ``displacement_cv``, ``turns_forward``, ``turns_back``, ``returns``,
          ``weibull_shape`` and ``msd_growth`` are the survivors' ``wb.paths.patterns``, or NaN if too few survived.
        - ``error`` says why a run has no result.
        """
        return self._table.copy()

    @property
    def failures(self) -> pd.DataFrame:
        """The runs that have no result, with their `factors`, ``replicate``, ``seed`` and ``error``."""
        return self._table.loc[self._table["error"].notna(), [*self.factors, "replicate", "seed", "error"]]

    def summary(self, measures: str | Sequence[str] = MEASURES) -> pd.DataFrame:
        """Summarise measures across the replicates at each point of the design.

        Parameters
        ----------
        measures : str or sequence of str, default all
            Names from ``wb.experiments.MEASURES``. `Experiment.table` gives their units.

        Returns
        -------
        pandas.DataFrame
            A row for each point and ``measure``, after a column for each of the `factors`. ``mean``, ``low`` and
            ``high`` (Student's 95% interval of the mean), ``median`` and ``sd`` are in the measure's unit. ``runs``
            counts the runs that gave a value.

        Examples
        --------
        >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
        >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
        >>> experiment = wb.experiments.replicate(study, 2, progress=False)
        >>> list(experiment.summary("fitness").columns)
        ['measure', 'mean', 'low', 'high', 'median', 'sd', 'runs']
        """
        distinct = self._table.drop_duplicates([*self.factors, "seed"])  # paired twins of a point are one run
        return summarise(distinct, self.factors, checked_measures(measures))

    @functools.cached_property
    def histories(self) -> pd.DataFrame:
        """Mean fitness in kg, with a row for each generation and a column for each finished run."""
        finished = self._table.index[self._table["error"].isna()]
        curves = {row: self.fitness(row)["mean"] for row in finished}
        return pd.DataFrame(curves).rename_axis(index="generation", columns="run")

    def scenario(self, row: int) -> Scenario:
        """Return the scenario of one run, whether it finished or not.

        Parameters
        ----------
        row : int
            The run's number in the index of `table`.

        Returns
        -------
        Scenario
            It has the row's values and seed, but not any `Edit` to its maps.

        Examples
        --------
        >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
        >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
        >>> experiment = wb.experiments.sweep(study, {"grass.maturing": [0.1, 0.25]}, 2, progress=False)
        >>> experiment.scenario(3).grass.maturing
        0.25
        """
        return self.plan.setting_at(self._index(row)).scenario()

    def fitness(self, row: int) -> pd.DataFrame:
        """Return the history of one run's fitness, without opening the whole run.

        Parameters
        ----------
        row : int
            The run's number in the index of `table`.

        Returns
        -------
        pandas.DataFrame
            A row for each generation, with the columns of ``Run.fitness``. Fitness is in kg.

        Examples
        --------
        >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
        >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
        >>> experiment = wb.experiments.replicate(study, 2, progress=False)
        >>> experiment.fitness(0).index.tolist()
        [1, 2]
        """
        return history_table(self.record(row).arrays["history"])

    def tracks(self, row: int, survivors_only: bool = True) -> Tracks:
        """Return the daily positions of one run's last generation, without opening the whole run.

        Parameters
        ----------
        row : int
            The run's number in the index of `table`.
        survivors_only : bool, default True
            Whether to leave out the elk that starved or left the map.

        Returns
        -------
        Tracks
            The same as ``run(row).tracks()``.

        Examples
        --------
        >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
        >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
        >>> experiment = wb.experiments.replicate(study, 2, progress=False)
        >>> len(experiment.tracks(0, survivors_only=False).animals)
        10
        """
        return self.record(row).last_generation().tracks(self._world(row), survivors_only)

    def run(self, row: int) -> Run:
        """Open one row as a whole run, to replay, resume or save.

        No season is simulated again. The elk are bred from their recorded parents.

        Parameters
        ----------
        row : int
            The run's number in the index of `table`.

        Returns
        -------
        Run
            The run, as it was when it ended.

        Examples
        --------
        >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
        >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
        >>> experiment = wb.experiments.replicate(study, 2, progress=False)
        >>> experiment.run(1).generations
        2
        """
        return self.record(row).run(self._world(row))

    def record(self, row: int) -> Record:
        """Return what is stored of one run.

        :meta private:
        """
        record = self._store.get(self._index(row))
        if record is None:
            error = self._table["error"].fillna("Its file is missing or damaged.")[row]
            raise WorkbenchError(f"Run {row} has no result. {error}")
        return record

    def maps(self, row: int) -> xr.Dataset:
        """Return the landscape of one run, with any edits.

        Parameters
        ----------
        row : int
            The run's number in the index of `table`.

        Returns
        -------
        xarray.Dataset
            The layers ``forage`` (g/m²), ``elevation`` (m), ``risk`` and ``release``, as in ``Run.maps``.

        Examples
        --------
        >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
        >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
        >>> experiment = wb.experiments.replicate(study, 2, progress=False)
        >>> experiment.maps(0)["forage"].shape
        (60, 60)
        """
        index = self._index(row)
        setting = self.plan.setting_at(index)
        if record := self._store.get(index):
            return self._map_cache.of_finished_run(setting, record.metadata["maps"]).copy()
        return self._map_cache.build(setting).copy()

    def _world(self, row: int) -> World:
        return World(self.scenario(row), self.maps(row))

    def _index(self, row: Any) -> RunIndex:
        return self.plan.indices[whole_number(row, "row", 0, len(self) - 1)]

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        over = f" over {', '.join(self.factors)}" if self.factors else ""
        failures = len(self.failures)
        failed = f", {failures:,} with no result" if failures else ""
        return f"<Experiment: {len(self):,} runs{over}{failed}; seed {self.seed}>"

    def _repr_html_(self) -> str:
        table = self._table.drop(columns=["seed"] if len(self.failures) else ["seed", "error"])
        return display.cell(repr(self).strip("<>"), table, rows=24)


def checked_measures(measures: str | Sequence[str]) -> list[str]:
    """Return one measure's name or several as a list, and refuse none at all or any that is unknown."""
    names: list[Any] = several(measures) or [measures]
    for name in names:
        if not isinstance(name, str) or name not in MEASURES:
            raise WorkbenchError(f"There is no measure {name!r}. The measures are {', '.join(MEASURES)}.")
    return names


def load_experiment(folder: PathLike) -> Experiment:
    """Open the runs that an experiment has saved so far, without running any.

    It can be called while the experiment goes on. Runs that have not finished are listed in ``failures``.

    Parameters
    ----------
    folder : str or path
        The folder that was given as ``out``.

    Returns
    -------
    Experiment
        Pass it to `Comparison` if `compare` made the folder.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> saved = wb.experiments.replicate(study, 2, out="two-runs", progress=False)
    >>> wb.experiments.load_experiment("two-runs")
    <Experiment: 2 runs; seed 1>
    """
    store = Folder(folder, "folder")
    manifest = store.manifest()
    if manifest is None:
        raise WorkbenchError(f"There is no experiment in the folder {folder}.")
    return Experiment(Plan.from_dict(manifest), store)
