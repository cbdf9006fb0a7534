"""Finding the parameters whose movement patterns best match a target, within a budget of runs."""

import itertools
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench import paths
from workbench.experiments.candidates import draw_candidates, full_run_residuals, score_candidates
from workbench.experiments.designs import MAX_RUNS, ParameterSpace, points_of
from workbench.experiments.experiment import Experiment
from workbench.experiments.folder import Folder
from workbench.experiments.migration import with_saved_defaults
from workbench.experiments.plan import UNNAMED, Plan, Setting, named_settings
from workbench.experiments.sweeps import Scenarios, choose_seed, run_plan
from workbench.experiments.targets import NOT_REACHED, REACHED, VERDICTS, Target, as_target, first_days, fit_table
from workbench.paths.daily_patterns import PATTERNS
from workbench.scenario import Scenario
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, number, whole_number
from workbench.utils.files import PathLike

SCREENING, CONFIRMING = "screening", "confirming"
REFINING = "refining", "refining again"
CANDIDATES = 2**15
SAMPLES = 4000
MAX_PARAMETERS = 12
# The share of its range that a parameter's interval may span, for each verdict.
PINNED = {"well": 1 / 3, "loosely": 0.8, "not": math.inf}


@dataclass(frozen=True, repr=False)
class Calibration:
    """The parameter values that `calibrate` found, and how well they reproduce the target.

    Attributes
    ----------
    best : dict
        The best value of each parameter, by full name, ready for ``Scenario.updated``.
    parameters : pandas.DataFrame
        A row for each parameter. ``best``, and ``low`` and ``high`` of its 95% interval, are in the parameter's unit.
        ``share_of_range`` is the interval's width as a share of the range searched. ``pinned`` is "well" up to a
        third, "loosely" up to four fifths, and otherwise "not".
    fit : pandas.DataFrame
        A row for each pattern (and scenario, if they have names), in the pattern's own unit. The target runs from
        ``target_low`` to ``target_high``, and a match from ``least`` to ``most``. ``model``, ``model_min`` and
        ``model_max`` are the median and the extremes of the confirming runs. ``error`` is how far that median lies
        outside the target, and ``verdict`` is "reached", "within the spread of runs" or "not reached".
    confirming : pandas.DataFrame
        A row for each confirming run, with its patterns as they were compared with the target.
    samples : pandas.DataFrame
        4,000 sets of values, drawn in proportion to their support. They show how parameters trade off.
    experiments : dict of Experiment
        The runs of each stage: "screening", "refining", "refining again" and "confirming".
    seed : int
        The seed that gives this calibration again.
    notes : tuple of str
        What to bear in mind, such as a best value near the end of its range.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> ranges = {"feeding.min_bout": (0.25, 4)}
    >>> calibration = wb.experiments.calibrate(study, ranges, {"displacement_mean": 100}, 20, progress=False)
    >>> list(calibration.parameters.columns)
    ['best', 'low', 'high', 'share_of_range', 'pinned']
    >>> calibrated = study.updated(calibration.best)
    """

    best: dict[str, Any]
    parameters: pd.DataFrame
    fit: pd.DataFrame
    confirming: pd.DataFrame
    samples: pd.DataFrame
    experiments: dict[str, Experiment]
    space: ParameterSpace  # the ranges that were searched, for figures
    seed: int
    notes: tuple[str, ...]

    @property
    def reached(self) -> bool:
        """Whether a typical run at the best values matches every pattern."""
        return self.verdict == REACHED

    @property
    def verdict(self) -> str:
        """The worst verdict of any pattern, which is "reached", "within the spread of runs" or "not reached"."""
        return str(max(self.fit["verdict"], key=VERDICTS.index))

    @property
    def table(self) -> pd.DataFrame:
        """Every run of the search, indexed by stage and run, with the columns of `Experiment.table`."""
        return pd.concat({stage: experiment.table for stage, experiment in self.experiments.items()}, names=["stage"])

    def __repr__(self) -> str:
        runs = sum(len(experiment) for experiment in self.experiments.values())
        parts = [f"Calibration in {runs:,} runs: target {self.verdict}"]
        if not self.reached:
            for key, row in self.fit[self.fit["verdict"] == self.verdict].iterrows():
                pattern = " ".join(np.atleast_1d(key))
                parts.append(f"{pattern} is {_format_number(row['model'])} against {_format_target(row)}")
        return f"<{'; '.join(parts)}>"

    def _repr_html_(self) -> str:
        return display.cell(repr(self).strip("<>"), self.parameters, self.fit, notes=self.notes, rows=None)


def _format_number(value: float) -> str:
    return "undefined" if math.isnan(value) else display.in_digits(value, 3)


def _format_target(row: pd.Series) -> str:
    low, high = row["target_low"], row["target_high"]
    if low == high:
        return _format_number(low)
    if high == math.inf:
        return f"{_format_number(low)} or more"
    return f"{_format_number(low)} to {_format_number(high)}"


def _split_budget(runs: int) -> tuple[int, int, int]:
    """Return the runs for screening, for each stage of refining, and for confirming."""
    confirming = min(max(6, runs // 10), 20)
    refining = runs // 5
    return runs - len(REFINING) * refining - confirming, refining, confirming


def _patterns(experiment: Experiment, targets: dict[str, Target]) -> pd.DataFrame:
    """Return a row for each run of a scenario, and a column for each scenario and pattern that has a target."""
    table = experiment.table
    rows_by_scenario = table.index.to_numpy().reshape(len(targets), -1)
    patterns = {}
    for (name, target), rows in zip(targets.items(), rows_by_scenario, strict=True):
        if target.days < experiment.plan.scenarios[name].values["season.days"]:
            for row in rows[table["error"][rows].isna()]:
                table.loc[row, list(PATTERNS)] = paths.patterns(first_days(experiment.tracks(row), target.days))
        patterns[name] = table.loc[rows, target.table.index].reset_index(drop=True)
    return pd.concat(patterns, axis=1)


def _parameter_table(space: ParameterSpace, candidates: np.ndarray, best: int, support: np.ndarray) -> pd.DataFrame:
    low, high = np.quantile(candidates, [0.025, 0.975], axis=0, weights=support, method="inverted_cdf")
    limits = np.array([np.minimum(low, candidates[best]), np.maximum(high, candidates[best])])
    # An interval that all but touches an end of the range is taken to it: the range is what bounds it.
    limits[limits < 0.05] = 0
    limits[limits > 0.95] = 1
    table = space.design(np.array([candidates[best], *limits])).set_axis(["best", "low", "high"]).T
    shares = limits[1] - limits[0]
    pinned = [next(word for word, most in PINNED.items() if share <= most) for share in shares]
    return table.assign(share_of_range=shares, pinned=pinned).rename_axis(index="parameter", columns=None)


def _checked_space(ranges: Mapping[str, Any], log: Collection[str]) -> ParameterSpace:
    space = ParameterSpace(ranges, log)
    for name in space.ranges:
        if name not in space.numeric:
            raise WorkbenchError(f"Only single numbers can be calibrated. For {name}, calibrate once with each value.")
        if name in ("evolution.generations", "season.days", "landscape.seed"):
            raise WorkbenchError(f"{name} cannot be calibrated. Set it in the scenario.")
    if len(space.ranges) > MAX_PARAMETERS:
        raise WorkbenchError(f"That is {len(space.ranges)} parameters, past the limit of {MAX_PARAMETERS}.")
    return space


def _feasible_points(cube: np.ndarray, space: ParameterSpace, settings: dict[str, Setting], most: int) -> np.ndarray:
    """Return the first points whose values can go together, as a shortest bout longer than the longest cannot."""
    scenarios = [setting.scenario() for setting in settings.values()]

    def refusal(values: Any) -> WorkbenchError | None:
        try:
            for scenario in scenarios:
                for name, value in zip(space.ranges, values, strict=True):
                    group, _, leaf = name.partition(".")
                    setattr(getattr(scenario, group), leaf, value)  # a copy for each point would take minutes
                scenario.check()
        except WorkbenchError as error:
            return error
        return None

    for corner in itertools.product(*space.ranges.values()):
        reason = refusal(corner)
        if reason:
            break
    if reason is None:
        return cube[:most]

    feasible: list[int] = []
    for index, values in enumerate(space.design(cube).itertuples(index=False)):
        if len(feasible) == most:
            break
        if refusal(values) is None:
            feasible.append(index)
    if not feasible:
        raise reason
    return cube[feasible]


def _notes(targets: dict[str, Target], fit: pd.DataFrame, pinned: pd.Series, best: np.ndarray) -> tuple[str, ...]:
    """Say what qualifies a result. `best` is its point in the unit cube."""
    notes = [note for target in targets.values() for note in target.notes]
    if (fit["verdict"] == NOT_REACHED).any():
        notes.append("The intervals show only where the model comes closest.")
    elif (fit["verdict"] != REACHED).any():
        notes.append("A typical run misses the target, but runs differ by enough that an unusual one could match it.")
    for name, share in zip(pinned.index, best, strict=True):
        if not 0.03 < share < 0.97 and pinned[name] != "not":
            notes.append(f"{name} is best near an end of its range, so a wider one may fit better.")
    return tuple(dict.fromkeys(notes))


def calibrate(
    scenarios: Scenarios,
    ranges: Mapping[str, tuple[float, float]],
    target: Any,
    budget: int = 120,
    *,
    log: Collection[str] = (),
    screening: float = 0.2,
    tolerances: Mapping[str, float] | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    **options: Any,
) -> Calibration:
    """Search ranges of parameters for the values whose movement patterns best match a target.

    About half of the runs are short ones that screen the ranges. A regression of each pattern on the parameters then
    chooses where to make full runs, and the last few runs try the best values on fresh seeds.

    Parameters
    ----------
    scenarios : Scenario or dict of Scenario
        The scenario to calibrate. Several, by name, share one set of values.
    ranges : dict
        ``(low, high)`` for each of up to 12 parameters, by full name, in the parameter's unit.
    target : Tracks, Run, str or dict
        What to match: the patterns of tracks or of a run, those of the paper's "homogeneous", "patchy" or "foothills"
        landscape, or values and ranges by pattern, such as
        ``{"displacement_mean": 120, "weibull_shape": (1.2, 1.8)}``.
        Scenarios by name need a dict that has a target under each name.
    budget : int, default 120
        The most runs to make. Each scenario needs at least 15, and 5 more for each parameter.
    log : collection of str, default none
        The parameters to search evenly in their logarithm.
    screening : float, default 0.2
        The share of the scenario's generations that a screening run evolves for.
    tolerances : dict, optional
        How near the target counts as a match, by pattern. For ``turns_forward``, ``turns_back`` and ``returns`` it is
        a difference, 0.12 by default. For the others it is a share of the target: 0.25 for ``displacement_mean``, and
        0.35 for the rest.
    seed : int, optional
        The seed from which every run's own is derived. By default it is the (first) scenario's, or else that of the
        runs in `out`, or else a new one.
    out : str or path, optional
        A folder in which to save the runs. A call with another target or budget reuses its screening runs.
    **options
        ``workers``, ``scheduler``, ``executor`` and ``progress``, as in `sweep`.

    Returns
    -------
    Calibration
        The best values, their 95% intervals, and a verdict on whether the target was reached.

    References
    ----------
    MacKay (1992). Bayesian interpolation. Neural Computation 4, 415–447.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> ranges = {"feeding.min_bout": (0.25, 4)}
    >>> calibration = wb.experiments.calibrate(study, ranges, {"displacement_mean": 100}, 20, progress=False)
    >>> list(calibration.best), len(calibration.table)
    (['feeding.min_bout'], 20)
    """
    settings = named_settings(scenarios)
    space = _checked_space(ranges, log)
    if isinstance(scenarios, Scenario):
        target = {UNNAMED: target}
    elif not isinstance(target, Mapping) or target.keys() != settings.keys():
        raise WorkbenchError(f"Give a target for each scenario, as a dict with the names {', '.join(settings)}.")
    screening = number(screening, "screening", 1e-5, 1)
    targets = {
        name: as_target(target[name], setting.values["season.days"], tolerances) for name, setting in settings.items()
    }
    target_table = pd.concat({name: targets[name].table for name in targets})
    budget = whole_number(budget, "budget", (15 + 5 * len(space.ranges)) * len(settings), MAX_RUNS)

    folder = None if out is None else Folder(out).path
    if folder and not (folder / SCREENING).is_dir() and Folder(folder).manifest():
        raise WorkbenchError(f"{out} holds a sweep, not a calibration. Choose another folder.")
    seed = choose_seed(seed, scenarios, folder / SCREENING if folder else None)
    if folder:
        settings = with_saved_defaults(settings, Folder(folder / SCREENING).manifest_of_runs())
    short_settings = {
        name: setting.updated({"evolution.generations": math.ceil(screening * setting.values["evolution.generations"])})
        for name, setting in settings.items()
    }
    rng = np.random.default_rng(seed)
    candidates = _feasible_points(space.sobol(CANDIDATES, int(rng.integers(2**32))), space, settings, CANDIDATES)
    experiments: dict[str, Experiment] = {}

    def run_stage(stage: str, cube: np.ndarray, replicates: int = 1) -> pd.DataFrame:
        points = points_of(space.design(cube))
        if stage == SCREENING:
            plan = Plan(short_settings, points, replicates, seed)
            subfolder = stage
        else:
            plan = Plan(settings, points, replicates, int(rng.integers(2**48)))
            # Later stages depend on the target and the budget, so others of those can share the screening.
            subfolder = f"{stage.split()[0]}-{plan.digest()}"
        stage_folder = folder / subfolder if folder else None
        experiments[stage] = run_plan(plan, out=stage_folder, label=stage.capitalize(), **options)
        return _patterns(experiments[stage], targets)

    screening_runs, refining_runs, confirming_runs = _split_budget(budget // len(settings))
    cube = _feasible_points(space.sobol(max(screening_runs, CANDIDATES), seed), space, settings, screening_runs)
    patterns = run_stage(SCREENING, cube)
    is_short = np.ones(len(cube), bool)
    best, support = score_candidates(candidates, cube, is_short, patterns, target_table)
    for stage in REFINING:
        new_points = candidates[draw_candidates(support, refining_runs, rng)]
        cube = np.vstack([cube, new_points])
        patterns = pd.concat([patterns, run_stage(stage, new_points)], ignore_index=True)
        is_short = np.append(is_short, np.zeros(refining_runs, bool))
        best, support = score_candidates(candidates, cube, is_short, patterns, target_table)
    confirming = run_stage(CONFIRMING, candidates[[best]], confirming_runs)

    fit = fit_table(confirming, target_table, patterns[~is_short], full_run_residuals(cube, is_short, patterns))
    parameters = _parameter_table(space, candidates, best, support)
    return Calibration(
        best=experiments[CONFIRMING].plan.points[0].copy(),
        parameters=parameters,
        fit=fit.droplevel("scenario") if UNNAMED in settings else fit,
        confirming=confirming[UNNAMED] if UNNAMED in settings else confirming,
        samples=space.design(candidates[rng.choice(len(candidates), SAMPLES, p=support)]),
        experiments=experiments,
        space=space,
        seed=seed,
        notes=_notes(targets, fit, parameters["pinned"], candidates[best]),
    )
