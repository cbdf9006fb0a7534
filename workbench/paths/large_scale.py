"""The path from patch to patch, and whether it spreads, drifts, stays or shifts its range (Benhamou 2016)."""

import itertools
import math

import numpy as np
import pandas as pd

from workbench.paths.hmm import HiddenMarkov
from workbench.paths.range_stability import Settling, settling
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError, seeded

RANDOM_WALKS = 399
SIGNIFICANCE = 0.05  # of diffusive paths are called something else, half on each side
FEWEST_PATCHES = 5  # that are tested
FEWEST_DIFFUSIVE = 15  # patches; with fewer, a home range would often pass for diffusion
LONGEST_LAG = 0.01  # of a track's span, that counts as time spent at its two fixes


def modes_of(tracks: Tracks, modes: pd.DataFrame | HiddenMarkov) -> pd.DataFrame:
    """Give the table of modes from either method, and refuse one that comes from other tracks."""
    require_tracks(tracks)
    table = modes.states if isinstance(modes, HiddenMarkov) else modes
    if not isinstance(table, pd.DataFrame) or not {"id", "time", "mode"} <= set(table.columns):
        raise WorkbenchError("modes must be the result of phases(tracks) or of hidden_markov(tracks).")
    fixes = tracks.fixes[["id", "time"]]
    if not table.index.isin(fixes.index).all() or not fixes.loc[table.index].equals(table[["id", "time"]]):
        raise WorkbenchError("These modes are from other tracks. Pass the same tracks, sampled and selected alike.")
    return table


def patch_path(tracks: Tracks, modes: pd.DataFrame | HiddenMarkov) -> Tracks:
    """Reduce each animal's track to its path from patch to patch, with one fix for each intensive phase.

    Parameters
    ----------
    tracks : Tracks
        The tracks in which the modes were found.
    modes : pandas.DataFrame or HiddenMarkov
        What `wb.paths.phases` or `wb.paths.hidden_markov` returned for the same tracks.

    Returns
    -------
    Tracks
        Each fix has the phase's mean position and its first time, the duration of the `stay` (s), and the number of
        `fixes` in it. `steps` joins all of an animal's patches, whatever the time between them.

    References
    ----------
    Benhamou (2014). Of scales and stationarity in animal movements. Ecology Letters 17, 261–272.

    Examples
    --------
    >>> walk = wb.walks.two_scale(2, 400, seed=1)
    >>> patches = wb.paths.patch_path(walk, wb.paths.phases(walk))
    >>> list(patches.fixes.columns)
    ['id', 'time', 'x', 'y', 'stay', 'fixes']
    """
    table = modes_of(tracks, modes)
    rows = table.index.to_numpy()
    intensive = table["mode"].isin(["intensive"]).to_numpy()
    labels = np.array([tracks.animal[rows], intensive, table.get("phase", intensive)], int)
    phase = np.diff(labels, prepend=-1).any(axis=0).cumsum()
    _, first, count = np.unique(phase[intensive], return_index=True, return_counts=True)
    rows = rows[intensive]
    x, y = tracks.xy_of(np.add.reduceat(tracks.points[rows], first) / count[:, None])
    last = rows[first + count - 1]
    stay = tracks.seconds[last] - tracks.seconds[rows[first]]
    if "duration" in table:  # a step goes on to its end
        stay += table["duration"].loc[last].to_numpy()
    patches = tracks.fixes[["id", "time"]].take(rows[first]).assign(x=x, y=y, stay=stay, fixes=count)
    return tracks.replace(patches, interval=math.inf)


def large_scale_movement(tracks: Tracks, modes: pd.DataFrame | HiddenMarkov, seed: int = 0) -> pd.DataFrame:
    """Say whether each animal keeps a home range, shifts its range, diffuses or advects, where its track shows it.

    The path from patch to patch is compared with 399 walks that make the same moves in random directions. A verdict
    also needs the whole track to agree, by the rule that says whether a home range has levelled off.

    Parameters
    ----------
    tracks : Tracks
        The tracks in which the modes were found.
    modes : pandas.DataFrame or HiddenMarkov
        What `wb.paths.phases` or `wb.paths.hidden_markov` returned for the same tracks.
    seed : int, default 0
        Seeds the random walks.

    Returns
    -------
    pandas.DataFrame
        A row for each animal, with these columns.

        - `patches`: the number of its intensive phases.
        - `spread`: their mean squared distance from their centre, over the value expected of the random walks.
        - `p_value`: of a two-sided test that `spread` is 1. Both are NaN with under five patches.
        - `movement`: "range shift", "home-ranging", "advective" or "diffusive", or else "unclear" or "too few patches".

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> walk = wb.walks.two_scale(2, 400, seed=1)
    >>> verdicts = wb.paths.large_scale_movement(walk, wb.paths.phases(walk))
    >>> list(verdicts.columns)
    ['patches', 'spread', 'p_value', 'movement']
    """
    path = patch_path(tracks, modes)
    seed = seeded(seed)
    tests = [
        _against_diffusion(path.points[start:end], np.random.default_rng(seed))
        for start, end in itertools.pairwise(path.starts)
    ]
    table = pd.DataFrame(tests, path.animals.index, ["spread", "p_value"], float).reindex(tracks.animals.index)
    table.insert(0, "patches", path.animals["fixes"].reindex(table.index, fill_value=0))
    rows = zip(table["patches"], table["spread"], table["p_value"], _settling_of(tracks), strict=True)
    return table.assign(movement=pd.Series([_verdict(*row) for row in rows], table.index, str))


def _settling_of(tracks: Tracks) -> list[Settling]:
    """Each fix stands for half of the time to its neighbours, but for little of a long gap."""
    by_animal = []
    for start, end in itertools.pairwise(tracks.starts):
        lags = np.diff(tracks.seconds[start:end])
        lags = np.minimum(lags, LONGEST_LAG * lags.sum())
        weights = (np.append(lags, 0) + np.append(0, lags)) / 2 if lags.any() else np.ones(end - start)
        by_animal.append(settling(tracks.points[start:end].T, weights))
    return by_animal


def _verdict(patches: int, spread: float, p_value: float, ranging: Settling) -> str:
    """The path through the patches and the whole track must agree."""
    if ranging.shifted:
        return "range shift"
    unlike_diffusion = p_value <= SIGNIFICANCE
    if not ranging.borderline:
        if ranging.levelled_off and unlike_diffusion and spread < 1:
            return "home-ranging"
        if not ranging.levelled_off and unlike_diffusion and spread > 1:
            return "advective"
        if not ranging.levelled_off and not unlike_diffusion and patches >= FEWEST_DIFFUSIVE:
            return "diffusive"
    return "unclear" if patches >= FEWEST_DIFFUSIVE else "too few patches"


def _against_diffusion(points: np.ndarray, rng: np.random.Generator) -> tuple[float, float]:
    """The spread, and its two-sided p-value."""
    count = len(points)
    lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
    if count < FEWEST_PATCHES or not lengths.any():
        return math.nan, math.nan
    walks = np.zeros((RANDOM_WALKS, count), np.complex64)
    walks[:, 1:] = lengths * np.exp(2j * np.pi * rng.random((RANDOM_WALKS, count - 1), np.float32))
    observed = points.var(axis=0).sum()
    simulated = walks.cumsum(axis=1).var(axis=1)
    before = np.arange(1, count) / count  # the share of patches before each move
    expected = (lengths**2 * before * (1 - before)).sum()
    as_extreme = min((simulated >= observed).sum(), (simulated <= observed).sum())
    return observed / expected, min(1.0, 2 * (as_extreme + 1) / (RANDOM_WALKS + 1))


def score(tracks: Tracks, modes: pd.DataFrame | HiddenMarkov, truth: str = "behaviour") -> pd.DataFrame:
    """Count fixes by their true behaviour and by the mode that they were given, as a confusion table.

    Parameters
    ----------
    tracks : Tracks
        The tracks in which the modes were found.
    modes : pandas.DataFrame or HiddenMarkov
        What `wb.paths.phases` or `wb.paths.hidden_markov` returned for the same tracks.
    truth : str, default "behaviour"
        The column of `tracks.fixes` that holds the true behaviour. Virtual collars record it under the default name.

    Returns
    -------
    pandas.DataFrame
        Numbers of fixes, with a row for each true behaviour and a column for each mode. Fixes with no mode are counted
        under "none".

    Examples
    --------
    >>> walk = wb.walks.two_scale(2, 400, seed=1)
    >>> table = wb.paths.score(walk, wb.paths.phases(walk))
    >>> int(table.to_numpy().sum()) == len(walk.fixes)
    True
    """
    table = modes_of(tracks, modes)
    if not isinstance(truth, str) or truth not in tracks.fixes:
        raise WorkbenchError(
            f"These tracks have no column {truth!r:.60}. Virtual collars record it; or name yours as truth."
        )
    return pd.crosstab(tracks.fixes[truth].loc[table.index], table["mode"].astype(object).fillna("none"))
