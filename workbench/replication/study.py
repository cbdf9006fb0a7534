"""The paper's three landscapes, each evolved several times."""

import functools
from collections.abc import Mapping
from typing import Any

import pandas as pd

from workbench import experiments
from workbench.experiments import Experiment
from workbench.replication import scoring
from workbench.replication.scoring import LANDSCAPES
from workbench.scenario import Scenario
from workbench.tracks import Tracks
from workbench.utils import display
from workbench.utils.errors import WorkbenchError

REPLICATES = 10
SEED = 2005  # of the scorecard in the manual. Calibration used none of its runs' seeds


class Study:
    """Get one from `replicate`, or from a saved one with `Study(wb.experiments.load_experiment(folder))`."""

    def __init__(self, experiment: Experiment) -> None:
        if not isinstance(experiment, Experiment) or experiment.factors != ["scenario"]:
            raise WorkbenchError(f"A study needs an experiment that varies only the landscape, not {experiment!r}.")
        if set(names := experiment.plan.scenarios) != set(LANDSCAPES):
            raise WorkbenchError(f"A study's scenarios are {', '.join(LANDSCAPES)}, not {', '.join(names)}.")
        self.experiment = experiment

    @functools.cached_property
    def _runs(self) -> pd.DataFrame:
        table = self.experiment.table.rename(columns={"scenario": "landscape"})
        climbs = {row: scoring.climb(history.dropna()) for row, history in self.experiment.histories.items()}
        return table.join(pd.DataFrame(climbs, ["final_fitness", "learnt_by"], dtype=float).T)

    @property
    def runs(self) -> pd.DataFrame:
        """The experiment's table, with each run's `final_fitness` and the generation that it is `learnt_by`."""
        return self._runs.copy()

    @property
    def scorecard(self) -> pd.DataFrame:
        """The 20 rows: the paper's value, our median and quartiles across runs, and whether the row `holds`."""
        return scoring.scorecard(self._runs)

    @property
    def held(self) -> int:
        return int(self.scorecard["holds"].sum())

    @property
    def notes(self) -> list[str]:
        """Each way in which these runs are not the scorecard's own, and how many elk the patterns leave out."""
        plan, changes = self.experiment.plan, dict[str, None]()
        for landscape, setting in plan.scenarios.items():
            ours, usual = setting.scenario().to_dict(), Scenario.preset(landscape).to_dict()
            changes |= dict.fromkeys(f"{name} = {value}" for name, value in ours.items() if value != usual[name])
        notes = [f"These runs differ from the presets: {', '.join(changes)}."] if changes else []
        if plan.replicates < REPLICATES:
            notes.append(f"A verdict needs {REPLICATES} runs of each landscape, and this has {plan.replicates}.")
        if failed := len(self.experiment.failures):
            notes.append(f"{failed:,} of {len(self.experiment):,} runs have no result, and are left out.")
        lost = (self._runs["starved"] + self._runs["left_map"]).groupby(self._runs["landscape"], sort=False).median()
        counts = ", ".join(f"{count:g} in {landscape}" for landscape, count in lost.dropna().items())
        return [*notes, f"Patterns are of the last generation's survivors. The median run lost these elk: {counts}."]

    def example(self, landscape: str) -> int:
        """The row of `runs` that figures show: the first with survivors, not the one most like the paper."""
        if landscape not in LANDSCAPES:
            raise WorkbenchError(f"The paper's landscapes are {', '.join(LANDSCAPES)}, not {landscape!r}.")
        rows = self._runs.index[(self._runs["landscape"] == landscape) & (self._runs["survivors"] > 0)]
        if rows.empty:
            raise WorkbenchError(f"No {landscape} run ended with a survivor, so there are no paths to show.")
        return int(rows[0])

    def tracks(self, landscape: str) -> Tracks:
        """The daily positions of that run's last survivors."""
        return self.experiment.tracks(self.example(landscape))

    @property
    def heading(self) -> str:
        plan = self.experiment.plan
        runs = f"{plan.replicates:,} run{'s' * (plan.replicates > 1)} of each landscape"
        return f"{self.held} of {len(self.scorecard)} rows hold, in {runs} from seed {plan.seed}"

    def __repr__(self) -> str:
        return f"<Study: {self.heading}>"

    def _repr_html_(self) -> str:
        return display.cell(self.heading, scoring.readable(self.scorecard), notes=self.notes, rows=None)


def replicate(
    replicates: int = REPLICATES,
    *,
    generations: int | None = None,
    changes: Mapping[str, Any] | None = None,
    seed: int = SEED,
    **options: Any,
) -> Study:
    """Evolve the three presets so many times each, with any `changes` made to all of them.

    `out`, `workers`, `scheduler`, `executor` and `progress` are as in `wb.experiments.sweep`.
    """
    changes = dict(changes or {}) | ({} if generations is None else {"evolution.generations": generations})
    if "landscape.kind" in changes:
        raise WorkbenchError("The study runs each kind of landscape, so landscape.kind cannot be set.")
    seed = changes.pop("seed", seed)
    scenarios = {landscape: Scenario.preset(landscape).updated(changes) for landscape in LANDSCAPES}
    return Study(experiments.replicate(scenarios, replicates, seed=seed, **options))
