"""Four distributions of move length on one range. Parameters are on scales where an optimiser's steps are alike."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit, exprel, log_expit, logit

from workbench.walks.move_lengths import Sample


class Model(ABC):
    """A distribution of move lengths on a sample's range, whose parameters an optimiser sees as `theta`."""

    names: ClassVar[tuple[str, ...]]
    limits: ClassVar[tuple[tuple[float, float], ...]]  # what each parameter could be, in the user's terms
    extra_parameters: ClassVar[int] = 0  # parameters that are read off the data
    bounds: list[tuple[float, float]]  # where each is sought
    starts: list[Sequence[float]]

    def __init__(self, sample: Sample) -> None:
        self.low, self.high = sample.low, sample.high

    @abstractmethod
    def log_density(self, x: Any, theta: Any) -> np.ndarray:
        """Give the log of the density per metre at the lengths `x`."""

    @abstractmethod
    def log_between(self, a: Any, b: Any, theta: Any) -> np.ndarray:
        """Give the log probability of a length from `a` to `b`, which may be infinite."""

    @abstractmethod
    def values(self, theta: Any) -> np.ndarray:
        """Give the parameters in the user's terms, in the order of `names`."""

    def ordered(self, theta: np.ndarray) -> np.ndarray:
        """Choose one of the `theta` that describe the same distribution."""
        return theta


def _log_tail(excess: Any, width: Any, rate: float) -> np.ndarray:
    return -rate * excess + np.log(-np.expm1(-rate * width))


class Exponential(Model):
    """One exponential distribution. `theta` is the log of its mean."""

    names = ("mean",)
    limits = ((0, math.inf),)

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        mean = math.log(np.average(sample.lengths - self.low, weights=sample.counts))
        self.starts = [[mean]]
        self.bounds = [(mean - 10, mean + 10)]

    def log_density(self, x: Any, theta: Any) -> np.ndarray:
        """Give the log of the density per metre."""
        return (self.low - x) * math.exp(-theta[0]) - theta[0]

    def log_between(self, a: Any, b: Any, theta: Any) -> np.ndarray:
        """Give the log probability of a length from `a` to `b`."""
        return _log_tail(a - self.low, b - a, math.exp(-theta[0]))

    def values(self, theta: Any) -> np.ndarray:
        """Give the mean, in metres."""
        return np.exp(theta)


class Composite(Model):
    """A mixture of two exponentials. `theta` is the logs of their means, and the logit of the second's share."""

    names = ("intra_mean", "inter_mean", "p_inter")
    limits = ((0, math.inf), (0, math.inf), (0, 1))

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        self.mode = Exponential(sample)
        mean = self.mode.starts[0][0]
        excess = sample.lengths - self.low
        below = sample.counts.cumsum() / sample.counts.sum()
        # A mode that shrank onto the shortest move would have an infinite likelihood, so it must reach the third.
        least, most = math.log(sample.unit / 2 or excess[2]), math.log(10 * excess[-1])
        self.bounds = [(least, most), (least, most), (-16, 16)]
        self.starts = [[mean, mean, 0]]
        for cut in np.unique(np.clip(np.searchsorted(below, [0.1, 0.5, 0.9, 0.99]), 2, len(below) - 1)):
            means = (
                np.average(excess[component], weights=sample.counts[component])
                for component in (slice(cut), slice(cut, None))
            )
            self.starts.append([*map(math.log, means), logit(1 - below[cut - 1])])

    def _mixture(self, component: Any, theta: Any, *where: Any) -> np.ndarray:
        return np.logaddexp(
            log_expit(-theta[2]) + component(*where, theta[:1]), log_expit(theta[2]) + component(*where, theta[1:2])
        )

    def log_density(self, x: Any, theta: Any) -> np.ndarray:
        """Give the log of the density per metre."""
        return self._mixture(self.mode.log_density, theta, x)

    def log_between(self, a: Any, b: Any, theta: Any) -> np.ndarray:
        """Give the log probability of a length from `a` to `b`."""
        return self._mixture(self.mode.log_between, theta, a, b)

    def values(self, theta: Any) -> np.ndarray:
        """Give the two means in metres, and the second mode's share."""
        return np.array([*np.exp(theta[:2]), expit(theta[2])])

    def ordered(self, theta: np.ndarray) -> np.ndarray:
        """Put the shorter mode first."""
        return theta if theta[0] <= theta[1] else np.array([theta[1], theta[0], -theta[2]])


class Levy(Model):
    """A power law. The log of its lengths is exponential with the rate μ − 1, whose log is `theta`."""

    names = ("mu",)
    limits = ((1, math.inf),)

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        rate = -math.log(np.average(np.log(sample.lengths / self.low), weights=sample.counts))
        self.starts = [[rate]]
        self.bounds = [(rate - 10, rate + 10)]

    def log_density(self, x: Any, theta: Any) -> np.ndarray:
        """Give the log of the density per metre."""
        return theta[0] - math.exp(theta[0]) * np.log(x / self.low) - np.log(x)

    def log_between(self, a: Any, b: Any, theta: Any) -> np.ndarray:
        """Give the log probability of a length from `a` to `b`."""
        return _log_tail(np.log(a / self.low), np.log1p((b - a) / a), math.exp(theta[0]))

    def values(self, theta: Any) -> np.ndarray:
        """Give the exponent μ."""
        return 1 + np.exp(theta)


class TruncatedLevy(Model):
    """A power law that ends at the longest move, which is the likeliest place. `theta` is (μ − 1) × `span`."""

    names = ("mu",)
    limits = ((-math.inf, math.inf),)
    extra_parameters = 1

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        self.span = math.log(self.high / self.low)
        start = math.exp(Levy(sample).starts[0][0]) * self.span
        self.starts = [[start]]
        self.bounds = [(-600, 600 + 10 * start)]

    def _log_total(self, theta: Any) -> float:
        return math.log(self.span * exprel(-theta[0]))

    def log_density(self, x: Any, theta: Any) -> np.ndarray:
        """Give the log of the density per metre."""
        return -theta[0] / self.span * np.log(x / self.low) - np.log(x) - self._log_total(theta)

    def log_between(self, a: Any, b: Any, theta: Any) -> np.ndarray:
        """Give the log probability of a length from `a` to `b`."""
        rate = theta[0] / self.span
        width = np.log1p((np.minimum(b, self.high) - a) / a)
        return -rate * np.log(a / self.low) + np.log(width * exprel(-rate * width)) - self._log_total(theta)

    def values(self, theta: Any) -> np.ndarray:
        """Give the exponent μ."""
        return 1 + np.asarray(theta) / self.span


MODELS: dict[str, type[Model]] = {
    "exponential": Exponential,
    "composite": Composite,
    "levy": Levy,
    "truncated_levy": TruncatedLevy,
}
