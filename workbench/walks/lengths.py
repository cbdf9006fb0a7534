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
    """Give the length below which a share of moves fall, for p(L) ∝ L^−μ between two lengths."""
    if abs(mu - 1) < 1e-8:
        return shortest * (longest / shortest) ** share
    return shortest * (1 + share * math.expm1((1 - mu) * math.log(longest / shortest))) ** (1 / (1 - mu))


@register_jitable
def exponential_quantile(share: Any, mean: float, longest: float) -> Any:
    """Give the length below which a share of moves fall, for p(L) ∝ exp(−L / mean) up to a length."""
    return -mean * np.log1p(share * math.expm1(-longest / mean))


@dataclass(frozen=True)
class GammaLengths:
    """Gamma lengths, which are constant if the coefficient of variation is 0, and exponential if it is 1."""

    mean: float
    cv: float

    @classmethod
    def checked(cls, step_length: float, step_cv: float) -> "GammaLengths":
        """Make the distribution from a user's arguments, refusing any that are wrong."""
        return cls(metres(step_length, "step_length"), number(step_cv, "step_cv", 0, 5))

    def moments(self) -> tuple[float, float]:
        """Give the mean length and the mean squared length."""
        return self.mean, self.mean**2 * (1 + self.cv**2)

    def draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> tuple[np.ndarray, None]:
        """Draw an array of lengths. They have no modes, so None comes with them."""
        if self.cv < 1e-12:
            return np.full(shape, self.mean), None
        return rng.gamma(self.cv**-2, self.mean * self.cv**2, shape), None


@dataclass(frozen=True)
class LevyLengths:
    """Lengths that follow a power law from `shortest` to `longest`, which may be infinite."""

    mu: float
    shortest: float
    longest: float

    @classmethod
    def checked(cls, mu: float, min_length: float, max_length: float, truncated: bool) -> "LevyLengths":
        """Make the distribution from a user's arguments, refusing any that are wrong."""
        shortest = metres(min_length, "min_length")
        longest = metres(max_length, "max_length") if truncated else math.inf
        if longest <= shortest:
            raise WorkbenchError(f"max_length ({longest:g}) must be more than min_length ({shortest:g}).")
        return cls(number(mu, "mu", 0 if truncated else 1.1, 10), shortest, longest)  # nearer 1, moves overflow

    def moments(self) -> tuple[float, float]:
        """Give the mean length and the mean squared length.

        Without truncation, the first is infinite up to μ = 2, and the second up to μ = 3.
        """
        span = math.log(self.longest / self.shortest)
        powers = np.arange(1, 4) - self.mu
        if math.isinf(span):
            total, first, second = (-1 / power if power < 0 else math.inf for power in powers)
        else:
            total, first, second = exprel(powers * span)
        return self.shortest * first / total, self.shortest**2 * second / total

    def draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> tuple[np.ndarray, None]:
        """Draw an array of lengths. They have no modes, so None comes with them."""
        return levy_quantile(rng.random(shape), self.mu, self.shortest, self.longest), None


@dataclass(frozen=True)
class CompositeLengths:
    """A mixture of two exponentials, with the means `intra` and `inter`, each cut off at `longest`."""

    intra: float
    inter: float
    p_inter: float
    longest: float

    @classmethod
    def checked(
        cls, step_length: float, ratio: float, p_inter: float, max_length: float, truncated: bool
    ) -> "CompositeLengths":
        """Make the distribution from a user's arguments, refusing any that are wrong."""
        intra = metres(step_length, "step_length")
        longest = metres(max_length, "max_length") if truncated else math.inf
        return cls(intra, intra * number(ratio, "ratio", 1, 1e6), number(p_inter, "p_inter", 0, 1), longest)

    def moments(self) -> tuple[float, float]:
        """Give the mean length and the mean squared length."""
        means = np.array([self.intra, self.inter])
        shares = np.array([1 - self.p_inter, self.p_inter])
        total, first, second = (gammainc(order, self.longest / means) for order in (1, 2, 3))
        return shares @ (means * first / total), shares @ (2 * means**2 * second / total)

    def draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """Draw an array of lengths, and tell which of them are of the long kind."""
        is_long = rng.random(shape, np.float32) < self.p_inter
        lengths = exponential_quantile(rng.random(shape), self.intra, self.longest)
        rows = np.flatnonzero(is_long)
        lengths.ravel()[rows] = exponential_quantile(rng.random(len(rows)), self.inter, self.longest)
        return lengths, is_long


Lengths = GammaLengths | LevyLengths | CompositeLengths
