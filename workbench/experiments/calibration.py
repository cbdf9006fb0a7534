"""Finding the parameters whose emergent patterns best match a target, within a budget of runs."""

import itertools
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench import paths
from workbench.experiments.candidates import departures, judged, promising
from workbench.experiments.designs import MAX_RUNS, Space, points_of
from workbench.experiments.experiment import Experiment
from workbench.experiments.folder import Folder
from workbench.experiments.migration import as_begun
from workbench.experiments.plan import Plan, Setting, named_settings
from workbench.experiments.sweeps import Scenarios, carry_out, chosen_seed
from workbench.experiments.targets import NOT_REACHED, REACHED, VERDICTS, Target, absolute_fit, as_target, first_days
from workbench.paths.daily_patterns import PATTERNS
from workbench.scenario import Scenario
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, number, whole_number
from workbench.utils.files import PathLike, full_path

STAGES = "screening", "refining", "refining again", "confirming"
CANDIDATES = 2**15
MAX_PARAMETERS = 12
# The share of its range that a parameter's interval may span, for each verdict.
PINNED = {"well": 1 / 3, "loosely": 0.8, "not": math.inf}


@dataclass(frozen=True, repr=False)
class Calibration:
    """What `calibrate` found."""

    best: dict[str, Any]  # for Scenario.updated
    parameters: pd.DataFrame  # by name: the best value, its 95% interval, and how well it is pinned down
    fit: pd.DataFrame  # by pattern: the target, what fresh runs at the best values gave, and the verdict
    confirming: pd.DataFrame  # those runs' patterns, as they were compared with the target
    samples: pd.DataFrame  # points drawn by their support, which show how parameters trade off
    experiments: dict[str, Experiment]  # by stage
    space: Space
    seed: int
    notes: tuple[str, ...]

    @property
    def reached(self) -> bool:
        """Whether a typical run at the best values matches every pattern."""
        return self.verdict == REACHED

    @property
    def verdict(self) -> str:
        """The worst of the patterns': "reached", "within the spread of runs" or "not reached"."""
        return str(max(self.fit["verdict"], key=VERDICTS.index))

    @property
    def table(self) -> pd.DataFrame:
        """Every run, by stage."""
        return pd.concat({stage: each.table for stage, each in self.experiments.items()}, names=["stage"])

    def __repr__(self) -> str:
        missed = "".join(
            f"; {' '.join(np.atleast_1d(name))} is {_number(row['model'])} against {_target_in_words(row)}"
            for name, row in self.fit.iterrows()
            if row["verdict"] == self.verdict != REACHED
        )
        return f"<Calibration in {sum(map(len, self.experiments.values())):,} runs: target {self.verdict}{missed}>"

    def _repr_html_(self) -> str:
        return display.cell(repr(self).strip("<>"), self.parameters, self.fit, notes=self.notes, rows=None)


def _number(value: float) -> str:
    return "undefined" if math.isnan(value) else display.in_digits(value, 3)


def _target_in_words(row: pd.Series) -> str:
    low, high = row["target_low"], row["target_high"]
    if low == high or high == math.inf:
        return _number(low) + " or more" * int(low < high)
    return f"{_number(low)} to {_number(high)}"


def _shared_out(points: int) -> tuple[int, ...]:
    """Among the stages."""
    confirming, refining = min(max(6, points // 10), 20), points // 5
    return points - 2 * refining - confirming, refining, refining, confirming


def _patterns(experiment: Experiment, targets: dict[str, Target]) -> pd.DataFrame:
    """A row for each run of a scenario, and a column for each scenario and pattern that has a target."""
    table, found = experiment.table, {}
    for (name, target), rows in zip(targets.items(), table.index.to_numpy().reshape(len(targets), -1), strict=True):
        if target.days < experiment.plan.scenarios[name].values["season.days"]:
            for row in rows[table["error"][rows].isna()]:
                table.loc[row, list(PATTERNS)] = paths.patterns(first_days(experiment.tracks(row), target.days))
        found[name] = table.loc[rows, target.table.index].reset_index(drop=True)
    return pd.concat(found, axis=1)


def _parameters(space: Space, candidates: np.ndarray, best: int, support: np.ndarray) -> pd.DataFrame:
    ends = np.quantile(candidates, [0.025, 0.975], axis=0, weights=support, method="inverted_cdf")
    ends = np.array([np.minimum(ends[0], candidates[best]), np.maximum(ends[1], candidates[best])])
    # An interval that all but touches an end of the range is taken to it: the range is what bounds it.
    ends = np.where(ends < 0.05, 0, np.where(ends > 0.95, 1, ends))
    table = space.design(np.array([candidates[best], *ends])).set_axis(["best", "low", "high"]).T
    shares = ends[1] - ends[0]
    pinned = [next(word for word, most in PINNED.items() if share <= most) for share in shares]
    return table.assign(share_of_range=shares, pinned=pinned).rename_axis(index="parameter", columns=None)


def _checked_space(ranges: Mapping[str, Any], log: Collection[str]) -> Space:
    space = Space(ranges, log)
    for name in space.ranges:
        if name not in space.numeric:
            raise WorkbenchError(f"Only single numbers can be calibrated. For {name}, calibrate once with each value.")
        if name in ("evolution.generations", "season.days", "landscape.seed"):
            raise WorkbenchError(f"{name} cannot be calibrated. Set it in the scenario.")
    if len(space.ranges) > MAX_PARAMETERS:
        raise WorkbenchError(f"That is {len(space.ranges)} parameters, past the limit of {MAX_PARAMETERS}.")
    return space


def _possible(cube: np.ndarray, space: Space, settings: dict[str, Setting], most: int) -> np.ndarray:
    """The first points whose values can go together, as a shortest bout longer than the longest cannot."""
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

    corners = itertools.product(*space.ranges.values())
    if not (reason := next(filter(None, map(refusal, corners)), None)):
        return cube[:most]
    points = enumerate(space.design(cube).itertuples(index=False))
    if not (kept := list(itertools.islice((number for number, values in points if not refusal(values)), most))):
        raise reason
    return cube[kept]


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
    """Search the ranges for values whose patterns match the target, in at most `budget` runs.

    The target is one of the paper's landscapes by name, tracks, a run, or values and ranges by pattern. Scenarios by
    name take a target for each name, and share one set of values. Half of the runs are short, with the `screening`
    share of the generations, and the last few try the best values on fresh seeds. The other options say where to run,
    as `sweep`'s do.
    """
    settings, space = named_settings(scenarios), _checked_space(ranges, log)
    if not isinstance(scenarios, Scenario) and not (isinstance(target, Mapping) and target.keys() == settings.keys()):
        raise WorkbenchError(f"Give a target for each scenario, as a dict with the names {', '.join(settings)}.")
    screening = number(screening, "screening", 1e-5, 1)
    targets = {
        name: as_target(target[name] if name else target, setting.values["season.days"], tolerances)
        for name, setting in settings.items()
    }
    aims = pd.concat({name: each.table for name, each in targets.items()})
    budget = whole_number(budget, "budget", (15 + 5 * len(space.ranges)) * len(settings), MAX_RUNS)
    folder = None if out is None else full_path(out)
    if folder and not (folder / STAGES[0]).is_dir() and Folder(folder).manifest():
        raise WorkbenchError(f"{out} holds a sweep, not a calibration. Choose another folder.")
    seed = chosen_seed(seed, scenarios, folder and folder / STAGES[0])
    if folder:
        settings = as_begun(settings, Folder(folder / STAGES[0]).manifest_of_runs())
    rng = np.random.default_rng(seed)
    candidates = _possible(space.sobol(CANDIDATES, int(rng.integers(2**32))), space, settings, CANDIDATES)
    brief = {
        name: each.updated({"evolution.generations": math.ceil(screening * each.values["evolution.generations"])})
        for name, each in settings.items()
    }

    experiments: dict[str, Experiment] = {}

    def patterns_at(stage: str, cube: np.ndarray, replicates: int = 1) -> pd.DataFrame:
        first = stage == STAGES[0]
        own_seed = seed if first else int(rng.integers(2**48))
        plan = Plan(brief if first else settings, points_of(space.design(cube)), replicates, own_seed)
        # Later stages depend on the target and the budget, so others of those can share the screening.
        name = stage if first else f"{stage.split()[0]}-{plan.digest()}"
        experiments[stage] = carry_out(plan, out=folder and folder / name, label=stage.capitalize(), **options)
        return _patterns(experiments[stage], targets)

    screened, *refined, confirmed = _shared_out(budget // len(settings))
    cube = _possible(space.sobol(max(screened, CANDIDATES), seed), space, settings, screened)
    found, short = patterns_at(STAGES[0], cube), np.ones(len(cube), bool)
    best, support = judged(candidates, cube, short, found, aims)
    for stage, count in zip(STAGES[1:3], refined, strict=True):
        more = candidates[promising(support, count, rng)]
        cube, found = np.vstack([cube, more]), pd.concat([found, patterns_at(stage, more)], ignore_index=True)
        short = np.append(short, np.zeros(count, bool))
        best, support = judged(candidates, cube, short, found, aims)
    confirming = patterns_at(STAGES[3], candidates[[best]], confirmed)
    fit = absolute_fit(confirming, aims, found[~short], departures(cube, short, found))

    parameters = _parameters(space, candidates, best, support)
    notes = [note for each in targets.values() for note in each.notes]
    if (fit["verdict"] == NOT_REACHED).any():
        notes.append("The intervals show only where the model comes closest.")
    elif (fit["verdict"] != REACHED).any():
        notes.append("A typical run misses the target, but runs differ by enough that an unusual one could match it.")
    notes += [
        f"{name} is best near an end of its range, so a wider one may fit better."
        for name, share in zip(space.ranges, candidates[best], strict=True)
        if not 0.03 < share < 0.97 and parameters["pinned"][name] != "not"
    ]
    return Calibration(
        best=experiments[STAGES[3]].plan.points[0].copy(),
        parameters=parameters,
        fit=fit.droplevel("scenario") if "" in settings else fit,
        confirming=confirming[""] if "" in settings else confirming,
        samples=space.design(candidates[rng.choice(len(candidates), 4000, p=support)]),
        experiments=experiments,
        space=space,
        seed=seed,
        notes=tuple(dict.fromkeys(notes)),
    )
