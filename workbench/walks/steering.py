"""The one rule by which every walk turns, and the kernels that follow it. Headings are complex numbers of length 1."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from workbench.utils.kernels import inner, kernel

SINE_SERIES = tuple((-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(8)))
COSINE_SERIES = tuple((-1) ** n / math.factorial(2 * n) for n in reversed(range(9)))
BATCH = 512
TRAVEL_BIAS, PATCH_BIAS = 0.5, 0.4  # a forager's pull to the next patch, and back into one that it has strayed from


class Steering(NamedTuple):
    """The rule by which a walker aims between its last heading and its goal, then turns by a wrapped normal angle."""

    spread: float  # that angle's standard deviation, in radians; infinite for any direction alike
    mean_turn: complex = 1 + 0j  # its mean, as a heading
    bias: float = 0.0  # the goal's weight in the aim
    towards: complex = 1 + 0j  # the goal's direction from the start
    distance: float = math.inf  # and its distance

    @classmethod
    def from_mean_turn(cls, mean_turn: complex) -> "Steering":
        """Make an unbiased rule from the mean cosine c and mean sine s of its turns, given as c + is."""
        size = min(abs(mean_turn), 1)
        spread = math.sqrt(-2 * math.log(size)) if size else math.inf
        return cls(spread, cmath.rect(1, cmath.phase(mean_turn)))


@inner
def heading_of(angle: float) -> complex:
    """Compute exp(i angle) to within rounding, by the series for a quarter of the angle.

    The C library's sine and cosine would take most of a walk's time.
    """
    circles = angle * (0.5 / math.pi)
    quarter = (circles - np.rint(circles)) * (math.pi / 2)
    sine = cosine = 0.0
    for term in SINE_SERIES:
        sine = sine * (quarter * quarter) + term
    for term in COSINE_SERIES:
        cosine = cosine * (quarter * quarter) + term
    heading = complex(cosine, sine * quarter)
    heading *= heading
    return heading * heading


@inner
def _scaled(vector: complex, by: float) -> complex:
    return complex(vector.real * by, vector.imag * by)


@inner
def _squared_length(vector: complex) -> float:
    return vector.real**2 + vector.imag**2


@inner
def _unit(vector: complex, otherwise: complex) -> complex:
    return _scaled(vector, 1 / math.sqrt(_squared_length(vector))) if _squared_length(vector) > 0 else otherwise


@inner
def _aim(heading: complex, to_goal: complex, bias: float) -> complex:
    """Give the heading between the last one and `to_goal`, which may be of any length."""
    return _unit(_scaled(heading, (1 - bias) * math.sqrt(_squared_length(to_goal))) + _scaled(to_goal, bias), heading)


@inner
def _any_heading(rng: np.random.Generator) -> complex:
    return heading_of(2 * math.pi * rng.random())


@kernel
def eastward_aims(headings: np.ndarray, bias: float) -> np.ndarray:
    """Give the aim that follows each heading, for a goal far to the east."""
    return np.array([_aim(heading, 1 + 0j, bias) for heading in headings])


@kernel
def _draw_turns(rng: np.random.Generator, spread: float, cosines: np.ndarray, sines: np.ndarray) -> None:
    """Draw a batch of turns at once, because the second loop then runs on vectors."""
    for index in range(len(sines)):
        sines[index] = 2 * math.pi * rng.random() if math.isinf(spread) else spread * rng.standard_normal()
    for index in range(len(sines)):
        turn = heading_of(sines[index])
        cosines[index], sines[index] = turn.real, turn.imag


@kernel
def trace_walks(rng: np.random.Generator, x: np.ndarray, y: np.ndarray, steering: Steering) -> None:
    """Fill `x` and `y`, which are indexed by walker and fix, with the walkers' positions.

    On entry `x` holds the length of the step that leaves each fix, which saves an array.
    """
    last = x.shape[1] - 1
    goal = _scaled(steering.towards, steering.distance)
    cosines, sines, used = np.empty(BATCH), np.empty(BATCH), BATCH
    for walker in range(len(x)):
        position, heading = 0j, _any_heading(rng)
        for step in range(last):
            if used == BATCH:
                _draw_turns(rng, steering.spread, cosines, sines)
                used = 0
            if math.isinf(steering.spread) or (steering.bias == 1 and math.isinf(steering.distance)):
                heading = steering.towards
            elif steering.bias > 0 and math.isinf(steering.distance):
                heading = _aim(heading, steering.towards, steering.bias)
            elif steering.bias > 0:
                heading = _aim(heading, goal - position, steering.bias)
            elif used == 0:
                heading = _unit(heading, heading)  # or rounding would slowly stretch it
            heading *= steering.mean_turn * complex(cosines[used], sines[used])
            used += 1
            length = x[walker, step]
            x[walker, step], y[walker, step] = position.real, position.imag
            position += _scaled(heading, length)
        x[walker, last], y[walker, last] = position.real, position.imag


class Patches(NamedTuple):
    """The rule by which a two-scale forager stays in a patch and chooses the next. Lengths are in metres."""

    radius: float
    distance: float  # from one to the next, on average
    steps: float  # spent in one, on average
    drift_spread: float  # of the direction to the next, about east; infinite for any direction alike
    home_ranging: bool  # they lie around the start, not each beyond the last
    step_ratio: float  # a step in a patch over one between patches
    spreads: tuple[float, float]  # of turns, in a patch and between patches


@inner
def _next_patch(rng: np.random.Generator, centre: complex, patches: Patches) -> complex:
    if patches.home_ranging:  # two such points are on average √π standard deviations apart
        return complex(rng.standard_normal(), rng.standard_normal()) * patches.distance / math.sqrt(math.pi)
    any_direction = math.isinf(patches.drift_spread)
    heading = _any_heading(rng) if any_direction else heading_of(patches.drift_spread * rng.standard_normal())
    return centre + heading * patches.distance * (0.5 + rng.random())


@kernel
def trace_foragers(rng: np.random.Generator, x: np.ndarray, y: np.ndarray, patches: Patches) -> np.ndarray:
    """Fill `x` and `y` as `trace_walks` does, and tell whether the step that leaves each fix is between patches."""
    between_patches = np.empty(x.shape, np.bool_)
    cosines, sines, used = np.empty((2, BATCH)), np.empty((2, BATCH)), np.full(2, BATCH)  # for each mode
    for walker in range(len(x)):
        position = centre = 0j
        heading = _any_heading(rng)
        travelling = True
        steps_left = 0.0
        for step in range(x.shape[1]):
            length = x[walker, step]
            if not travelling and steps_left <= 0:
                centre, travelling = _next_patch(rng, centre, patches), True
            squared_distance = _squared_length(centre - position)
            if travelling and squared_distance <= max(patches.radius, length) ** 2:
                travelling, steps_left = False, patches.steps * (0.5 + rng.random())
            if travelling or squared_distance > patches.radius**2:
                heading = _aim(heading, centre - position, TRAVEL_BIAS if travelling else PATCH_BIAS)
            mode = int(travelling)
            if used[mode] == BATCH:
                _draw_turns(rng, patches.spreads[mode], cosines[mode], sines[mode])
                used[mode] = 0
            heading *= complex(cosines[mode, used[mode]], sines[mode, used[mode]])
            used[mode] += 1
            x[walker, step], y[walker, step] = position.real, position.imag
            between_patches[walker, step] = travelling
            position += _scaled(heading, length if travelling else length * patches.step_ratio)
            steps_left -= 1
    return between_patches
