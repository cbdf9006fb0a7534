"""Simulating random walks. Each walk's arguments are also its sliders in the dashboard."""

import cmath
import math
import warnings
from collections.abc import Callable
from typing import Literal

import numpy as np

from workbench.utils.errors import number, one_of
from workbench.utils.units import Duration, metres
from workbench.walks.lengths import CompositeLengths, GammaLengths, LevyLengths
from workbench.walks.steering import Patches, Steering
from workbench.walks.theory import mean_turn
from workbench.walks.walk import Walk, simulate_walk

ANY_DIRECTION = Steering(math.inf)
# Mean cosines of the two-scale forager.
INTENSIVE_COSINE = 0.3  # of turns in a patch
EXTENSIVE_COSINE = 0.9  # of turns between patches
MIGRATION_COSINE = 0.8  # of the direction to the next patch, when it is advective


def _biased_steering(cosine: float, bias: float, direction: float, distance: float) -> Steering:
    if not (isinstance(distance, float | np.floating) and distance == math.inf):
        distance = metres(distance, "goal_distance", zero=True)
    return Steering.from_mean_turn(cosine)._replace(
        bias=number(bias, "bias", 0, 1),
        towards=cmath.rect(1, number(direction, "direction, in radians,", -2 * math.pi, 2 * math.pi)),
        distance=float(distance),
    )


def brownian(
    walkers: int = 10,
    steps: int = 500,
    *,
    step_length: float = 10,
    step_cv: float = 0,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Simulate a Brownian walk, in which each step goes in any direction with equal probability.

    Parameters
    ----------
    walkers : int, default 10
        The number of walkers.
    steps : int, default 500
        The number of steps that each takes.
    step_length : float, default 10
        The mean length of a step, in metres.
    step_cv : float, default 0
        The coefficient of variation of step lengths, from 0 to 5. Lengths are gamma distributed, so 0 gives constant
        steps and 1 exponential ones.
    interval : duration, default "1h"
        The time that each step takes, however long it is, in seconds or as text such as ``"5min"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Walk
        The walkers' tracks, in metres from (0, 0).

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> walk = wb.walks.brownian(walkers=3, steps=100, seed=1)
    >>> round(float(walk.expected_msd(100)))
    10000
    """
    parameters = dict(locals())
    return simulate_walk("Brownian walk", parameters, GammaLengths.checked(step_length, step_cv), ANY_DIRECTION)


def correlated(
    walkers: int = 10,
    steps: int = 500,
    *,
    step_length: float = 10,
    mean_cosine: float = 0.8,
    mean_sine: float = 0,
    step_cv: float = 0,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Simulate a correlated random walk, in which each heading is a random turn from the last.

    Turns follow a wrapped normal distribution, and the first heading is random.

    Parameters
    ----------
    walkers : int, default 10
        The number of walkers.
    steps : int, default 500
        The number of steps that each takes.
    step_length : float, default 10
        The mean length of a step, in metres.
    mean_cosine : float, default 0.8
        The mean cosine of turns, from -1 to 1. It is 0 for a Brownian walk, and 1 for a straight line.
    mean_sine : float, default 0
        The mean sine of turns. A positive one favours the left. Its square and that of `mean_cosine` may add up to 1 at
        most.
    step_cv : float, default 0
        The coefficient of variation of step lengths, from 0 to 5. Lengths are gamma distributed, so 0 gives constant
        steps and 1 exponential ones.
    interval : duration, default "1h"
        The time that each step takes, however long it is, in seconds or as text such as ``"5min"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Walk
        The walkers' tracks, in metres from (0, 0).

    References
    ----------
    Kareiva and Shigesada (1983). Analyzing insect movement as a correlated random walk. Oecologia 56, 234–238.

    Examples
    --------
    >>> walk = wb.walks.correlated(step_length=10, mean_cosine=0.8, seed=1)
    >>> round(float(walk.theory["mean_free_path"]))
    90
    """
    parameters = dict(locals())
    turn = mean_turn(number(mean_cosine, "mean_cosine", -1, 1), number(mean_sine, "mean_sine", -1, 1))
    steering = Steering.from_mean_turn(turn)
    return simulate_walk("correlated walk", parameters, GammaLengths.checked(step_length, step_cv), steering)


def biased(
    walkers: int = 10,
    steps: int = 500,
    *,
    step_length: float = 10,
    heading_cosine: float = 0.3,
    direction: float = 0,
    step_cv: float = 0,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Simulate a biased random walk, whose headings scatter independently about one direction.

    Parameters
    ----------
    walkers : int, default 10
        The number of walkers.
    steps : int, default 500
        The number of steps that each takes.
    step_length : float, default 10
        The mean length of a step, in metres.
    heading_cosine : float, default 0.3
        The mean cosine of the angle between a heading and `direction`, from 0 to 1. The mean cosine of turns is its
        square.
    direction : float, default 0
        The preferred direction, in radians anticlockwise from east.
    step_cv : float, default 0
        The coefficient of variation of step lengths, from 0 to 5. Lengths are gamma distributed, so 0 gives constant
        steps and 1 exponential ones.
    interval : duration, default "1h"
        The time that each step takes, however long it is, in seconds or as text such as ``"5min"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Walk
        The walkers' tracks, in metres from (0, 0).

    References
    ----------
    Benhamou (2006). Detecting an orientation component in animal paths when the preferred direction is
    individual-dependent. Ecology 87, 518–528.

    Examples
    --------
    >>> walk = wb.walks.biased(heading_cosine=0.6, seed=1)
    >>> round(float(walk.theory["mean_cosine"]), 2)
    0.36
    """
    parameters = dict(locals())
    steering = _biased_steering(number(heading_cosine, "heading_cosine", 0, 1), 1, direction, math.inf)
    return simulate_walk("biased walk", parameters, GammaLengths.checked(step_length, step_cv), steering)


def biased_correlated(
    walkers: int = 10,
    steps: int = 500,
    *,
    step_length: float = 10,
    mean_cosine: float = 0.8,
    bias: float = 0.1,
    direction: float = 0,
    step_cv: float = 0,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Simulate a biased and correlated random walk, which both keeps its heading and prefers one direction.

    At each step the walker aims between its last heading and `direction`, and then turns by a wrapped normal angle.

    Parameters
    ----------
    walkers : int, default 10
        The number of walkers.
    steps : int, default 500
        The number of steps that each takes.
    step_length : float, default 10
        The mean length of a step, in metres.
    mean_cosine : float, default 0.8
        The mean cosine of the turn away from the aim, from 0 to 1. At 0, steps go in any direction, whatever the bias.
    bias : float, default 0.1
        The weight of `direction` in the walker's aim, from 0 to 1. Its last heading has the rest.
    direction : float, default 0
        The preferred direction, in radians anticlockwise from east.
    step_cv : float, default 0
        The coefficient of variation of step lengths, from 0 to 5. Lengths are gamma distributed, so 0 gives constant
        steps and 1 exponential ones.
    interval : duration, default "1h"
        The time that each step takes, however long it is, in seconds or as text such as ``"5min"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Walk
        The walkers' tracks, in metres from (0, 0).

    References
    ----------
    Benhamou (2006). Detecting an orientation component in animal paths when the preferred direction is
    individual-dependent. Ecology 87, 518–528.

    Examples
    --------
    >>> walk = wb.walks.biased_correlated(bias=0.3, seed=1)
    >>> bool(walk.fixes["x"].iloc[-1] > 1000)  # it has drifted east
    True
    """
    parameters = dict(locals())
    steering = _biased_steering(number(mean_cosine, "mean_cosine", 0, 1), bias, direction, math.inf)
    return simulate_walk("biased and correlated walk", parameters, GammaLengths.checked(step_length, step_cv), steering)


def square(
    walkers: int = 10,
    steps: int = 20,
    *,
    step_length: float = 10,
    step_cv: float = 0,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Simulate a walk that turns a right angle to the left after every step, from a random first heading.

    Parameters
    ----------
    walkers : int, default 10
        The number of walkers.
    steps : int, default 20
        The number of steps that each takes.
    step_length : float, default 10
        The mean length of a step, in metres.
    step_cv : float, default 0
        The coefficient of variation of step lengths, from 0 to 5. Lengths are gamma distributed, so 0 gives constant
        steps and 1 exponential ones.
    interval : duration, default "1h"
        The time that each step takes, however long it is, in seconds or as text such as ``"5min"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Walk
        The walkers' tracks, in metres from (0, 0).

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> wb.walks.square(step_length=1, seed=1).expected_msd([1, 2, 3, 4]).round(6).tolist()
    [1.0, 2.0, 1.0, 0.0]
    """
    parameters = dict(locals())
    return simulate_walk("square walk", parameters, GammaLengths.checked(step_length, step_cv), Steering(0.0, 1j))


def search_loops(
    walkers: int = 10,
    steps: int = 500,
    *,
    step_length: float = 10,
    mean_cosine: float = 0.9,
    bias: float = 0.1,
    step_cv: float = 0,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Simulate a correlated walk that is drawn back to its start, and so keeps a home range.

    It is `single_process` with the start for a goal.

    Parameters
    ----------
    walkers : int, default 10
        The number of walkers.
    steps : int, default 500
        The number of steps that each takes.
    step_length : float, default 10
        The mean length of a step, in metres.
    mean_cosine : float, default 0.9
        The mean cosine of the turn away from the aim, from 0 to 1. At 0, steps go in any direction, whatever the bias.
    bias : float, default 0.1
        The weight of the direction to the goal in the walker's aim, from 0 to 1. Its last heading has the rest.
    step_cv : float, default 0
        The coefficient of variation of step lengths, from 0 to 5. Lengths are gamma distributed, so 0 gives constant
        steps and 1 exponential ones.
    interval : duration, default "1h"
        The time that each step takes, however long it is, in seconds or as text such as ``"5min"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Walk
        The walkers' tracks, in metres from (0, 0).

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> len(wb.walks.search_loops(walkers=2, steps=100, seed=1).fixes)
    202
    """
    parameters = dict(locals())
    steering = _biased_steering(number(mean_cosine, "mean_cosine", 0, 1), bias, 0, 0)
    return simulate_walk("home-ranging walk", parameters, GammaLengths.checked(step_length, step_cv), steering)


def single_process(
    walkers: int = 10,
    steps: int = 500,
    *,
    step_length: float = 10,
    mean_cosine: float = 0.9,
    bias: float = 0.1,
    goal_distance: float = 1000,
    direction: float = 0,
    step_cv: float = 0,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Simulate a correlated walk towards a goal, which can diffuse, drift or loop by one rule.

    At each step the walker aims between its last heading and the goal, and then turns by a wrapped normal angle. It
    diffuses when `bias` is 0, drifts while the goal is far, and loops around the goal once it is near.

    Parameters
    ----------
    walkers : int, default 10
        The number of walkers.
    steps : int, default 500
        The number of steps that each takes.
    step_length : float, default 10
        The mean length of a step, in metres.
    mean_cosine : float, default 0.9
        The mean cosine of the turn away from the aim, from 0 to 1. At 0, steps go in any direction, whatever the bias.
    bias : float, default 0.1
        The weight of the direction to the goal in the walker's aim, from 0 to 1. Its last heading has the rest.
    goal_distance : float, default 1000
        The distance from the start to the goal, in metres. It may be 0 or ``numpy.inf``.
    direction : float, default 0
        The direction from the start to the goal, in radians anticlockwise from east.
    step_cv : float, default 0
        The coefficient of variation of step lengths, from 0 to 5. Lengths are gamma distributed, so 0 gives constant
        steps and 1 exponential ones.
    interval : duration, default "1h"
        The time that each step takes, however long it is, in seconds or as text such as ``"5min"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Walk
        The walkers' tracks, in metres from (0, 0).

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> migrant = wb.walks.single_process(walkers=1, steps=3000, goal_distance=2000, seed=1)
    >>> bool(1500 < migrant.fixes["x"].iloc[-1] < 2500)  # it has settled at the goal
    True
    """
    parameters = dict(locals())
    steering = _biased_steering(number(mean_cosine, "mean_cosine", 0, 1), bias, direction, goal_distance)
    return simulate_walk("walk to a goal", parameters, GammaLengths.checked(step_length, step_cv), steering)


def levy(
    walkers: int = 10,
    steps: int = 500,
    *,
    mu: float = 2,
    min_length: float = 10,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Simulate a Lévy walk, whose moves go in any direction and have lengths that follow a power law.

    The density of a length L is ``(mu - 1) * min_length**(mu - 1) * L**-mu``. With `mu` below about 1.5, one move can
    be so long that the short ones after it are lost in rounding, and a warning then says so.

    Parameters
    ----------
    walkers : int, default 10
        The number of walkers.
    steps : int, default 500
        The number of steps that each takes.
    mu : float, default 2
        The exponent of the power law, from 1.1 to 10.
    min_length : float, default 10
        The shortest move, in metres.
    interval : duration, default "1h"
        The time that each step takes, however long it is, in seconds or as text such as ``"5min"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Walk
        The walkers' tracks, in metres from (0, 0).

    References
    ----------
    Viswanathan and others (1999). Optimizing the success of random searches. Nature 401, 911–914.

    Benhamou (2007). How many animals really do the Lévy walk? Ecology 88, 1962–1969.

    Examples
    --------
    >>> walk = wb.walks.levy(mu=2, seed=1)
    >>> float(walk.theory["diffusion"])
    inf
    """
    parameters = dict(locals())
    walk = simulate_walk(
        "Lévy walk", parameters, LevyLengths.checked(mu, min_length, math.inf, truncated=False), ANY_DIRECTION
    )
    if mu < 2 and np.spacing(max(np.abs(axis).max() for axis in walk.positions)) > min_length / 100:
        problem = "A move was so long that the short ones after it are lost in rounding. Use truncated_levy."
        warnings.warn(problem, stacklevel=2)
    return walk


def truncated_levy(
    walkers: int = 10,
    steps: int = 500,
    *,
    mu: float = 2,
    min_length: float = 10,
    max_length: float = 1000,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Simulate a Lévy walk whose move lengths follow a power law between two limits.

    Parameters
    ----------
    walkers : int, default 10
        The number of walkers.
    steps : int, default 500
        The number of steps that each takes.
    mu : float, default 2
        The exponent of the power law, from 0 to 10.
    min_length : float, default 10
        The shortest move, in metres.
    max_length : float, default 1000
        The longest move, in metres. Moves do not pile up at this length.
    interval : duration, default "1h"
        The time that each step takes, however long it is, in seconds or as text such as ``"5min"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Walk
        The walkers' tracks, in metres from (0, 0).

    References
    ----------
    Edwards and others (2007). Revisiting Lévy flight search patterns of wandering albatrosses, bumblebees and deer.
    Nature 449, 1044–1048.

    Examples
    --------
    >>> walk = wb.walks.truncated_levy(min_length=10, max_length=1000, seed=1)
    >>> round(float(walk.theory["mean_step"]), 1)
    46.5
    """
    parameters = dict(locals())
    return simulate_walk(
        "truncated Lévy walk",
        parameters,
        LevyLengths.checked(mu, min_length, max_length, truncated=True),
        ANY_DIRECTION,
    )


def composite(
    walkers: int = 10,
    steps: int = 500,
    *,
    step_length: float = 10,
    ratio: float = 15,
    p_inter: float = 0.1,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Simulate a composite Brownian walk, which mixes many short moves with a few long ones.

    Moves go in any direction, and the lengths of each kind are exponential.

    Parameters
    ----------
    walkers : int, default 10
        The number of walkers.
    steps : int, default 500
        The number of steps that each takes.
    step_length : float, default 10
        The mean length of the short moves, within patches, in metres.
    ratio : float, default 15
        The mean of the long moves over that of the short ones. It is 1 or more.
    p_inter : float, default 0.1
        The probability that a move is a long one, between patches.
    interval : duration, default "1h"
        The time that each step takes, however long it is, in seconds or as text such as ``"5min"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Walk
        The walkers' tracks, in metres from (0, 0). Its fixes have the column `behaviour`, "intensive" or "extensive",
        which is the true mode of the step that leaves each.

    References
    ----------
    Benhamou (2007). How many animals really do the Lévy walk? Ecology 88, 1962–1969.

    Examples
    --------
    >>> walk = wb.walks.composite(step_length=10, ratio=15, p_inter=0.1, seed=1)
    >>> round(float(walk.theory["mean_step"]))
    24
    """
    parameters = dict(locals())
    lengths = CompositeLengths.checked(step_length, ratio, p_inter, math.inf, truncated=False)
    return simulate_walk("composite Brownian walk", parameters, lengths, ANY_DIRECTION)


def truncated_composite(
    walkers: int = 10,
    steps: int = 500,
    *,
    step_length: float = 10,
    ratio: float = 15,
    p_inter: float = 0.1,
    max_length: float = 300,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Simulate a composite Brownian walk whose moves have a greatest length.

    Each of the two exponential distributions is cut off at `max_length`, and keeps its share of the moves.
    `step_length` and `ratio` describe them before the cut.

    Parameters
    ----------
    walkers : int, default 10
        The number of walkers.
    steps : int, default 500
        The number of steps that each takes.
    step_length : float, default 10
        The mean length of the short moves, within patches, in metres.
    ratio : float, default 15
        The mean of the long moves over that of the short ones. It is 1 or more.
    p_inter : float, default 0.1
        The probability that a move is a long one, between patches.
    max_length : float, default 300
        The longest move, in metres. Moves do not pile up at this length.
    interval : duration, default "1h"
        The time that each step takes, however long it is, in seconds or as text such as ``"5min"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Walk
        The walkers' tracks, in metres from (0, 0). Its fixes have the column `behaviour`, "intensive" or "extensive",
        which is the true mode of the step that leaves each.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> walk = wb.walks.truncated_composite(max_length=300, seed=1)
    >>> bool(wb.paths.steps(walk)["length"].max() <= 300)
    True
    """
    parameters = dict(locals())
    lengths = CompositeLengths.checked(step_length, ratio, p_inter, max_length, truncated=True)
    return simulate_walk("truncated composite walk", parameters, lengths, ANY_DIRECTION)


def two_scale(
    walkers: int = 10,
    steps: int = 2000,
    *,
    large_scale: Literal["diffusive", "advective", "home-ranging"] = "diffusive",
    step_length: float = 40,
    patch_step_length: float = 10,
    patch_radius: float = 50,
    patch_distance: float = 800,
    patch_steps: float = 60,
    step_cv: float = 0.3,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Simulate a forager that winds about in a patch, and then travels to the next.

    Its turns have a mean cosine of 0.3 in a patch, and of 0.9 between patches.

    Parameters
    ----------
    walkers : int, default 10
        The number of walkers.
    steps : int, default 2000
        The number of steps that each takes.
    large_scale : {"diffusive", "advective", "home-ranging"}, default "diffusive"
        Where the next patch lies: in any direction, in a direction whose mean cosine about east is 0.8, or at a place
        that is normally scattered about the start.
    step_length : float, default 40
        The mean length of a step between patches, in metres.
    patch_step_length : float, default 10
        The mean length of a step in a patch, in metres.
    patch_radius : float, default 50
        The radius of a patch, in metres.
    patch_distance : float, default 800
        The mean distance from one patch to the next, in metres.
    patch_steps : float, default 60
        The mean number of steps in a patch. Each stay lasts from half to one and a half times as many.
    step_cv : float, default 0.3
        The coefficient of variation of step lengths, from 0 to 5. Lengths are gamma distributed, so 0 gives constant
        steps and 1 exponential ones.
    interval : duration, default "1h"
        The time that each step takes, however long it is, in seconds or as text such as ``"5min"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Walk
        The walkers' tracks, in metres from (0, 0). Its fixes have the column `behaviour`, "intensive" or "extensive",
        which is the true mode of the step that leaves each.

    References
    ----------
    Benhamou (2014). Of scales and stationarity in animal movements. Ecology Letters 17, 261–272.

    Examples
    --------
    >>> forager = wb.walks.two_scale(walkers=1, large_scale="home-ranging", seed=1)
    >>> sorted(forager.fixes["behaviour"].unique())
    ['extensive', 'intensive']
    """
    parameters = dict(locals())
    one_of(large_scale, "large_scale", ("diffusive", "advective", "home-ranging"))
    lengths = GammaLengths.checked(step_length, step_cv)
    patches = Patches(
        radius=metres(patch_radius, "patch_radius"),
        distance=metres(patch_distance, "patch_distance"),
        steps=number(patch_steps, "patch_steps", 1, 1e9),
        drift_spread=Steering.from_mean_turn(MIGRATION_COSINE if large_scale == "advective" else 0).spread,
        home_ranging=large_scale == "home-ranging",
        step_ratio=metres(patch_step_length, "patch_step_length") / lengths.mean,
        spreads=(Steering.from_mean_turn(INTENSIVE_COSINE).spread, Steering.from_mean_turn(EXTENSIVE_COSINE).spread),
    )
    return simulate_walk("two-scale forager", parameters, lengths, patches)


WALKS: dict[str, Callable[..., Walk]] = {
    walk.__name__: walk
    for walk in (
        brownian,
        correlated,
        biased,
        biased_correlated,
        square,
        search_loops,
        single_process,
        levy,
        truncated_levy,
        composite,
        truncated_composite,
        two_scale,
    )
}
