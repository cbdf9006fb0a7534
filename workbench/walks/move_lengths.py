"""Moves between significant turns, and the plots' numbers that make them look scale-free."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench.paths.steps_and_turns import step_rows, steps
from workbench.tracks import Tracks
from workbench.utils.errors import WorkbenchError, number
from workbench.utils.units import Duration, metres, numbers
from workbench.walks.walk import Walk

FEWEST_MOVES, FEWEST_LENGTHS = 10, 5  # to fit; and how many of them must differ
DIGITS = 1e-9  # lengths that differ by a smaller share are one length
PILE = 8  # so many moves tied for shortest are no accident
BINS_PER_DECADE = 6
LONG_MOVES, AROUND = 100, 8  # moves, and steps before and after each, that show whether moves are cut short


class Blur(NamedTuple):
    """How far a collar's fixes fall short of showing where moves really begin and end."""

    step: float  # m, the median step between fixes
    carrying_on: float  # the mean cosine between the courses before and after a long move; 0 if its ends are real turns


def _carrying_on(tracks: Tracks, start: np.ndarray, end: np.ndarray) -> float:
    """Of the moves between these fixes. Their own ends are left out, as position error there made the turns."""
    inside = (start - AROUND > tracks.starts[tracks.animal[start]]) & (
        end + AROUND + 1 < tracks.starts[tracks.animal[end] + 1]
    )
    start, end = start[inside], end[inside]
    before = tracks.geodesics(start - AROUND - 1, start - 1)[2]
    after = tracks.geodesics(end + 1, end + AROUND + 1)[1]
    return float(np.cos(after - before).mean()) if inside.any() else 0.0


def moves(tracks: Tracks, min_turn: float = math.pi / 6, max_gap: Duration | None = None) -> pd.DataFrame:
    """Cut tracks into moves by the naive rule: a move ends at a sharp turn, a pause or a gap.

    Parameters
    ----------
    tracks
        Any tracks.
    min_turn
        A turn of more than this ends a move, in radians.
    max_gap
        The longest step that is no gap, as in `paths.steps`.

    Returns
    -------
    DataFrame
        Each move's id, time, `length` (m, from end to end), `duration` (s) and count of `steps`. Unless the tracks
        are a simulated walk's own turning points, `attrs["blur"]` tells `fit_move_lengths` how they were observed.
    """
    threshold = number(min_turn, "min_turn, in radians,", 0, math.pi)
    table = steps(tracks, max_gap).dropna(subset="heading")
    first = np.flatnonzero(~(table["turn"].abs() <= threshold + DIGITS))
    counts = np.diff(first, append=len(table))
    starts, ends = step_rows(tracks, max_gap)  # which pass over the later fixes of a burst
    start, end = table.index.to_numpy()[first], ends[np.searchsorted(starts, table.index[first + counts - 1])]
    length, duration = tracks.geodesics(start, end)[0], tracks.seconds[end] - tracks.seconds[start]
    found = table[["id", "time"]].take(first).assign(length=length, duration=duration, steps=counts)
    if len(found) and not isinstance(tracks, Walk):
        longest = np.argsort(length)[-LONG_MOVES:]
        blur = Blur(float(table["length"].median()), _carrying_on(tracks, start[longest], end[longest]))
        found.attrs["blur"] = blur._asdict()  # which pandas can save
    return found


@dataclass(frozen=True)
class Sample:
    """The lengths in range, which every model and figure then shares."""

    lengths: np.ndarray  # distinct, and rising
    counts: np.ndarray
    low: float  # where the range starts
    unit: float  # what the lengths were rounded to, or 0
    notes: tuple[str, ...] = ()

    @property
    def high(self) -> float:
        return float(self.lengths[-1] + self.unit / 2)

    @classmethod
    def of(cls, lengths: Any, min_length: float | None) -> "Sample":
        given, notes = _numbers(lengths), []
        if zeros := int((given == 0).sum()):
            notes.append(f"{zeros:,} of {len(given):,} lengths are zero. They are pauses, not moves, and are left out.")
        given = np.sort(given[given > 0])
        first = np.flatnonzero(np.diff(given, prepend=0) > DIGITS * given)
        distinct, counts = given[first], np.diff(first, append=len(given))
        low = given.min(initial=np.inf) if min_length is None else metres(min_length, "min_length")
        unit = _unit(distinct, counts)
        if unit:  # a rounded length stands for an interval, and one that the range cuts is only partly filled
            low = distinct[0] + unit * (math.ceil((low - distinct[0]) / unit + 0.5 - 1e-6) - 0.5)
            notes.append(
                f"The lengths are rounded to {unit:.6g} m, so each is fitted as an interval. The first whole one "
                f"starts at {low:.6g} m, and {counts[distinct < low].sum():,} shorter moves are left out."
            )
        elif min_length is None and len(distinct) > FEWEST_LENGTHS and counts[0] >= PILE:
            low = distinct[:2].mean()  # a pile on the range's very edge rewards whichever model is steepest there
            notes.append(
                f"{counts[0]:,} moves tie for shortest, as when positions are rounded. They are left out, and the "
                f"range starts at {low:.6g} m. Give a min_length several times the positions' precision."
            )
        kept = distinct >= low * (1 - DIGITS)
        if counts[kept].sum() < FEWEST_MOVES or kept.sum() < FEWEST_LENGTHS:
            raise WorkbenchError(
                f"It takes {FEWEST_MOVES} moves, of {FEWEST_LENGTHS} different lengths, to tell distributions apart. "
                f"Of the {len(given) + zeros:,} given, {counts[kept].sum():,} are above zero and in range, and they "
                f"have {kept.sum():,} different length{'s' * int(kept.sum() != 1)}."
            )
        return cls(distinct[kept], counts[kept], float(min(low, distinct[kept][0])), unit, tuple(notes))

    def edges(self, wanted: np.ndarray) -> np.ndarray:
        """Edges for bins that cover the range, moved where need be so that none cuts a rounded length's interval."""
        if self.unit:
            wanted = self.low + self.unit * np.rint((wanted - self.low) / self.unit)
        return np.r_[self.low, np.unique(wanted[(wanted > self.low) & (wanted < self.lengths[-1])]), self.high]


def _numbers(lengths: Any) -> np.ndarray:
    if isinstance(lengths, pd.DataFrame) and "length" in lengths:
        lengths = lengths["length"]
    if (values := numbers(lengths, "lengths")).ndim != 1:
        raise WorkbenchError("lengths must be a list of metres, or the table from wb.walks.moves(tracks).")
    if (bad := values[~(np.isfinite(values) & (values >= 0))]).size:
        raise WorkbenchError(f"{len(bad):,} lengths are negative, missing or infinite, such as {bad[0]}. Drop them.")
    return values


def _unit(distinct: np.ndarray, counts: np.ndarray) -> float:
    """Lengths are taken as rounded if some are tied, and all lie on one ladder."""
    if len(distinct) < 3 or counts.max() == 1:
        return 0.0
    unit = np.diff(distinct).min()
    rungs = np.diff(distinct) / unit
    near = rungs[rungs < 100]  # wider gaps magnify the unit's own error
    return float(unit) if len(near) > 2 and np.abs(near - np.rint(near)).max() < 0.01 else 0.0


def move_frequency(lengths: Any, min_length: float | None = None) -> pd.DataFrame:
    """In bins of equal width on a log scale: the `length` at the middle, the `moves`, and their `density` per metre."""
    sample = Sample.of(lengths, min_length)
    bins = min(60, max(4, math.ceil(BINS_PER_DECADE * math.log10(sample.high / sample.low))))
    edges = sample.edges(np.geomspace(sample.low, sample.high, bins + 1))
    counts = np.histogram(sample.lengths, edges, weights=sample.counts)[0]
    table = {"length": np.sqrt(edges[:-1] * edges[1:]), "from": edges[:-1], "to": edges[1:], "moves": counts}
    return pd.DataFrame(table | {"density": counts / counts.sum() / np.diff(edges)})


def move_survival(lengths: Any, min_length: float | None = None) -> pd.DataFrame:
    """`survival`, the share of moves that are at least each `length`."""
    sample = Sample.of(lengths, min_length)
    survival = sample.counts[::-1].cumsum()[::-1] / sample.counts.sum()
    return pd.DataFrame({"length": sample.lengths - sample.unit / 2, "survival": survival})


def naive_exponents(lengths: Any, min_length: float | None = None) -> pd.DataFrame:
    """The trap: `mu` and `r_squared` of a straight line through each log-log plot. Neither shows a Lévy walk."""
    frequency, survival = move_frequency(lengths, min_length).query("moves > 0"), move_survival(lengths, min_length)
    rows = {}
    for name, table, column, offset in ("frequency", frequency, "density", 0), ("survival", survival, "survival", 1):
        x, y = np.log(table["length"]), np.log(table[column])
        slope, intercept = np.polyfit(x, y, 1)
        rows[name] = {"mu": offset - slope, "r_squared": x.corr(y) ** 2, "slope": slope, "intercept": intercept}
    return pd.DataFrame(rows).T.rename_axis("plot")
