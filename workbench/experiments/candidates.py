"""How well each of many candidate points would match a target, estimated from the runs so far."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.experiments.emulator import Emulator, predict
from workbench.experiments.targets import stabilise_variance

MIN_RUNS = 3  # that gave a pattern, to fit its emulator to
TIE_DISTANCE = 0.25  # squared standard deviations further from the target, within which a candidate is as good
SHRINKAGE = 0.2  # of the correlations between patterns, towards none


class CandidateScores(NamedTuple):
    """The index of the best candidate, and each candidate's share of the support, which sums to 1."""

    best: int
    support: np.ndarray


def _pattern_emulator(cube: np.ndarray, is_short: np.ndarray, patterns: pd.DataFrame, key: tuple[str, str]) -> Emulator:
    _, pattern = key
    return Emulator.fit(cube, is_short, stabilise_variance(pattern, patterns[key]))


def score_candidates(
    candidates: np.ndarray, cube: np.ndarray, is_short: np.ndarray, patterns: pd.DataFrame, target: pd.DataFrame
) -> CandidateScores:
    """Estimate how well each candidate would match the target.

    Parameters
    ----------
    candidates, cube : numpy.ndarray
        The points to score, and those that have been run, as [point, parameter] in the unit cube.
    is_short : numpy.ndarray
        Whether each point of `cube` had a short screening run.
    patterns : pandas.DataFrame
        A row for each point of `cube`, and a column for each row of `target`.
    target : pandas.DataFrame
        The targets' tables, indexed by scenario and pattern.

    Returns
    -------
    CandidateScores
    """
    is_complete = patterns.notna().all(axis=1).to_numpy(float)
    completeness, _ = predict([Emulator.fit(cube, is_short, is_complete)], candidates)
    chance = completeness[:, 0].clip(1e-3, 1)  # that enough elk survive to give every pattern
    target = target[patterns.count().to_numpy() >= MIN_RUNS]
    if target.empty:  # hardly an elk survived anywhere, so there is nothing else to go by
        return CandidateScores(int(chance.argmax()), chance / chance.sum())

    emulators = [_pattern_emulator(cube, is_short, patterns, key) for key in target.index]
    mean, mean_variance = predict(emulators, candidates)
    limits = [stabilise_variance(key[1], ends) for key, ends in target[["low", "high"]].iterrows()]
    low, high = np.transpose(limits)
    gap = mean - mean.clip(low, high)

    # A run that is restless is so in several patterns at once, which must not count as several pieces of evidence.
    residuals = np.nan_to_num([emulator.residuals for emulator in emulators])
    residuals /= np.linalg.norm(residuals, axis=1, keepdims=True) + 1e-12
    correlation = (1 - SHRINKAGE) * residuals @ residuals.T
    np.fill_diagonal(correlation, 1)
    sd = np.sqrt([emulator.noise_variance for emulator in emulators])
    covariance = correlation * np.outer(sd, sd) + np.diag(target["error"] ** 2)
    variance = np.diag(covariance)
    inverse_correlation = np.linalg.inv(covariance / np.sqrt(np.outer(variance, variance)))

    def squared_distance(scores: np.ndarray) -> np.ndarray:
        return np.asarray(((scores @ inverse_correlation) * scores).sum(1))

    loss = squared_distance(gap / np.sqrt(variance)) + (mean_variance / variance).sum(1) - 2 * np.log(chance)
    deviance = squared_distance(gap / np.sqrt(variance + mean_variance)) + np.log1p(mean_variance / variance).sum(1)
    # Where even the best is far off, the errors are larger than was thought, and so are the intervals.
    overdispersion = max(1.0, deviance.min() / len(target))
    support = chance * np.exp((deviance.min() - deviance) / (2 * overdispersion))
    # Along a parameter that hardly matters, the very lowest loss is at whichever end chance tilts it to.
    from_centre = ((candidates - np.average(candidates, 0, support)) ** 2).sum(1)
    is_tied = loss <= loss.min() + TIE_DISTANCE
    best = int(np.where(is_tied, from_centre, np.inf).argmin())
    return CandidateScores(best, support / support.sum())


def full_run_residuals(cube: np.ndarray, is_short: np.ndarray, patterns: pd.DataFrame) -> pd.DataFrame:
    """Return how far each full run fell from what is usual at its own point, on the scale of `stabilise_variance`."""
    fitted = patterns.columns[patterns.count() >= MIN_RUNS]
    residuals = {key: _pattern_emulator(cube, is_short, patterns, key).residuals for key in fitted}
    return pd.DataFrame(residuals, patterns.index).reindex(columns=patterns.columns)[~is_short]


def draw_candidates(support: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw the indices of candidates to run next, more widely than the support, to find where it ends."""
    weights = np.sqrt(support) + 1e-12
    return rng.choice(len(support), count, p=weights / weights.sum())
