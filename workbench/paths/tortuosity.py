"""Sinuosity and its relatives, from Benhamou's lecture. Each takes the path for a balanced correlated random walk."""

import warnings
from typing import Any, Literal

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError, one_of
from workbench.paths.rediscretising import rediscretise
from workbench.paths.stepping import steps
from workbench.tracks import Tracks
from workbench.units import Duration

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


def straightness(tracks: Tracks) -> pd.Series:
    """Each animal's distance from first to last fix, over the length of its path. A gap counts as straight."""
    moves = steps(tracks, np.inf)
    walked = pd.Series(np.bincount(tracks.animal[moves.index], moves["length"], len(tracks.animals)))
    beeline = tracks.geodesics(tracks.starts[:-1], tracks.starts[1:] - 1)[0]
    return (beeline / walked).set_axis(tracks.animals.index).rename("straightness")


def statistics(tracks: Tracks, max_gap: Duration | None = None) -> pd.DataFrame:
    """A row for every animal, with NaN where it has too few steps or turns.

    Lengths are in m, speed in m/s, sinuosity (the modelling form) in m^-1/2 and diffusion in m²/s.
    """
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
    return everyone.assign(**everyone[["steps", "turns"]].fillna(0).astype(int), straightness=straightness(tracks))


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
