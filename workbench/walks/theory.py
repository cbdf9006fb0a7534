"""Formulas for the spread and the sinuosity of random walks.

The mean squared net displacement (MSD) after n steps of length l is ``n E(l²) + 2 E(l)² Σ (n − m) c_m``, where ``c_m``
is the mean cosine of the angle between headings m steps apart. Each kind of walk has its own sum.
"""

import math
from typing import Any

import numpy as np
from scipy.special import binom

from workbench.paths import tortuosity
from workbench.utils.errors import WorkbenchError, number
from workbench.utils.units import metres, numbers
from workbench.walks.steering import Steering, eastward_aims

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
MAX_STEPS = 10**18
MAX_SPEED = 1e12  # m/s
HEADINGS = 360  # the circle's parts, where there is no closed form
MAX_SETTLING_STEPS = 20_000  # steps followed one by one at most


def mean_turn(c: float, s: float = 0) -> complex:
    """Check the mean cosine and mean sine of turns, and join them as c + is."""
    turn = complex(number(c, "c, the mean cosine,", -1, 1), number(s, "s, the mean sine,", -1, 1))
    if abs(turn) > 1 + 1e-12:
        raise WorkbenchError(f"No turns have a mean cosine of {c:g} and a mean sine of {s:g}: c² + s² is at most 1.")
    return turn


def step_counts(n: Any) -> np.ndarray:
    """Check numbers of steps, and give them as floats."""
    counts = numbers(n, "n")
    if not ((counts >= 0) & (counts <= MAX_STEPS) & (counts == np.rint(counts))).all():
        raise WorkbenchError(f"n must be whole numbers of steps, from 0 to {MAX_STEPS:.0e}, not {n!r:.60}.")
    return counts


def _checked_lengths(step: float, b: float) -> tuple[float, float]:
    return metres(step, "step"), number(b, "b", 0, 1e100)


def _msd(n: np.ndarray, step: float, b: float, cosine_sum: Any) -> Any:
    """Compute n E(l²) + 2 E(l)² Σ (n − m) c_m, given that sum."""
    step, b = _checked_lengths(step, b)
    return np.maximum(step**2 * (n * (1 + b**2) + 2 * cosine_sum), 0)


def general_msd(n: Any, step: float, cosines: Any, b: float = 0) -> Any:
    """Compute the mean squared net displacement of any walk, from the mean cosines between its headings.

    It is ``n E(l²) + 2 E(l)² Σ (n − m) cosines[m − 1]``, for steps of length l.

    Parameters
    ----------
    n : int or array of int
        The number of steps.
    step : float
        The mean length of a step, in metres.
    cosines : array of float
        The mean cosine of the angle between headings 1, 2, 3 and more steps apart. At least ``n - 1`` are needed.
    b : float, default 0
        The coefficient of variation of step lengths.

    Returns
    -------
    float or numpy.ndarray
        The mean squared net displacement in m², in the shape of `n`.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> float(wb.walks.theory.general_msd(3, step=10, cosines=[0.5, 0.25]))
    550.0
    """
    n = step_counts(n)
    cosines = numbers(cosines, "cosines").ravel()
    if not (np.abs(cosines) <= 1 + 1e-12).all():
        raise WorkbenchError("cosines must be numbers from -1 to 1.")
    if len(cosines) < n.max(initial=0) - 1:
        raise WorkbenchError(f"{n.max():,.0f} steps need {n.max() - 1:,.0f} cosines, not {len(cosines):,}.")
    return _msd(n, step, b, np.r_[0, 0, cosines].cumsum().cumsum()[n.astype(int)])


def biased_msd(n: Any, step: float, c: float, b: float = 0) -> Any:
    """Compute the mean squared net displacement of a biased walk, whose goal is infinitely far.

    The sum in `general_msd` is then ``n (n − 1) c / 2``.

    Parameters
    ----------
    n : int or array of int
        The number of steps.
    step : float
        The mean length of a step, in metres.
    c : float
        The mean cosine of turns, from 0 to 1. It is the square of the `heading_cosine` of `wb.walks.biased`.
    b : float, default 0
        The coefficient of variation of step lengths.

    Returns
    -------
    float or numpy.ndarray
        The mean squared net displacement in m², in the shape of `n`.

    References
    ----------
    Benhamou (2006). Detecting an orientation component in animal paths when the preferred direction is
    individual-dependent. Ecology 87, 518–528.

    Examples
    --------
    >>> float(wb.walks.theory.biased_msd(100, step=10, c=0.25))
    257500.0
    """
    n = step_counts(n)
    return _msd(n, step, b, n * (n - 1) * number(c, "c", 0, 1) / 2)


def square_msd(n: Any, step: float, b: float = 0) -> Any:
    """Compute the mean squared net displacement of a walk that turns the same right angle after every step.

    The sum in `general_msd` is then ``(1 − sin((n + 1) 90°) − n) / 2``.

    Parameters
    ----------
    n : int or array of int
        The number of steps.
    step : float
        The mean length of a step, in metres.
    b : float, default 0
        The coefficient of variation of step lengths.

    Returns
    -------
    float or numpy.ndarray
        The mean squared net displacement in m², in the shape of `n`.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> wb.walks.theory.square_msd([1, 2, 3, 4], step=1).tolist()
    [1.0, 2.0, 1.0, 0.0]
    """
    n = step_counts(n)
    return _msd(n, step, b, (1 - np.rint(np.sin((n + 1) % 4 * np.pi / 2)) - n) / 2)


def correlated_msd(n: Any, step: float, c: float, b: float = 0, s: float = 0) -> Any:
    """Compute the mean squared net displacement of a correlated walk, or with ``c=0`` of a Brownian one.

    The sum in `general_msd` is then ``c (n − (1 − cⁿ) / (1 − c)) / (1 − c)``. If turns are unbalanced, it is the real
    part of that, with ``c + is`` in place of `c`.

    Parameters
    ----------
    n : int or array of int
        The number of steps.
    step : float
        The mean length of a step, in metres.
    c : float
        The mean cosine of turns, from -1 to 1.
    b : float, default 0
        The coefficient of variation of step lengths.
    s : float, default 0
        The mean sine of turns, which is 0 if left and right are balanced.

    Returns
    -------
    float or numpy.ndarray
        The mean squared net displacement in m², in the shape of `n`.

    References
    ----------
    Kareiva and Shigesada (1983). Analyzing insect movement as a correlated random walk. Oecologia 56, 234–238.

    Examples
    --------
    >>> round(float(wb.walks.theory.correlated_msd(100, step=10, c=0.8)))
    86000
    """
    n, z = step_counts(n), mean_turn(c, s)
    # Near a straight line the closed form cancels to noise, so its binomial series takes over.
    series = z * sum(binom(n, order + 2) * (z - 1) ** order for order in range(7))
    if z == 1:
        closed = series
    else:
        base = z if s else c
        closed = z / (1 - z) * (n - (1 - base**n) / (1 - z))
    return _msd(n, step, b, np.where(n * abs(1 - z) < 0.02, series, closed).real)


def sinuosity(step: float, c: float, b: float = 0, s: float = 0) -> float:
    """Compute the sinuosity of a correlated walk from its steps and turns, in the modelling form.

    For balanced turns it is ``2 / sqrt(step ((1 + c) / (1 − c) + b²))``.

    Parameters
    ----------
    step : float
        The mean length of a step, in metres.
    c : float
        The mean cosine of turns, from -1 to 1.
    b : float, default 0
        The coefficient of variation of step lengths.
    s : float, default 0
        The mean sine of turns, which is 0 if left and right are balanced.

    Returns
    -------
    float
        The sinuosity, in m^-1/2. It is 0 for a straight line, and infinite for a walk that goes round in circles.

    References
    ----------
    Benhamou (2004). How to reliably estimate the tortuosity of an animal's path: straightness, sinuosity, or fractal
    dimension? Journal of Theoretical Biology 229, 209–220.

    Examples
    --------
    >>> round(wb.walks.theory.sinuosity(step=10, c=0.8), 3)
    0.211
    """
    with np.errstate(divide="ignore"):
        return float(tortuosity.modelling_sinuosity(*_checked_lengths(step, b), _balanced_cosine(c, s)))


def analysis_sinuosity(step: float, c: float) -> float:
    """Compute the sinuosity of a path that was rediscretised to a constant step, in the analysis form.

    It is ``sqrt(2 tan(90° (1 − c)) / step)``.

    Parameters
    ----------
    step : float
        The length to which the path was rediscretised, in metres.
    c : float
        The mean cosine of the turns between those steps, from 0 to 1.

    Returns
    -------
    float
        The sinuosity, in m^-1/2. It is infinite if `c` is 0.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> round(wb.walks.theory.analysis_sinuosity(step=2, c=0.5), 3)
    1.0
    """
    step, c = metres(step, "step"), number(c, "c", 0, 1)
    return float(tortuosity.analysis_sinuosity(step, c)) if c else math.inf


def mean_free_path(step: float, c: float, b: float = 0, s: float = 0) -> float:
    """Compute the transport mean free path, which is the mean step of the uncorrelated walk that spreads alike.

    Parameters
    ----------
    step : float
        The mean length of a step, in metres.
    c : float
        The mean cosine of turns, from -1 to 1.
    b : float, default 0
        The coefficient of variation of step lengths.
    s : float, default 0
        The mean sine of turns, which is 0 if left and right are balanced.

    Returns
    -------
    float
        The length, in metres. It is infinite for a straight line.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> round(wb.walks.theory.mean_free_path(step=10, c=0.8))
    90
    """
    with np.errstate(divide="ignore"):
        return float(tortuosity.transport_mean_free_path(*_checked_lengths(step, b), _balanced_cosine(c, s)))


def _balanced_cosine(c: float, s: float) -> np.float64:
    if mean_turn(c, s).real == 1:
        return np.float64(1)
    return np.float64(max(-1, tortuosity.balanced_cosine(c, s)))


def diffusion_coefficient(step: float, c: float, b: float = 0, s: float = 0, *, speed: float) -> float:
    """Compute the diffusion coefficient of a correlated walk, which is its speed over its squared sinuosity.

    Parameters
    ----------
    step : float
        The mean length of a step, in metres.
    c : float
        The mean cosine of turns, from -1 to 1.
    b : float, default 0
        The coefficient of variation of step lengths.
    s : float, default 0
        The mean sine of turns, which is 0 if left and right are balanced.
    speed : float
        The walker's speed, in m/s.

    Returns
    -------
    float
        The coefficient, in m²/s. It is infinite for a straight line.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> round(wb.walks.theory.diffusion_coefficient(step=10, c=0.8, speed=1), 1)
    22.5
    """
    squared = sinuosity(step, c, b, s) ** 2
    speed = number(speed, "speed, in m/s,", 0, MAX_SPEED)
    return speed / squared if squared else math.inf


def asymptotic_msd(n: Any, step: float, c: float, b: float = 0, s: float = 0) -> Any:
    """Compute the mean squared net displacement that a correlated walk approaches in the long run.

    It is 4 D t, for the diffusion coefficient D and the time t, or ``n step² ((1 − c² − s²) / ((1 − c)² + s²) + b²)``.

    Parameters
    ----------
    n : int or array of int
        The number of steps.
    step : float
        The mean length of a step, in metres.
    c : float
        The mean cosine of turns, from -1 to 1.
    b : float, default 0
        The coefficient of variation of step lengths.
    s : float, default 0
        The mean sine of turns, which is 0 if left and right are balanced.

    Returns
    -------
    float or numpy.ndarray
        The mean squared net displacement in m², in the shape of `n`.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> round(float(wb.walks.theory.asymptotic_msd(100, step=10, c=0.8)))
    90000
    """
    n = step_counts(n)
    diffusion = diffusion_coefficient(step, c, b, s, speed=step)
    return 4 * n * np.where(n > 0, diffusion, 0)  # D is infinite on a straight line


def biased_correlated_msd(n: Any, step: float, steering: Steering, b: float = 0) -> Any:
    """Compute the mean squared net displacement of a biased and correlated walk, which has no closed form.

    Its headings are a Markov chain, so the general formula is summed over a divided circle until it settles. The result
    is NaN where the walk turns too little for that.
    """
    n = step_counts(n)
    headings = np.exp(2j * np.pi * (np.arange(HEADINGS) + 0.5) / HEADINGS)
    if steering.spread < 2 * np.pi / HEADINGS:
        return n * np.nan
    turns = np.angle(headings[:, None] / eastward_aims(headings, steering.bias))  # [to, from]
    spread = min(steering.spread, 6)  # any wider is uniform
    transitions = np.exp(-0.5 * (np.add.outer(2 * np.pi * np.arange(-5, 6), turns) / spread) ** 2).sum(axis=0)
    transitions /= transitions.sum(axis=0)
    # By heading: its probability, and that times the mean of all earlier steps' sum, east and north.
    state = np.zeros((HEADINGS, 3))
    state[:, 0] = 1 / HEADINGS
    units = np.column_stack([headings.real, headings.imag])
    increments = [0.0, 0.0, 0.0]
    for _ in range(min(int(n.max(initial=0)), MAX_SETTLING_STEPS)):
        state = transitions @ state
        increments.append(np.vdot(state[:, 1:], units))
        state[:, 1:] += state[:, :1] * units
        if len(increments) > 20 and abs(increments[-1] - 2 * increments[-2] + increments[-3]) < 1e-13 * len(increments):
            break
    else:
        n = np.where(n > MAX_SETTLING_STEPS, np.nan, n)
    sums = np.cumsum(increments[2:])
    known = np.fmin(n, len(sums) - 1)
    remaining = n - known
    cosine_sum = (
        sums[known.astype(int)]
        + remaining * increments[-1]
        + remaining * (remaining + 1) / 2 * (increments[-1] - increments[-2])
    )
    return _msd(n, step, b, cosine_sum)
