"""Whose each fix is. A column's name proposes it, and the times and positions must bear it out."""

import enum
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.io.columns import (
    ANIMAL_ID,
    ANIMAL_NAME,
    DEVICE,
    GROUP_ID,
    MARK,
    ChosenColumns,
    candidates,
    key,
    listed,
    named,
)
from workbench.io.table import Table, in_order, picked, trimmed
from workbench.utils.errors import WorkbenchError

MAX_CLASHES = 0.25  # of an animal's steps. With more, it is several animals.
ZIGZAG = 3  # how much longer steps between two animals are than each one's own
BREAK = 10  # how many times the usual interval or step lies between two wearers of a tag
LEAST_GAP = 2 * 86_400  # s, for a tag to change animals
FEWEST_FIXES = 10  # of a tag's wearer
SAMPLE = 20_000  # rows
PLAIN = "id|identifier|name|(track|traj|trajectory|deploy|deployment)(id|name)?"
# What changes in the course of one animal's track, by a column's name and by its values.
OF_A_TRACK = (
    "season|period|phase|stage|range|year|month|week|day|night|burst|bout|trip|seg|session|sensor|sat|fix|status|"
    "state|mode|behav|activ|habitat|class|quality|schedul|deploy|mort|download|upload|batch|file|source|origin|"
    "comment|note|remark|version|firmware|nav|valid|temp|volt|^age|^slot$|^tracks"
)
NO_ANIMALS_NAME = r"(?i)yes|no|true|false|0|(19|20)\d\d|\d+\.\d+|.*(spring|summer|autumn|fall|winter).*"


class Animals(NamedTuple):
    """The animals that one column tells apart."""

    codes: np.ndarray  # each row's place in `ids`, or −1 for none
    ids: pd.Index
    column: str | None

    def is_named(self, pattern: str) -> bool:
        """Tell whether the column's name matches a pattern."""
        return bool(named([self.column or ""], pattern))


class Fixes(NamedTuple):
    """The times and positions against which a column of ids is tested."""

    rows: np.ndarray  # those that have a time and a position
    times: np.ndarray  # of every row
    xy: np.ndarray


class Relation(enum.Enum):
    """What one column's values do within the tracks that another column gives."""

    CONSTANT = enum.auto()
    SIDE_BY_SIDE = enum.auto()  # they are separate tracks at the same time
    IN_TURN = enum.auto()  # each follows the last after a long gap or a leap, and none comes back
    ONE_TRACK = enum.auto()  # the track runs through the changes, on schedule and at its usual pace
    UNCLEAR = enum.auto()


def id_text(values: pd.Series) -> pd.Series:
    """Give one spelling for each animal, though a spreadsheet made 44 into 44.0 or split an accent from its letter."""
    text = trimmed(values).str.normalize("NFC").str.replace("\xa0", " ").str.rstrip("\0")
    return text.str.replace(r"^(\d+)\.0$", r"\1", regex=True)


def _animals(rows: pd.DataFrame, column: str) -> Animals:
    values = rows[column].astype("string") if rows[column].dtype == object else rows[column]  # it may hold lists
    codes, written = pd.factorize(values, use_na_sentinel=False)
    merged, ids = pd.factorize(id_text(pd.Series(written)), sort=True)
    return Animals(merged[codes], pd.Index(ids.tolist()), column)


def _steps(codes: np.ndarray, fixes: Fixes) -> pd.DataFrame:
    """Give the steps of the tracks that `codes` tell apart: their first and last rows, seconds and length."""
    order = in_order(fixes.rows, codes, fixes.times)
    within = np.diff(codes[order]) == 0
    start, end = order[:-1][within], order[1:][within]
    seconds = (fixes.times[end] - fixes.times[start]) / np.timedelta64(1, "s")
    length = np.hypot(*(fixes.xy[:, end] - fixes.xy[:, start]))
    clash = (seconds == 0) & (length > 0)  # in two places at once
    return pd.DataFrame({"start": start, "end": end, "seconds": seconds, "length": length, "clash": clash})


def relation(tracks: Animals, other: Animals, fixes: Fixes, by_clashes: bool = True) -> Relation:
    """Compare the steps at which `other` changes within `tracks` with the steps at which it does not."""
    if len(other.ids) < 2:
        return Relation.CONSTANT
    rows = fixes.rows[(tracks.codes[fixes.rows] >= 0) & (other.codes[fixes.rows] >= 0)]
    both = tracks.codes * len(other.ids) + other.codes
    pieces = np.bincount(pd.unique(both[rows]) // len(other.ids), minlength=len(tracks.ids))
    if not (pieces > 1).any():
        return Relation.CONSTANT
    fixes = fixes._replace(rows=rows[pieces[tracks.codes[rows]] > 1])
    track_steps, split_steps = _steps(tracks.codes, fixes), _steps(both, fixes)
    is_change = other.codes[track_steps["start"]] != other.codes[track_steps["end"]]
    changes, other_steps = track_steps[is_change], track_steps[~is_change]
    comes_back = len(changes) > (pieces[pieces > 1] - 1).sum()
    if by_clashes and comes_back and track_steps["clash"].sum() - split_steps["clash"].sum() > len(changes) / 10:
        return Relation.SIDE_BY_SIDE
    if len(changes) > pieces[pieces > 1].sum() and track_steps["length"].mean() > ZIGZAG * split_steps["length"].mean():
        return Relation.SIDE_BY_SIDE
    interval, long_step = other_steps["seconds"].median(), other_steps["length"].quantile(0.9)
    is_break = (changes["seconds"] > max(LEAST_GAP, BREAK * interval)) | (changes["length"] > BREAK * long_step)
    if not comes_back and is_break.mean() >= 0.5:
        return Relation.IN_TURN
    runs_on = changes["seconds"].between(0.8 * interval, 1.2 * interval) & (changes["length"] <= ZIGZAG * long_step)
    return Relation.ONE_TRACK if runs_on.mean() >= 0.7 else Relation.UNCLEAR


def _counts_fixes(values: pd.Series, times: np.ndarray) -> bool:
    """Say whether an "ID" belongs to the fix: it never repeats, or it counts up afresh for each animal."""
    values = values.iloc[:SAMPLE].astype("string")
    count, distinct = values.count(), values.nunique()
    if count < 3 or distinct**2 <= count:
        return False
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
    if distinct == count:
        return count > 20 or np.isfinite(numbers).sum() == count
    return bool(((np.diff(numbers) == 1) & (np.diff(times[:SAMPLE]) != np.timedelta64(0, "us"))).mean() > 0.8)


def _proposed(table: Table, names: list[str], one_animal: Animals, fixes: Fixes) -> Iterator[Animals]:
    """Give the columns that are named like ids, best first, without those that the fixes rule out."""
    for name in names:
        if not re.match("anim|indiv", key(name)) and _counts_fixes(table.rows[name], fixes.times):
            continue
        found = _animals(table.rows, name)
        if found.is_named(PLAIN) and len(found.ids) > 5 and not (table.is_saved and name == "id"):
            collar = next((_animals(table.rows, other) for other in named(names, DEVICE)), one_animal)
            if relation(collar, found, fixes._replace(rows=fixes.rows[:SAMPLE])) is Relation.ONE_TRACK:
                continue
        yield found


def _ambiguous_id_error(best: Animals, other: Animals, cause: str) -> WorkbenchError:
    kept = f'"{best.column}"' if best.column else "None"
    return WorkbenchError(
        f'{cause}. If {other.column!r} names the animals, give columns={{"id": "{other.column}"}}, '
        f'and if not, columns={{"id": {kept}}}.'
    )


def _fills_blanks(best: Animals, other: Animals, rows: np.ndarray) -> bool:
    """Say whether `other` tells the same animals apart, and also has fixes that `best` would lose."""
    ours, theirs = best.codes[rows], other.codes[rows]
    lost = theirs[(ours < 0) & (theirs >= 0)]
    if len(lost) <= ((ours >= 0) & (theirs < 0)).sum() or other.is_named(GROUP_ID):
        return False
    unnamed = np.setdiff1d(lost, theirs[ours >= 0])
    if not len(unnamed) and best.is_named(f"{ANIMAL_ID}|{ANIMAL_NAME}"):
        return False  # blank while the collar was on no animal
    pairs = pd.DataFrame({"ours": ours, "theirs": theirs})[(ours >= 0) & (theirs >= 0)].drop_duplicates()
    if pairs["ours"].is_unique and pairs["theirs"].is_unique:
        return True
    if len(unnamed):
        blank = f"{best.column!r} is blank for every fix of {other.ids[unnamed[0]]!r} in {other.column!r}"
        raise _ambiguous_id_error(best, other, f"{blank}, and the two do not tell the same animals apart")
    return False


def _is_of_a_track(other: Animals) -> bool:
    return not other.is_named(MARK) and bool(re.search(OF_A_TRACK, key(other.column or "")))


def _names_animals(one_animal: Animals, first: Animals, fixes: Fixes) -> bool:
    """Say whether to start from a column. Any word may end in "ID", so such a one needs the fixes on its side."""
    if first.is_named(f"{ANIMAL_ID}|{ANIMAL_NAME}|{PLAIN}|{DEVICE}"):
        return True
    found = relation(one_animal, first, fixes)
    if found is Relation.CONSTANT:
        return not first.is_named(GROUP_ID) and not _is_of_a_track(first)
    return found is Relation.SIDE_BY_SIDE or (found is Relation.IN_TURN and not _is_of_a_track(first))


def _names_wearers(tag: Animals, other: Animals, fixes: Fixes) -> bool:
    """Say whether `other` names who wore each tag, when a tag went to a second animal or an animal got a second tag."""
    found, reverse = relation(tag, other, fixes), relation(other, tag, fixes)
    if found is Relation.ONE_TRACK or (found is Relation.UNCLEAR and not other.is_named(MARK)):
        return False
    if found is Relation.CONSTANT and reverse in (Relation.CONSTANT, Relation.SIDE_BY_SIDE):
        return False  # the same animals by another name, or a group of them
    second_tag = found is Relation.CONSTANT and (other.is_named(MARK) or reverse is Relation.ONE_TRACK)
    second_animal = found is Relation.IN_TURN and reverse is not Relation.SIDE_BY_SIDE
    loses_fixes = ((other.codes[fixes.rows] < 0) & (tag.codes[fixes.rows] >= 0)).any()
    if loses_fixes or not (second_tag or second_animal):
        raise _ambiguous_id_error(tag, other, f"{tag.column!r} and {other.column!r} do not tell the same animals apart")
    return True


def _is_better(best: Animals, other: Animals, fixes: Fixes) -> bool:
    """Say whether a column with a less likely name should take the place of the best so far."""
    if _fills_blanks(best, other, fixes.rows):
        return True
    if best.is_named(ANIMAL_ID) or other.is_named(GROUP_ID):
        return False
    found = relation(best, other, fixes)
    if found is Relation.SIDE_BY_SIDE:
        return True
    if best.is_named(DEVICE) and not other.is_named(DEVICE) and not _is_of_a_track(other):
        return _names_wearers(best, other, fixes)
    return best.is_named("id") and other.is_named(MARK) and found is Relation.IN_TURN


def _other_labels(table: Table, best: Animals, fixes: Fixes) -> Iterator[tuple[Animals, Relation]]:
    """Try each column that could be an id under another name. The earliest fixes rule out most, which saves time."""
    rows = fixes.rows
    if len(rows) > SAMPLE:
        rows = np.sort(rows[np.argpartition(picked(fixes.times, rows).view(np.int64), SAMPLE)[:SAMPLE]])
    taken = {best.column, *(name for role in ("time", "x", "y", "lon", "lat") for name in candidates(table.rows, role))}
    names = [name for name in table.rows if name not in taken]
    early_rows = table.rows[names].take(rows)
    early_fixes = Fixes(np.arange(len(rows)), fixes.times[rows], fixes.xy[:, rows])
    for name in names:
        other = _animals(early_rows, name)
        if not 0 < 5 * len(other.ids) < len(rows):
            continue
        found = relation(best._replace(codes=best.codes[rows]), other, early_fixes, by_clashes=False)
        if found in (Relation.CONSTANT, Relation.IN_TURN) and not _is_of_a_track(other):
            other = _animals(table.rows, name)
            found = relation(best, other, fixes, by_clashes=False)
        yield other, found


def _could_name_wearers(other: Animals, fixes: Fixes) -> bool:
    """Rule out collars, flags, years and seasons, and values that only a few test fixes have."""
    if _is_of_a_track(other) or other.is_named(DEVICE):
        return False
    codes = other.codes[fixes.rows]
    has_tracks = (np.bincount(codes[codes >= 0]) >= FEWEST_FIXES).sum() > 1
    return bool(has_tracks) and not any(re.fullmatch(NO_ANIMALS_NAME, name) for name in other.ids)


def _require_no_other(table: Table, best: Animals, proposed: list[Animals], fixes: Fixes) -> None:
    """Refuse where no column is named as the animal's, and another shows that a track may be several animals'."""
    is_collar = best.is_named(DEVICE)  # which is on one animal at a time
    for other, found in _other_labels(table, best, fixes):
        if found is Relation.SIDE_BY_SIDE and not is_collar:
            cause = f"The fixes zigzag between different {other.column!r}, so it seems to hold several animals"
            raise _ambiguous_id_error(best, other, cause)
        if found is Relation.IN_TURN and _could_name_wearers(other, fixes):
            cause = f"{other.column!r} changes only at a long gap or a leap, as if a tag went to another animal"
            raise _ambiguous_id_error(best, other, cause)
    if best.column:
        return
    for other in proposed:
        if not _is_of_a_track(other) and relation(best, other, fixes) is Relation.UNCLEAR:
            raise _ambiguous_id_error(
                best, other, f"The fixes do not show whether {other.column!r} tells animals apart"
            )


def _guessed(table: Table, one_animal: Animals, fixes: Fixes) -> Animals:
    if list(table.rows)[:4] == ["id", "time", "x", "y"] and ("crs" in table.rows or table.points is not None):
        return _animals(table.rows, "id")  # saved tracks, whose animals were settled when they were first read
    names = table.filled(candidates(table.rows, "id"))
    names.sort(key=lambda name: not (name == "id" and table.is_saved))
    best, proposed = one_animal, []
    for other in _proposed(table, names, one_animal, fixes):
        proposed.append(other)
        is_best = _is_better(best, other, fixes) if best.column else _names_animals(one_animal, other, fixes)
        if is_best:
            best = other
        # Movebank's is blank on purpose outside deployments, even for a whole tag.
        if best.is_named("individual(localidentifier|id)"):
            break
    if not best.column or best.is_named(f"{DEVICE}|{GROUP_ID}"):
        _require_no_other(table, best, proposed, fixes)
    if others := [name for name in names if name != best.column]:
        by = f"by {best.column!r}, not " if best.column else "by none of "
        table.notes.append(f'Animals are told apart {by}{listed(others)}. Choose with columns={{"id": ...}}.')
    return best


def read_ids(table: Table, chosen: ChosenColumns, fixes: Fixes) -> Animals:
    """Find each row's animal. With no column for it, every row is of one animal, which has no name yet."""
    one_animal = Animals(np.zeros(len(table.rows), np.intp), pd.Index([""]), None)
    if "id" not in chosen and not table.id_column:
        return _guessed(table, one_animal, fixes)
    column = chosen.get("id", table.id_column)
    return _animals(table.rows, column) if column else one_animal


def require_told_apart(table: Table, animals: Animals, animal: np.ndarray, times: np.ndarray, xy: np.ndarray) -> None:
    """Refuse a guess under which an animal is often in two places at once. The fixes are in order."""
    at = np.flatnonzero(times[1:] == times[:-1])
    at = at[(animal[at] == animal[at + 1]) & (xy[:, at] != xy[:, at + 1]).any(axis=0)]
    if len(at) < 2 or animals.is_named("individuallocalidentifier"):  # Movebank's is no guess
        return
    steps = np.bincount(animal[1:])
    clashes = np.bincount(animal[at], minlength=len(steps))
    several = (clashes > MAX_CLASHES * steps) & (clashes > min(10, MAX_CLASHES * steps.sum()))
    if not several.any():
        return
    if column := animals.column:
        raise WorkbenchError(
            f"Many fixes of {animals.ids[several.argmax()]!r} in {column!r} share a time, so it seems to be several "
            f'animals. Name their column, among {listed(table.rows)}, with columns={{"id": ...}}, or give '
            f'columns={{"id": "{column}"}} if it is one.'
        )
    raise WorkbenchError(
        f"Many fixes share a time, so it seems to hold several animals, but none of {listed(table.rows)} is "
        'named as an id. Name it with columns={"id": ...}, or give columns={"id": None} for one animal.'
    )
