"""The mean of squared net displacements, and what the steps tell of its error.

Squared displacements are so skewed that a few animals often agree by chance, all far below the mean. Their many steps
show how much they could have differed.
"""

from typing import Any, NamedTuple

import numpy as np

from workbench.utils.intervals import Estimate, positive_interval, ratio, student

EXPONENTIAL_KURTOSIS = 6
# These are calibrated on simulated walks, with rare long steps and with animals that differ in pace.
EXTRA_ANIMALS = 4  # that the steps are worth, in knowing the error
KURTOSIS_BIAS = 4
SKEW = 1.4


class StepMoments(NamedTuple):
    """Moments of the step lengths l of all the animals."""

    square: float  # E(l²), in m²
    kurtosis: float  # E(l⁴) / E(l²)²
    unevenness: float  # E(s²) / E(s)², where s is an animal's own E(l²); 1 if the animals are alike

    @classmethod
    def of(cls, lengths: np.ndarray, animal: np.ndarray) -> "StepMoments":
        """Measure the moments from each step's length (m) and its animal's number. They are NaN if nothing moves."""
        if not lengths.any():
            return cls(np.nan, np.nan, np.nan)
        square = np.mean(lengths**2)
        scaled = lengths**2 / square
        animal_mean = np.bincount(animal, scaled)[animal] / np.bincount(animal)[animal]
        kurtosis = np.mean(scaled**2)
        kurtosis *= 1 + KURTOSIS_BIAS * (kurtosis - 1) / len(lengths)  # a few steps understate it
        return cls(square, kurtosis, np.mean(animal_mean**2))

    def margin(self, msd: np.ndarray, steps: Any, animals: Any) -> np.ndarray:
        """Predict the relative margin of a mean squared displacement (m²), after so many steps of so many animals."""
        # The squared CV of R² is exact for steps in any direction alike. Directed movement varies less.
        variation = ratio(self.kurtosis + 2 * (steps - 1) * self.unevenness, steps) - 1
        undirected = np.minimum(ratio(steps * self.square, msd), 1)
        return student(animals + EXTRA_ANIMALS) * np.sqrt(ratio(np.maximum(variation, 0) * undirected, animals))

    def long_steps_seen(self, steps: Any, animals: Any) -> np.ndarray:
        """Tell whether the animals have taken enough steps between them to include the rare long ones."""
        return steps * animals >= self.kurtosis - EXPONENTIAL_KURTOSIS


def mean_square(squares: np.ndarray, steps: np.ndarray, moments: StepMoments | None) -> Estimate:
    """Estimate the mean squared net displacement at each of several times.

    Parameters
    ----------
    squares
        Squared net displacements in m², as [time, animal], and NaN where an animal was not seen.
    steps
        The number of steps taken by each time.
    moments
        Those of the steps, or None for a walk in which nothing is random.

    Returns
    -------
    Estimate
        By time, in m². There is no interval where too few animals or steps would have to stand for the rest.
    """
    animals = np.isfinite(squares).sum(axis=1)
    msd = ratio(np.nansum(squares, axis=1), animals)
    variance = ratio(np.nansum((ratio(squares, msd[:, None]) - 1) ** 2, axis=1), animals - 1)
    observed = student(animals) * np.sqrt(ratio(variance, animals))
    if moments is None:
        return positive_interval(msd, observed, observed, SKEW)
    predicted = moments.margin(msd, steps, animals)
    below, above = np.fmax(observed, predicted / 2), np.fmax(observed, predicted)
    supported = (steps == 0) | ((msd > 0) & moments.long_steps_seen(steps, animals))
    return positive_interval(msd, below, above, SKEW).only_where(supported & np.isfinite(observed))
