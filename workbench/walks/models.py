"""Four distributions of move length on one range. Parameters are on scales where an optimiser's steps are alike."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit, exprel, log_expit, logit

from workbench.walks.move_lengths import Sample


class Model(ABC):
    names: ClassVar[tuple[str, ...]]
    limits: ClassVar[tuple[tuple[float, float], ...]]  # what each parameter could be, in the user's terms
    extra: ClassVar[int] = 0  # parameters that are read off the data
    bounds: list[tuple[float, float]]  # where each is sought
    starts: list[Sequence[float]]

    def __init__(self, sample: Sample) -> None:
        self.low, self.high = sample.low, sample.high

    @abstractmethod
    def log_density(self, x: Any, theta: Any) -> np.ndarray: ...

    @abstractmethod
    def log_between(self, a: Any, b: Any, theta: Any) -> np.ndarray:
        """The log probability of a length from a to b, which may be infinite."""

    @abstractmethod
    def values(self, theta: Any) -> np.ndarray:
        """The parameters in the user's terms."""

    def ordered(self, theta: np.ndarray) -> np.ndarray:
        return theta


def _log_tail(excess: Any, width: Any, rate: float) -> np.ndarray:
    return -rate * excess + np.log(-np.expm1(-rate * width))


class Exponential(Model):
    names, limits = ("mean",), ((0, math.inf),)

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        mean = math.log(np.average(sample.lengths - self.low, weights=sample.counts))
        self.starts, self.bounds = [[mean]], [(mean - 10, mean + 10)]

    def log_density(self, x: Any, theta: Any) -> np.ndarray:
        return (self.low - x) * math.exp(-theta[0]) - theta[0]

    def log_between(self, a: Any, b: Any, theta: Any) -> np.ndarray:
        return _log_tail(a - self.low, b - a, math.exp(-theta[0]))

    def values(self, theta: Any) -> np.ndarray:
        return np.exp(theta)


class Composite(Model):
    names, limits = ("intra_mean", "inter_mean", "p_inter"), ((0, math.inf), (0, math.inf), (0, 1))

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        self.mode = Exponential(sample)
        mean = self.mode.starts[0][0]
        excess, below = sample.lengths - self.low, sample.counts.cumsum() / sample.counts.sum()
        # A mode that shrank onto the shortest move would have an infinite likelihood, so it must reach the third.
        least, most = math.log(sample.unit / 2 or excess[2]), math.log(10 * excess[-1])
        self.bounds = [(least, most), (least, most), (-16, 16)]
        self.starts = [[mean, mean, 0]]
        for cut in np.unique(np.clip(np.searchsorted(below, [0.1, 0.5, 0.9, 0.99]), 2, len(below) - 1)):
            means = (np.average(excess[part], weights=sample.counts[part]) for part in (slice(cut), slice(cut, None)))
            self.starts.append([*map(math.log, means), logit(1 - below[cut - 1])])

    def _mixed(self, part: Any, theta: Any, *where: Any) -> np.ndarray:
        return np.logaddexp(
            log_expit(-theta[2]) + part(*where, theta[:1]), log_expit(theta[2]) + part(*where, theta[1:2])
        )

    def log_density(self, x: Any, theta: Any) -> np.ndarray:
        return self._mixed(self.mode.log_density, theta, x)

    def log_between(self, a: Any, b: Any, theta: Any) -> np.ndarray:
        return self._mixed(self.mode.log_between, theta, a, b)

    def values(self, theta: Any) -> np.ndarray:
        return np.array([*np.exp(theta[:2]), expit(theta[2])])

    def ordered(self, theta: np.ndarray) -> np.ndarray:
        return theta if theta[0] <= theta[1] else np.array([theta[1], theta[0], -theta[2]])


class Levy(Model):
    """The log of a Lévy length is exponential, with the rate μ − 1."""

    names, limits = ("mu",), ((1, math.inf),)

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        rate = -math.log(np.average(np.log(sample.lengths / self.low), weights=sample.counts))
        self.starts, self.bounds = [[rate]], [(rate - 10, rate + 10)]

    def log_density(self, x: Any, theta: Any) -> np.ndarray:
        return theta[0] - math.exp(theta[0]) * np.log(x / self.low) - np.log(x)

    def log_between(self, a: Any, b: Any, theta: Any) -> np.ndarray:
        return _log_tail(np.log(a / self.low), np.log1p((b - a) / a), math.exp(theta[0]))

    def values(self, theta: Any) -> np.ndarray:
        return 1 + np.exp(theta)


class TruncatedLevy(Model):
    """It ends at the longest move, which is the likeliest place. Its one free parameter is (μ − 1) × `span`."""

    names, limits, extra = ("mu",), ((-math.inf, math.inf),), 1

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        self.span = math.log(self.high / self.low)
        start = math.exp(Levy(sample).starts[0][0]) * self.span
        self.starts, self.bounds = [[start]], [(-600, 600 + 10 * start)]

    def _log_total(self, theta: Any) -> float:
        return math.log(self.span * exprel(-theta[0]))

    def log_density(self, x: Any, theta: Any) -> np.ndarray:
        return -theta[0] / self.span * np.log(x / self.low) - np.log(x) - self._log_total(theta)

    def log_between(self, a: Any, b: Any, theta: Any) -> np.ndarray:
        rate, width = theta[0] / self.span, np.log1p((np.minimum(b, self.high) - a) / a)
        return -rate * np.log(a / self.low) + np.log(width * exprel(-rate * width)) - self._log_total(theta)

    def values(self, theta: Any) -> np.ndarray:
        return 1 + np.asarray(theta) / self.span


MODELS: dict[str, type[Model]] = {
    "exponential": Exponential,
    "composite": Composite,
    "levy": Levy,
    "truncated_levy": TruncatedLevy,
}
