"""The distributions of step and move lengths: how each is drawn, and its first two moments."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.extending import register_jitable
from scipy.special import exprel, gammainc

from workbench.utils.errors import WorkbenchError, number
from workbench.utils.units import metres

# The two quantile functions serve NumPy here, and the search kernel.


@register_jitable
def levy_quantile(share: Any, mu: float, shortest: float, longest: float) -> Any:
    """Of p(L) ∝ L^−μ between two lengths."""
    if abs(mu - 1) < 1e-8:
        return shortest * (longest / shortest) ** share
    return shortest * (1 + share * math.expm1((1 - mu) * math.log(longest / shortest))) ** (1 / (1 - mu))


@register_jitable
def exponential_quantile(share: Any, mean: float, longest: float) -> Any:
    """Of p(L) ∝ exp(−L / mean) up to a length."""
    return -mean * np.log1p(share * math.expm1(-longest / mean))


@dataclass(frozen=True)
class Steps:
    """Gamma lengths: constant when the coefficient of variation is 0, and exponential when it is 1."""

    mean: float
    cv: float

    @classmethod
    def checked(cls, step_length: float, step_cv: float) -> "Steps":
        return cls(metres(step_length, "step_length"), number(step_cv, "step_cv", 0, 5))

    def moments(self) -> tuple[float, float]:
        return self.mean, self.mean**2 * (1 + self.cv**2)

    def draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> tuple[np.ndarray, None]:
        if self.cv < 1e-12:
            return np.full(shape, self.mean), None
        return rng.gamma(self.cv**-2, self.mean * self.cv**2, shape), None


@dataclass(frozen=True)
class Levy:
    mu: float
    shortest: float
    longest: float

    @classmethod
    def checked(cls, mu: float, min_length: float, max_length: float, truncated: bool) -> "Levy":
        shortest, longest = (
            metres(min_length, "min_length"),
            metres(max_length, "max_length") if truncated else math.inf,
        )
        if longest <= shortest:
            raise WorkbenchError(f"max_length ({longest:g}) must be more than min_length ({shortest:g}).")
        return cls(number(mu, "mu", 0 if truncated else 1.1, 10), shortest, longest)  # nearer 1, moves overflow

    def moments(self) -> tuple[float, float]:
        """Without truncation, the mean is infinite up to μ = 2, and the mean square up to μ = 3."""
        span, rises = math.log(self.longest / self.shortest), np.arange(1, 4) - self.mu
        if math.isinf(span):
            total, first, second = (-1 / rise if rise < 0 else math.inf for rise in rises)
        else:
            total, first, second = exprel(rises * span)
        return self.shortest * first / total, self.shortest**2 * second / total

    def draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> tuple[np.ndarray, None]:
        return levy_quantile(rng.random(shape), self.mu, self.shortest, self.longest), None


@dataclass(frozen=True)
class Composite:
    """Two exponentials, each cut off at `longest`."""

    intra: float
    inter: float
    p_inter: float
    longest: float

    @classmethod
    def checked(
        cls, step_length: float, ratio: float, p_inter: float, max_length: float, truncated: bool
    ) -> "Composite":
        intra, longest = metres(step_length, "step_length"), metres(max_length, "max_length") if truncated else math.inf
        return cls(intra, intra * number(ratio, "ratio", 1, 1e6), number(p_inter, "p_inter", 0, 1), longest)

    def moments(self) -> tuple[float, float]:
        means, shares = np.array([self.intra, self.inter]), np.array([1 - self.p_inter, self.p_inter])
        total, first, second = (gammainc(order, self.longest / means) for order in (1, 2, 3))
        return shares @ (means * first / total), shares @ (2 * means**2 * second / total)

    def draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """The lengths, and which are between patches."""
        between = rng.random(shape, np.float32) < self.p_inter
        lengths = exponential_quantile(rng.random(shape), self.intra, self.longest)
        rows = np.flatnonzero(between)
        lengths.ravel()[rows] = exponential_quantile(rng.random(len(rows)), self.inter, self.longest)
        return lengths, between


Lengths = Steps | Levy | Composite
