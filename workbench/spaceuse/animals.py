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
SEASONS = np.array(["winter", "spring", "summer", "autumn"])


def quantile(values: np.ndarray, share: float, weights: np.ndarray) -> float:
    """Compute a weighted quantile, which is 0 if nothing has any weight."""
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf")) if weights.any() else 0.0


def by_time(weights: str) -> bool:
    """Check the argument `weights`, and tell whether it asks for weights by time."""
    return one_of(weights, "weights", ("time", "equal")) == "time"


def around(sides: np.ndarray, end: float = 0) -> np.ndarray:
    """Give each fix half of the values of the steps on either side of it."""
    padded = np.concatenate([[end], sides, [end]])
    return (padded[:-1] + padded[1:]) / 2


@dataclass(frozen=True, eq=False)
class Animal:
    """One animal's fixes in a plane that is true to scale, with what is known of each step."""

    id: Hashable
    rows: slice  # of the tracks' fixes
    crs: Any
    xy: np.ndarray  # [x or y, fix]
    times: np.ndarray
    interval: float  # its own, in seconds; 1 if it has none
    leads: np.ndarray  # by fix: it is not a later one of a burst
    scheduled: np.ndarray  # by step: no fix was missed
    bridged: np.ndarray  # by step: it is no gap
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
    def stands_for(self) -> np.ndarray:
        """The seconds that each fix stands for: half-way to its neighbours, but not the time of a missed fix."""
        whole = self.scheduled | (self.lags <= STEADY * self.interval)
        sides = np.where(whole, self.lags, self.interval)
        weights = around(sides)
        weights[[0, -1]] *= 2
        return weights if weights.any() else np.ones(len(weights))

    def without_bursts(self) -> "Animal":
        """Keep only the first fix of each burst, since the others measure GPS error more than movement."""
        kept = self.leads
        if kept.all():
            return self
        active, lags = (np.diff(np.append(0, np.cumsum(each))[kept]) for each in (self.active, self.lags))
        steps: Any = {
            "scheduled": self.scheduled[kept[1:]],
            "bridged": self.bridged[kept[1:]],
            "activity": None if self.activity is None else active / lags,
        }
        return replace(self, xy=self.xy[:, kept], times=self.times[kept], leads=kept[kept], **steps)

    def facts(self, part: np.ndarray) -> dict[str, Any]:
        """Describe the fixes that `part` marks: their number, drift, duration and interval."""
        return {
            **settling(self.xy[:, part], self.stands_for[part]).facts(),
            "duration": around(self.lags)[part].sum(),
            "interval": self.interval,
        }


def _shares(column: pd.Series) -> np.ndarray | None:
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
    shares = next((found for name in names if (found := _shares(tracks.fixes[name])) is not None), None)
    if shares is not None or activity is None:
        return shares
    if names:
        raise WorkbenchError(f"{names[0]!r} must hold the active share of the step that leaves each fix, from 0 to 1.")
    raise WorkbenchError(
        f"activity must be the name of a column of active shares. The tracks have {list(tracks.fixes)}."
    )


def _planes(tracks: Tracks, spans: list[tuple[int, int]]) -> list[Any]:
    """Choose each animal's CRS: the tracks' own if it is true to scale there, or else one that is."""
    if tracks.crs is None:
        return [None] * len(tracks.animals)
    some = np.array([np.linspace(start, end - 1, 9).astype(int) for start, end in spans])
    middles = np.quantile(tracks.xy[:, some], 0.5, axis=2, method="lower")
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
    schedule, shares, found = tracks.schedule, _activity(tracks, activity), []
    bridged = schedule.followed if gap is None else joined(tracks, gap)
    spans, intervals = list(itertools.pairwise(tracks.starts)), np.nan_to_num(schedule.intervals, nan=1.0).tolist()
    for one, crs, interval, (start, end) in zip(
        tracks.animals.index, _planes(tracks, spans), intervals, spans, strict=True
    ):
        rows, steps = slice(start, end), slice(start, end - 1)
        xy = tracks.xy[:, rows] if crs is tracks.crs else tracks.replace(tracks.fixes[rows]).xy_in(crs)
        longest = np.diff(tracks.seconds[rows])[bridged[steps]].max(initial=FOLLOWED * interval)
        has_sensor = shares is not None and (shares[steps] > 0).any()
        animal = Animal(
            id=one,
            rows=rows,
            crs=crs,
            xy=np.where(np.isfinite(xy), xy, 2e7),  # a wild fix, kept on request, that the plane cannot hold
            times=tracks.seconds[rows],
            interval=interval,
            leads=schedule.leads[rows],
            scheduled=schedule.joined[steps],
            bridged=bridged[steps],
            activity=shares[steps] if shares is not None and has_sensor else None,
            max_gap=gap or float(longest),
        )
        found.append(animal)
    return found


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


def _by_fix(tracks: Tracks, labels: pd.Series) -> pd.Series:
    if not (labels.index.is_unique and labels.index.isin(tracks.fixes.index).all()):
        raise WorkbenchError("Labels for by= must be indexed like tracks.fixes, as the modes of these same tracks are.")
    return labels.reindex(tracks.fixes.index)


class Parts:
    """The split of tracks by season, year, month or columns. A fix with a blank label is in no part."""

    def __init__(self, tracks: Tracks, by: Split) -> None:
        self.crs, self.files = tracks.crs, tracks.reading.files
        asked = [] if by is None else [by] if isinstance(by, pd.Series) else several(by)
        names = [str(one.name or "part") if isinstance(one, pd.Series) else str(one) for one in asked]
        own = {name: _by_fix(tracks, one) for name, one in zip(names, asked, strict=True) if isinstance(one, pd.Series)}
        self.names, seasonal = list(dict.fromkeys(["id", *names])), "season" in names and "season" not in tracks.fixes
        labels = {name: own[name] if name in own else _labels(tracks, name, seasonal) for name in self.names[1:]}
        self.labels = pd.DataFrame(labels)
        if len(self.names) > 1 and self.labels.dropna().empty:
            raise WorkbenchError(f"No fix has a value of {self.names[1:]}.")
        if len(self.names) > 1 and (count := len(self.labels.assign(id=tracks.animal).drop_duplicates())) > 20_000:
            raise WorkbenchError(
                f"by={self.names[1:]} makes {count:,} parts, past the limit of 20,000. Group its values first."
            )
        self.count = count if len(self.names) > 1 else len(tracks.animals)

    def of(self, animal: Animal) -> Iterator[tuple[Any, np.ndarray]]:
        """Yield the key of each of an animal's parts, and a mask of the fixes in it."""
        if len(self.names) == 1:
            yield animal.id, np.ones(len(animal.times), bool)
            return
        for key, rows in self.labels[animal.rows].groupby(self.names[1:], observed=True):
            part = np.zeros(len(animal.times), bool)
            part[rows.index - animal.rows.start] = True
            yield (animal.id, *(one.item() if isinstance(one, np.generic) else one for one in key)), part


def index_of(keys: Sequence[Any], names: Sequence[str]) -> pd.Index:
    """Make a table's index from ids, or from tuples of an id and labels."""
    return pd.MultiIndex.from_tuples(keys, names=names) if len(names) > 1 else pd.Index(keys, name=names[0])
