"""Movement-based kernel densities, from biased random bridges."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench.spaceuse.animals import Animal, Parts, Split, animals, halves_by_fix, is_weighted_by_time
from workbench.spaceuse.densities import Densities, Estimate, grid_estimates
from workbench.spaceuse.density import LONE_BANDWIDTH
from workbench.spaceuse.diffusion_coefficient import Diffusion, diffusion_of, pause_length
from workbench.spaceuse.durations import finite_seconds
from workbench.spaceuse.recursions import residence_and_visits
from workbench.spaceuse.tiles import Kernels
from workbench.tracks import Tracks
from workbench.utils.errors import WorkbenchError, one_of
from workbench.utils.units import Duration, metres, seconds

KERNELS_PER_STEP = 10  # of usual length
MAX_KERNELS = 20_000_000  # for one animal
USUAL_KERNELS = 4_000_000  # for one animal, if tau is not given


class Settings(NamedTuple):
    """The settings of one animal's bridges, in metres and seconds, as `bridge_density` describes them."""

    diffusion: float
    h_min: float
    max_gap: float
    min_step: float
    tau: float
    radius: float
    max_absence: float


def bridge_variance(diffusion: float, duration: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Compute a bridge's variance on each axis, 2 D t (1 − t / T), a share t / T of the way through a step."""
    return 2 * diffusion * duration * share * (1 - share)


def _default_h_min(animal: Animal, diffusion: float) -> float:
    """Choose h_min: the bridge's spread half-way through a usual step, or enough to join up its kernels."""
    time = animal.lags[animal.bridged].sum()
    step = animal.lengths[animal.bridged].sum() / time * animal.interval if time else 0
    return float(f"{max(np.sqrt(diffusion * animal.interval / 2), step / KERNELS_PER_STEP):.2g}") or LONE_BANDWIDTH


def _default_tau(animal: Animal) -> float:
    """Choose tau, the seconds between kernels."""
    return max(animal.interval / KERNELS_PER_STEP, animal.active[animal.bridged].sum() / USUAL_KERNELS)


def _at_step_ends(values: np.ndarray, first: float = 0) -> np.ndarray:
    """Give each fix the value of the step that arrives at it."""
    return np.concatenate([[first], values])


def _counted_shares(animal: Animal, tau: float) -> np.ndarray:
    """Give the share of each step's time that counts. A gap counts for one kernel's worth."""
    return np.where(animal.bridged, 1, min(tau, animal.interval) / np.maximum(animal.lags, min(tau, animal.interval)))


def _kernels(animal: Animal, settings: Settings, by_time: bool) -> tuple[Kernels, np.ndarray, np.ndarray]:
    """Place kernels along the track. Also give the fix that each leads to, and its share of the way there."""
    pieces = _at_step_ends(np.where(animal.bridged, np.maximum(np.floor(animal.active / settings.tau + 0.5), 1), 1), 1)
    if pieces.sum() > MAX_KERNELS:
        raise WorkbenchError(
            f"Animal {animal.id!r} needs {pieces.sum():,.0f} kernels, past the limit of {MAX_KERNELS:,}. Raise tau."
        )
    fix = np.arange(len(pieces)).repeat(pieces.astype(int))
    ends = np.cumsum(pieces).astype(int) - 1
    share = 1 - (ends[fix] - np.arange(len(fix))) / pieces[fix]
    x, y = (axis[fix] - (1 - share) * _at_step_ends(np.diff(axis))[fix] for axis in animal.xy)
    moving = (animal.lengths >= settings.min_step) & (animal.lengths > 0)
    h = np.sqrt(
        settings.h_min**2 + bridge_variance(settings.diffusion, _at_step_ends(animal.active * moving)[fix], share)
    )
    if by_time:
        seconds_per_kernel = animal.active * _counted_shares(animal, settings.tau) / pieces[1:]
        weight = _at_step_ends(seconds_per_kernel)[fix]
        weight[ends] = halves_by_fix(seconds_per_kernel)
        weight[[0, -1]] *= 2
        weight[ends[halves_by_fix(animal.bridged * 1) == 0]] *= max(animal.interval / settings.tau, 1)  # lone fixes
    else:
        weight = _at_step_ends((animal.active > 0) | (animal.lags == 0) | moving, 1)[fix]
    return Kernels(x, y, h, weight if animal.lags.any() else np.ones(len(fix))), fix, share


def _recursions(animal: Animal, settings: Settings, fix: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, ...]:
    """Compute the residence time ψ and the number of visits ζ of these kernels."""
    path = np.vstack([animal.xy - animal.xy[:, fix[:1]], np.cumsum(_at_step_ends(animal.active))])
    new = np.diff(fix, prepend=-1) > 0
    ends = fix[new]
    starts = np.maximum(ends - 1, 0)
    counted = _at_step_ends(_counted_shares(animal, settings.tau))[ends]
    steps = np.vstack([path[:, starts], path[:, ends], counted]).T.copy()
    return residence_and_visits(steps, np.cumsum(new) - 1, share, settings.radius, settings.max_absence)


def _estimates(
    animal: Animal, parts: Parts, kind: str, settings: Settings, by_time: bool, notes: list[str]
) -> Iterator[Estimate]:
    all_kernels, fix, share = _kernels(animal, settings, by_time)
    nearest = fix - (share < 0.5)
    reported = settings._asdict()
    if kind == "ud":
        del reported["radius"], reported["max_absence"]
    for key, part in parts.of(animal):
        rows: Any = slice(None) if part.all() else part[nearest]
        kernels = all_kernels.take(rows)
        if kind != "ud":
            residence, visits = _recursions(animal, settings, fix[rows], share[rows])
            # No visit is shorter than the time that its kernel stands for.
            shortest_visit = np.maximum(kernels.weight, 1e-6) if by_time else settings.tau
            divisor = visits if kind == "id" else np.maximum(residence, shortest_visit)
            kernels = kernels._replace(weight=kernels.weight / divisor)
        facts = animal.facts(part)
        bridged = halves_by_fix(animal.lags * animal.bridged)[part].sum() / (facts["duration"] or 1)
        mean_h = np.average(kernels.h, weights=kernels.weight) if kernels.weight.any() else np.nan
        facts |= {"bridged": bridged, "bandwidth": mean_h} | reported | {"activity": animal.activity is not None}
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
    """Estimate each animal's use of space with biased random bridges (movement-based kernel density).

    Kernels are placed along each step. A share f of the way through a step of T seconds, their variance is
    h_min² + 2 D T f (1 − f). Any setting that is not given is taken from the animal's own track. This
    corresponds to `BRB` in R's adehabitatHR.

    Parameters
    ----------
    tracks : Tracks
        The animals' fixes, from `wb.read_tracks`, a run or a walk.
    kind : {"ud", "id", "rd"}, default "ud"
        The utilisation distribution ("ud") shows where time is spent. The intensity distribution ("id") shows
        where visits are long, by weighting each kernel by 1 / visits. The recursion distribution ("rd") shows
        where visits are many, by weighting it by 1 / residence time.
    diffusion : float, mapping or pandas.Series, optional
        The diffusion coefficient D in m²/s, as one number or one for each id. By default it is estimated from
        the animal's steady moves, weighted by time and with bursts of fixes thinned. With fewer than five
        usable triplets of fixes, it is a rough value from the step lengths.
    h_min : float, optional
        The smoothing at a fix, as a standard deviation in metres. The default is √(D × interval / 2), which is
        the bridge's own spread at mid-step, but at least a tenth of the mean step. An animal that never moves
        gets 10 m.
    max_gap : float, str or timedelta, optional
        The longest step that is bridged, in seconds or as text such as "6h". By default it is 3.5 times the
        animal's interval between fixes, or the longest lag that is on its schedule.
    min_step : float, optional
        A step shorter than this many metres is a pause: its time counts, but it is smoothed by `h_min` alone.
        The default is a quarter of the median step. That is raised to as much as 30 m if the animal travels in
        far longer steps, so that GPS jitter is a pause.
    tau : float, str or timedelta, optional
        The time between kernels, in seconds or as text. The default is a tenth of the interval between fixes.
    radius : float, optional
        The radius of the circle whose visits are counted for "id" and "rd", in metres. The default is 3 ×
        `h_min`.
    max_absence : float, str or timedelta, optional
        A longer absence from that circle ends a visit, in seconds or as text. The default is 4 intervals.
    cell : float, optional
        The side of the grid's cells, in metres. The default is a round number, at most half of `h_min`.
    activity : str or bool, optional
        The column that holds the active share, from 0 to 1, of the step that leaves each fix. Resting time then
        does not count. By default a column named "activity" is used if there is one. True insists on that
        column, and False uses none.
    weights : {"time", "equal"}, default "time"
        Whether a fix counts for the time that it stands for, or all count alike, as they do in R.
    by : str, pandas.Series or list of these, optional
        Split each track by "season", "year", "month", a column of the fixes, or a Series with a label for each
        fix. By default each track is used whole.

    Returns
    -------
    Densities
        A `Density` for each id, or for each (id, label, ...) if `by` is given. Its method `areas` lists the
        areas and every setting that was used.

    References
    ----------
    Benhamou and Cornélis (2010). Incorporating movement behavior and barriers to improve kernel home range
    space use estimates. Journal of Wildlife Management 74, 1353–1360.

    Benhamou (2011). Dynamic approach to space and habitat use based on biased random bridges. PLoS ONE 6,
    e14592.

    Benhamou and Riotte-Lambert (2012). Beyond the utilization distribution: identifying home range areas that
    are intensively exploited or repeatedly visited. Ecological Modelling 227, 112–116.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> ranges = wb.spaceuse.bridge_density(herd, h_min=50)
    >>> ranges.areas()["h_min"].tolist()
    [50.0, 50.0]
    >>> ranges[0].area(0.5) < ranges[0].area(0.95)
    True
    """
    kind = one_of(str(kind).lower(), "kind", ("ud", "id", "rd"))
    herd = animals(tracks, max_gap, activity)
    parts = Parts(tracks, by)
    by_time = is_weighted_by_time(weights)
    given = diffusion.to_dict() if isinstance(diffusion, pd.Series) else diffusion  # which threads can share

    def estimates(animal: Animal) -> Iterator[Estimate]:
        pause = pause_length(animal, min_step)
        coefficient, notes = diffusion_of(animal, given, pause, by_time)
        smoothing = _default_h_min(animal, coefficient) if h_min is None else metres(h_min, "h_min")
        settings = Settings(
            diffusion=coefficient,
            h_min=smoothing,
            max_gap=animal.max_gap,
            min_step=pause,
            tau=_default_tau(animal) if tau is None else finite_seconds(tau, "tau"),
            radius=3 * smoothing if radius is None else metres(radius, "radius"),
            max_absence=4 * animal.interval if max_absence is None else seconds(max_absence, "max_absence", zero=True),
        )
        return _estimates(animal, parts, kind, settings, by_time, notes)

    return grid_estimates(herd, estimates, kind, parts, cell)
