"""One column's values, as instants or as times of day."""

import contextlib
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.errors import WorkbenchError
from workbench.io.dates import are_six_digit_dates, parse_dates, parse_six_digits, stated_order
from workbench.io.table import Table, trimmed

CLOCK = r"\d{1,2}:\d\d"
STAND_IN = r"0 days |\S*(?:1899|1900)\S*[ T]"  # before a time of day, from pandas, Excel or Access
ZONE = r"(?:Z|UTC|GMT|[+-]\d{1,2}:?(?:\d\d)?)$"
# Into a date, a space and a time: from 20040513T070000Z, 07:00:00 13-May-2004, 13MAY2004:07:00:00 and 13.5.2004 7.00.
REARRANGED = {
    r"^(\d{8})T?(\d\d)(\d\d)(\d\d)(Z?)$": r"\1 \2:\3:\4\5",
    rf"^({CLOCK}\S*) (\S*\d{{4}}\S*)$": r"\2 \1",
    r"^(\d\d[A-Za-z]{3}\d+):": r"\1 ",
    r"^(\S+ \d\d?)\.(\d\d)\.(\d\d)$": r"\1:\2:\3",
    r"^(\S+ \d\d?)\.(\d\d)$": r"\1:\2",
}
# Numbers that can only be times: their range, unit and origin, and what to call them.
COUNTS = (
    (20_000, 80_000, 86_400e3, "1899-12-30", "spreadsheet serial days"),
    (3e8, 5e9, 1e3, "1970-01-01", "seconds since 1970"),
    (3e11, 5e12, 1, "1970-01-01", "milliseconds since 1970"),
)


def sample_of(values: pd.Series) -> pd.Series:
    some = values.iloc[:: len(values) // 50 + 1].dropna()
    return some if len(some) > 10 else values.dropna().iloc[:50]


def _each(values: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Codes and distinct texts. Dates and clock times repeat, so each is parsed once."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return codes, trimmed(pd.Series(distinct)).fillna("")


def read_clocks(values: pd.Series, blank_is_midnight: bool) -> tuple[np.ndarray, np.ndarray]:
    """The time since midnight less any offset from UTC, and whether there was one."""
    if pd.api.types.is_float_dtype(values) and values.max() < 1:  # a spreadsheet's fractions of a day
        return pd.to_timedelta((values * 86_400).round(), unit="s").to_numpy("m8[us]"), np.zeros(len(values), bool)
    codes, text = _each(values)
    text = text.mask((text == "") & blank_is_midnight, "00:00")
    text = text.str.replace(f"^(?:{STAND_IN})", "", regex=True)
    text = text.str.replace(r" ?(?:UTC|GMT)([+-])", r"\1", regex=True)  # dateutil would reverse this sign
    zoned, day = text.str.contains(ZONE).to_numpy(bool), np.datetime64("2000-01-01", "us")
    known = text.str.match(rf"{CLOCK}[\d:.,]* ?(?:[AaPp]\.?[Mm]\.?)? ?(?:{ZONE}|$)")  # MST could be anywhere's
    stamps = ("2000-01-01 " + text).where(known)
    since = np.full(len(text), np.timedelta64("NaT", "us"), "m8[us]")
    with warnings.catch_warnings(action="ignore"):
        for part in zoned, ~zoned:  # together, some versions of pandas lend one row's offset to the next
            parsed = pd.to_datetime(stamps[part], format="mixed", utc=True, errors="coerce", cache=False)
            since[part] = parsed.dt.tz_localize(None).to_numpy("M8[us]") - day
    return since[codes], zoned[codes]


def read_stamps(table: Table, column: str, dayfirst: bool | None) -> tuple[np.ndarray, np.ndarray]:
    """A column's times, in UTC for the rows that have a zone, and which rows those are."""
    values = table.rows[column]
    if pd.api.types.is_datetime64_any_dtype(values):
        zoned = values.dt.tz is not None
        return (values.dt.tz_convert(None) if zoned else values).to_numpy("M8[us]", copy=True), np.full(
            len(values), zoned
        )
    written = sample_of(values).astype(str)
    if written.str.match(rf"\d{{4}}-\d\d-\d\d.{CLOCK}").all():
        zoned = bool(written.str.contains(ZONE).any())
        with contextlib.suppress(pa.ArrowException):  # thirty times faster, if every row is ISO 8601
            instants = pa.array(values, from_pandas=True).cast(pa.timestamp("us", "UTC" if zoned else None))
            return instants.to_numpy(zero_copy_only=False), np.full(len(values), zoned)
    sample = pd.to_numeric(written, errors="coerce")
    if sample.notna().mean() > 0.5:
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
        if "julian" in table.label(column) and sample.median() < 1e7:
            raise WorkbenchError(
                f"{column!r} holds {written.iloc[0]!r}, and Julian dates are counted in several ways. Export the year "
                'and the day of the year apart, or name another column with columns={"date": ...}.'
            )
        six_digits = are_six_digit_dates(written.str.removesuffix(".0"))
        for low, high, unit, origin, meaning in () if six_digits else COUNTS:
            if low <= sample.median() < high:
                table.notes.append(f"The numbers in {column!r} were read as {meaning}.")
                since = (numbers.where(numbers.between(low, high)) * unit).round().to_numpy().astype("m8[ms]")
                return np.datetime64(origin, "us") + since, np.full(len(values), origin == "1970-01-01")
        values = trimmed(values).str.removesuffix(".0")
    for pattern, usual in REARRANGED.items():
        if written.str.removesuffix(".0").str.match(pattern).any():
            values = trimmed(values).str.replace(pattern, usual, regex=True)
    text = pa.array(trimmed(values).fillna(""), pa.large_string())
    parts = pc.extract_regex(text, rf"^(?P<date>[^:]*?)(?:[T\s_]+(?P<clock>{CLOCK}.*))?$")
    date, clock = (pd.Series(pd.arrays.ArrowStringArray(pc.struct_field(parts, name))) for name in ("date", "clock"))
    codes, dates = _each(date)
    order = stated_order(table.label(column)) if dayfirst is None else dayfirst
    since, has_zone = read_clocks(clock, blank_is_midnight=True)
    if are_six_digit_dates(dates[dates != ""]):
        days = parse_six_digits(dates, column, table.label(column), dayfirst, table.notes)
    else:
        days = parse_dates(dates, column, order, table.notes)
    return days.to_numpy("M8[us]")[codes] + since, has_zone
