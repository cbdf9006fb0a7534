"""Movement-based kernel densities, from biased random bridges."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench.spaceuse.animals import Animal, Parts, Split, animals, around, by_time
from workbench.spaceuse.densities import Densities, Estimate
from workbench.spaceuse.density import LONE_BANDWIDTH
from workbench.spaceuse.diffusion_coefficient import Diffusion, diffusion_of, pause_length
from workbench.spaceuse.recursions import residence_and_visits
from workbench.spaceuse.tiles import Kernels
from workbench.tracks import Tracks
from workbench.utils.errors import WorkbenchError, one_of
from workbench.utils.units import Duration, metres, seconds

PIECES = 10  # of a usual step
MAX_KERNELS, USUAL_KERNELS = 20_000_000, 4_000_000  # for one animal, with a tau that was asked for and with none


class Settings(NamedTuple):
    diffusion: float
    h_min: float
    max_gap: float
    min_step: float
    tau: float
    radius: float
    max_absence: float


def bridge_variance(diffusion: float, duration: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The lecture's 2 D t (1 − t / T), on each axis, a share t / T of the way through a step."""
    return 2 * diffusion * duration * share * (1 - share)


def _least_smoothing(animal: Animal, diffusion: float) -> float:
    """What the bridge leaves unknown half-way through a usual step; or, if more, enough to join up its kernels."""
    time = animal.lags[animal.bridged].sum()
    step = animal.lengths[animal.bridged].sum() / time * animal.interval if time else 0
    return float(f"{max(np.sqrt(diffusion * animal.interval / 2), step / PIECES):.2g}") or LONE_BANDWIDTH


def _spacing(animal: Animal) -> float:
    return max(animal.interval / PIECES, animal.active[animal.bridged].sum() / USUAL_KERNELS)


def _into(values: np.ndarray, first: float = 0) -> np.ndarray:
    """By fix, from by step: each fix has the step that arrives at it."""
    return np.concatenate([[first], values])


def _counted(animal: Animal, tau: float) -> np.ndarray:
    """The share of each step's time that counts. Of a gap, that is one kernel's worth."""
    return np.where(animal.bridged, 1, min(tau, animal.interval) / np.maximum(animal.lags, min(tau, animal.interval)))


def _kernels(animal: Animal, settings: Settings, timed: bool) -> tuple[Kernels, np.ndarray, np.ndarray]:
    """One on each fix and others between, with the fix that each leads to and its share of the way there."""
    pieces = _into(np.where(animal.bridged, np.maximum(np.floor(animal.active / settings.tau + 0.5), 1), 1), 1)
    if pieces.sum() > MAX_KERNELS:
        raise WorkbenchError(
            f"Animal {animal.id!r} needs {pieces.sum():,.0f} kernels, past the limit of {MAX_KERNELS:,}. Raise tau."
        )
    fix = np.arange(len(pieces)).repeat(pieces.astype(int))
    ends = np.cumsum(pieces).astype(int) - 1
    share = 1 - (ends[fix] - np.arange(len(fix))) / pieces[fix]
    x, y = (axis[fix] - (1 - share) * _into(np.diff(axis))[fix] for axis in animal.xy)
    moving = (animal.lengths >= settings.min_step) & (animal.lengths > 0)
    h = np.sqrt(settings.h_min**2 + bridge_variance(settings.diffusion, _into(animal.active * moving)[fix], share))
    if timed:
        each = animal.active * _counted(animal, settings.tau) / pieces[1:]
        weight = _into(each)[fix]
        weight[ends] = around(each)
        weight[[0, -1]] *= 2
        weight[ends[around(animal.bridged * 1) == 0]] *= max(animal.interval / settings.tau, 1)  # lone fixes
    else:
        weight = _into((animal.active > 0) | (animal.lags == 0) | moving, 1)[fix]
    return Kernels(x, y, h, weight if animal.lags.any() else np.ones(len(fix))), fix, share


def _recursions(animal: Animal, settings: Settings, fix: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, ...]:
    """ψ and ζ of these kernels, along the steps that hold them."""
    path = np.vstack([animal.xy - animal.xy[:, fix[:1]], np.cumsum(_into(animal.active))])
    new = np.diff(fix, prepend=-1) > 0
    ends = fix[new]
    steps = np.vstack(
        [path[:, np.maximum(ends - 1, 0)], path[:, ends], _into(_counted(animal, settings.tau))[ends]]
    ).T.copy()
    return residence_and_visits(steps, np.cumsum(new) - 1, share, settings.radius, settings.max_absence)


def _estimates(
    animal: Animal, parts: Parts, kind: str, settings: Settings, timed: bool, notes: list[str]
) -> Iterator[Estimate]:
    every, fix, share = _kernels(animal, settings, timed)
    nearest = fix - (share < 0.5)
    used = settings._asdict()
    if kind == "ud":
        del used["radius"], used["max_absence"]
    for key, part in parts.of(animal):
        rows: Any = slice(None) if part.all() else part[nearest]
        kernels = every.take(rows)
        if kind != "ud":
            residence, visits = _recursions(animal, settings, fix[rows], share[rows])
            least = np.maximum(kernels.weight, 1e-6) if timed else settings.tau  # no visit is shorter than its kernel
            kernels = kernels._replace(
                weight=kernels.weight / (visits if kind == "id" else np.maximum(residence, least))
            )
        facts = animal.facts(part)
        bridged = around(animal.lags * animal.bridged)[part].sum() / (facts["duration"] or 1)
        mean_h = np.average(kernels.h, weights=kernels.weight) if kernels.weight.any() else np.nan
        facts |= {"bridged": bridged, "bandwidth": mean_h} | used | {"activity": animal.activity is not None}
        yield Estimate(key, animal.crs, kernels, settings.h_min / 2, facts, notes)


def bridge_density(
    tracks: Tracks,
    kind: str = "ud",
    *,
    diffusion: Diffusion = None,
    h_min: float | None = None,
    max_gap: Duration | None = None,
    min_step: float | None = None,
    tau: Duration | None = None,
    radius: float | None = None,
    max_absence: Duration | None = None,
    cell: float | None = None,
    activity: str | bool | None = None,
    weights: str = "time",
    by: Split = None,
) -> Densities:
    """Each animal's utilisation ("ud"), intensity ("id") or recursion ("rd") distribution.

    Whatever is not given comes from the animal's own track, and is listed in the result's `areas()`.
    `activity` names a column with the active share of each step; one named "activity" is used unless this is False.
    """
    kind = one_of(str(kind).lower(), "kind", ("ud", "id", "rd"))
    herd, parts, timed = animals(tracks, max_gap, activity), Parts(tracks, by), by_time(weights)

    given = diffusion.to_dict() if isinstance(diffusion, pd.Series) else diffusion  # which threads can share

    def estimates(animal: Animal) -> Iterator[Estimate]:
        pause = pause_length(animal, min_step)
        d, notes = diffusion_of(animal, given, pause, timed)
        h = _least_smoothing(animal, d) if h_min is None else metres(h_min, "h_min")
        settings = Settings(
            diffusion=d,
            h_min=h,
            max_gap=animal.max_gap,
            min_step=pause,
            tau=_spacing(animal) if tau is None else seconds(tau, "tau"),
            radius=3 * h if radius is None else metres(radius, "radius"),
            max_absence=4 * animal.interval if max_absence is None else seconds(max_absence, "max_absence", True),
        )
        return _estimates(animal, parts, kind, settings, timed, notes)

    return Densities.of(herd, estimates, kind, parts, cell)
