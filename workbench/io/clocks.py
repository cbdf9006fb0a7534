"""A time of day that is written apart from its date."""

import re

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.io.columns import HOUR, ZONE_WORD, named
from workbench.io.stamps import read_clocks, sample_of
from workbench.io.table import Table, trimmed

LOCAL = "local|lmt"
PARTS = (  # the name, the unit and the most there can be
    (HOUR, "h", 24),
    (f"{ZONE_WORD}(minutes?|min){ZONE_WORD}", "m", 60),
    (f"{ZONE_WORD}(seconds?|sec){ZONE_WORD}", "s", 60),
)
DIGITS = {4: "%H%M", 6: "%H%M%S"}  # three could be minutes since midnight, and five seconds
LONGEST_SEARCH = np.timedelta64(15, "m")  # for satellites
MOST_UNREAD = 0.05  # with more out of range, the numbers mean something else
NOON = np.timedelta64(12, "h")


def read_time_of_day(values: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """As `read_clocks`, and also from 0700, 070000 and 07.00.00."""
    some = trimmed(sample_of(values)).dropna()
    if len(some) and some.str.fullmatch(r"\d\d?\.\d\d\.\d\d").mean() > 0.5:
        values = trimmed(values).str.replace(".", ":")
    elif len(some) and some.str.fullmatch(r"\d+(\.0)?").mean() > 0.5:
        text = trimmed(values).str.removesuffix(".0")
        text = text.where(text.str.isdigit().fillna(False))
        if (width := int(text.str.len().max())) in DIGITS:
            clocks = pd.to_datetime(text.str.zfill(width), format=DIGITS[width], errors="coerce")
            clocks = clocks.where(clocks.dt.strftime(DIGITS[width]).eq(text.str.zfill(width)).fillna(False))  # 0060
            if clocks.count() >= (1 - MOST_UNREAD) * text.count():
                return (clocks - clocks.dt.normalize()).to_numpy("m8[us]"), np.zeros(len(values), bool)
    return read_clocks(values, blank_is_midnight=False)


def is_time_of_day(values: pd.Series) -> bool:
    return bool(2 * np.isnat(read_time_of_day(values)[0]).sum() < len(values))


def is_duration(values: pd.Series) -> bool:
    """How long a fix took is written like a time just after midnight."""
    since = read_clocks(sample_of(values), blank_is_midnight=False)[0]
    return bool((since < LONGEST_SEARCH).any() and not (since >= LONGEST_SEARCH).any())


def part_columns(table: Table, date: str, hour: str | None) -> list[str]:
    """The hour, minute and second, as far as there are such. Local hours never go with a UTC date, nor the reverse."""

    def zone(name: str) -> str:
        return (
            "local" if re.search(LOCAL, table.label(name)) else "utc" if re.search("utc|gmt", table.label(name)) else ""
        )

    found = [hour] if hour else []
    for pattern, _, _ in PARTS[len(found) :]:
        own = zone(found[0] if found else date)
        names = [name for name in table.filled(named(table.rows, pattern)) if {zone(name), own} != {"local", "utc"}]
        if not names:
            break
        found.append(min(names, key=lambda name: (zone(name) != own, zone(name) == "local")))
    return found


def read_parts(table: Table, columns: list[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The time since midnight, whether it had a zone, and the columns used. An "Hour" may hold the whole time."""
    since, zoned = read_time_of_day(table.rows[columns[0]])
    hours = pd.to_numeric(table.rows[columns[0]].astype(object), errors="coerce")
    if 2 * (~np.isnat(since)).sum() > table.rows[columns[0]].count() and not hours.max() < 1:
        return since, zoned, columns[:1]
    since = np.zeros(len(since), "m8[us]")
    for column, (_, unit, most) in zip(columns, PARTS, strict=False):
        values = table.rows[column]
        amounts = pd.to_numeric(values, errors="coerce").astype(float)
        amounts = amounts.where(amounts.between(0, most))
        if len(unread := values[amounts.isna() & values.notna()]) > MOST_UNREAD * values.count():
            raise WorkbenchError(
                f"The column {column!r} holds {str(unread.iloc[0])!r}, which is not from 0 to {most}. Export times "
                'like 07:00, or name other columns with columns={"date": ..., "time": ...}.'
            )
        since += pd.to_timedelta(amounts, unit=unit).to_numpy("m8[us]")
    return since, np.zeros(len(since), bool), columns


def with_am_pm(table: Table, times: np.ndarray, used: list[str]) -> np.ndarray:
    """AM and PM may have a column of their own: one named so, or the next after the time."""
    names = list(table.rows)
    after = names.index(used[-1]) + 1
    for column in named(names, ".*ampm|meridi[ae][mn]") or names[after : after + 1]:
        values = table.rows[column]
        if not any(re.match(r"(?i) *[ap]\.?m", str(value)) for value in values.iloc[:50]):
            continue
        half = trimmed(values).str.lower().str.replace(".", "")
        days, known = times.astype("M8[D]"), half.isin(["am", "pm"]).to_numpy(bool)
        if 2 * known.sum() > half.count() and not (times - days >= np.timedelta64(13, "h")).any():
            table.notes.append(f"Times were read as AM or PM by {column!r}.")
            placed = days + (times - days) % NOON + NOON * half.isin(["pm"]).to_numpy(int)
            return np.where(known, placed, np.datetime64("NaT", "us"))
    return times
