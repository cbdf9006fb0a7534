"""The lecture's walks. Lengths are metres, angles radians anticlockwise from east, and each step takes `interval`."""

import cmath
import math
import warnings
from collections.abc import Callable
from typing import Literal

import numpy as np

from workbench.utils.errors import number, one_of
from workbench.utils.units import Duration, metres
from workbench.walks.lengths import Composite, Levy, Steps
from workbench.walks.steering import Patches, Steering
from workbench.walks.theory import mean_turn
from workbench.walks.walk import Walk

AIMLESS = Steering(math.inf)
# Mean cosines in the two-scale forager: of turns in and between patches, and of a migrant's headings.
INTENSIVE, EXTENSIVE, MIGRATING = 0.3, 0.9, 0.8


def _steered(cosine: float, bias: float, direction: float, distance: float) -> Steering:
    return Steering.turning(cosine)._replace(
        bias=number(bias, "bias", 0, 1),
        towards=cmath.rect(1, number(direction, "direction, in radians,", -2 * math.pi, 2 * math.pi)),
        distance=number(distance, "goal_distance", 0, math.inf),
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
    """Each step is in any direction alike. `step_cv` is 0 for constant steps, and 1 for exponential ones."""
    given = dict(locals())
    return Walk.simulate("Brownian walk", given, Steps.checked(step_length, step_cv), AIMLESS)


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
    """Turns are wrapped normal. A `mean_sine` unbalances them, to the left if it is positive."""
    given = dict(locals())
    rule = Steering.turning(mean_turn(mean_cosine, mean_sine))
    return Walk.simulate("correlated walk", given, Steps.checked(step_length, step_cv), rule)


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
    """Headings are independent, with this mean cosine about `direction`. That of the turns is its square."""
    given = dict(locals())
    rule = _steered(number(heading_cosine, "heading_cosine", 0, 1), 1, direction, math.inf)
    return Walk.simulate("biased walk", given, Steps.checked(step_length, step_cv), rule)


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
    """The walker aims between its last heading and `direction`, which has the weight `bias`, and then turns."""
    given = dict(locals())
    rule = _steered(number(mean_cosine, "mean_cosine", 0, 1), bias, direction, math.inf)
    return Walk.simulate("biased and correlated walk", given, Steps.checked(step_length, step_cv), rule)


def square(
    walkers: int = 10,
    steps: int = 20,
    *,
    step_length: float = 10,
    step_cv: float = 0,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """A right angle to the left after every step, from a random first heading."""
    given = dict(locals())
    return Walk.simulate("square walk", given, Steps.checked(step_length, step_cv), Steering(0.0, 1j))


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
    """A correlated walk that is drawn back to its start, and so keeps a home range."""
    given = dict(locals())
    rule = _steered(number(mean_cosine, "mean_cosine", 0, 1), bias, 0, 0)
    return Walk.simulate("home-ranging walk", given, Steps.checked(step_length, step_cv), rule)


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
    """One rule gives diffusion with no `bias`, advection while the goal is far, and loops once it is near."""
    given = dict(locals())
    rule = _steered(number(mean_cosine, "mean_cosine", 0, 1), bias, direction, goal_distance)
    return Walk.simulate("walk to a goal", given, Steps.checked(step_length, step_cv), rule)


def levy(
    walkers: int = 10,
    steps: int = 500,
    *,
    mu: float = 2,
    min_length: float = 10,
    interval: Duration = "1h",
    seed: int | None = None,
) -> Walk:
    """Moves in any direction, with p(L) = (μ − 1) min_length^(μ − 1) L^−μ."""
    given = dict(locals())
    walk = Walk.simulate("Lévy walk", given, Levy.checked(mu, min_length, math.inf, False), AIMLESS)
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
    """The same power law, between two lengths."""
    given = dict(locals())
    return Walk.simulate("truncated Lévy walk", given, Levy.checked(mu, min_length, max_length, True), AIMLESS)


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
    """Exponential moves of mean `step_length` or, with probability `p_inter`, `ratio` times that."""
    given = dict(locals())
    lengths = Composite.checked(step_length, ratio, p_inter, math.inf, False)
    return Walk.simulate("composite Brownian walk", given, lengths, AIMLESS)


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
    """The same, with each exponential cut off at `max_length`."""
    given = dict(locals())
    lengths = Composite.checked(step_length, ratio, p_inter, max_length, True)
    return Walk.simulate("truncated composite walk", given, lengths, AIMLESS)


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
    """A forager that winds about in a patch for some `patch_steps`, and then makes for the next."""
    given = dict(locals())
    one_of(large_scale, "large_scale", ("diffusive", "advective", "home-ranging"))
    lengths = Steps.checked(step_length, step_cv)
    patches = Patches(
        radius=metres(patch_radius, "patch_radius"),
        distance=metres(patch_distance, "patch_distance"),
        steps=number(patch_steps, "patch_steps", 1, 1e9),
        drift_spread=Steering.turning(MIGRATING if large_scale == "advective" else 0).spread,
        at_home=large_scale == "home-ranging",
        slowing=metres(patch_step_length, "patch_step_length") / lengths.mean,
        spreads=(Steering.turning(INTENSIVE).spread, Steering.turning(EXTENSIVE).spread),
    )
    return Walk.simulate("two-scale forager", given, lengths, patches)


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
