"""Sinuosity and its relatives, from Benhamou's lecture. Each takes the path for a balanced correlated random walk."""

import warnings
from typing import Any, Literal

import numpy as np
import pandas as pd

from workbench.paths.rediscretisation import rediscretise
from workbench.paths.steps_and_turns import steps, without_steps
from workbench.tracks import Tracks
from workbench.tracks.resampling import ON_AVERAGE, at_one_interval
from workbench.tracks.schedule import rounded
from workbench.utils.errors import WorkbenchError, one_of
from workbench.utils.units import Duration

FEWEST_TURNS = 10  # a mean cosine of fewer is often 1 or −1, and D then infinite or zero
CONSTANT_STEP_CV = 1e-3  # steps whose CV is below this are of one length

# Below, `step` is the mean step length E(l), `b` its coefficient of variation, and `c` the mean cosine of turns.
# `s` is their mean sine, which is zero in a balanced walk.


def balanced_cosine(c: Any, s: Any) -> Any:
    """Give the mean cosine c' of the balanced walk that spreads like an unbalanced one.

    It solves (1 + c') / (1 − c') = (1 − c² − s²) / ((1 − c)² + s²).
    """
    return c - s**2 / (1 - c) if s else c


def modelling_sinuosity(step: Any, b: Any, c: Any) -> Any:
    """Give the sinuosity, in 1/√m, of a correlated random walk whose steps may vary in length."""
    return 2 * np.sqrt((1 - c) / (step * (1 + c + b**2 * (1 - c))))


def analysis_sinuosity(step: Any, c: Any) -> Any:
    """Give the sinuosity, in 1/√m, of a path that has been rediscretised at one step length."""
    return np.sqrt(2 / step * np.tan(np.pi / 2 * (1 - c)))


def transport_mean_free_path(step: Any, b: Any, c: Any) -> Any:
    """Give the transport mean free path of a correlated random walk, in metres."""
    return step * (1 + c + b**2 * (1 - c)) / ((1 + b**2) * (1 - c))


def _straightness(tracks: Tracks) -> np.ndarray:
    start = np.flatnonzero(np.diff(tracks.animal) == 0)
    walked = np.bincount(tracks.animal[start], tracks.legs[0, start], len(tracks.animals))
    beeline = tracks.geodesics(tracks.starts[:-1], tracks.starts[1:] - 1)[0]
    return beeline / np.where(walked > 0, walked, np.nan)


def straightness(tracks: Tracks, max_gap: Duration | None = None) -> pd.Series:
    """Divide each animal's distance from its first fix to its last by the length of its path.

    Parameters
    ----------
    tracks : Tracks
        Any tracks. The path is taken to be straight across a gap.
    max_gap : duration, optional
        Take the steps as they are, up to this long, in seconds or as text such as "3h". By default, all animals are
        first brought to one interval with `at_one_interval`.

    Returns
    -------
    pandas.Series
        For each animal, a number from 0, if it ends where it began, to 1 for a straight line.

    References
    ----------
    Benhamou (2004). How to reliably estimate the tortuosity of an animal's path: straightness, sinuosity, or fractal
    dimension? Journal of Theoretical Biology 229, 209–220.

    Examples
    --------
    >>> line = wb.walks.correlated(1, 100, step_length=10, mean_cosine=1, seed=1)  # straight, at 10 m an hour
    >>> wb.paths.straightness(line).round(3).tolist()
    [1.0]
    """
    return statistics(tracks, max_gap)["straightness"]


def statistics(tracks: Tracks, max_gap: Duration | None = None, *, every: Duration | None = None) -> pd.DataFrame:
    """Tabulate each animal's steps, turns and sinuosity, all at one interval so that they can be compared.

    Parameters
    ----------
    tracks : Tracks
        Any tracks.
    max_gap : duration, optional
        Take the steps as they are, up to this long, in seconds or as text such as "3h". By default, all animals are
        first brought to one interval with `at_one_interval`.
    every : duration, optional
        The interval, in seconds or as text such as "2h". By default it is that of sampled tracks, or else the
        `usual_interval`. It cannot be given with `max_gap`.

    Returns
    -------
    pandas.DataFrame
        A row for each animal, with the columns below. With under ten turns, `mean_cosine` and the measures that need it
        are NaN. A warning names any animal that the interval leaves with no steps.

        - `steps`, `turns`: how many of each were measured.
        - `mean_step` (m), `step_cv`: the mean step length, and its coefficient of variation.
        - `mean_cosine`: the mean cosine of the turns.
        - `speed` (m/s): the mean step over the mean duration of a step.
        - `sinuosity` (1/√m): the modelling form of `sinuosity`.
        - `diffusion` (m²/s): as from `diffusion_coefficient`.
        - `mean_free_path` (m), `straightness`: as from the functions of those names.
        - `interval` (s): the duration of the steps.

    References
    ----------
    Benhamou (2004). How to reliably estimate the tortuosity of an animal's path: straightness, sinuosity, or fractal
    dimension? Journal of Theoretical Biology 229, 209–220.

    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> wb.paths.statistics(walk).loc[0, ["steps", "turns", "mean_step"]].round().tolist()
    [200.0, 199.0, 10.0]
    """
    if max_gap is not None:
        if every is not None:
            raise WorkbenchError("Give every or max_gap, but not both: max_gap takes the steps as they are.")
        return statistics_of_steps(tracks, max_gap)
    resampled = at_one_interval(tracks, every)
    if resampled is not tracks:
        for sentence in without_steps(tracks, resampled):
            warnings.warn(sentence, stacklevel=2)
    return statistics_of_steps(resampled)


def statistics_of_steps(tracks: Tracks, max_gap: Duration | None = None) -> pd.DataFrame:
    """Give the table of `statistics` for the steps as they are."""
    moves = steps(tracks, max_gap)
    by_animal = moves.assign(cosine=np.cos(moves["turn"])).groupby(tracks.animal[moves.index])
    step = by_animal["length"].mean()
    c = by_animal["cosine"].mean().where(by_animal["cosine"].count() >= FEWEST_TURNS)
    b = by_animal["length"].std() / step
    speed = step / by_animal["duration"].mean()
    sinuosity = modelling_sinuosity(step, b, c)
    columns = {
        "steps": by_animal.size(),
        "turns": by_animal["cosine"].count(),
        "mean_step": step,
        "step_cv": b,
        "mean_cosine": c,
        "speed": speed,
        "sinuosity": sinuosity,
        "diffusion": speed / sinuosity**2,
        "mean_free_path": transport_mean_free_path(step, b, c),
    }
    table = pd.DataFrame(columns).reindex(range(len(tracks.animals))).set_axis(tracks.animals.index)
    table[["steps", "turns"]] = table[["steps", "turns"]].fillna(0).astype(int)
    table["straightness"] = np.where(table["steps"] > 0, _straightness(tracks), np.nan)
    table["interval"] = tracks.interval if max_gap is None and tracks.interval != np.inf else None
    mean_duration = by_animal["duration"].mean().reindex(range(len(table))).to_numpy()
    stated = table["interval"].to_numpy(float)  # an animal whose fixes do not fall on it shows its own
    return table.assign(
        interval=np.where(np.abs(mean_duration / stated - 1) > ON_AVERAGE, rounded(mean_duration), stated)
    )


def analysis_form(table: pd.DataFrame) -> pd.Series:
    """Give the analysis sinuosity from a rediscretised path's statistics, or NaN if its mean cosine is not over 0."""
    return analysis_sinuosity(table["mean_step"], table["mean_cosine"].where(table["mean_cosine"] > 0))


def sinuosity(
    tracks: Tracks,
    form: Literal["modelling", "analysis"] = "modelling",
    step_length: float | None = None,
    max_gap: Duration | None = None,
) -> pd.Series:
    """Measure how much each animal's path winds, by Benhamou's index of sinuosity.

    With mean step l, its coefficient of variation b, and mean cosine of turns c, the modelling form is 2 / √(l ((1 + c)
    / (1 − c) + b²)). The analysis form is √((2 / l) tan(π (1 − c) / 2)). Both take the path for a correlated random
    walk with no bias to left or right.

    Parameters
    ----------
    tracks : Tracks
        Any tracks.
    form : {"modelling", "analysis"}, default "modelling"
        Which formula to use. The analysis form refuses a path that is not rediscretised, and names the animals whose
        mean cosine is not positive.
    step_length : float, optional
        Rediscretise the path at this length first, in metres. By default the steps are those between fixes.
    max_gap : duration, optional
        Take the steps as they are, up to this long, in seconds or as text such as "3h". By default, all animals are
        first brought to one interval with `at_one_interval`.

    Returns
    -------
    pandas.Series
        Each animal's sinuosity, in 1/√m. It is 0 for a straight line, and NaN with under ten turns.

    References
    ----------
    Bovet and Benhamou (1988). Spatial analysis of animals' movements using a correlated random walk model. Journal of
    Theoretical Biology 131, 419–433.

    Benhamou (2004). How to reliably estimate the tortuosity of an animal's path: straightness, sinuosity, or fractal
    dimension? Journal of Theoretical Biology 229, 209–220.

    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> walk = wb.walks.correlated(2, 2000, step_length=10, mean_cosine=0.8, seed=1)
    >>> wb.paths.sinuosity(walk).round(1).tolist()
    [0.2, 0.2]
    """
    one_of(form, "form", ("modelling", "analysis"))
    if step_length is None:
        table = statistics(tracks, max_gap)
    else:
        table = statistics(rediscretise(tracks, step_length, max_gap))
    if form == "modelling":
        return table["sinuosity"]
    if (table["step_cv"] > CONSTANT_STEP_CV).any():
        raise WorkbenchError("The analysis form needs a rediscretised path. Give step_length=, in metres.")
    values = analysis_form(table).rename("sinuosity")
    if values.isna().any():
        problem = (
            f"The analysis form needs {FEWEST_TURNS} turns with a positive mean cosine, which "
            f"{values.isna().sum()} of {len(values)} "
            f"animals lack at this step length, such as {values.index[values.isna()].tolist()[0]!r}. Try a shorter one."
        )
        if values.isna().all():
            raise WorkbenchError(problem)
        warnings.warn(problem, stacklevel=2)
    return values


def diffusion_coefficient(tracks: Tracks, max_gap: Duration | None = None) -> pd.Series:
    """Estimate each animal's diffusion coefficient D, its mean speed over the square of its sinuosity.

    In the long run, the mean squared displacement of a correlated random walk after a time t is 4 D t.

    Parameters
    ----------
    tracks : Tracks
        Any tracks.
    max_gap : duration, optional
        Take the steps as they are, up to this long, in seconds or as text such as "3h". By default, all animals are
        first brought to one interval with `at_one_interval`.

    Returns
    -------
    pandas.Series
        Each animal's D, in m²/s. It is NaN with under ten turns.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> walk = wb.walks.correlated(2, 2000, step_length=120, mean_cosine=0, interval="1h", seed=1)
    >>> wb.paths.diffusion_coefficient(walk).round().tolist()
    [1.0, 1.0]
    """
    return statistics(tracks, max_gap)["diffusion"]


def mean_free_path(tracks: Tracks, max_gap: Duration | None = None) -> pd.Series:
    """Estimate each animal's transport mean free path, the step of an uncorrelated walk that would spread as it does.

    Parameters
    ----------
    tracks : Tracks
        Any tracks.
    max_gap : duration, optional
        Take the steps as they are, up to this long, in seconds or as text such as "3h". By default, all animals are
        first brought to one interval with `at_one_interval`.

    Returns
    -------
    pandas.Series
        Each animal's transport mean free path, in metres. It is NaN with under ten turns.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> walk = wb.walks.correlated(2, 2000, step_length=10, mean_cosine=0.5, seed=1)
    >>> wb.paths.mean_free_path(walk).round(-1).tolist()
    [30.0, 30.0]
    """
    return statistics(tracks, max_gap)["mean_free_path"]
