"""Named scenarios compared on paired seeds, for today's elk and for elk that evolved under each."""

import functools
import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from workbench.experiments.designs import MAX_RUNS
from workbench.experiments.edits import Edit
from workbench.experiments.experiment import Experiment, checked_measures
from workbench.experiments.folder import Folder
from workbench.experiments.job import EVOLVED, GIVEN, MEASURES
from workbench.experiments.map_cache import require_same_maps
from workbench.experiments.migration import with_saved_defaults
from workbench.experiments.occupancy import change_map, common_grid, sum_onto_grid
from workbench.experiments.plan import Plan, Setting, named_settings
from workbench.experiments.summaries import summarise
from workbench.experiments.sweeps import Scenarios, choose_seed, run_plan
from workbench.runs import Run, load_run
from workbench.runs.world import World, with_senses_of
from workbench.scenario import Scenario
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, one_of, whole_number
from workbench.utils.files import PathLike, full_path

BASELINE = "baseline"
TODAY = "today"
RE_EVOLVED = "re-evolved"
POPULATIONS = TODAY, RE_EVOLVED
TODAYS_ELK = "today's elk"  # in `evolved_in`, a population that was given
MAX_SCENARIOS = 50
MAX_SEASONS = 1000


class Comparison:
    """The effects of treatments on today's elk, and on elk that evolved under each treatment.

    `compare` returns one. In each replicate, elk evolved in every scenario, and each population then lived in every
    scenario. Today's population is the one that evolved in the baseline, or the one that was given.

    Parameters
    ----------
    experiment : Experiment
        The runs of a comparison, as `load_experiment` opens them from its folder.

    Attributes
    ----------
    experiment : Experiment
        The runs in which the populations evolved, any of which can be opened.
    baseline : str
        The baseline's name.
    treatments : list of str
        The treatments' names.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> comparison = wb.experiments.compare(study, {"safe": {"predation.hazard": 0}}, 2, seasons=1, progress=False)
    >>> wb.experiments.Comparison(comparison.experiment)
    <Comparison of safe with baseline: 2 paired replicates; seed 1>
    """

    def __init__(self, experiment: Experiment) -> None:
        if not isinstance(experiment, Experiment) or not experiment.plan.seasons:
            raise WorkbenchError(
                "A comparison needs an experiment that `compare` made, such as `load_experiment` opens from its "
                f"folder, not {experiment!r}."
            )
        self.experiment = experiment
        self.names = list(experiment.plan.scenarios)
        self.baseline, *self.treatments = self.names
        self._todays_home = TODAYS_ELK if experiment.plan.population else self.baseline
        self.homes = list(dict.fromkeys([self._todays_home, *self.names]))
        rows = [row for home in self.homes for row in self._visit_rows(home)]
        columns = ["evolved_in", "living_in", "replicate", "run", *MEASURES, "error"]
        self._table = pd.DataFrame(rows, columns=columns).astype({"error": "string"})

    def _visit_rows(self, home: str) -> Iterator[dict[str, Any]]:
        """Yield the table's rows for the elk that evolved in one scenario, or were given."""
        was_given = home not in self.names
        herd = GIVEN if was_given else EVOLVED
        runs = self.experiment.table
        for row, run in runs[runs["scenario"] == (self.baseline if was_given else home)].iterrows():
            if pd.isna(run["error"]):
                visits = self.experiment.record(row).metadata[f"{herd}visits"]
            else:
                visits = [[{"error": run["error"]}] for _ in self.names]
            for site, seasons in zip(self.names, visits, strict=True):
                result = seasons[0] if "error" in seasons[0] else pd.DataFrame(seasons).mean().to_dict()
                yield {"evolved_in": home, "living_in": site, "replicate": run["replicate"], "run": row} | result

    @property
    def table(self) -> pd.DataFrame:
        """A row for each population in each scenario and replicate, with the means of its seasons there.

        The columns are ``evolved_in``, ``living_in``, ``replicate``, ``run`` (a row of `experiment`), and then the
        measures and ``error`` of `Experiment.table`.
        """
        return self._table.copy()

    def _rows(self, site: str, population: str) -> pd.DataFrame:
        table = self._table
        home = self._todays_home if population == TODAY else site
        return table[(table["evolved_in"] == home) & (table["living_in"] == site)].set_index("replicate")

    @functools.cached_property
    def differences(self) -> pd.DataFrame:
        """Each measure less the same replicate's baseline, by ``treatment``, ``population`` and ``replicate``."""
        before = {population: self._rows(self.baseline, population)[list(MEASURES)] for population in POPULATIONS}
        changes = {
            (treatment, population): self._rows(treatment, population)[list(MEASURES)] - before[population]
            for treatment in self.treatments
            for population in POPULATIONS
        }
        return pd.concat(changes, names=["treatment", "population"]).reset_index()

    def effects(self, measures: str | Sequence[str] = MEASURES) -> pd.DataFrame:
        """Estimate how much each treatment changes each measure, from paired replicates.

        Parameters
        ----------
        measures : str or sequence of str, default all
            Names from ``wb.experiments.MEASURES``. `Experiment.table` gives their units.

        Returns
        -------
        pandas.DataFrame
            A row for each ``treatment``, ``population`` ("today" or "re-evolved") and ``measure``. ``baseline`` is the
            mean in the baseline, ``change`` the mean paired change, ``low`` and ``high`` Student's 95% interval of it,
            and ``sd`` its spread across replicates, all in the measure's unit. ``runs`` counts the pairs.

        Examples
        --------
        >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
        >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
        >>> comparison = wb.experiments.compare(study, {"safe": {"predation.hazard": 0}}, 2, seasons=1, progress=False)
        >>> list(comparison.effects("fitness").columns)
        ['treatment', 'population', 'measure', 'baseline', 'change', 'low', 'high', 'sd', 'runs']
        """
        effects = summarise(self.differences, ["treatment", "population"], checked_measures(measures))
        means = {population: self._rows(self.baseline, population)[list(MEASURES)].mean() for population in POPULATIONS}
        effects.insert(3, BASELINE, [means[row.population][row.measure] for row in effects.itertuples()])
        return effects.rename(columns={"mean": "change"}).drop(columns="median")

    def summary(self, measures: str | Sequence[str] = MEASURES) -> pd.DataFrame:
        """Summarise measures across replicates, for each population in each scenario.

        Parameters
        ----------
        measures : str or sequence of str, default all
            Names from ``wb.experiments.MEASURES``. `Experiment.table` gives their units.

        Returns
        -------
        pandas.DataFrame
            A row for each ``evolved_in``, ``living_in`` and ``measure``. ``mean``, ``low`` and ``high`` (Student's 95%
            interval of the mean), ``median`` and ``sd`` are in the measure's unit. ``runs`` counts the replicates that
            gave a value.

        Examples
        --------
        >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
        >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
        >>> comparison = wb.experiments.compare(study, {"safe": {"predation.hazard": 0}}, 2, seasons=1, progress=False)
        >>> comparison.summary("fitness")["living_in"].tolist()
        ['baseline', 'safe', 'baseline', 'safe']
        """
        return summarise(self._table, ["evolved_in", "living_in"], checked_measures(measures))

    def transplants(self, measure: str = "fitness") -> pd.DataFrame:
        """Tabulate how the elk that evolved in each scenario fare in every scenario.

        Parameters
        ----------
        measure : str, default "fitness"
            A name from ``wb.experiments.MEASURES``.

        Returns
        -------
        pandas.DataFrame
            The mean across replicates in the measure's unit, with a row for where the elk evolved and a column for
            where they lived. `summary` has the intervals.

        Examples
        --------
        >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
        >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
        >>> comparison = wb.experiments.compare(study, {"safe": {"predation.hazard": 0}}, 2, seasons=1, progress=False)
        >>> list(comparison.transplants("survivors").columns)
        ['baseline', 'safe']
        """
        means = self.summary([measure]).pivot(index="evolved_in", columns="living_in", values="mean")
        return means.reindex(index=self.homes, columns=self.names)

    def change(self, treatment: str, population: str = TODAY, cell: float | None = None) -> xr.Dataset:
        """Map how a treatment changes where elk spend their time.

        Time includes rest. An elk counts until it starves or leaves the map, and each hour is weighted by its chance
        of having escaped predators so far, so a deadlier treatment sums to a loss.

        Parameters
        ----------
        treatment : str
            The treatment's name.
        population : {"today", "re-evolved"}, default "today"
            Whether to map today's elk, or those that evolved under the treatment.
        cell : float, optional
            The side of a cell in metres, which is rounded to a whole number of the landscape's cells. By default the
            map is about 40 cells a side.

        Returns
        -------
        xarray.Dataset
            Hours in each cell for each elk released, with the rasters' CRS if they have one. ``baseline`` and
            ``treated`` are means across replicates, ``change`` is their difference, ``sd`` its spread across
            replicates, and ``low`` and ``high`` its 95% interval, cell by cell.

        Examples
        --------
        >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
        >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
        >>> comparison = wb.experiments.compare(study, {"safe": {"predation.hazard": 0}}, 2, seasons=1, progress=False)
        >>> maps = comparison.change("safe", cell=285)
        >>> list(maps), maps["change"].shape
        (['baseline', 'treated', 'change', 'sd', 'low', 'high'], (6, 6))
        """
        one_of(treatment, "treatment", self.treatments)
        one_of(population, "population", POPULATIONS)
        before = self._rows(self.baseline, population)
        after = self._rows(treatment, population)
        errors = before["error"].fillna(after["error"])
        is_complete = errors.isna()
        if not is_complete.any():
            raise WorkbenchError(f"No replicate has a result for both sides. {errors.iloc[0]}")
        baseline_maps = self.experiment.maps(before["run"][is_complete].iloc[0])
        treated_maps = self.experiment.maps(self._rows(treatment, RE_EVOLVED)["run"].iloc[0])
        grid = common_grid(baseline_maps, treated_maps, cell)
        herd = GIVEN if population == TODAY and self.experiment.plan.population else EVOLVED

        def hours(rows: pd.DataFrame, site: int, maps: xr.Dataset) -> Iterator[np.ndarray]:
            for row in rows["run"][is_complete]:
                arrays = self.experiment.record(row).arrays
                yield sum_onto_grid(arrays[f"{herd}cells_{site}"], arrays[f"{herd}hours_{site}"], maps, grid)

        hours_before = hours(before, 0, baseline_maps)
        hours_after = hours(after, self.names.index(treatment), treated_maps)
        changes = change_map(zip(hours_before, hours_after, strict=True), grid)
        has_data = np.zeros(grid.shape, bool)
        for maps in baseline_maps, treated_maps:
            has_data |= sum_onto_grid(np.flatnonzero(np.isfinite(maps["forage"].values)), None, maps, grid) > 0
        changes = changes.where(xr.DataArray(has_data, dims=("y", "x")))
        return changes.assign_attrs(treatment=treatment, population=population)

    def __repr__(self) -> str:
        plan = self.experiment.plan
        replicates = "1 paired replicate" if plan.replicates == 1 else f"{plan.replicates} paired replicates"
        failures = len(self.experiment.failures)
        failed = f", {failures} runs with no result" if failures else ""
        treatments = ", ".join(self.treatments)
        return f"<Comparison of {treatments} with {self.baseline}: {replicates}{failed}; seed {plan.seed}>"

    def _repr_html_(self) -> str:
        effects = self.effects(["fitness", "predation", "displacement_mean"])
        return display.cell(repr(self).strip("<>"), effects.set_index(["treatment", "population", "measure"]), rows=24)


def _treated_setting(baseline: Scenario, name: str, treatment: Any) -> Setting:
    scenario = baseline
    edits = []
    parts = treatment if isinstance(treatment, list | tuple) else [treatment]
    for position, part in enumerate(parts):
        if isinstance(part, Edit):
            edits.append(part)
        elif isinstance(part, Mapping) and "seed" not in part:
            scenario = scenario.updated(part)
        elif isinstance(part, Scenario) and position == 0:
            scenario = part
        else:
            raise WorkbenchError(
                f"The treatment {name!r} must be a Scenario, a dict of parameters other than the seed, an Edit, "
                f"or a list of these with any Scenario first, not {part!r}."
            )
    return Setting.of(scenario, tuple(edits))


def _population_run(population: Run | PathLike) -> Run:
    if isinstance(population, Run):
        return population
    if not isinstance(population, str | os.PathLike):
        raise WorkbenchError(f"population must be a run or the path of a saved one, not {population!r:.60}.")
    if not full_path(population).is_file():
        raise WorkbenchError(f"There is no file {str(population)!r} to take the population from.")
    return load_run(population)


def _population_fields(run: Run, baseline: Setting) -> dict[str, Any]:
    """Return a plan's fields for a run's elk, which must fit the baseline, and find their maps as they left them."""
    scenario = baseline.scenario()
    genomes = run.last.genomes
    World(scenario).founders_from(genomes, run.world)
    require_same_maps(run, scenario)
    return {"population": hashlib.sha256(genomes.tobytes()).hexdigest()[:20], "genomes": genomes}


def compare(
    baseline: Scenarios | Run,
    treatments: Mapping[str, Any] | None = None,
    replicates: int = 8,
    *,
    population: Run | PathLike | None = None,
    seasons: int = 3,
    seed: int | None = None,
    out: PathLike | None = None,
    **options: Any,
) -> Comparison:
    """Compare treatments with a baseline, for today's elk and for elk that evolve under each treatment.

    In each replicate, elk evolve in every scenario from the same founders and seed. Each population then lives some
    new seasons in every scenario, without breeding, with the same random draws.

    Parameters
    ----------
    baseline : Scenario, dict of Scenario, or Run
        The scenario to compare with. Of several by name, the first is the baseline and the others are treatments. A
        run stands for its scenario, and is also the `population` unless another is given.
    treatments : dict, optional
        By name, a Scenario, changes such as ``{"predation.hazard": 1e-4}``, an `Edit`, or a list of these with any
        Scenario first. A comparison has from 2 to 50 scenarios, the baseline among them.
    replicates : int, default 8
        The number of paired runs of each scenario.
    population : Run or path, optional
        A run whose last elk are today's, and from which the re-evolved ones descend. Its rasters must still give the
        maps that it evolved on. By default today's elk evolve in the baseline from random founders.
    seasons : int, default 3
        The number of seasons that each population lives in each scenario, up to 1,000.
    seed : int, optional
        The seed from which every run's own is derived. By default it is the (first) scenario's, or else that of the
        runs in `out`, or else a new one.
    out : str or path, optional
        A folder in which each run is saved as it finishes. The same call then does only the runs that are missing.
    **options
        ``workers``, ``scheduler``, ``executor`` and ``progress``, as in `sweep`.

    Returns
    -------
    Comparison
        Its ``effects``, ``change`` and ``transplants`` give the results.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> treatments = {"half the wolves": wb.experiments.Edit("risk", multiply=0.5)}
    >>> wb.experiments.compare(study, treatments, replicates=2, seasons=1, progress=False)
    <Comparison of half the wolves with baseline: 2 paired replicates; seed 1>
    """
    if isinstance(baseline, Run):
        if population is None:
            population = baseline
        baseline = baseline.scenario
    settings = {name or BASELINE: setting for name, setting in named_settings(baseline, "baseline").items()}
    first = baseline if isinstance(baseline, Scenario) else next(iter(baseline.values()))
    if not isinstance(treatments, Mapping | None):
        raise WorkbenchError(f'Treatments go by name, as in {{"burn": Edit(...)}}, not {treatments!r}.')
    for name, treatment in (treatments or {}).items():
        if not isinstance(name, str) or not name or name in settings:
            raise WorkbenchError(f"Each treatment needs a name of its own, not {name!r}.")
        settings[name] = _treated_setting(first, name, treatment)
    if not 2 <= len(settings) <= MAX_SCENARIOS:
        raise WorkbenchError(f"A comparison takes from 2 to {MAX_SCENARIOS} scenarios, the baseline among them.")
    replicates = whole_number(replicates, "replicates", 1, MAX_RUNS)
    seasons = whole_number(seasons, "seasons", 1, MAX_SEASONS)
    given = {}
    if population is not None:
        if TODAYS_ELK in settings:
            raise WorkbenchError(f"Each scenario needs a name of its own, not {TODAYS_ELK!r}.")
        run = _population_run(population)
        if out is not None:
            settings = with_saved_defaults(settings, Folder(out).manifest_of_runs())
        given = _population_fields(run, next(iter(settings.values())))
        settings = {
            name: Setting.of(with_senses_of(run.scenario, setting.scenario()), setting.edits)
            for name, setting in settings.items()
        }
    plan = Plan(settings, [{}], replicates, choose_seed(seed, first, out), paired=True, seasons=seasons, **given)
    return Comparison(run_plan(plan, out=out, **options))
