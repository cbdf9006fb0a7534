"""Tracks that know the process behind them, and so what theory expects of them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from workbench.paths.mean_squares import StepMoments, mean_square
from workbench.tracks import Tracks
from workbench.tracks.tracks import Reading
from workbench.utils.errors import WorkbenchError, number, require, seeded, whole_number
from workbench.utils.units import Duration, in_words, seconds
from workbench.walks import steering
from workbench.walks import theory as formulas
from workbench.walks.lengths import Lengths
from workbench.walks.steering import Patches, Steering

MAX_FIXES = 100_000_000  # 3.2 GB
MAX_ROWS = 25_000_000  # of a table made from a walk, at 100 to 170 bytes each
START = 946_684_800  # s: the year 2000
MAX_SPAN = 7900 * 365 * 86_400  # s: dates end with the year 9999
MOMENT_DRAWS = 20_000
BEHAVIOURS = ["intensive", "extensive"]


def times_of(elapsed: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.rint(1e6 * elapsed).astype(np.int64) + START * 10**6, dtype="datetime64[us, UTC]")


def _check_size(fixes: float, limit: int, span: float, remedy: str) -> None:
    if not fixes <= limit:
        raise WorkbenchError(
            f"That is {fixes:.3g} fixes, or {32e-9 * fixes:,.1f} GB, and the limit is {limit:,} fixes. {remedy}"
        )
    if span > MAX_SPAN:
        raise WorkbenchError(f"That would last {in_words(span)}, past the year 9999. Take less time over each step.")


def _interval(duration: Duration, name: str) -> float:
    return round(number(seconds(duration, name), f"{name}, in seconds,", 1e-6, MAX_SPAN), 6)


class Walk(Tracks):
    """Walkers that all leave (0, 0). `parameters` remake them. A part or a sample of them is plain `Tracks`."""

    parameters: dict[str, Any]
    _lengths: Lengths
    _rule: Steering | Patches

    @classmethod
    def simulate(cls, name: str, parameters: dict[str, Any], lengths: Lengths, rule: Steering | Patches) -> "Walk":
        walkers, steps = (whole_number(parameters[what], what, 1, 10**18) for what in ("walkers", "steps"))
        interval, seed = _interval(parameters["interval"], "interval"), seeded(parameters["seed"])
        _check_size(walkers * (steps + 1), MAX_FIXES, steps * interval, "Ask for fewer walkers or steps.")
        rng = np.random.default_rng(seed)
        x, between = lengths.draw(rng, (walkers, steps + 1))
        y = np.empty_like(x)
        if isinstance(rule, Patches):
            between = steering.forage(rng, x, y, rule)
        else:
            steering.walk(rng, x, y, rule)
        columns = {}
        if between is not None:
            columns["behaviour"] = pd.Categorical.from_codes(between.ravel().view(np.int8), BEHAVIOURS, validate=False)
        tick = round(interval * 1e6)
        ticks = np.arange(START * 10**6, START * 10**6 + steps * tick + tick, tick)
        walk = cls.in_step(x, y, ticks, Reading(name, simulated=True), **columns)
        walk.parameters, walk._lengths, walk._rule = parameters | {"seed": seed}, lengths, rule
        return walk

    @property
    def positions(self) -> tuple[np.ndarray, np.ndarray]:
        """x and y, each as [walker, step]."""
        x, y = (self.fixes[axis].to_numpy().reshape(len(self.starts) - 1, -1) for axis in "xy")
        return x, y

    @property
    def _expected(self) -> tuple[dict[str, float], Callable[[Any], Any]]:
        rule, (step, square) = self._rule, self._lengths.moments()
        if isinstance(rule, Patches):
            return {}, lambda n: np.full(np.shape(n), np.nan)
        turn = rule.veer * math.exp(-(rule.spread**2) / 2)
        c, s = turn.real, turn.imag
        if math.isinf(square):
            facts = {"mean_step": step, "step_cv": math.inf, "mean_cosine": 0, "mean_sine": 0, "diffusion": math.inf}
            return facts, lambda n: np.where(n > 0, math.inf, 0)
        b = math.sqrt(max(square / step**2 - 1, 0))
        facts = {"mean_step": step, "step_cv": b, "speed": step / _interval(self.parameters["interval"], "interval")}
        if rule.bias == 0 or math.isinf(rule.spread):
            facts |= {"mean_cosine": c, "mean_sine": s, "sinuosity": formulas.sinuosity(step, c, b, s)}
            facts["diffusion"] = formulas.diffusion_coefficient(step, c, b, s, speed=facts["speed"])
            facts["mean_free_path"] = formulas.mean_free_path(step, c, b, s)
            return facts, lambda n: formulas.correlated_msd(n, step, c, b, s)
        if not math.isinf(rule.distance):
            return facts, lambda n: np.full(np.shape(n), np.nan)
        if rule.bias == 1:
            return facts | {"mean_cosine": c**2, "mean_sine": 0}, lambda n: formulas.biased_msd(n, step, c**2, b)
        return facts, lambda n: formulas.steered_msd(n, step, rule, b)

    @property
    def theory(self) -> pd.Series:
        """What is known of the process, named as in `paths.statistics`. Only what applies to it is listed."""
        return pd.Series(self._expected[0], name="theory", dtype=float)

    @property
    def step_moments(self) -> StepMoments | None:
        """The moments of the process's step lengths, or None if neither they nor its turns are random."""
        lengths = self._lengths.draw(np.random.default_rng(0), (1, MOMENT_DRAWS))[0][0]
        if isinstance(self._rule, Steering) and self._rule.spread == 0 and not np.ptp(lengths):
            return None
        return StepMoments.of(lengths, np.zeros(len(lengths), int))

    def expected_msd(self, n: Any) -> Any:
        """E(R²) after n steps, in m². It is NaN where no formula is known, and infinite for a Lévy walk up to μ = 3."""
        return self._expected[1](formulas.step_counts(n))

    def at_speed(self, speed: float, every: Duration) -> Tracks:
        """The same paths, travelled at a constant speed (m/s) and fixed on a schedule, as a collar would see them."""
        interval, (x, y) = _interval(every, "every"), self.positions
        stride = number(speed, "speed", 1e-12, 1e12) * interval
        along = np.hypot(np.diff(x, prepend=0), np.diff(y, prepend=0)).cumsum(axis=1)
        fixes = np.floor(along[:, -1] / stride * (1 + 1e-12)) + 1
        _check_size(fixes.sum(), MAX_ROWS, fixes.max() * interval, "Raise speed or every, or truncate the walk.")
        slots = [np.arange(int(each)) for each in fixes]
        places = np.concatenate(
            [np.interp(stride * at, *path) for at, *path in zip(slots, along, x + 1j * y, strict=True)]
        )
        table = {"id": np.arange(len(x)).repeat(fixes.astype(int)), "time": times_of(np.concatenate(slots) * interval)}
        return Tracks(pd.DataFrame(table | {"x": places.real, "y": places.imag}), reading=self.reading)

    def __repr__(self) -> str:
        given = ", ".join(f"{name}={value!r}" for name, value in self.parameters.items())
        return f"<Tracks of a {self.reading.source}: {given}>"


def require_walk(walk: object, name: str = "walk") -> None:
    require(walk, name, Walk, "a whole walk, as from wb.walks.correlated(...)")


def mean_squared_displacement(walk: Walk, points: int | None = None) -> pd.DataFrame:
    """Compute the walkers' mean squared net displacement, step by step, beside what theory expects.

    Parameters
    ----------
    walk
        A whole walk, as from `wb.walks.correlated`.
    points
        The most rows to give, from the first step to the last. By default there is one for every step.

    Returns
    -------
    DataFrame
        By step: `msd`, its 95% interval `msd_low` to `msd_high`, and `theory`, all in m². There is no interval with
        under three walkers, before they have taken enough steps to include the rare long ones, or where the mean is
        infinite in theory.
    """
    require_walk(walk)
    x, y = walk.positions
    steps = x.shape[1] - 1
    every = 1 if points is None else math.ceil(steps / (whole_number(points, "points", 2, MAX_FIXES) - 1))
    if steps / every > MAX_ROWS:
        raise WorkbenchError(f"That is {steps // every:,} rows, and the limit is {MAX_ROWS:,}. Give points=1000.")
    n = np.r_[0 : steps : every | 1, steps]  # an even stride would miss the square walk's cycle
    with np.errstate(over="ignore", invalid="ignore"):
        msd = mean_square((x[:, n] ** 2 + y[:, n] ** 2).T, n, walk.step_moments)
    expected = walk.expected_msd(n)
    table = msd.only_where(not np.isinf(expected).any()).columns("msd")  # or there is no mean for an interval to hold
    return pd.DataFrame(table | {"theory": expected}, pd.Index(n, name="step"))
