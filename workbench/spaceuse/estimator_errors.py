"""How far each estimator falls from the true time spent in each cell, as fixes grow sparser."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import shapely

from workbench.spaceuse.animals import Animal, animals
from workbench.spaceuse.bridges import bridge_density
from workbench.spaceuse.density import USUAL_CELLS, level_cutoffs, round_down
from workbench.spaceuse.durations import finite_seconds
from workbench.spaceuse.kernels_and_polygons import hull, kernel_density
from workbench.spaceuse.tiles import Kernels, Tiles, sum_kernels
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError, seeded, whole_number
from workbench.utils.units import Duration, in_words, metres, several

SCHEDULES = 60.0 * np.array([2, 5, 15, 30, 60, 120, 240, 480, 1440, 2880, 5760, 11_520])  # that collars keep
MIN_FIXES = 20  # fixes that a default interval leaves


def _time_per_cell(animal: Animal, cell: float) -> Tiles:
    x, y = np.floor(animal.xy / cell + 0.5) * cell  # a fix on an edge is wholly in one cell
    return sum_kernels(Kernels(x, y, np.zeros(len(x)), animal.time_weights), cell, 10 * USUAL_CELLS)


def _default_cell(herd: Sequence[Animal]) -> float:
    """Choose a fifth of the animals' spread, which cuts a range into a few hundred cells."""
    position_sd = np.median([np.sqrt(animal.xy.var(axis=1).mean()) for animal in herd])
    return round_down(position_sd / 5) if position_sd > 1e-3 else 1.0


def _default_intervals(finest: float, span: float) -> list[float]:
    """List the usual schedules that fit the tracks, or if those are few, doublings of their own interval."""
    usual = SCHEDULES[(finest < SCHEDULES) & (SCHEDULES % finest == 0) & (span >= SCHEDULES * MIN_FIXES)]
    candidates = usual if len(usual) >= 4 else finest * 2.0 ** np.arange(1, 11)
    fitting = candidates[candidates * MIN_FIXES <= span].tolist()
    if not fitting:
        raise WorkbenchError(f"The truth needs tracks of over {2 * MIN_FIXES} fixes, so that some can be left out.")
    return fitting


def _scores(collars: Tracks, truths: dict[object, Tiles], cell: float) -> Iterator[tuple[str, object, float, float]]:
    """Yield the estimator, the animal, the share of time misplaced, and the 95% area over the true one."""
    bridges, kernels = bridge_density(collars, cell=cell, activity=False), kernel_density(collars, cell=cell)
    for animal in animals(collars):
        truth = truths[animal.id]
        column, row, true_mass = truth.cells()
        x, y = column * truth.cell, row * truth.cell
        true_area = level_cutoffs(truth, 0.95)[0][0] * truth.cell**2
        gridded = {"bridges": bridges[animal.id].tiles, "kernel": kernels[animal.id].tiles}
        for name, tiles in (gridded | {"fixes": _time_per_cell(animal, cell)}).items():
            well_placed = np.minimum(true_mass, tiles.at(x, y) * (truth.cell / tiles.cell) ** 2).sum()
            yield name, animal.id, max(1 - well_placed, 0), level_cutoffs(tiles, 0.95)[0][0] * tiles.cell**2 / true_area
        polygon = hull(animal, np.ones(len(animal.times), bool), 0.95, by_time=True)
        uniform_mass = shapely.intersects_xy(polygon, x, y) * truth.cell**2 / max(polygon.area, truth.cell**2)
        yield "polygon", animal.id, max(1 - np.minimum(true_mass, uniform_mass).sum(), 0), polygon.area / true_area


def against_truth(
    tracks: Tracks,
    intervals: Sequence[Duration] | None = None,
    *,
    cell: float | None = None,
    gps_error: float = 0,
    max_animals: int = 20,
    seed: int = 0,
) -> pd.DataFrame:
    """Measure how the error of each home-range estimator grows as fixes become sparser.

    Finely sampled tracks are thinned to each interval, as a collar would see them. Each estimator is run with
    its defaults, and compared with the true time that the animal spent in each cell.

    Parameters
    ----------
    tracks : Tracks
        Finely sampled tracks, usually simulated. Their columns `true_x` and `true_y` are the truth if they have
        them, and otherwise `x` and `y` are.
    intervals : sequence of float, str or timedelta, optional
        The times between fixes to try, in seconds or as text such as "4h". By default they are the usual collar
        schedules that leave at least 20 fixes.
    cell : float, optional
        The side of the cells in which time is compared, in metres. The default is about a fifth of the standard
        deviation of an animal's positions.
    gps_error : float, default 0
        The standard deviation of the error that is added to each fix on each axis, in metres.
    max_animals : int, default 20
        The most animals to use. They are taken evenly from the list.
    seed : int or None, default 0
        The seed of the GPS errors. None takes a fresh one.

    Returns
    -------
    pandas.DataFrame
        A row for each `interval` (s), `estimator` and `id`. The estimators are "bridges", "kernel", "polygon"
        and "fixes", which counts the fixes in each cell. ``attrs["cell"]`` holds the cell in metres.

        - `error` is the share of time put in the wrong cell: half the sum of the absolute differences.
        - `area_ratio` is the estimated 95% area divided by the true one.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> errors = wb.spaceuse.against_truth(herd, ["4h"], cell=100)
    >>> list(errors.columns), len(errors)
    (['error', 'area_ratio'], 8)
    """
    require_tracks(tracks)
    max_animals = whole_number(max_animals, "max_animals", 1, 100_000)
    gps_error = metres(gps_error, "gps_error", zero=True)
    ids = tracks.animals.index
    tracks = tracks.select(ids[np.linspace(0, len(ids) - 1, min(max_animals, len(ids))).astype(int)])
    fixes = tracks.fixes
    true_fixes = fixes.assign(x=fixes.get("true_x", fixes["x"]), y=fixes.get("true_y", fixes["y"]))
    herd = animals(tracks.replace(true_fixes, tracks.interval))
    rng = np.random.default_rng(seeded(seed))
    finest = np.median([animal.interval for animal in herd])
    if intervals is None:
        intervals = _default_intervals(finest, np.median([np.ptp(animal.times) for animal in herd]))
    lags = sorted({finite_seconds(interval, "Each of intervals") for interval in several(intervals)})
    if not lags or lags[0] < finest:
        raise WorkbenchError(f"Give intervals of at least the tracks' own, which is {in_words(finest)}.")
    cell = _default_cell(herd) if cell is None else metres(cell, "cell")
    truths: dict[object, Tiles] = {animal.id: _time_per_cell(animal, cell) for animal in herd}
    rows = []
    for interval in lags:
        kept = tracks.sample(interval, tolerance=min(interval, finest) / 2).fixes
        dx, dy = rng.normal(0, gps_error, (2, len(kept)))
        collars = tracks.replace(kept.assign(x=kept["x"] + dx, y=kept["y"] + dy), interval)
        rows += [(interval, *score) for score in _scores(collars, truths, cell)]
    table = pd.DataFrame(rows, columns=["interval", "estimator", "id", "error", "area_ratio"])
    table = table.set_index(["interval", "estimator", "id"]).sort_index()
    table.attrs["cell"] = cell
    return table
