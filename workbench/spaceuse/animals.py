"""Each animal's track as the estimators need it: in a true plane, with its schedule, its gaps and its parts."""

import functools
import itertools
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from workbench.paths.range_stability import settling
from workbench.paths.steps_and_turns import joined
from workbench.tracks import Tracks
from workbench.tracks.schedule import FOLLOWED, STEADY
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError, one_of
from workbench.utils.projections import metric_crs
from workbench.utils.units import Duration, several

Split: TypeAlias = str | pd.Series | Sequence[str | pd.Series] | None
MAX_PARTS = 20_000
SEASONS = np.array(["winter", "spring", "summer", "autumn"])


def weighted_quantile(values: np.ndarray, share: float, weights: np.ndarray) -> float:
    """Compute a weighted quantile, which is 0 if nothing has any weight."""
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf")) if weights.any() else 0.0


def is_weighted_by_time(weights: str) -> bool:
    """Check the argument `weights`, and tell whether it asks for weights by time."""
    return one_of(weights, "weights", ("time", "equal")) == "time"


def halves_by_fix(step_values: np.ndarray) -> np.ndarray:
    """Give each fix half of the values of the steps on either side of it."""
    padded = np.concatenate([[0], step_values, [0]])
    return (padded[:-1] + padded[1:]) / 2


@dataclass(frozen=True, eq=False)
class Animal:
    """One animal's fixes in a plane that is true to scale, with what is known of each step."""

    id: Hashable
    rows: slice  # its rows among the tracks' fixes
    crs: Any
    xy: np.ndarray  # [x or y, fix]
    times: np.ndarray
    interval: float  # the usual seconds between its fixes, or 1 if it has no step
    starts_burst: np.ndarray  # by fix: whether it is alone, or the first of a burst
    scheduled: np.ndarray  # by step: whether no fix was missed
    bridged: np.ndarray  # by step: whether it is short enough to bridge
    activity: np.ndarray | None  # by step: its active share, or NaN
    max_gap: float

    @functools.cached_property
    def lags(self) -> np.ndarray:
        """The duration of each step, in seconds."""
        return np.diff(self.times)

    @functools.cached_property
    def lengths(self) -> np.ndarray:
        """The length of each step, in metres."""
        return np.hypot(*np.diff(self.xy))

    @functools.cached_property
    def active(self) -> np.ndarray:
        """The active seconds of each step. A step with no record is as active as the animal's average."""
        if self.activity is None:
            return self.lags
        return self.lags * np.nan_to_num(self.activity, nan=np.nanmean(self.activity))

    @functools.cached_property
    def time_weights(self) -> np.ndarray:
        """The seconds that each fix stands for: half-way to its neighbours, but not the time of a missed fix."""
        whole = self.scheduled | (self.lags <= STEADY * self.interval)
        sides = np.where(whole, self.lags, self.interval)
        weights = halves_by_fix(sides)
        weights[[0, -1]] *= 2
        return weights if weights.any() else np.ones(len(weights))

    def without_bursts(self) -> "Animal":
        """Keep only the first fix of each burst, since the others measure GPS error more than movement."""
        kept = self.starts_burst
        if kept.all():
            return self
        activity = None
        if self.activity is not None:
            active = np.diff(np.append(0, np.cumsum(self.active))[kept])
            lags = np.diff(np.append(0, np.cumsum(self.lags))[kept])
            activity = active / lags
        return replace(
            self,
            xy=self.xy[:, kept],
            times=self.times[kept],
            starts_burst=kept[kept],
            scheduled=self.scheduled[kept[1:]],
            bridged=self.bridged[kept[1:]],
            activity=activity,
        )

    def facts(self, part: np.ndarray) -> dict[str, Any]:
        """Describe the fixes that `part` marks: their number, drift, duration and interval."""
        return {
            **settling(self.xy[:, part], self.time_weights[part]).facts(),
            "duration": halves_by_fix(self.lags)[part].sum(),
            "interval": self.interval,
        }


def _column_shares(column: pd.Series) -> np.ndarray | None:
    """Read a column as shares from 0 to 1, or give None if it holds anything else, such as a sensor's counts."""
    shares = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    return shares if ((shares >= 0) & (shares <= 1))[column.notna()].all() else None


def _activity(tracks: Tracks, activity: str | bool | None) -> np.ndarray | None:
    # Once tracks are sampled, a fix's activity is no longer that of the step that leaves it.
    if activity is False or (activity is None and tracks.interval):
        return None
    if activity is None or activity is True:
        names = [name for name in tracks.fixes if str(name).lower() == "activity"]
    else:
        names = [name for name in tracks.fixes if isinstance(activity, str) and name == activity]
    for name in names:
        shares = _column_shares(tracks.fixes[name])
        if shares is not None:
            return shares
    if activity is None:
        return None
    if names:
        raise WorkbenchError(f"The activity column {names[0]!r} must hold each step's active share, from 0 to 1.")
    raise WorkbenchError(
        f"activity must be the name of a column of active shares. The tracks have {list(tracks.fixes)}."
    )


def _planes(tracks: Tracks, spans: list[tuple[int, int]]) -> list[Any]:
    """Choose each animal's CRS: the tracks' own if it is true to scale there, or else one that is."""
    if tracks.crs is None:
        return [None] * len(tracks.animals)
    sample_rows = np.array([np.linspace(start, end - 1, 9).astype(int) for start, end in spans])
    middles = np.quantile(tracks.xy[:, sample_rows], 0.5, axis=2, method="lower")
    places = tracks.replace(tracks.fixes.take(tracks.starts[:-1]).assign(x=middles[0], y=middles[1])).lon_lat
    if metric_crs([tracks.crs], *places) is tracks.crs:
        return [tracks.crs] * len(tracks.animals)
    return [metric_crs([tracks.crs], *place[:, None]) for place in places.T]


def animals(tracks: Tracks, max_gap: Duration | None = None, activity: str | bool | None = False) -> list[Animal]:
    """Check the tracks and split them into animals. `max_gap` and `activity` are as in `bridge_density`."""
    require_tracks(tracks)
    if tracks.fixes.empty:
        raise WorkbenchError("These tracks have no fixes.")
    if not np.isfinite(tracks.xy).all():
        raise WorkbenchError("Some fixes have no position. wb.read_tracks leaves such rows out.")
    gap = None if max_gap is None else tracks.lag(max_gap, "max_gap")
    schedule = tracks.schedule
    shares = _activity(tracks, activity)
    bridged = schedule.followed if gap is None else joined(tracks, gap)
    spans = list(itertools.pairwise(tracks.starts))
    planes = _planes(tracks, spans)
    intervals = np.nan_to_num(schedule.intervals, nan=1.0).tolist()
    herd = []
    for animal_id, crs, interval, (start, end) in zip(tracks.animals.index, planes, intervals, spans, strict=True):
        rows, steps = slice(start, end), slice(start, end - 1)
        xy = tracks.xy[:, rows] if crs is tracks.crs else tracks.replace(tracks.fixes[rows]).xy_in(crs)
        longest = np.diff(tracks.seconds[rows])[bridged[steps]].max(initial=FOLLOWED * interval)
        has_sensor = shares is not None and (shares[steps] > 0).any()
        animal = Animal(
            id=animal_id,
            rows=rows,
            crs=crs,
            xy=np.where(np.isfinite(xy), xy, 2e7),  # a wild fix, kept on request, that the plane cannot hold
            times=tracks.seconds[rows],
            interval=interval,
            starts_burst=schedule.leads[rows],
            scheduled=schedule.joined[steps],
            bridged=bridged[steps],
            activity=shares[steps] if shares is not None and has_sensor else None,
            max_gap=gap or float(longest),
        )
        herd.append(animal)
    return herd


def _labels(tracks: Tracks, name: str, seasonal: bool) -> pd.Series:
    if name in tracks.fixes:
        return tracks.fixes[name]
    time = tracks.fixes["time"].dt
    if name == "season":
        south = tracks.crs is not None and pd.Series(tracks.lon_lat[1]).groupby(tracks.animal).transform("median") < 0
        return pd.Series(pd.Categorical.from_codes((time.month // 3 + 2 * south) % 4, SEASONS))
    if name == "year" and seasonal:  # a season is not cut at New Year
        return time.year + (time.month == 12)
    if name in ("year", "month"):
        return getattr(time, name)
    raise WorkbenchError(f'by must be "season", "year", "month" or one of {list(tracks.fixes)}, not {name!r}.')


def _aligned_labels(tracks: Tracks, labels: pd.Series) -> pd.Series:
    if not (labels.index.is_unique and labels.index.isin(tracks.fixes.index).all()):
        raise WorkbenchError("Labels for by= must be indexed like tracks.fixes, as the modes of these same tracks are.")
    return labels.reindex(tracks.fixes.index)


class Parts:
    """The split of tracks by season, year, month or columns. A fix with a blank label is in no part."""

    def __init__(self, tracks: Tracks, by: Split) -> None:
        self.crs = tracks.crs
        self.files = tracks.reading.files
        splits = []
        if isinstance(by, pd.Series):
            splits = [by]
        elif by is not None:
            splits = several(by)
        names = []
        given_labels = {}
        for split in splits:
            if isinstance(split, pd.Series):
                names.append(str(split.name or "part"))
                given_labels[names[-1]] = _aligned_labels(tracks, split)
            else:
                names.append(str(split))
        self.names = list(dict.fromkeys(["id", *names]))
        seasonal = "season" in names and "season" not in tracks.fixes
        self.labels = pd.DataFrame(
            {
                name: given_labels[name] if name in given_labels else _labels(tracks, name, seasonal)
                for name in self.names[1:]
            }
        )
        self.count = len(tracks.animals)
        if len(self.names) == 1:
            return
        if self.labels.dropna().empty:
            raise WorkbenchError(f"No fix has a value of {self.names[1:]}.")
        self.count = len(self.labels.assign(id=tracks.animal).drop_duplicates())
        if self.count > MAX_PARTS:
            raise WorkbenchError(
                f"by={self.names[1:]} makes {self.count:,} parts, past the limit of {MAX_PARTS:,}. "
                "Group its values first."
            )

    def of(self, animal: Animal) -> Iterator[tuple[Any, np.ndarray]]:
        """Yield the key of each of an animal's parts, and a mask of the fixes in it."""
        if len(self.names) == 1:
            yield animal.id, np.ones(len(animal.times), bool)
            return
        for key, rows in self.labels[animal.rows].groupby(self.names[1:], observed=True):
            part = np.zeros(len(animal.times), bool)
            part[rows.index - animal.rows.start] = True
            yield (animal.id, *(label.item() if isinstance(label, np.generic) else label for label in key)), part


def index_of(keys: Sequence[Any], names: Sequence[str]) -> pd.Index:
    """Make a table's index from ids, or from tuples of an id and labels."""
    return pd.MultiIndex.from_tuples(keys, names=names) if len(names) > 1 else pd.Index(keys, name=names[0])
