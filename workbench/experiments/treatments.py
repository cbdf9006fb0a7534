"""What if? Named scenarios compared on paired seeds, for today's elk and for elk that evolved under each."""

import functools
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from workbench.experiments.designs import MAX_RUNS
from workbench.experiments.edits import Edit
from workbench.experiments.experiment import Experiment, known_measures
from workbench.experiments.folder import Folder
from workbench.experiments.job import GIVEN, MEASURES
from workbench.experiments.map_cache import require_same_maps
from workbench.experiments.migration import as_begun
from workbench.experiments.occupancy import change_map, common_grid, gathered
from workbench.experiments.plan import Plan, Setting, named_settings
from workbench.experiments.summaries import summarised
from workbench.experiments.sweeps import Scenarios, carry_out, chosen_seed
from workbench.runs import Run, load_run
from workbench.runs.world import World, with_date_sense_of
from workbench.scenario import Scenario
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, one_of, whole_number
from workbench.utils.files import PathLike

BASELINE = "baseline"
POPULATIONS = TODAY, RE_EVOLVED = "today", "re-evolved"
TODAYS_ELK = "today's elk"  # in `evolved_in`, a population that was given
MAX_SCENARIOS, MAX_SEASONS = 50, 1000


class Comparison:
    """In each replicate, elk evolved in each scenario, and then each population lived in every scenario.

    Today's population evolved in the baseline, or was given. `experiment` holds the runs, any of which can be opened.
    """

    def __init__(self, experiment: Experiment) -> None:
        if not isinstance(experiment, Experiment) or not experiment.plan.seasons:
            raise WorkbenchError(
                f"A comparison comes from `compare`, or `load_experiment` of its folder, not {experiment!r}."
            )
        self.experiment, self.names = experiment, list(experiment.plan.scenarios)
        self.baseline, *self.treatments = self.names
        self._todays = TODAYS_ELK if experiment.plan.population else self.baseline
        self.homes = list(dict.fromkeys([self._todays, *self.names]))
        rows, runs = [], experiment.table
        for home in self.homes:
            source, herd = (home, "") if home in self.names else (self.baseline, GIVEN)
            for row, run in runs[runs["scenario"] == source].iterrows():
                failed = [[{"error": run["error"]}]] * len(self.names)
                visits = experiment.record(row).facts[f"{herd}visits"] if pd.isna(run["error"]) else failed
                for site, seasons in zip(self.names, visits, strict=True):
                    found = seasons[0] if "error" in seasons[0] else pd.DataFrame(seasons).mean().to_dict()
                    rows.append(
                        {"evolved_in": home, "living_in": site, "replicate": run["replicate"], "run": row} | found
                    )
        columns = ["evolved_in", "living_in", "replicate", "run", *MEASURES, "error"]
        self._table = pd.DataFrame(rows, columns=columns).astype({"error": "string"})

    @property
    def table(self) -> pd.DataFrame:
        """A row for each population in each scenario and replicate, with the means of its seasons there."""
        return self._table.copy()

    def _rows(self, site: str, population: str) -> pd.DataFrame:
        table, home = self._table, self._todays if population == TODAY else site
        return table[(table["evolved_in"] == home) & (table["living_in"] == site)].set_index("replicate")

    @functools.cached_property
    def differences(self) -> pd.DataFrame:
        """A row for each treatment, population and replicate: each measure, less the same replicate's baseline."""
        before = {population: self._rows(self.baseline, population)[list(MEASURES)] for population in POPULATIONS}
        changes = {
            (treatment, population): self._rows(treatment, population)[list(MEASURES)] - before[population]
            for treatment in self.treatments
            for population in POPULATIONS
        }
        return pd.concat(changes, names=["treatment", "population"]).reset_index()

    def effects(self, measures: str | Sequence[str] = MEASURES) -> pd.DataFrame:
        """The mean paired `change` from the `baseline`, and its 95% interval, by treatment, population and measure."""
        found = summarised(self.differences, ["treatment", "population"], known_measures(measures))
        means = {population: self._rows(self.baseline, population)[list(MEASURES)].mean() for population in POPULATIONS}
        found.insert(3, BASELINE, [means[row.population][row.measure] for row in found.itertuples()])
        return found.rename(columns={"mean": "change"}).drop(columns="median")

    def summary(self, measures: str | Sequence[str] = MEASURES) -> pd.DataFrame:
        """Each measure's mean across replicates and its 95% interval, for each population in each scenario."""
        return summarised(self._table, ["evolved_in", "living_in"], known_measures(measures))

    def transplants(self, measure: str = "fitness") -> pd.DataFrame:
        """How elk evolved in each scenario (rows) fare in each (columns). `summary` has the intervals."""
        means = self.summary([measure]).pivot(index="evolved_in", columns="living_in", values="mean")
        return means.reindex(index=self.homes, columns=self.names)

    def change(self, treatment: str, population: str = TODAY, cell: float | None = None) -> xr.Dataset:
        """Maps of the hours that a released elk spends in each cell: `baseline`, `treated` and their paired `change`.

        `sd` is the change's spread across replicates, and `low` and `high` its mean's 95% interval. Elk that die count
        until they do. `cell` is in metres, and is rounded to a whole number of the landscape's.
        """
        one_of(treatment, "treatment", self.treatments)
        one_of(population, "population", POPULATIONS)
        sides = self._rows(self.baseline, population), self._rows(treatment, population)
        errors = sides[0]["error"].fillna(sides[1]["error"])
        if not (whole := errors.isna()).any():
            raise WorkbenchError(f"No replicate has a result for both sides. {errors.iloc[0]}")
        evolved_there = self._rows(treatment, RE_EVOLVED)
        lands = [self.experiment.maps(rows["run"].iloc[0]) for rows in (sides[0][whole], evolved_there)]
        grid = common_grid(lands, cell)
        herd = GIVEN if population == TODAY and self.experiment.plan.population else ""

        def hours(rows: pd.DataFrame, site: int, maps: xr.Dataset) -> Iterator[np.ndarray]:
            for row in rows["run"][whole]:
                kept = self.experiment.record(row).arrays
                yield gathered(kept[f"{herd}cells_{site}"], kept[f"{herd}hours_{site}"], maps, grid)

        pairs = zip(*map(hours, sides, (0, self.names.index(treatment)), lands), strict=True)
        known = [np.flatnonzero(np.isfinite(maps["forage"].values)) for maps in lands]
        land = sum(gathered(cells, None, maps, grid) for cells, maps in zip(known, lands, strict=True))
        found = change_map(pairs, grid).where(xr.DataArray(land > 0, dims=("y", "x")))
        return found.assign_attrs(treatment=treatment, population=population)

    def __repr__(self) -> str:
        plan, failed = self.experiment.plan, len(self.experiment.failures)
        return (
            f"<Comparison of {', '.join(self.treatments)} with {self.baseline}: "
            f"{plan.replicates} paired replicate{'s' * (plan.replicates > 1)}"
            f"{f', {failed} runs with no result' if failed else ''}; seed {plan.seed}>"
        )

    def _repr_html_(self) -> str:
        effects = self.effects(["fitness", "predation", "displacement_mean"])
        return display.cell(repr(self).strip("<>"), effects.set_index(["treatment", "population", "measure"]), rows=24)


def _treated(baseline: Scenario, name: str, treatment: Any) -> Setting:
    scenario, edits = baseline, []
    for number, part in enumerate(treatment if isinstance(treatment, list | tuple) else [treatment]):
        if isinstance(part, Edit):
            edits.append(part)
        elif isinstance(part, Mapping) and "seed" not in part:
            scenario = scenario.updated(part)
        elif isinstance(part, Scenario) and not number:
            scenario = part
        else:
            raise WorkbenchError(
                f"The treatment {name!r} must be a Scenario, a dict of parameters other than the seed, an Edit, "
                f"or a list of these with any Scenario first, not {part!r}."
            )
    return Setting.of(scenario, tuple(edits))


def _from_run(run: Run, baseline: Setting) -> dict[str, Any]:
    """A plan's fields for this population, which must fit the baseline, and find its maps as it left them."""
    scenario, genomes = baseline.scenario(), run.last.genomes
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
    """Compare treatments with a baseline. Or give scenarios by name, of which the first is the baseline.

    A treatment is a Scenario, changes such as {"predation.hazard": 1e-4}, an `Edit`, or a list of these. Each evolved
    population lives `seasons` seasons in every scenario, without breeding. With a run as the baseline or as
    `population`, its last elk are today's, and the re-evolved ones descend from them. The other options say where to
    run, as `sweep`'s do.
    """
    if isinstance(baseline, Run):
        population = baseline if population is None else population
        baseline = baseline.scenario
    settings = {name or BASELINE: setting for name, setting in named_settings(baseline).items()}
    first = baseline if isinstance(baseline, Scenario) else next(iter(baseline.values()))
    if not isinstance(treatments, Mapping | None):
        raise WorkbenchError(f'Treatments go by name, as in {{"burn": Edit(...)}}, not {treatments!r}.')
    for name, treatment in (treatments or {}).items():
        if not isinstance(name, str) or not name or name in settings:
            raise WorkbenchError(f"Each treatment needs a name of its own, not {name!r}.")
        settings[name] = _treated(first, name, treatment)
    if not 2 <= len(settings) <= MAX_SCENARIOS:
        raise WorkbenchError(f"A comparison takes from 2 to {MAX_SCENARIOS} scenarios, the baseline among them.")
    replicates = whole_number(replicates, "replicates", 1, MAX_RUNS)
    seasons = whole_number(seasons, "seasons", 1, MAX_SEASONS)
    given = {}
    if population is not None:
        if TODAYS_ELK in settings:
            raise WorkbenchError(f"Each scenario needs a name of its own, not {TODAYS_ELK!r}.")
        run = population if isinstance(population, Run) else load_run(population)
        if out is not None:
            settings = as_begun(settings, Folder(out).manifest_of_runs())
        given = _from_run(run, next(iter(settings.values())))
        settings = {
            name: Setting.of(with_date_sense_of(run.scenario, setting.scenario()), setting.edits)
            for name, setting in settings.items()
        }
    plan = Plan(settings, [{}], replicates, chosen_seed(seed, first, out), paired=True, seasons=seasons, **given)
    return Comparison(carry_out(plan, out=out, **options))
