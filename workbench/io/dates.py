"""One column's values, as instants or as times of day. The order of day and month is never guessed."""

import contextlib
import datetime
import re
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.io.table import Table, sample_of, trimmed
from workbench.utils.errors import WorkbenchError

CLOCK = r"\d{1,2}:\d\d"
STAND_IN = r"0 days |\S*(?:1899|1900)\S*[ T]"  # before a time of day, from pandas, Excel or Access
ZONE = r"(?:Z|UTC|GMT|[+-]\d{1,2}:?(?:\d\d)?)$"
UNAMBIGUOUS = ("%Y-%m-%d", "%Y%m%d", "%Y-%b-%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y", "%d-%b-%y")
# Into a date, a space and a time: from 20040513T070000Z, and from Wildlife Computers' 07:00:00 13-May-2004.
REARRANGED = {r"^(\d{8})T?(\d\d)(\d\d)(\d\d)(Z?)$": r"\1 \2:\3:\4\5", rf"^({CLOCK}\S*) (\S*\d{{4}}\S*)$": r"\2 \1"}
# Numbers that can only be times: their range, their unit in milliseconds, their origin, and what to call them.
COUNTS = (
    (20_000, 80_000, 86_400e3, "1899-12-30", "spreadsheet serial days"),
    (3e8, 5e9, 1e3, "1970-01-01", "seconds since 1970"),
    (3e11, 5e12, 1, "1970-01-01", "milliseconds since 1970"),
)


class ParsedTimes(NamedTuple):
    """The times that were read from a column, and which of them named a zone."""

    times: np.ndarray  # instants or times since midnight, in microseconds, and NaT where there is none
    zoned: np.ndarray  # the rows that gave a zone, which are now in UTC


def _distinct(values: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Give codes and distinct texts. Dates and times of day repeat, so each is parsed once."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return codes, trimmed(pd.Series(distinct)).fillna("").str.replace(r"^(\d+)\.0$", r"\1", regex=True)


def _dates(text: pd.Series, *formats: str) -> pd.Series:
    dates = pd.Series(pd.NaT, text.index, "datetime64[us]")
    for time_format in formats:
        if (left := dates.isna()).any():
            dates[left] = pd.to_datetime(text[left], format=time_format, errors="coerce").dt.as_unit("us")
    return dates


def _span(dates: pd.Series) -> float:
    return (dates.max() - dates.min()) / pd.Timedelta(days=1)


def read_formatted(values: pd.Series, time_format: str) -> ParsedTimes:
    """Parse by a strftime format, restoring the leading zeros that a number loses."""
    codes, text = _distinct(values)
    text = text.mask(text.str.isdigit(), text.str.zfill(len(datetime.datetime(2000, 1, 1).strftime(time_format))))
    times = pd.to_datetime(text, format=time_format, errors="coerce", utc=True).dt.tz_localize(None)
    return ParsedTimes(
        times.to_numpy("M8[us]")[codes], np.full(len(values), bool(re.search("%z|Z$|UTC$|GMT$", time_format)))
    )


def read_clocks(values: pd.Series) -> ParsedTimes:
    """Read times of day, such as 7:00 PM, 07:00-06:00, 07.00.00, 0700 or a spreadsheet's fraction of a day."""
    if pd.api.types.is_float_dtype(values) and values.max() < 1:
        since = pd.to_timedelta((values * 86_400).round(), unit="s").to_numpy("m8[us]")
        return ParsedTimes(since, np.zeros(len(values), bool))
    codes, text = _distinct(values)
    digits = text[text.str.isdigit()]
    if len(digits) and (width := digits.str.len().max()) in (4, 6):  # 3 could be minutes since midnight, 5 seconds
        digits = digits.str.zfill(width)
        if digits.str.fullmatch(r"[012]\d([0-5]\d)+").mean() >= 0.95:
            text[digits.index] = digits.str.replace(r"(\d\d)", r"\1:", regex=True).str.rstrip(":")
    text = text.str.replace(r"^(\d\d?)\.(\d\d)\.(\d\d)$", r"\1:\2:\3", regex=True)
    text = text.str.replace(f"^(?:{STAND_IN})", "", regex=True)
    text = text.str.replace(r" ?(?:UTC|GMT)([+-])", r"\1", regex=True)  # dateutil would reverse this sign
    known = text.str.match(rf"{CLOCK}[\d:.,]* ?(?:[AaPp]\.?[Mm]\.?)? ?(?:{ZONE}|$)")  # MST could be anywhere's
    stamps, zoned = ("2000-01-01 " + text).where(known), text.str.contains(ZONE).to_numpy(bool)
    since = np.full(len(text), np.timedelta64("NaT", "us"))
    with warnings.catch_warnings(action="ignore"):
        for part in zoned, ~zoned:  # together, some versions of pandas lend one row's offset to the next
            parsed = pd.to_datetime(stamps[part], format="mixed", utc=True, errors="coerce", cache=False)
            since[part] = parsed.dt.tz_localize(None).to_numpy("M8[us]") - np.datetime64("2000-01-01")
    return ParsedTimes(since[codes], zoned[codes])


def _numeric_dates(written: pd.Series, text: pd.Series, column: str, dayfirst: bool | None) -> pd.Series:
    """Read dates such as 01-02-2004 in the one order that the user or the dates themselves allow."""
    by_day, by_month = _dates(text, "%d-%m-%Y", "%d-%m-%y"), _dates(text, "%m-%d-%Y", "%m-%d-%y")
    only_day, only_month = written[by_day.notna() & by_month.isna()], written[by_month.notna() & by_day.isna()]
    if dayfirst is not None:
        if len(against := only_month if dayfirst else only_day):
            raise WorkbenchError(
                f"{column!r} holds {against.iloc[0]!r}, which is not {'day' if dayfirst else 'month'}-first. "
                f"Give dayfirst={not dayfirst}."
            )
        return by_day if dayfirst else by_month
    # 21-06-27 and 21-06-28 are a day apart if the year is first, and a year apart if it is last.
    by_year = _dates(text, "%y-%m-%d")
    rivals = [dates for dates in (by_day, by_month) if dates.count() >= by_year.count()]
    if by_year.count() and all(10 * _span(by_year) < _span(dates) for dates in rivals):
        return by_year
    if len(only_day) and len(only_month):
        raise WorkbenchError(
            f"The column {column!r} mixes day-first dates, such as {only_day.iloc[0]!r}, with month-first ones, "
            f"such as {only_month.iloc[0]!r}. A spreadsheet may have changed some: export the file again."
        )
    differ = by_day.notna() & (by_day != by_month)
    if differ.any() and only_day.empty and only_month.empty:
        at = differ.idxmax()
        raise WorkbenchError(
            f"The dates in {column!r} could be day-first or month-first: {written[at]!r} is {by_day[at]:%d %B %Y} "
            f"with dayfirst=True, and {by_month[at]:%d %B %Y} with dayfirst=False."
        )
    return by_day if len(only_day) else by_month


def _calendar_dates(table: Table, column: str, written: pd.Series, dayfirst: bool | None) -> pd.Series:
    text = written.str.replace(r"[-/.,\s]+", "-", regex=True).str.strip("-")
    text = text.mask(text.str.fullmatch(r"\d{1,7}"), "")  # %Y%m%d would take 200513 for 3 January 2005
    dates = _dates(text, *UNAMBIGUOUS)
    if not (left := dates.isna()).any():
        return dates
    if dayfirst is None and (stated := re.search("(ddmm|mmdd)yy", re.sub("[^a-z]", "", table.label(column)))):
        dayfirst = stated[1] == "ddmm"
    found = _numeric_dates(written[left], text[left], column, dayfirst)
    if (at := found.first_valid_index()) is not None:
        table.notes.append(f"Dates in {column!r} were read so that {written[at]} is {found[at]:%d %B %Y}.")
    return dates.fillna(found)


def _are_packed_dates(text: pd.Series) -> bool:
    """With their zeros lost, 30520 and 40520 look like serial days, but are a day apart and not 27 years."""
    if not text.str.fullmatch(r"\d{5,6}").all():
        return False
    if (text.str.len() == 6).mean() > 0.1:
        return True
    readings = (_dates(text.str.zfill(6), time_format) for time_format in ("%d%m%y", "%m%d%y", "%y%m%d"))
    return any(dates.notna().all() and 10 * _span(dates) < np.ptp(text.astype(int)) for dates in readings)


def _counted(table: Table, column: str, sample: pd.Series) -> ParsedTimes | None:
    """Read numbers that count days or seconds from an origin."""
    median = pd.to_numeric(sample, errors="coerce").median()
    if "julian" in table.label(column) or _are_packed_dates(sample):
        return None
    for low, high, unit, origin, meaning in COUNTS:
        if low <= median < high:
            table.notes.append(f"The numbers in {column!r} were read as {meaning}.")
            numbers = pd.to_numeric(table.rows[column], errors="coerce").astype(float)
            since = (numbers.where(numbers.between(low, high)) * unit).round().to_numpy().astype("m8[ms]")
            return ParsedTimes(np.datetime64(origin, "us") + since, np.full(len(since), origin == "1970-01-01"))
    return None


def read_instants(table: Table, column: str, dayfirst: bool | None) -> ParsedTimes:
    """Read a column of dates, with or without times of day."""
    values = table.rows[column]
    if pd.api.types.is_datetime64_any_dtype(values):
        zoned = values.dt.tz is not None
        naive = values.dt.tz_convert(None) if zoned else values
        return ParsedTimes(naive.to_numpy("M8[us]", copy=True), np.full(len(values), zoned))
    sample = sample_of(values).astype(str).str.removesuffix(".0")
    if sample.str.match(rf"\d{{4}}-\d\d-\d\d.{CLOCK}").all():
        zoned = bool(sample.str.contains(ZONE).any())
        with contextlib.suppress(pa.ArrowException):  # thirty times faster, if every row is ISO 8601
            instants = pa.array(values, from_pandas=True).cast(pa.timestamp("us", "UTC" if zoned else None))
            return ParsedTimes(instants.to_numpy(zero_copy_only=False), np.full(len(values), zoned))
    text = trimmed(values).fillna("")
    if pd.to_numeric(sample, errors="coerce").notna().mean() > 0.5:
        if counted := _counted(table, column, sample):
            return counted
        text = text.str.removesuffix(".0")
    for pattern, usual in REARRANGED.items():
        if sample.str.match(pattern).any():
            text = text.str.replace(pattern, usual, regex=True)
    parts = pc.extract_regex(pa.array(text, pa.large_string()), rf"^(?P<date>[^:]*?)(?:[T\s_]+(?P<clock>{CLOCK}.*))?$")
    date, clock = (pd.Series(pd.arrays.ArrowStringArray(pc.struct_field(parts, name))) for name in ("date", "clock"))
    codes, dates = _distinct(date)
    since, has_zone = read_clocks(clock.replace("", "00:00"))
    return ParsedTimes(_calendar_dates(table, column, dates, dayfirst).to_numpy("M8[us]")[codes] + since, has_zone)
