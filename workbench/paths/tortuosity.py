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
EVEN = 1e-3  # steps whose CV is below this are of one length

# Below, `step` is the mean step length E(l), `b` its coefficient of variation, and `c` the mean cosine of turns.
# `s` is their mean sine, which is zero in a balanced walk.


def balanced_cosine(c: Any, s: Any) -> Any:
    """The c of the balanced walk that spreads alike: (1 + it) / (1 − it) = (1 − c² − s²) / ((1 − c)² + s²)."""
    return c - s**2 / (1 - c) if s else c


def modelling_sinuosity(step: Any, b: Any, c: Any) -> Any:
    return 2 * np.sqrt((1 - c) / (step * (1 + c + b**2 * (1 - c))))


def analysis_sinuosity(step: Any, c: Any) -> Any:
    return np.sqrt(2 / step * np.tan(np.pi / 2 * (1 - c)))


def transport_mean_free_path(step: Any, b: Any, c: Any) -> Any:
    return step * (1 + c + b**2 * (1 - c)) / ((1 + b**2) * (1 - c))


def _straightness(tracks: Tracks) -> np.ndarray:
    start = np.flatnonzero(np.diff(tracks.animal) == 0)
    walked = np.bincount(tracks.animal[start], tracks.legs[0, start], len(tracks.animals))
    beeline = tracks.geodesics(tracks.starts[:-1], tracks.starts[1:] - 1)[0]
    return beeline / np.where(walked > 0, walked, np.nan)


def straightness(tracks: Tracks, max_gap: Duration | None = None) -> pd.Series:
    """Divide each animal's distance from its first fix to its last by the length of its path.

    A gap counts as straight. The arguments are those of `statistics`.
    """
    return statistics(tracks, max_gap)["straightness"]


def statistics(tracks: Tracks, max_gap: Duration | None = None, *, every: Duration | None = None) -> pd.DataFrame:
    """Tabulate each animal's steps, turns and sinuosity, all at one interval so that they can be compared.

    Parameters
    ----------
    tracks : Tracks
    max_gap : duration, optional
        Take the steps as they are, up to this long, and do not bring them to one interval.
    every : duration, optional
        The interval. Unless given, it is that of sampled tracks, or else `usual_interval`.

    Returns
    -------
    pandas.DataFrame
        By id: the numbers of `steps` and `turns`, `mean_step` (m), `step_cv`, `mean_cosine`,
        `speed` (m/s), `sinuosity` (the modelling form, in m^-1/2), `diffusion` (m²/s), `mean_free_path` (m),
        `straightness` and the `interval` (s). An animal with too few steps or turns has NaN, and a warning names any
        that the interval leaves with none.
    """
    if max_gap is not None:
        if every is not None:
            raise WorkbenchError("Give every or max_gap, but not both: max_gap takes the steps as they are.")
        return statistics_of_steps(tracks, max_gap)
    even = at_one_interval(tracks, every)
    for sentence in without_steps(tracks, even) if even is not tracks else ():
        warnings.warn(sentence, stacklevel=2)
    return statistics_of_steps(even)


def statistics_of_steps(tracks: Tracks, max_gap: Duration | None = None) -> pd.DataFrame:
    """Give the table of `statistics` for the steps as they are."""
    moves = steps(tracks, max_gap)
    own = moves.assign(cosine=np.cos(moves["turn"])).groupby(tracks.animal[moves.index])
    step, c = own["length"].mean(), own["cosine"].mean().where(own["cosine"].count() >= FEWEST_TURNS)
    b, speed = own["length"].std() / step, step / own["duration"].mean()
    sinuosity = modelling_sinuosity(step, b, c)
    table = {
        "steps": own.size(),
        "turns": own["cosine"].count(),
        "mean_step": step,
        "step_cv": b,
        "mean_cosine": c,
        "speed": speed,
    }
    table |= {"sinuosity": sinuosity, "diffusion": speed / sinuosity**2}
    table |= {"mean_free_path": transport_mean_free_path(step, b, c)}
    everyone = pd.DataFrame(table).reindex(range(len(tracks.animals))).set_axis(tracks.animals.index)
    everyone[["steps", "turns"]] = everyone[["steps", "turns"]].fillna(0).astype(int)
    everyone["straightness"] = np.where(everyone["steps"] > 0, _straightness(tracks), np.nan)
    everyone["interval"] = tracks.interval if max_gap is None and tracks.interval != np.inf else None
    lasted = own["duration"].mean().reindex(range(len(everyone))).to_numpy()
    stated = everyone["interval"].to_numpy(float)  # an animal whose fixes do not fall on it shows its own
    return everyone.assign(interval=np.where(np.abs(lasted / stated - 1) > ON_AVERAGE, rounded(lasted), stated))


def analysis_form(table: pd.DataFrame) -> pd.Series:
    """From the statistics of a rediscretised path. NaN where the mean cosine is not positive."""
    return analysis_sinuosity(table["mean_step"], table["mean_cosine"].where(table["mean_cosine"] > 0))


def sinuosity(
    tracks: Tracks,
    form: Literal["modelling", "analysis"] = "modelling",
    step_length: float | None = None,
    max_gap: Duration | None = None,
) -> pd.Series:
    """Each animal's, in m^-1/2. With `step_length`, the path is first rediscretised."""
    one_of(form, "form", ("modelling", "analysis"))
    table = (
        statistics(tracks, max_gap) if step_length is None else statistics(rediscretise(tracks, step_length, max_gap))
    )
    if form == "modelling":
        return table["sinuosity"]
    if (table["step_cv"] > EVEN).any():
        raise WorkbenchError("The analysis form needs a rediscretised path. Give step_length=, in metres.")
    found = analysis_form(table).rename("sinuosity")
    if found.isna().any():
        problem = (
            f"The analysis form needs {FEWEST_TURNS} turns with a positive mean cosine, which "
            f"{found.isna().sum()} of {len(found)} "
            f"animals lack at this step length, such as {found.index[found.isna()].tolist()[0]!r}. Try a shorter one."
        )
        if found.isna().all():
            raise WorkbenchError(problem)
        warnings.warn(problem, stacklevel=2)
    return found


def diffusion_coefficient(tracks: Tracks, max_gap: Duration | None = None) -> pd.Series:
    """Each animal's D = V / S², in m²/s: in the long run its mean squared displacement is 4 D t."""
    return statistics(tracks, max_gap)["diffusion"]


def mean_free_path(tracks: Tracks, max_gap: Duration | None = None) -> pd.Series:
    """Each animal's transport mean free path l*, in metres: the step of the uncorrelated walk that spreads alike."""
    return statistics(tracks, max_gap)["mean_free_path"]
