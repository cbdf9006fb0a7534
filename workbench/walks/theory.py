"""The lecture's formulas for the mean squared net displacement E(R²) after n steps, in m².

`step` is the mean step length and `b` its coefficient of variation. `c` and `s` are the mean cosine and sine of turns.
"""

import math
from typing import Any

import numpy as np
from scipy.special import binom

from workbench.paths import tortuosity
from workbench.utils.errors import WorkbenchError, number
from workbench.utils.units import metres, numbers
from workbench.walks.steering import Steering, aims

__all__ = [
    "analysis_sinuosity",
    "asymptotic_msd",
    "biased_msd",
    "correlated_msd",
    "diffusion_coefficient",
    "general_msd",
    "mean_free_path",
    "sinuosity",
    "square_msd",
]
HEADINGS = 360  # the circle's parts, where there is no closed form
SETTLING = 20_000  # steps followed one by one at most


def mean_turn(c: float, s: float = 0) -> complex:
    """c + is."""
    turn = complex(number(c, "The mean cosine", -1, 1), number(s, "The mean sine", -1, 1))
    if abs(turn) > 1 + 1e-12:
        raise WorkbenchError(f"No turns have a mean cosine of {c:g} and a mean sine of {s:g}: c² + s² is at most 1.")
    return turn


def step_counts(n: Any) -> np.ndarray:
    counts = numbers(n, "n")
    if not (np.isfinite(counts) & (counts >= 0) & (counts == np.rint(counts))).all():
        raise WorkbenchError(f"n must be whole numbers of steps, not {n!r}.")
    return counts


def _lengths(step: float, b: float) -> tuple[float, float]:
    return metres(step, "step"), number(b, "b", 0, 1e100)


def _msd(n: np.ndarray, step: float, b: float, pairs: Any) -> Any:
    """n E(l²) + 2 E(l)² Σ (n − m) c_m, given that sum."""
    step, b = _lengths(step, b)
    return np.maximum(step**2 * (n * (1 + b**2) + 2 * pairs), 0)


def general_msd(n: Any, step: float, cosines: Any, b: float = 0) -> Any:
    """Of any walk whose headings m steps apart have the mean cosine `cosines[m − 1]`."""
    n, cosines = step_counts(n), numbers(cosines, "cosines").ravel()
    if not (np.abs(cosines) <= 1 + 1e-12).all():
        raise WorkbenchError("cosines must be numbers from -1 to 1.")
    if len(cosines) < n.max(initial=0) - 1:
        raise WorkbenchError(f"{n.max():,.0f} steps need {n.max() - 1:,.0f} cosines, not {len(cosines):,}.")
    return _msd(n, step, b, np.r_[0, 0, cosines].cumsum().cumsum()[n.astype(int)])


def biased_msd(n: Any, step: float, c: float, b: float = 0) -> Any:
    """For a goal at infinity. `c` is the mean cosine of turns, which is the square of that of headings."""
    n = step_counts(n)
    return _msd(n, step, b, n * (n - 1) * number(c, "c", 0, 1) / 2)


def square_msd(n: Any, step: float, b: float = 0) -> Any:
    n = step_counts(n)
    return _msd(n, step, b, (1 - np.rint(np.sin((n + 1) % 4 * np.pi / 2)) - n) / 2)


def correlated_msd(n: Any, step: float, c: float, b: float = 0, s: float = 0) -> Any:
    """c = 0 is Brownian motion. With c + is in place of c, the lecture's balanced form holds for any walk."""
    n, z = step_counts(n), mean_turn(c, s)
    # Near a straight line the closed form cancels to noise, so its binomial series takes over.
    series = z * sum(binom(n, order + 2) * (z - 1) ** order for order in range(7))
    closed = series if z == 1 else z / (1 - z) * (n - (1 - (z if s else c) ** n) / (1 - z))
    return _msd(n, step, b, np.where(n * abs(1 - z) < 0.02, series, closed).real)


def sinuosity(step: float, c: float, b: float = 0, s: float = 0) -> float:
    """The modelling form, in m^-1/2. It is infinite for a walk that goes round in circles."""
    with np.errstate(divide="ignore"):
        return float(tortuosity.modelling_sinuosity(*_lengths(step, b), _balanced(c, s)))


def analysis_sinuosity(step: float, c: float) -> float:
    """The analysis form, in m^-1/2, of a path rediscretised to `step`. It needs a positive `c`."""
    step, c = metres(step, "step"), number(c, "c", 0, 1)
    return float(tortuosity.analysis_sinuosity(step, c)) if c else math.inf


def mean_free_path(step: float, c: float, b: float = 0, s: float = 0) -> float:
    """The transport mean free path l*, in metres: the step of the uncorrelated walk that spreads alike."""
    with np.errstate(divide="ignore"):
        return float(tortuosity.transport_mean_free_path(*_lengths(step, b), _balanced(c, s)))


def _balanced(c: float, s: float) -> np.float64:
    return np.float64(1 if mean_turn(c, s).real == 1 else max(-1, tortuosity.balanced_cosine(c, s)))


def diffusion_coefficient(step: float, c: float, b: float = 0, s: float = 0, *, speed: float) -> float:
    """D = V / S², in m²/s."""
    squared = sinuosity(step, c, b, s) ** 2
    return number(speed, "speed", 0, math.inf) / squared if squared else math.inf


def asymptotic_msd(n: Any, step: float, c: float, b: float = 0, s: float = 0) -> Any:
    """4 D t, which a correlated walk's tends to in the long run."""
    n, diffusion = step_counts(n), diffusion_coefficient(step, c, b, s, speed=step)
    return 4 * n * np.where(n > 0, diffusion, 0)  # D is infinite on a straight line


def steered_msd(n: Any, step: float, rule: Steering, b: float = 0) -> Any:
    """Of a biased and correlated walk, which has no closed form. NaN where it turns too little to be worked out.

    Its headings are a Markov chain, so the general formula is summed over a divided circle until it settles.
    """
    n, headings = step_counts(n), np.exp(2j * np.pi * (np.arange(HEADINGS) + 0.5) / HEADINGS)
    if rule.spread < 2 * np.pi / HEADINGS:
        return n * np.nan
    turns = np.angle(headings[:, None] / aims(headings, rule.bias))  # [to, from]
    spread = min(rule.spread, 6)  # any wider is uniform
    chain = np.exp(-0.5 * (np.add.outer(2 * np.pi * np.arange(-5, 6), turns) / spread) ** 2).sum(axis=0)
    chain /= chain.sum(axis=0)
    # By heading: its probability, and that times the mean of all earlier steps' sum, east and north.
    state, units = np.zeros((HEADINGS, 3)), np.column_stack([headings.real, headings.imag])
    state[:, 0], gains = 1 / HEADINGS, [0.0, 0.0, 0.0]
    for _ in range(min(int(n.max(initial=0)), SETTLING)):
        state = chain @ state
        gains.append(np.vdot(state[:, 1:], units))
        state[:, 1:] += state[:, :1] * units
        if len(gains) > 20 and abs(gains[-1] - 2 * gains[-2] + gains[-3]) < 1e-13 * len(gains):
            break
    else:
        n = np.where(n > SETTLING, np.nan, n)
    sums = np.cumsum(gains[2:])
    known = np.fmin(n, len(sums) - 1)
    more = n - known
    pairs = sums[known.astype(int)] + more * gains[-1] + more * (more + 1) / 2 * (gains[-1] - gains[-2])
    return _msd(n, step, b, pairs)
