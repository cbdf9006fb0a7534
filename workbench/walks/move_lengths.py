"""Cutting tracks into moves at significant turns, and tabulating their lengths for log-log plots."""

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

MIN_MOVES = 10  # to fit
MIN_DISTINCT_LENGTHS = 5
TOLERANCE = 1e-9  # lengths that differ by a smaller share are one length
MANY_TIES = 8  # so many moves tied for shortest are no accident
BINS_PER_DECADE = 6
LONG_MOVES = 100  # so many of the longest show whether moves are cut short
CONTEXT_STEPS = 8  # before and after each of them


class CollarBlur(NamedTuple):
    """How far a collar's fixes fall short of showing where moves really begin and end."""

    step: float  # m, the median step between fixes
    persistence: float  # the mean cosine between the courses before and after a long move; 0 if its ends are real turns


def _persistence(tracks: Tracks, start: np.ndarray, end: np.ndarray) -> float:
    """Measure how far courses hold across moves, leaving out their ends, where position error made the turns."""
    has_room_before = start - CONTEXT_STEPS > tracks.starts[tracks.animal[start]]
    has_room_after = end + CONTEXT_STEPS + 1 < tracks.starts[tracks.animal[end] + 1]
    inside = has_room_before & has_room_after
    start, end = start[inside], end[inside]
    before = tracks.geodesics(start - CONTEXT_STEPS - 1, start - 1)[2]
    after = tracks.geodesics(end + 1, end + CONTEXT_STEPS + 1)[1]
    return float(np.cos(after - before).mean()) if inside.any() else 0.0


def moves(tracks: Tracks, min_turn: float = math.pi / 6, max_gap: Duration | None = None) -> pd.DataFrame:
    """Cut tracks into moves by the naive rule, in which a move ends at a sharp turn, a pause or a gap.

    Parameters
    ----------
    tracks : Tracks
        The tracks of collars, of elk or of a simulated walk.
    min_turn : float, default pi / 6
        A turn of more than this ends a move, in radians. With 0, a simulated walk gives its own moves.
    max_gap : duration, optional
        The longest step that is no gap, as in `wb.paths.steps`. By default it follows the collar's schedule.

    Returns
    -------
    pandas.DataFrame
        A row for each move, with `id`, the `time` at which it starts, `length` (m, from end to end), `duration` (s) and
        its count of `steps`. Unless the tracks are a whole simulated walk, ``attrs["blur"]`` tells `fit_move_lengths`
        how they were observed.

    References
    ----------
    Benhamou (2007). How many animals really do the Lévy walk? Ecology 88, 1962–1969.

    Examples
    --------
    >>> moves = wb.walks.moves(wb.walks.composite(walkers=1, steps=500, seed=1))
    >>> list(moves.columns)
    ['id', 'time', 'length', 'duration', 'steps']
    """
    threshold = number(min_turn, "min_turn, in radians,", 0, math.pi)
    table = steps(tracks, max_gap).dropna(subset="heading")
    first = np.flatnonzero(~(table["turn"].abs() <= threshold + TOLERANCE))
    counts = np.diff(first, append=len(table))
    starts, ends = step_rows(tracks, max_gap)  # which pass over the later fixes of a burst
    start = table.index.to_numpy()[first]
    end = ends[np.searchsorted(starts, table.index[first + counts - 1])]
    length = tracks.geodesics(start, end)[0]
    duration = tracks.seconds[end] - tracks.seconds[start]
    result = table[["id", "time"]].take(first).assign(length=length, duration=duration, steps=counts)
    if len(result) and not isinstance(tracks, Walk):
        longest = np.argsort(length)[-LONG_MOVES:]
        blur = CollarBlur(float(table["length"].median()), _persistence(tracks, start[longest], end[longest]))
        result.attrs["blur"] = blur._asdict()  # which pandas can save
    return result


@dataclass(frozen=True)
class Sample:
    """The move lengths that are in range, which every model and figure then shares."""

    lengths: np.ndarray  # distinct, and rising
    counts: np.ndarray
    low: float  # where the range starts
    unit: float  # what the lengths were rounded to, or 0
    notes: tuple[str, ...] = ()

    @property
    def high(self) -> float:
        """The end of the range, in metres."""
        return float(self.lengths[-1] + self.unit / 2)

    @classmethod
    def from_lengths(cls, lengths: Any, min_length: float | None) -> "Sample":
        """Check a user's lengths, choose their range, and note any zeros, rounding or ties."""
        values = _checked_lengths(lengths)
        notes = []
        if zeros := int((values == 0).sum()):
            notes.append(
                f"{zeros:,} of {len(values):,} lengths are zero. They are pauses, not moves, and are left out."
            )
        values = np.sort(values[values > 0])
        first = np.flatnonzero(np.diff(values, prepend=0) > TOLERANCE * values)
        distinct = values[first]
        counts = np.diff(first, append=len(values))
        low = values.min(initial=np.inf) if min_length is None else metres(min_length, "min_length")
        unit = _rounding_unit(distinct, counts)
        if unit:  # a rounded length stands for an interval, and one that the range cuts is only partly filled
            low = distinct[0] + unit * (math.ceil((low - distinct[0]) / unit + 0.5 - 1e-6) - 0.5)
            notes.append(
                f"The lengths are rounded to {unit:.6g} m, so each is fitted as an interval. The first whole one "
                f"starts at {low:.6g} m, and {counts[distinct < low].sum():,} shorter moves are left out."
            )
        elif min_length is None and len(distinct) > MIN_DISTINCT_LENGTHS and counts[0] >= MANY_TIES:
            low = distinct[:2].mean()  # a pile on the range's very edge rewards whichever model is steepest there
            notes.append(
                f"{counts[0]:,} moves tie for shortest, as when positions are rounded. They are left out, and the "
                f"range starts at {low:.6g} m. Give a min_length several times the positions' precision."
            )
        kept = distinct >= low * (1 - TOLERANCE)
        if counts[kept].sum() < MIN_MOVES or kept.sum() < MIN_DISTINCT_LENGTHS:
            noun = "length" if kept.sum() == 1 else "lengths"
            raise WorkbenchError(
                f"It takes {MIN_MOVES} moves, of {MIN_DISTINCT_LENGTHS} different lengths, to tell distributions "
                f"apart. Of the {len(values) + zeros:,} given, {counts[kept].sum():,} are above zero and in range, "
                f"and they have {kept.sum():,} different {noun}."
            )
        return cls(distinct[kept], counts[kept], float(min(low, distinct[kept][0])), unit, tuple(notes))

    def edges(self, wanted: np.ndarray) -> np.ndarray:
        """Give edges of bins that cover the range, moved so that none cuts a rounded length's interval."""
        if self.unit:
            wanted = self.low + self.unit * np.rint((wanted - self.low) / self.unit)
        return np.r_[self.low, np.unique(wanted[(wanted > self.low) & (wanted < self.lengths[-1])]), self.high]


def _checked_lengths(lengths: Any) -> np.ndarray:
    if isinstance(lengths, pd.DataFrame) and "length" in lengths:
        lengths = lengths["length"]
    if (values := numbers(lengths, "lengths")).ndim != 1:
        raise WorkbenchError("lengths must be a list of metres, or the table from wb.walks.moves(tracks).")
    if (bad := values[~(np.isfinite(values) & (values >= 0))]).size:
        raise WorkbenchError(f"{len(bad):,} lengths are negative, missing or infinite, such as {bad[0]}. Drop them.")
    return values


def _rounding_unit(distinct: np.ndarray, counts: np.ndarray) -> float:
    """Find what the lengths were rounded to, if some are tied and all differ by multiples of it, or else 0."""
    if len(distinct) < 3 or counts.max() == 1:
        return 0.0
    unit = np.diff(distinct).min()
    multiples = np.diff(distinct) / unit
    near = multiples[multiples < 100]  # wider gaps magnify the unit's own error
    return float(unit) if len(near) > 2 and np.abs(near - np.rint(near)).max() < 0.01 else 0.0


def move_frequency(lengths: Any, min_length: float | None = None) -> pd.DataFrame:
    """Count moves in bins of length that are equally wide on a log scale.

    Parameters
    ----------
    lengths : array of float, or pandas.DataFrame
        The lengths of moves in metres, or the table from `wb.walks.moves`.
    min_length : float, optional
        The shortest length to use, in metres. By default the range starts at the shortest move.

    Returns
    -------
    pandas.DataFrame
        A row for each bin, with its geometric middle `length` and its edges `from` and `to` (all m), its count of
        `moves`, and their `density`, as a share of all moves per metre.

    Examples
    --------
    >>> int(wb.walks.move_frequency([1.2, 1.5, 2.1, 2.9, 3.3, 4.7, 8.0, 13.0, 29.0, 95.0])["moves"].sum())
    10
    """
    sample = Sample.from_lengths(lengths, min_length)
    bins = min(60, max(4, math.ceil(BINS_PER_DECADE * math.log10(sample.high / sample.low))))
    edges = sample.edges(np.geomspace(sample.low, sample.high, bins + 1))
    counts = np.histogram(sample.lengths, edges, weights=sample.counts)[0]
    table = {"length": np.sqrt(edges[:-1] * edges[1:]), "from": edges[:-1], "to": edges[1:], "moves": counts}
    return pd.DataFrame(table | {"density": counts / counts.sum() / np.diff(edges)})


def move_survival(lengths: Any, min_length: float | None = None) -> pd.DataFrame:
    """Compute the share of moves that are at least as long as each length.

    Parameters
    ----------
    lengths : array of float, or pandas.DataFrame
        The lengths of moves in metres, or the table from `wb.walks.moves`.
    min_length : float, optional
        The shortest length to use, in metres. By default the range starts at the shortest move.

    Returns
    -------
    pandas.DataFrame
        A row for each different `length` (m), with its `survival`, which falls from 1.

    Examples
    --------
    >>> moves = wb.walks.moves(wb.walks.composite(walkers=1, steps=500, seed=1))
    >>> float(wb.walks.move_survival(moves)["survival"].iloc[0])
    1.0
    """
    sample = Sample.from_lengths(lengths, min_length)
    survival = sample.counts[::-1].cumsum()[::-1] / sample.counts.sum()
    return pd.DataFrame({"length": sample.lengths - sample.unit / 2, "survival": survival})


def naive_exponents(lengths: Any, min_length: float | None = None) -> pd.DataFrame:
    """Estimate a Lévy exponent from a straight line through each log-log plot of move lengths.

    This method is here to show how it misleads: a composite walk also gives a nearly straight line. Use
    `fit_move_lengths` to tell the two apart.

    Parameters
    ----------
    lengths : array of float, or pandas.DataFrame
        The lengths of moves in metres, or the table from `wb.walks.moves`.
    min_length : float, optional
        The shortest length to use, in metres. By default the range starts at the shortest move.

    Returns
    -------
    pandas.DataFrame
        For the "frequency" plot and the "survival" plot: the exponent `mu`, and the line's `r_squared`, `slope` and
        `intercept`, in natural logs.

    References
    ----------
    Benhamou (2007). How many animals really do the Lévy walk? Ecology 88, 1962–1969.

    Edwards and others (2007). Revisiting Lévy flight search patterns of wandering albatrosses, bumblebees and deer.
    Nature 449, 1044–1048.

    Examples
    --------
    >>> moves = wb.walks.moves(wb.walks.composite(walkers=1, steps=500, seed=1))
    >>> exponents = wb.walks.naive_exponents(moves, min_length=10)
    >>> bool(1 < exponents.loc["frequency", "mu"] < 3)  # though this is no Lévy walk
    True
    """
    frequency = move_frequency(lengths, min_length).query("moves > 0")
    survival = move_survival(lengths, min_length)
    rows = {}
    for name, table, column, offset in ("frequency", frequency, "density", 0), ("survival", survival, "survival", 1):
        x, y = np.log(table["length"]), np.log(table[column])
        slope, intercept = np.polyfit(x, y, 1)
        rows[name] = {"mu": offset - slope, "r_squared": x.corr(y) ** 2, "slope": slope, "intercept": intercept}
    return pd.DataFrame(rows).T.rename_axis("plot")
