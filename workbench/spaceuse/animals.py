"""Each animal's track as the estimators need it: in a true plane, with its schedule, its gaps and its parts."""

import functools
import itertools
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError, one_of
from workbench.paths.stepping import joined, rounded
from workbench.proj import metric_crs
from workbench.spaceuse.settling import drift
from workbench.tracks import Tracks
from workbench.tracks.screening import on_the_animal
from workbench.tracks.tracks import require_tracks
from workbench.units import Duration, several

Split: TypeAlias = str | pd.Series | Sequence[str | pd.Series] | None
GAP = 3.5  # usual intervals: two missed fixes in a row are bridged, and three are not
BURST = 10  # times as quick as the usual interval
LONGEST_SCHEDULE = 43_200  # s; between bouts of far quicker fixes, a longer lag is a collar switched off
WILD, WILD_METRES = 10, 5000  # times as far out as 98% of the fixes, and at least this far
SPIKE, SPIKE_METRES = 5, 1000  # times as long as the steps of 98% of the time, and at least this long
SEASONS = np.array(["winter", "spring", "summer", "autumn"])


def quantile(values: np.ndarray, share: float, weights: np.ndarray) -> float:
    """Weighted, and 0 of nothing."""
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf")) if weights.any() else 0.0


def by_time(weights: str) -> bool:
    return one_of(weights, "weights", ("time", "equal")) == "time"


def around(sides: np.ndarray, end: float = 0) -> np.ndarray:
    """For each fix, half of what the steps on either side of it have. Beyond the track's ends lies `end`."""
    padded = np.concatenate([[end], sides, [end]])
    return (padded[:-1] + padded[1:]) / 2


@dataclass(frozen=True, eq=False)
class Animal:
    id: Hashable
    rows: slice  # of the tracks' fixes
    crs: Any
    xy: np.ndarray  # [x or y, fix]
    times: np.ndarray
    scheduled: np.ndarray  # by step: no fix was missed
    activity: np.ndarray | None  # by step: its active share, or NaN
    gap_asked: float | None
    still_since: Any  # the start of a stationary ending, if the reader found one
    off_animal: int  # fixes left out at its ends

    @functools.cached_property
    def lags(self) -> np.ndarray:
        return np.diff(self.times)

    @functools.cached_property
    def lengths(self) -> np.ndarray:
        return np.hypot(*np.diff(self.xy))

    @functools.cached_property
    def active(self) -> np.ndarray:
        """Each step's seconds of activity. One with no record is as active as the animal's average."""
        if self.activity is None:
            return self.lags
        return self.lags * np.nan_to_num(self.activity, nan=np.nanmean(self.activity))

    @functools.cached_property
    def interval(self) -> float:
        """The recurring lag that covers the most time, so neither bursts nor gaps set it. 1 s if there is none."""
        lags = self.lags[self.lags > 0]
        if not len(lags):
            return 1.0
        lags = lags[lags <= max(LONGEST_SCHEDULE, 5 * np.quantile(lags, 0.5, method="lower"))]
        kind = np.rint(4 * np.log2(lags / lags.min())).astype(int)
        counts = np.bincount(kind)
        commonest = np.argmax(np.bincount(kind, lags) * (counts >= min(5, counts.max())))
        return float(rounded(np.median(lags[kind == commonest], keepdims=True))[0])

    @functools.cached_property
    def max_gap(self) -> float:
        return self.gap_asked or max(GAP * self.interval, self.lags[self.scheduled].max(initial=0))

    def _spikes(self) -> np.ndarray:
        """Fixes that are reached by a leap far beyond the animal's other steps, and left by a leap back."""
        spikes, followed = np.zeros(len(self.times), bool), self.lags <= self.max_gap
        leap = np.minimum(self.lengths[:-1], self.lengths[1:]) * followed[:-1] * followed[1:]
        if (leap > SPIKE_METRES).any():
            least = max(SPIKE * quantile(self.lengths, 0.98, self.lags * followed), SPIKE_METRES)
            spikes[1:-1] = leap > np.maximum(least, SPIKE * np.hypot(*(self.xy[:, 2:] - self.xy[:, :-2])))
        return spikes

    @functools.cached_property
    def wild(self) -> np.ndarray:
        """Spikes, and fixes that lie, one or two at a time, far beyond all the rest."""
        out = np.hypot(*(self.xy - np.median(self.xy, axis=1, keepdims=True)))
        far = out > max(WILD * np.quantile(out, max(0.5, min(0.98, 1 - 2 / len(out))), method="lower"), WILD_METRES)
        run = np.cumsum(~far)
        return far & (np.bincount(run, far)[run] <= 2) | self._spikes()

    @functools.cached_property
    def bridged(self) -> np.ndarray:
        return (self.lags <= self.max_gap) & ~self.wild[:-1] & ~self.wild[1:]

    @functools.cached_property
    def stands_for(self) -> np.ndarray:
        """Each fix's seconds: half-way to its neighbours, but not into the time of a missed fix."""
        whole = self.scheduled | (self.lags <= 1.5 * self.interval)
        sides = np.where(whole, self.lags, self.interval)
        weights = around(sides)
        weights[[0, -1]] *= 2
        return weights if weights.any() else np.ones(len(weights))

    def without_bursts(self) -> "Animal":
        """Only the first of each run of far quicker fixes, which would measure GPS error more than movement."""
        kept = np.append(True, self.lags >= self.interval / BURST)
        if kept.all():
            return self
        active, lags = (np.diff(np.append(0, np.cumsum(each))[kept]) for each in (self.active, self.lags))
        steps: Any = {
            "scheduled": self.scheduled[kept[1:]],
            "activity": None if self.activity is None else active / lags,
        }
        return replace(self, xy=self.xy[:, kept], times=self.times[kept], gap_asked=self.max_gap, **steps)

    def facts(self, part: np.ndarray) -> dict[str, Any]:
        """Of the fixes in a part of the track."""
        return {
            "drift": drift(self.xy[:, part], self.stands_for[part]),
            "fixes": int(part.sum()),
            "duration": around(self.lags)[part].sum(),
            "interval": self.interval,
        }

    def notes(self, part: np.ndarray) -> list[str]:
        count = self.wild[part].sum()
        notes = [f"{count} wild fix{'es' * int(count > 1)} kept, but not bridged or used for smoothing"] * bool(count)
        if self.off_animal:
            notes.append(
                f"left out as off the animal: {self.off_animal:,} of the first or last fixes, over 100 km away"
            )
        if pd.notna(self.still_since) and self.times[part][-1] > self.still_since.timestamp():
            notes.append(f"stationary since {self.still_since:%Y-%m-%d}, perhaps a dropped collar")
        return notes


def _shares(column: pd.Series) -> np.ndarray | None:
    """None if it holds anything else, such as a sensor's counts."""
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


def _deployments(tracks: Tracks) -> list[tuple[int, int]]:
    """Each animal's first row and the end. A collar's tests in a far workshop are no part of a range, nor a meeting."""
    spans = list(itertools.pairwise(tracks.starts))
    if tracks.reading.simulated:  # its leaps are its own
        return spans
    kept = [on_the_animal(tracks.points[start:end]) for start, end in spans]
    return [(start + own.start, start + own.stop) for (start, _), own in zip(spans, kept, strict=True)]


def _planes(tracks: Tracks, spans: list[tuple[int, int]]) -> list[Any]:
    """For each animal, the tracks' CRS if it is true to scale where the animal lives, or else one that is."""
    if tracks.crs is None:
        return [None] * len(tracks.animals)
    some = np.array([np.linspace(start, end - 1, 9).astype(int) for start, end in spans])
    middles = np.quantile(tracks.xy[:, some], 0.5, axis=2, method="lower")
    places = tracks.replace(tracks.fixes.take(tracks.starts[:-1]).assign(x=middles[0], y=middles[1])).lon_lat
    if metric_crs([tracks.crs], *places) is tracks.crs:
        return [tracks.crs] * len(tracks.animals)
    return [metric_crs([tracks.crs], *place[:, None]) for place in places.T]


def animals(tracks: Tracks, max_gap: Duration | None = None, activity: str | bool | None = False) -> list[Animal]:
    require_tracks(tracks)
    if tracks.fixes.empty:
        raise WorkbenchError("These tracks have no fixes.")
    if not np.isfinite(tracks.xy).all():
        raise WorkbenchError("Some fixes have no position. wb.read_tracks leaves such rows out.")
    gap = None if max_gap is None else tracks.lag(max_gap, "max_gap")
    scheduled, shares, found = joined(tracks), _activity(tracks, activity), []
    still, spans = tracks.animals.get("stationary_since", {}), _deployments(tracks)
    for (one, count), crs, (start, end) in zip(
        tracks.animals["fixes"].items(), _planes(tracks, spans), spans, strict=True
    ):
        rows, steps = slice(start, end), slice(start, end - 1)
        xy = tracks.xy[:, rows] if crs is tracks.crs else tracks.replace(tracks.fixes[rows]).xy_in(crs)
        xy = np.where(np.isfinite(xy), xy, 2e7)  # a wild fix that the plane cannot hold
        own = shares[steps] if shares is not None and (shares[steps] > 0).any() else None  # or it had no sensor
        facts = gap, still.get(one), count - (end - start)
        found.append(Animal(one, rows, crs, xy, tracks.seconds[rows], scheduled[steps], own, *facts))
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
        self.crs = tracks.crs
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
        """Each part's key, and which of the animal's fixes are in it."""
        if len(self.names) == 1:
            yield animal.id, np.ones(len(animal.times), bool)
            return
        for key, rows in self.labels[animal.rows].groupby(self.names[1:], observed=True):
            part = np.zeros(len(animal.times), bool)
            part[rows.index - animal.rows.start] = True
            yield (animal.id, *(one.item() if isinstance(one, np.generic) else one for one in key)), part


def index_of(keys: Sequence[Any], names: Sequence[str]) -> pd.Index:
    return pd.MultiIndex.from_tuples(keys, names=names) if len(names) > 1 else pd.Index(keys, name=names[0])
