"""Whose each fix is."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.io.columns import ANIMAL_ID, ANIMAL_NAME, GROUP_ID, Chosen, candidates, key, listed, named
from workbench.io.table import Table, trimmed

MAX_CLASHES = 0.25  # of an animal's steps. With more, it is several animals.
ZIGZAG = 3  # how much longer steps between two animals are than each one's own


class Animals(NamedTuple):
    codes: np.ndarray  # for each row, −1 for none
    ids: pd.Index
    column: str | None


class Fixes(NamedTuple):
    rows: np.ndarray
    animal: np.ndarray
    seconds: np.ndarray
    points: np.ndarray

    @property
    def steps(self) -> np.ndarray:
        return np.where(np.diff(self.animal) == 0, np.hypot(*np.diff(self.points)), np.nan)


def id_text(values: pd.Series) -> pd.Series:
    """One spelling for each animal, though a spreadsheet made 44 into 44.0 or split an accent from its letter."""
    text = trimmed(values).str.normalize("NFC").str.replace("\xa0", " ").str.rstrip("\0")
    return text.str.replace(r"^(\d+)\.0$", r"\1", regex=True)


def _numbers_rows(values: pd.Series) -> bool:
    """An "ID" that never repeats belongs to the fix, not the animal."""
    values = values.dropna().iloc[:100_000]
    if len(values) < 3 or values.iloc[:1000].duplicated().any() or not values.is_unique:
        return False
    return len(values) > 20 or bool(pd.to_numeric(values, errors="coerce").notna().all())


def _animals(rows: pd.DataFrame, column: str) -> Animals:
    codes, written = pd.factorize(rows[column], use_na_sentinel=False)
    merged, ids = pd.factorize(id_text(pd.Series(written)), sort=True)
    return Animals(merged[codes], pd.Index(ids.tolist()), column)


def _clashes(fixes: Fixes) -> np.ndarray:
    """Steps that put an animal in two places at once."""
    return (np.diff(fixes.seconds) == 0) & (fixes.steps > 0)


def _is_group(first: Animals, other: Animals, times: np.ndarray, xy: np.ndarray, rows: np.ndarray) -> bool:
    """Whether `other` splits the animals of `first` into tracks that run side by side, not one after another."""

    def paths(animals: Animals) -> Fixes:
        order = rows[np.lexsort((times[rows], animals.codes[rows]))]
        return Fixes(order, animals.codes[order], times[order].view(np.int64) / 1e6, xy[:, order])

    rows = rows[(first.codes[rows] >= 0) & (other.codes[rows] >= 0)]
    pairs = len(pd.unique(first.codes[rows] * len(other.ids) + other.codes[rows]))
    if pairs == len(pd.unique(first.codes[rows])):
        return False
    whole = paths(first)
    swaps = (np.diff(other.codes[whole.rows]) != 0) & (np.diff(whole.animal) == 0)
    if swaps.sum() <= pairs:
        return False
    split = paths(other)
    if _clashes(whole).sum() - _clashes(split).sum() > swaps.sum() / 10:
        return True
    return bool(swaps.mean() > MAX_CLASHES and np.median(whole.steps[swaps]) > ZIGZAG * np.nanmedian(split.steps))


def _fills_blanks(first: Animals, other: Animals, rows: np.ndarray) -> bool:
    """Whether `other` tells the same animals apart, and also has fixes that `first` would lose."""
    ours, theirs = first.codes[rows], other.codes[rows]
    lost = theirs[(ours < 0) & (theirs >= 0)]
    if len(lost) <= ((ours >= 0) & (theirs < 0)).sum() or named([str(other.column)], GROUP_ID):
        return False
    unnamed = np.setdiff1d(lost, theirs[ours >= 0])
    if not len(unnamed) and named([str(first.column)], f"{ANIMAL_ID}|{ANIMAL_NAME}"):
        return False  # blank while the collar was on no animal
    pairs = pd.DataFrame({"ours": ours, "theirs": theirs})[(ours >= 0) & (theirs >= 0)].drop_duplicates()
    if pairs["ours"].is_unique and pairs["theirs"].is_unique:
        return True
    if len(unnamed):
        raise WorkbenchError(
            f"{first.column!r} is blank for every fix of {other.ids[unnamed[0]]!r} in {other.column!r}, and the two "
            'do not tell the same animals apart. Choose one with columns={"id": ...}.'
        )
    return False


def _guessed(table: Table, times: np.ndarray, xy: np.ndarray, unusable: list[np.ndarray]) -> Animals | None:
    rows, names = table.rows, table.filled(candidates(table.rows, "id"))
    saved = list(rows)[:2] == ["id", "time"]  # as `save` writes
    names.sort(key=lambda name: not (name == "id" and saved))
    usable = (name for name in names if re.match("anim|indiv", key(name)) or not _numbers_rows(rows[name]))
    best = next((_animals(rows, name) for name in usable), None)
    # Movebank's is blank on purpose outside deployments, even for a whole tag.
    if best and not (saved and best.column == "id") and not named([str(best.column)], "individual(localidentifier|id)"):
        for other in (_animals(rows, name) for name in usable):
            good = np.flatnonzero(~np.logical_or.reduce(unusable))
            vague = not named([str(best.column)], ANIMAL_ID) and not named([str(other.column)], GROUP_ID)
            if (vague and _is_group(best, other, times, xy, good)) or _fills_blanks(best, other, good):
                best = other
    if others := [name for name in names if not best or name != best.column]:
        by = f"by {best.column!r}, not " if best else "by none of "
        table.notes.append(f'Animals are told apart {by}{listed(others)}. Choose with columns={{"id": ...}}.')
    return best


def _require_no_hidden_id(
    table: pd.DataFrame, guessed: Animals | None, times: np.ndarray, xy: np.ndarray, rows: np.ndarray
) -> None:
    """Animals whose fixes never coincide make one zigzag, which the column that tells them apart would undo."""
    rows = rows[np.argsort(times[rows], kind="stable")][:20_000]

    def length(codes: np.ndarray) -> float:
        order = np.argsort(codes, kind="stable")
        return float(np.hypot(*np.diff(xy[:, rows[order]]))[np.diff(codes[order]) == 0].sum())

    whole = length(guessed.codes[rows] if guessed else 0 * rows)
    positions = [name for role in ("x", "y", "lon", "lat") for name in candidates(table, role)]
    for name in table.columns.difference(positions, sort=False):
        codes = pd.factorize(table[name].take(rows).astype(str))[0]
        if len(rows) > 5 * codes.max(initial=0) + 5 and 0 < ZIGZAG * length(codes) < whole:
            raise WorkbenchError(
                f"The fixes zigzag between the tracks of different {name!r}, so it seems to hold several animals. "
                f'If so, give columns={{"id": "{name}"}}, and if not, columns={{"id": None}}.'
            )


def read_ids(
    table: Table, chosen: Chosen, default: str, times: np.ndarray, xy: np.ndarray, unusable: list[np.ndarray]
) -> Animals:
    """Times and positions decide between columns that could each be the animal's."""
    if chosen.get("id") is not None:
        return _animals(table.rows, chosen["id"])
    guessed = None if "id" in chosen else _guessed(table, times, xy, unusable)
    if "id" not in chosen and (not guessed or named([str(guessed.column)], GROUP_ID)):
        _require_no_hidden_id(table.rows, guessed, times, xy, np.flatnonzero(~np.logical_or.reduce(unusable)))
    if guessed:
        return guessed
    table.notes.append(f"No column names the animal, so all fixes were taken as one animal's, called {default!r}.")
    return Animals(np.zeros(len(table.rows), np.intp), pd.Index([default]), None)


def require_told_apart(fixes: Fixes, ids: pd.Index, column: str | None, table: Table) -> None:
    """Refuse a guess under which an animal is often in two places at once."""
    clashes, steps = np.bincount(fixes.animal[1:], _clashes(fixes)), np.bincount(fixes.animal[1:])
    several = (clashes > MAX_CLASHES * steps) & (clashes > min(10, MAX_CLASHES * steps.sum()))
    if several.any() and column:
        raise WorkbenchError(
            f"Many fixes of {ids[several.argmax()]!r} in {column!r} share a time, so it seems to be several animals. "
            f'Name their column with columns={{"id": ...}}, or give columns={{"id": "{column}"}} if it is one.'
        )
    if several.any():
        raise WorkbenchError(
            f"Many fixes share a time, so it seems to hold several animals, but none of {listed(table.rows)} is "
            'named as an id. Name it with columns={"id": ...}, or give columns={"id": None} for one animal.'
        )
