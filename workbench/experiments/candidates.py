"""How well each of many candidate points would match a target, judged from the runs so far."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.experiments.emulator import Surface, predicted
from workbench.experiments.targets import evened

FEWEST = 3  # runs that gave a pattern, to learn it from
AS_GOOD = 0.25  # squared standard deviations further from the target
SHRINKAGE = 0.2  # of the correlations between patterns, towards none


class Judgement(NamedTuple):
    best: int
    support: np.ndarray  # for each candidate, summing to 1


def judged(
    candidates: np.ndarray, cube: np.ndarray, short: np.ndarray, found: pd.DataFrame, target: pd.DataFrame
) -> Judgement:
    """`found` has a row for each point of `cube`, and a column for each row of `target`: a scenario and a pattern."""
    lasted = found.notna().all(axis=1).to_numpy(float)
    chance = predicted([Surface.fitted(cube, short, lasted)], candidates)[0][:, 0].clip(1e-3, 1)
    target = target[found.count().to_numpy() >= FEWEST]
    if target.empty:  # hardly an elk survived anywhere, so there is nothing else to go by
        return Judgement(int(chance.argmax()), chance / chance.sum())

    surfaces = [Surface.fitted(cube, short, evened(key[1], found[key])) for key in target.index]
    mean, doubt = predicted(surfaces, candidates)
    low, high = np.transpose([evened(key[1], ends) for key, ends in target[["low", "high"]].iterrows()])
    gap = mean - mean.clip(low, high)

    # A run that is restless is so in several patterns at once, which must not count as several pieces of evidence.
    residuals = np.nan_to_num([surface.residuals for surface in surfaces])
    residuals /= np.linalg.norm(residuals, axis=1, keepdims=True) + 1e-12
    correlation = (1 - SHRINKAGE) * residuals @ residuals.T
    np.fill_diagonal(correlation, 1)
    sd = np.sqrt([surface.noise for surface in surfaces])
    scatter = correlation * np.outer(sd, sd) + np.diag(target["error"] ** 2)
    variance = np.diag(scatter)
    inverse = np.linalg.inv(scatter / np.sqrt(np.outer(variance, variance)))

    def distance(scores: np.ndarray) -> np.ndarray:
        return np.asarray(((scores @ inverse) * scores).sum(1))

    expected = distance(gap / np.sqrt(variance)) + (doubt / variance).sum(1) - 2 * np.log(chance)
    deviance = distance(gap / np.sqrt(variance + doubt)) + np.log1p(doubt / variance).sum(1)
    # Where even the best is far off, the errors are larger than was thought, and so are the intervals.
    excess = max(1.0, deviance.min() / len(target))
    support = chance * np.exp((deviance.min() - deviance) / (2 * excess))
    # Along a parameter that hardly matters, the very lowest is at whichever end chance tilts it to.
    central = ((candidates - np.average(candidates, 0, support)) ** 2).sum(1)
    return Judgement(
        int(np.where(expected <= expected.min() + AS_GOOD, central, np.inf).argmin()), support / support.sum()
    )


def departures(cube: np.ndarray, short: np.ndarray, found: pd.DataFrame) -> pd.DataFrame:
    """How far each full run fell from what is usual at its own point, on the `evened` scale."""
    learnt = found.columns[found.count() >= FEWEST]
    residuals = {key: Surface.fitted(cube, short, evened(key[1], found[key])).residuals for key in learnt}
    return pd.DataFrame(residuals, found.index).reindex(columns=found.columns)[~short]


def promising(support: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Candidates to run next. They are drawn more widely than the support, to find where it ends."""
    chances = np.sqrt(support) + 1e-12
    return rng.choice(len(support), count, p=chances / chances.sum())
