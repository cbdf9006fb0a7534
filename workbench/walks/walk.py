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
from workbench.walks import theory as formulas
from workbench.walks.lengths import Lengths
from workbench.walks.steering import Patches, Steering, trace_foragers, trace_walks

MAX_FIXES = 100_000_000  # 3.2 GB
MAX_ROWS = 25_000_000  # of a table made from a walk, at 100 to 170 bytes each
START = 946_684_800  # s: the year 2000
MAX_SPAN = 7900 * 365 * 86_400  # s: dates end with the year 9999
MOMENT_DRAWS = 20_000
BEHAVIOURS = ["intensive", "extensive"]


def times_of(elapsed: np.ndarray) -> pd.DatetimeIndex:
    """Turn seconds since the start of a simulation into times in UTC."""
    return pd.DatetimeIndex(np.rint(1e6 * elapsed).astype(np.int64) + START * 10**6, dtype="datetime64[us, UTC]")


def _check_size(fixes: float, limit: int, span: float, remedy: str) -> None:
    if not fixes <= limit:
        raise WorkbenchError(
            f"That is {fixes:.3g} fixes, or {32e-9 * fixes:,.1f} GB, and the limit is {limit:,} fixes. {remedy}"
        )
    if span > MAX_SPAN:
        raise WorkbenchError(f"That would last {in_words(span)}, past the year 9999. Take less time over each step.")


def _checked_interval(duration: Duration, name: str) -> float:
    return round(number(seconds(duration, name), f"{name}, in seconds,", 1e-6, MAX_SPAN), 6)


class Walk(Tracks):
    """Simulated tracks that know the process behind them, and so what theory expects of them.

    Functions such as `correlated` make one, and every analysis of `Tracks` takes it. The walkers leave (0, 0) on 1
    January 2000, on a plane with no CRS. A part or a sample of a walk is plain `Tracks`, without its theory.

    Attributes
    ----------
    parameters : dict
        The arguments that make the same walk again, with its seed.

    Examples
    --------
    >>> walk = wb.walks.correlated(walkers=3, steps=20)
    >>> wb.walks.correlated(**walk.parameters).fixes.equals(walk.fixes)
    True
    """

    parameters: dict[str, Any]
    _lengths: Lengths
    _steering: Steering | Patches

    @property
    def positions(self) -> tuple[np.ndarray, np.ndarray]:
        """The arrays x and y, in metres, each with a row for each walker and a column for each fix."""
        x, y = (self.fixes[axis].to_numpy().reshape(len(self.starts) - 1, -1) for axis in "xy")
        return x, y

    @property
    def _expected(self) -> tuple[dict[str, float], Callable[[Any], Any]]:
        """The known statistics of the process, and the function that gives its mean squared net displacement."""
        steering = self._steering
        step, mean_square_step = self._lengths.moments()
        if isinstance(steering, Patches):
            return {}, lambda n: np.full(np.shape(n), np.nan)
        turn = steering.mean_turn * math.exp(-(steering.spread**2) / 2)
        c, s = turn.real, turn.imag
        if math.isinf(mean_square_step):
            known = {"mean_step": step, "step_cv": math.inf, "mean_cosine": 0, "mean_sine": 0, "diffusion": math.inf}
            return known, lambda n: np.where(n > 0, math.inf, 0)
        b = math.sqrt(max(mean_square_step / step**2 - 1, 0))
        known = {
            "mean_step": step,
            "step_cv": b,
            "speed": step / _checked_interval(self.parameters["interval"], "interval"),
        }
        if steering.bias == 0 or math.isinf(steering.spread):
            known |= {"mean_cosine": c, "mean_sine": s, "sinuosity": formulas.sinuosity(step, c, b, s)}
            known["diffusion"] = formulas.diffusion_coefficient(step, c, b, s, speed=known["speed"])
            known["mean_free_path"] = formulas.mean_free_path(step, c, b, s)
            return known, lambda n: formulas.correlated_msd(n, step, c, b, s)
        if not math.isinf(steering.distance):
            return known, lambda n: np.full(np.shape(n), np.nan)
        if steering.bias == 1:
            return known | {"mean_cosine": c**2, "mean_sine": 0}, lambda n: formulas.biased_msd(n, step, c**2, b)
        return known, lambda n: formulas.biased_correlated_msd(n, step, steering, b)

    @property
    def theory(self) -> pd.Series:
        """The true statistics of the process, as a Series named as in `wb.paths.statistics`.

        It lists those that apply, of `mean_step` (m), `step_cv`, `speed` (m/s), `mean_cosine`, `mean_sine`, `sinuosity`
        (m^-1/2), `diffusion` (m²/s) and `mean_free_path` (m).
        """
        return pd.Series(self._expected[0], name="theory", dtype=float)

    @property
    def _step_moments(self) -> StepMoments | None:
        """The moments of the process's step lengths, or None if neither they nor its turns are random."""
        lengths = self._lengths.draw(np.random.default_rng(0), (1, MOMENT_DRAWS))[0][0]
        if isinstance(self._steering, Steering) and self._steering.spread == 0 and not np.ptp(lengths):
            return None
        return StepMoments.of(lengths, np.zeros(len(lengths), int))

    def expected_msd(self, n: Any) -> Any:
        """Compute the mean squared net displacement that theory expects after some number of steps.

        A biased and correlated walk has no closed form, so its value is summed numerically over 360 headings, for mean
        cosines up to 0.9998.

        Parameters
        ----------
        n : int or array of int
            The number of steps.

        Returns
        -------
        float or numpy.ndarray
            The value in m², in the shape of `n`. It is infinite for a Lévy walk with `mu` up to 3. It is NaN where no
            formula is known, as for a walk with a goal in reach and for the two-scale forager.

        Examples
        --------
        >>> wb.walks.brownian(step_length=10, seed=1).expected_msd([1, 100]).round().tolist()
        [100.0, 10000.0]
        """
        return self._expected[1](formulas.step_counts(n))

    def at_speed(self, speed: float, every: Duration) -> Tracks:
        """Travel the same paths at a constant speed, and take fixes on a schedule, as a collar would.

        Parameters
        ----------
        speed : float
            The walkers' speed, in m/s.
        every : duration
            The time between fixes, in seconds or as text such as ``"1min"``.

        Returns
        -------
        Tracks
            The fixes, of which there may be 25 million. A walker whose path is longer has more of them.

        Examples
        --------
        >>> walk = wb.walks.square(walkers=1, steps=4, step_length=10, seed=1)
        >>> len(walk.at_speed(1, every="5s").fixes)
        9
        """
        interval = _checked_interval(every, "every")
        stride = number(speed, "speed", 1e-12, formulas.MAX_SPEED) * interval  # m from one fix to the next
        x, y = self.positions
        travelled = np.hypot(np.diff(x, prepend=0), np.diff(y, prepend=0)).cumsum(axis=1)
        counts = np.floor(travelled[:, -1] / stride * (1 + 1e-12)) + 1
        _check_size(counts.sum(), MAX_ROWS, counts.max() * interval, "Raise speed or every, or truncate the walk.")
        fix_numbers = [np.arange(int(count)) for count in counts]
        walkers = zip(fix_numbers, travelled, x + 1j * y, strict=True)
        positions = np.concatenate([np.interp(stride * fixes, distances, path) for fixes, distances, path in walkers])
        table = {
            "id": np.arange(len(x)).repeat(counts.astype(int)),
            "time": times_of(np.concatenate(fix_numbers) * interval),
            "x": positions.real,
            "y": positions.imag,
        }
        return Tracks(pd.DataFrame(table), reading=self.reading)

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.parameters.items())
        return f"<Tracks of a {self.reading.source}: {arguments}>"


def simulate_walk(name: str, parameters: dict[str, Any], lengths: Lengths, steering: Steering | Patches) -> Walk:
    """Simulate walkers that draw their steps from `lengths` and turn by `steering`.

    Parameters
    ----------
    name : str
        What titles and reports call the walk.
    parameters : dict
        All the arguments of the user's call, among them `walkers`, `steps`, `interval` and `seed`.
    lengths : Lengths
    steering : Steering or Patches

    Returns
    -------
    Walk
    """
    walkers = whole_number(parameters["walkers"], "walkers", 1, 10**18)
    steps = whole_number(parameters["steps"], "steps", 1, formulas.MAX_STEPS)
    interval = _checked_interval(parameters["interval"], "interval")
    seed = seeded(parameters["seed"])
    _check_size(walkers * (steps + 1), MAX_FIXES, steps * interval, "Ask for fewer walkers or steps.")

    rng = np.random.default_rng(seed)
    x, is_extensive = lengths.draw(rng, (walkers, steps + 1))
    y = np.empty_like(x)
    if isinstance(steering, Patches):
        is_extensive = trace_foragers(rng, x, y, steering)
    else:
        trace_walks(rng, x, y, steering)

    columns = {}
    if is_extensive is not None:
        codes = is_extensive.ravel().view(np.int8)
        columns["behaviour"] = pd.Categorical.from_codes(codes, BEHAVIOURS, validate=False)
    tick = round(interval * 1e6)  # µs
    ticks = np.arange(START * 10**6, START * 10**6 + steps * tick + tick, tick)
    walk = Walk.in_step(x, y, ticks, Reading(name, simulated=True), **columns)
    walk.parameters = parameters | {"seed": seed}
    walk._lengths = lengths
    walk._steering = steering
    return walk


def require_walk(walk: object, name: str = "walk") -> None:
    """Refuse anything but a whole simulated walk."""
    require(walk, name, Walk, "a whole walk, as from wb.walks.correlated(...)")


def mean_squared_displacement(walk: Walk, points: int | None = None) -> pd.DataFrame:
    """Compute the walkers' mean squared net displacement, step by step, beside what theory expects.

    Parameters
    ----------
    walk : Walk
        A whole walk, as from `wb.walks.correlated`.
    points : int, optional
        The most rows to give, from the first step to the last. By default there is one for every step.

    Returns
    -------
    pandas.DataFrame
        By step: `msd`, its 95% interval over walkers from `msd_low` to `msd_high`, and `theory`, all in m². There is no
        interval with under three walkers, before they have taken enough steps to include the rare long ones, or where
        the mean is infinite in theory.

    References
    ----------
    Kareiva and Shigesada (1983). Analyzing insect movement as a correlated random walk. Oecologia 56, 234–238.

    Examples
    --------
    >>> table = wb.walks.mean_squared_displacement(wb.walks.brownian(walkers=100, steps=50, seed=1))
    >>> round(float(table.loc[50, "theory"]))
    5000
    """
    require_walk(walk)
    x, y = walk.positions
    steps = x.shape[1] - 1
    every = 1 if points is None else math.ceil(steps / (whole_number(points, "points", 2, MAX_FIXES) - 1))
    if steps / every > MAX_ROWS:
        raise WorkbenchError(f"That is {steps // every:,} rows, and the limit is {MAX_ROWS:,}. Give points=1000.")
    n = np.r_[0 : steps : every | 1, steps]  # an even stride would miss the square walk's cycle
    with np.errstate(over="ignore", invalid="ignore"):
        msd = mean_square((x[:, n] ** 2 + y[:, n] ** 2).T, n, walk._step_moments)
    expected = walk.expected_msd(n)
    table = msd.only_where(not np.isinf(expected).any()).columns("msd")  # or there is no mean for an interval to hold
    return pd.DataFrame(table | {"theory": expected}, pd.Index(n, name="step"))
