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
from workbench.utils.errors import WorkbenchError, one_of, require

REPLICATES = 10
SEED = 2006  # of the scorecard in the manual. Calibration used none of its runs' seeds


class Study:
    """Runs in the paper's three landscapes, scored against twenty of its results.

    `replicate` returns one. To open a saved study, use ``Study(wb.experiments.load_experiment(folder))``.

    Parameters
    ----------
    experiment : Experiment
        Replicates of three scenarios, named "homogeneous", "patchy" and "foothills", with nothing else varied.

    Attributes
    ----------
    experiment : Experiment
        The runs, any of which can be opened.

    Examples
    --------
    >>> small = {"evolution.elk": 10, "season.days": 6, "landscape.rows": 60, "landscape.columns": 60}
    >>> small |= {"landscape.edge": "barrier", "season.active_hours": 3}
    >>> study = wb.replication.replicate(1, generations=2, changes=small, progress=False)
    >>> wb.replication.Study(study.experiment).runs["landscape"].tolist()
    ['homogeneous', 'patchy', 'foothills']
    """

    def __init__(self, experiment: Experiment) -> None:
        if not isinstance(experiment, Experiment) or experiment.factors != ["scenario"]:
            raise WorkbenchError(f"A study needs an experiment that varies only the landscape, not {experiment!r}.")
        names = list(experiment.plan.scenarios)
        if set(names) != set(LANDSCAPES):
            raise WorkbenchError(f"A study's scenarios are {', '.join(LANDSCAPES)}, not {', '.join(names)}.")
        self.experiment = experiment

    @functools.cached_property
    def _runs(self) -> pd.DataFrame:
        table = self.experiment.table.rename(columns={"scenario": "landscape"})
        gains = {row: scoring.fitness_gain(history.dropna()) for row, history in self.experiment.histories.items()}
        return table.join(pd.DataFrame(gains, ["final_fitness", "learnt_by"], dtype=float).T)

    @property
    def runs(self) -> pd.DataFrame:
        """A row for each run, with its ``landscape``, the columns of ``Experiment.table``, and two more.

        ``final_fitness`` is mean fitness in kg over the last tenth of the generations. ``learnt_by`` is the generation
        by which 90% of the gain had been made, or NaN if nothing was gained.
        """
        return self._runs.copy()

    @property
    def scorecard(self) -> pd.DataFrame:
        """Twenty of the paper's results, and whether the median run bears each out.

        ``landscape`` and ``result`` name a row, with its unit. ``paper``, ``holds_when``, and the runs' ``median`` and
        ``quartiles`` are text, as some rows have several values. ``holds`` is the verdict, and ``fitted`` marks the
        rows that rest on the synthetic foothills map.
        """
        return scoring.scorecard(self._runs)

    @property
    def held(self) -> int:
        """The number of the scorecard's twenty rows that hold."""
        return int(self.scorecard["holds"].sum())

    @property
    def notes(self) -> list[str]:
        """Sentences on how these runs differ from the full study, and on how many elk the patterns leave out."""
        plan = self.experiment.plan
        changes = []
        for landscape, setting in plan.scenarios.items():
            preset = Scenario.preset(landscape).to_dict()
            values = setting.scenario().to_dict()
            changes += [f"{name} = {value}" for name, value in values.items() if value != preset[name]]
        notes = []
        if changes:
            notes.append(f"These runs differ from the presets: {', '.join(dict.fromkeys(changes))}.")
        if plan.replicates < REPLICATES:
            notes.append(f"A verdict needs {REPLICATES} runs of each landscape, and this has {plan.replicates}.")
        if failed := len(self.experiment.failures):
            notes.append(f"{failed:,} of {len(self.experiment):,} runs have no result, and are left out.")
        lost = (self._runs["starved"] + self._runs["left_map"]).groupby(self._runs["landscape"], sort=False).median()
        counts = ", ".join(f"{count:g} in {landscape}" for landscape, count in lost.dropna().items())
        return [*notes, f"Patterns are of the last generation's survivors. The median run lost these elk: {counts}."]

    def tracks(self, landscape: str) -> Tracks:
        """Return the tracks that the figures show for a landscape.

        They are those of its first run that has survivors, not of the one most like the paper.

        Parameters
        ----------
        landscape : {"homogeneous", "patchy", "foothills"}
            One of the paper's landscapes.

        Returns
        -------
        Tracks
            The daily positions of the last generation's survivors.

        Examples
        --------
        >>> small = {"evolution.elk": 10, "season.days": 6, "landscape.rows": 60, "landscape.columns": 60}
        >>> small |= {"landscape.edge": "barrier", "season.active_hours": 3}
        >>> study = wb.replication.replicate(1, generations=2, changes=small, progress=False)
        >>> isinstance(study.tracks("patchy"), wb.Tracks)
        True
        """
        one_of(landscape, "landscape", LANDSCAPES)
        rows = self._runs.index[(self._runs["landscape"] == landscape) & (self._runs["survivors"] > 0)]
        if rows.empty:
            raise WorkbenchError(f"No {landscape} run ended with a survivor, so there are no paths to show.")
        return self.experiment.tracks(int(rows[0]))

    @property
    def heading(self) -> str:
        """The score, the number of runs and the seed, in one line.

        :meta private:
        """
        plan = self.experiment.plan
        runs = "1 run" if plan.replicates == 1 else f"{plan.replicates:,} runs"
        return f"{self.held} of {len(self.scorecard)} rows hold, in {runs} of each landscape from seed {plan.seed}"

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
    """Run the study of Morales et al. (2005) again, in its homogeneous, patchy and foothills landscapes.

    The foothills map is synthetic, and the values that the paper leaves unstated were calibrated to its results.

    Parameters
    ----------
    replicates : int, default 10
        The number of runs in each landscape. The paper has one.
    generations : int, optional
        The generations in each run. By default there are the paper's 1,000.
    changes : dict, optional
        Other values of parameters, by full name, for all three landscapes.
    seed : int, default 2006
        The seed from which every run's own is derived.
    **options
        ``out``, ``workers``, ``scheduler``, ``executor`` and ``progress``, as in ``wb.experiments.sweep``.

    Returns
    -------
    Study
        Its ``scorecard`` says which of the paper's results hold.

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> small = {"evolution.elk": 10, "season.days": 6, "landscape.rows": 60, "landscape.columns": 60}
    >>> small |= {"landscape.edge": "barrier", "season.active_hours": 3}
    >>> study = wb.replication.replicate(1, generations=2, changes=small, progress=False)
    >>> list(study.scorecard.columns)
    ['landscape', 'result', 'paper', 'holds_when', 'median', 'quartiles', 'holds', 'fitted']
    """
    require(changes, "changes", Mapping | None, 'changes by full name, such as {"landscape.edge": "barrier"}')
    changes = dict(changes or {})
    if generations is not None:
        changes["evolution.generations"] = generations
    if "landscape.kind" in changes:
        raise WorkbenchError("The study runs each kind of landscape, so landscape.kind cannot be set.")
    seed = changes.pop("seed", seed)
    scenarios = {landscape: Scenario.preset(landscape).updated(changes) for landscape in LANDSCAPES}
    return Study(experiments.replicate(scenarios, replicates, seed=seed, **options))
