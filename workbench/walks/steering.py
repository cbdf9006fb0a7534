"""The one rule by which every walk turns, and the kernels that follow it. Headings are complex numbers of length 1."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from workbench.utils.kernels import inner, kernel

SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(8)))
COSINE = tuple((-1) ** n / math.factorial(2 * n) for n in reversed(range(9)))
BATCH = 512
TRAVEL_BIAS, PATCH_BIAS = 0.5, 0.4  # a forager's pull to the next patch, and back into one that it has strayed from


class Steering(NamedTuple):
    """A walker aims between its last heading and its goal, then turns by a wrapped normal angle."""

    spread: float  # that angle's standard deviation, in radians; infinite for any direction alike
    veer: complex = 1 + 0j  # its mean, as a heading
    bias: float = 0.0  # the goal's weight in the aim
    towards: complex = 1 + 0j  # the goal's direction from the start
    distance: float = math.inf  # and its distance

    @classmethod
    def turning(cls, mean_turn: complex) -> "Steering":
        """From the mean cosine and sine of that angle, as c + is."""
        size = min(abs(mean_turn), 1)
        return cls(math.sqrt(-2 * math.log(size)) if size else math.inf, cmath.rect(1, cmath.phase(mean_turn)))


@inner
def heading_of(angle: float) -> complex:
    """exp(i angle) to rounding, by the series for a quarter of it. The C library's would take most of a walk's time."""
    circles = angle * (0.5 / math.pi)
    quarter = (circles - np.rint(circles)) * (math.pi / 2)
    sine = cosine = 0.0
    for term in SINE:
        sine = sine * (quarter * quarter) + term
    for term in COSINE:
        cosine = cosine * (quarter * quarter) + term
    heading = complex(cosine, sine * quarter)
    heading *= heading
    return heading * heading


@inner
def _scaled(vector: complex, by: float) -> complex:
    return complex(vector.real * by, vector.imag * by)


@inner
def _square(vector: complex) -> float:
    return vector.real**2 + vector.imag**2


@inner
def _unit(vector: complex, otherwise: complex) -> complex:
    return _scaled(vector, 1 / math.sqrt(_square(vector))) if _square(vector) > 0 else otherwise


@inner
def _aim(heading: complex, to_goal: complex, bias: float) -> complex:
    """`to_goal` may be of any length."""
    return _unit(_scaled(heading, (1 - bias) * math.sqrt(_square(to_goal))) + _scaled(to_goal, bias), heading)


@inner
def _any_heading(rng: np.random.Generator) -> complex:
    return heading_of(2 * math.pi * rng.random())


@kernel
def aims(headings: np.ndarray, bias: float) -> np.ndarray:
    """From each heading, for a goal far to the east."""
    return np.array([_aim(heading, 1 + 0j, bias) for heading in headings])


@kernel
def _draw_turns(rng: np.random.Generator, spread: float, cosines: np.ndarray, sines: np.ndarray) -> None:
    """A batch at once, because the second loop then runs on vectors."""
    for at in range(len(sines)):
        sines[at] = 2 * math.pi * rng.random() if math.isinf(spread) else spread * rng.standard_normal()
    for at in range(len(sines)):
        turn = heading_of(sines[at])
        cosines[at], sines[at] = turn.real, turn.imag


@kernel
def walk(rng: np.random.Generator, x: np.ndarray, y: np.ndarray, rule: Steering) -> None:
    """Fill [walker, fix]. `x` comes holding the length of the step that leaves each fix, which saves an array."""
    last, goal = x.shape[1] - 1, _scaled(rule.towards, rule.distance)
    cosines, sines, used = np.empty(BATCH), np.empty(BATCH), BATCH
    for walker in range(len(x)):
        place, heading = 0j, _any_heading(rng)
        for step in range(last):
            if used == BATCH:
                _draw_turns(rng, rule.spread, cosines, sines)
                used = 0
            if math.isinf(rule.spread) or (rule.bias == 1 and math.isinf(rule.distance)):
                heading = rule.towards
            elif rule.bias > 0 and math.isinf(rule.distance):
                heading = _aim(heading, rule.towards, rule.bias)
            elif rule.bias > 0:
                heading = _aim(heading, goal - place, rule.bias)
            elif used == 0:
                heading = _unit(heading, heading)  # or rounding would slowly stretch it
            heading *= rule.veer * complex(cosines[used], sines[used])
            length, used = x[walker, step], used + 1
            x[walker, step], y[walker, step] = place.real, place.imag
            place += _scaled(heading, length)
        x[walker, last], y[walker, last] = place.real, place.imag


class Patches(NamedTuple):
    radius: float
    distance: float  # from one to the next, on average
    steps: float  # spent in one, on average
    drift_spread: float  # of the direction to the next, about east; infinite for any direction alike
    at_home: bool  # they lie around the start, not each beyond the last
    slowing: float  # a step in a patch over one between patches
    spreads: tuple[float, float]  # of turns, in a patch and between patches


@inner
def _next_patch(rng: np.random.Generator, centre: complex, patches: Patches) -> complex:
    if patches.at_home:  # two such points are on average √π standard deviations apart
        return complex(rng.standard_normal(), rng.standard_normal()) * patches.distance / math.sqrt(math.pi)
    aimless = math.isinf(patches.drift_spread)
    heading = _any_heading(rng) if aimless else heading_of(patches.drift_spread * rng.standard_normal())
    return centre + heading * patches.distance * (0.5 + rng.random())


@kernel
def forage(rng: np.random.Generator, x: np.ndarray, y: np.ndarray, patches: Patches) -> np.ndarray:
    """As `walk`, from patch to patch. Returns whether the step that leaves each fix is between patches."""
    between = np.empty(x.shape, np.bool_)
    cosines, sines, used = np.empty((2, BATCH)), np.empty((2, BATCH)), np.full(2, BATCH)  # for each mode
    for walker in range(len(x)):
        place, centre, heading, travelling, stay = 0j, 0j, _any_heading(rng), True, 0.0
        for step in range(x.shape[1]):
            length = x[walker, step]
            if not travelling and stay <= 0:
                centre, travelling = _next_patch(rng, centre, patches), True
            away = _square(centre - place)
            if travelling and away <= max(patches.radius, length) ** 2:
                travelling, stay = False, patches.steps * (0.5 + rng.random())
            if travelling or away > patches.radius**2:
                heading = _aim(heading, centre - place, TRAVEL_BIAS if travelling else PATCH_BIAS)
            mode = int(travelling)
            if used[mode] == BATCH:
                _draw_turns(rng, patches.spreads[mode], cosines[mode], sines[mode])
                used[mode] = 0
            heading *= complex(cosines[mode, used[mode]], sines[mode, used[mode]])
            used[mode] += 1
            x[walker, step], y[walker, step], between[walker, step] = place.real, place.imag, travelling
            place += _scaled(heading, length if travelling else length * patches.slowing)
            stay -= 1
    return between
