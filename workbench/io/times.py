"""Which columns say when each fix was taken, and what that is in UTC."""

import datetime
import re
import zoneinfo
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.io.columns import ChosenColumns, NoFixesError, candidates, key, listed, named
from workbench.io.dates import CLOCK, STAND_IN, ParsedTimes, read_clocks, read_formatted, read_instants
from workbench.io.table import Options, Table, sample_of, trimmed
from workbench.utils.errors import WorkbenchError

ZONE_WORD = "(utc|gmt|lmt|local|gps|fix)?"
LOCAL = "local|lmt"
PLAIN_TIME = f"{ZONE_WORD}(time|(uhr)?zeit|hora|heure){ZONE_WORD}(hhmm(ss)?)?"
NOT_THE_FIX = "scts|rtc|msg|messag|receiv|start|end|deploy|load|transmi|sent|creat|modif|updat|captur|releas|mort"
MIDNIGHT = r"[ T](0?0:00(:00)?(\.0+)?(Z|[+-]\d\d:\d\d)?|12:00(:00)? AM)$"  # as databases write a date
FIRST_DATE = 10_100  # the least number that can be one: 010100
DATE_PARTS = {"year": "year|yr", "month": "month|mon", "day": "day", "yday": "julian(day|date)?|doy|yday|dayofyear"}
HOUR, MINUTE, SECOND = (f"{ZONE_WORD}({word}){ZONE_WORD}" for word in ("hours?|hr", "minutes?|min", "seconds?|sec"))
LONGEST_SEARCH = np.timedelta64(15, "m")  # for satellites
NOON = np.timedelta64(12, "h")
# Exports whose time is UTC by definition: its column, and one of the columns by which the export is known.
ALWAYS_UTC = {
    "Movebank": ("timestamp", "(individual|tag)localidentifier|locationlong"),
    "Argos": ("locdate.*", "locquality|platformid(no)?"),
    "Wildlife Computers": ("date", "instr"),
}


class Times(NamedTuple):
    """Each row's time in UTC, and the columns that it was read from."""

    utc: np.ndarray  # datetime64[us], NaT where there is none
    in_clock_change: np.ndarray  # local times that happened twice, or never
    dates_only: bool
    columns: dict[str, str]


def parse_zone(timezone: object) -> datetime.tzinfo | None:
    """Turn a name such as "America/Edmonton", or an offset such as "-07:00", into a time zone. None stays None."""
    if timezone is None or isinstance(timezone, datetime.tzinfo):
        return timezone
    if offset := re.fullmatch(r"(?:UTC|GMT)? ?([+-])([01]?\d):?([0-5]\d)?", str(timezone).upper()):
        minutes = 60 * int(offset[2]) + int(offset[3] or 0)
        return datetime.timezone(datetime.timedelta(minutes=minutes if offset[1] == "+" else -minutes))
    try:
        return zoneinfo.ZoneInfo("UTC" if str(timezone).upper() == "UTC" else str(timezone))
    except (KeyError, ValueError, OSError) as error:
        raise WorkbenchError(f'timezone must be like "America/Edmonton" or "-07:00", not {timezone!r}.') from error


def _kind(values: pd.Series) -> str:
    """Say what most values are: "stamp" (a date and a time), "date", "clock", or "" for none of them."""
    kinds = []
    for text in (str(value).strip() for value in sample_of(values)):
        if re.fullmatch(r"\d+(\.\d+)?", text):
            whole = float(text).is_integer() and float(text) < 1e8
            if float(text) < FIRST_DATE:
                kinds.append("")
            else:
                kinds.append("date" if whole else "stamp")
        elif re.match(rf"({STAND_IN})?{CLOCK}(?!\S* \S*\d{{4}})", text):
            kinds.append("clock")
        elif re.search(r"\d", text):
            kinds.append("stamp" if re.search(r"\d:\d\d|T\d{6}", re.sub(MIDNIGHT, "", text)) else "date")
    kind = max(kinds, key=kinds.count, default="")
    return "stamp" if kind == "date" and "stamp" in kinds else kind


def _is_another_event(name: str) -> bool:
    return bool(re.search(NOT_THE_FIX, name.lower()))


def _zone_of(name: str) -> str:
    if re.search(LOCAL, name.lower()):
        return "local"
    return "utc" if re.search("utc|gmt", name.lower()) else ""


def _companion_columns(name: str, others: list[str]) -> list[str]:
    """Keep the columns of the same event and the nearest zone. Local hours never go with a UTC date."""
    own_zone = _zone_of(name)
    others = [other for other in others if _is_another_event(other) == _is_another_event(name) and other != name]
    for zone in [own_zone, ""] if own_zone else ["", "utc", "local"]:
        if found := [other for other in others if _zone_of(other) == zone]:
            return found
    return []


def _choose_date(kinds: dict[str, str], chosen: ChosenColumns) -> str | None:
    """Prefer the fix's own time to that of its transmission, and UTC to local time."""

    def rank(name: str) -> tuple[bool, ...]:
        may_be_clock = kinds[name] == "date" and bool(named([name], PLAIN_TIME))  # as 130000 and 01.02.03 may
        zone, is_fix = _zone_of(name), re.search("fix|stamp", key(name))
        return _is_another_event(name), may_be_clock, zone == "local", zone != "utc", kinds[name] == "date", not is_fix

    dated = sorted((name for name in kinds if kinds[name] in ("stamp", "date")), key=rank)
    if "time" in chosen and kinds[chosen["time"]] == "clock":
        return next(iter(_companion_columns(chosen["time"], dated)), None)
    return chosen.get("date") or chosen.get("time") or next(iter(dated), None)


def _choose_clock(rows: pd.DataFrame, date: str, kinds: dict[str, str], chosen: ChosenColumns) -> str | None:
    """Find a date's time of day. One that is unreadable is still chosen, so that it is refused and not ignored."""

    def is_search_time(name: str) -> bool:  # how long a fix took is written like a time just after midnight
        is_short = not (read_clocks(sample_of(rows[name])).times >= LONGEST_SEARCH).any()
        return is_short and not named([name], "time") and (kinds[name] == "clock" or bool(named(rows, HOUR)))

    twin = re.sub("date|day", "time", date.lower())
    names = [name for name in kinds if name != date and (kinds[name] != "stamp" or named([name], PLAIN_TIME))]
    clocks = [name for name in names if kinds[name] == "clock" or named([name], PLAIN_TIME)]
    likely = [name for name in clocks if not is_search_time(name)]
    best = [name for name in names if name.lower() == twin] or _companion_columns(date, likely)
    if date and not best and likely and "time" not in chosen:
        raise WorkbenchError(
            f"The only time of day, {likely[0]!r}, may not be that of {date!r}. If it is, give columns="
            f'{{"date": "{date}", "time": "{likely[0]}"}}, and for dates alone, columns={{"time": "{date}"}}.'
        )
    if not best and not named(rows, HOUR):
        best = _companion_columns(date, clocks)
    if len(best) > 1 and not rows[best[0]].equals(rows[best[1]]):
        raise WorkbenchError(
            f'The time of day could be in {best[0]!r} or {best[1]!r}. Choose with columns={{"time": ...}}.'
        )
    return next(iter(best), None)


def _choose(table: Table, chosen: ChosenColumns) -> tuple[str | None, str | None]:
    """Give the column with the date, and the one with the time of day if that is apart."""
    rows, given = table.rows, [chosen[role] for role in ("date", "time") if role in chosen]
    if len(given) == 2:
        return given[0], given[1]
    if table.is_saved and not given and _kind(rows["time"]) == "stamp":
        return "time", None
    texts = rows.select_dtypes(exclude="number").columns
    names = table.filled(candidates(rows, "time") or rows.select_dtypes(["datetime", "datetimetz"]))
    names = names or [name for name in texts if _kind(rows[name]) == "stamp"]
    kinds = {name: _kind(rows[name]) for name in names + given if key(name) != "dt" or name in [*texts, *given]}
    date = _choose_date(kinds, chosen)
    if "time" in chosen and date != chosen["time"]:
        return date, chosen["time"]
    if date and kinds[date] == "stamp" and "date" not in chosen:
        return date, None
    return date, _choose_clock(rows, date or "", kinds, chosen)


def _require_most(times: np.ndarray, values: pd.Series, what: str, share: float = 0.5) -> None:
    """Refuse a column of which more than a share could not be read."""
    if (missing := np.isnat(times)).any():
        unread = values[missing & values.notna().to_numpy()]
        if len(unread) > share * values.count():
            raise WorkbenchError(
                f"The column {values.name!r} holds {str(unread.iloc[0])!r}, which is not {what}. Say how times are "
                'written, as in time_format="%d%m%y %H%M", or name other columns with '
                'columns={"date": ..., "time": ...}.'
            )


def _date_from_parts(rows: pd.DataFrame) -> tuple[ParsedTimes, list[str]] | None:
    found = {part: names[0] for part, pattern in DATE_PARTS.items() if (names := named(rows, pattern))}
    parts = ["year", "month", "day"] if {"month", "day"} <= set(found) else ["year", "yday"]
    if not set(parts) <= set(found):
        return None
    numbers = pd.DataFrame({part: pd.to_numeric(rows[found[part]], errors="coerce") for part in parts}).astype(float)
    year = numbers["year"]
    numbers["year"] = year.mask(year < 70, year + 2000).mask(year.between(70, 99), year + 1900)
    later = pd.to_timedelta(numbers.pop("yday") - 1, unit="D") if "yday" in parts else pd.Timedelta(0)
    dates = pd.to_datetime(numbers.reindex(columns=["year", "month", "day"], fill_value=1), errors="coerce") + later
    return ParsedTimes(dates.to_numpy("M8[us]"), np.zeros(len(rows), bool)), [found[part] for part in parts]


def _clock_from_parts(table: Table, hour: str) -> tuple[ParsedTimes, list[str]]:
    """Add up the hour, minute and second, as far as there are such."""
    minute, second = (_companion_columns(hour, table.filled(named(table.rows, name)))[:1] for name in (MINUTE, SECOND))
    since, used = np.zeros(len(table.rows), "m8[us]"), [hour, *minute, *second] if minute else [hour]
    for column, unit, most in zip(used, ("h", "m", "s"), (24, 60, 60), strict=False):
        amounts = pd.to_numeric(table.rows[column], errors="coerce").astype(float)
        part = pd.to_timedelta(amounts.where(amounts.between(0, most)), unit=unit).to_numpy("m8[us]")
        _require_most(part, table.rows[column], f"from 0 to {most}", share=0.05)
        since += part
    return ParsedTimes(since, np.zeros(len(since), bool)), used


def _read_clock(table: Table, column: str, time_format: str) -> tuple[ParsedTimes, list[str]]:
    values = table.rows[column]
    if time_format and _kind(values) != "clock":
        times, zoned = read_formatted(values, time_format)
        parsed = ParsedTimes(times - np.datetime64("1900-01-01"), zoned)  # as strptime dates a time alone
    else:
        parsed = read_clocks(values)
        if named([column], HOUR) and (np.isnat(parsed.times).all() or pd.to_numeric(values, "coerce").max() <= 24):
            return _clock_from_parts(table, column)  # though an "Hour" may hold the whole time
    _require_most(parsed.times, values, "a time of day")
    return parsed, [column]


def _read_date(table: Table, column: str, time_format: str, dayfirst: bool | None) -> ParsedTimes:
    values = table.rows[column]
    if pd.api.types.infer_dtype(values) in ("datetime64", "datetime", "date"):
        time_format = ""
    if time_format and not re.search("%[yY]", time_format):
        raise WorkbenchError(f"time_format must have the year, as %Y or %y, but is {time_format!r}.")
    parsed = read_formatted(values, time_format) if time_format else read_instants(table, column, dayfirst)
    _require_most(parsed.times, values, f"written as {time_format}" if time_format else "a date")
    return parsed


def _all_midnight(times: np.ndarray) -> bool:
    parts = times[:100], times  # the first few usually settle it
    return not any((part[~np.isnat(part)].view(np.int64) % 86_400_000_000).any() for part in parts)


def _as_written(table: Table, options: Options) -> tuple[ParsedTimes, list[str]]:
    """Put the date and the time of day together, and give the columns that were used."""
    rows = table.rows
    date, clock = _choose(table, options.chosen)
    time_format = options.time_format or ""
    date_format, clock_format = re.findall(r"(?s)^(.*?)[ T]*((?:%[HI].*)?)$", time_format)[0]
    if not date and (assembled := _date_from_parts(rows)):
        dates, used = assembled
    elif date := date or next((name for name in table.filled(candidates(rows, "time")) if name != clock), clock):
        if time_format and (_kind(rows[date]) == "stamp" or _is_written_as(rows[date], time_format)):
            date_format, clock_format = time_format, ""
            clock = None if re.search("%[HI]", time_format) else clock
        dates, used = _read_date(table, date, date_format, options.dayfirst), [date]
    else:
        raise NoFixesError(f'No column holds a time, among {listed(rows)}. Name it with columns={{"time": ...}}.')
    is_alone = options.chosen.get("time") == used[0]
    if not clock and not dates.zoned.any() and _all_midnight(dates.times):
        clock = next(iter(_companion_columns(used[0], table.filled(named(rows, HOUR)))), None)
    if not clock:
        return dates, used
    try:
        (since, zoned), parts = _read_clock(table, clock, clock_format)
    except WorkbenchError:
        if is_alone and named([clock], HOUR):  # hours of some other kind
            return dates, used
        raise
    if dates.zoned.any() and not zoned.any() and not _all_midnight(dates.times) and _kind(rows[used[0]]) == "date":
        return ParsedTimes(dates.times + since, dates.zoned), used + parts  # from midnight in the dates' own zone
    return ParsedTimes(dates.times.astype("M8[D]") + since, zoned), used + parts


def _is_written_as(values: pd.Series, time_format: str) -> bool:
    return (
        bool(re.search("%[yY]", time_format))
        and not np.isnat(read_formatted(sample_of(values), time_format).times).all()
    )


def _with_am_pm(table: Table, times: np.ndarray, last_used: str) -> np.ndarray:
    """Apply AM and PM from a column of their own: one named so, or the next after the time."""
    names = list(table.rows)
    for column in named(names, ".*ampm|meridi[ae][mn]") or names[names.index(last_used) + 1 :][:1]:
        if not sample_of(table.rows[column]).astype(str).str.fullmatch(r"(?i) *[ap]\.?m\.? *").mean() > 0.5:
            continue
        half, days = trimmed(table.rows[column]).str.lower().str.replace(".", ""), times.astype("M8[D]")
        if not (times - days >= np.timedelta64(13, "h")).any():
            table.notes.append(f"Times were read as AM or PM by {column!r}.")
            placed = days + (times - days) % NOON + NOON * half.isin(["pm"]).to_numpy(int)
            return np.where(half.isin(["am", "pm"]), placed, np.datetime64("NaT", "us"))
    return times


def _zone_to_apply(table: Table, used: list[str], zone: datetime.tzinfo | None, local: bool) -> datetime.tzinfo | None:
    """Give the zone of times that name none: the header's, the export's or the user's, in that order."""
    names, label = listed(used), " ".join(table.label(column) for column in used)
    stated = re.search(r"(?:utc|gmt)( ?[+-][01]?\d(?::?[0-5]\d)?(?!\d))?", label)
    if stated or not local:
        if zone:
            table.notes.append(f"The file gives the time zone of {names}, so timezone= was not applied to it.")
        return parse_zone(stated[1].strip()) if stated and stated[1] else None
    for export, (column, sign) in ALWAYS_UTC.items():
        if named(used, column) and named(table.rows, sign) and not re.search(LOCAL, label):
            ignored = ", so timezone= was not applied to them" if zone else ""
            table.notes.append(f"Times in {names} were taken as UTC, as {export} defines them{ignored}.")
            return None
    if zone:
        table.notes.append(f"Times in {names} were converted from {zone} to UTC.")
    else:
        seems = "seem to be local but " if re.search(LOCAL, label) else ""
        table.notes.append(f"Times in {names} {seems}name no zone, and were taken as UTC. If not, give timezone=.")
    return zone


def _localised(local: np.ndarray, zone: datetime.tzinfo) -> np.ndarray:
    """Convert to UTC. The hour that autumn repeats is told apart by the order of the rows, where that is possible."""
    index = pd.DatetimeIndex(local)
    forwards = len(local) > 1 and (np.diff(local) > np.timedelta64(0, "us")).mean() > 0.9
    try:
        placed = index.tz_localize(zone, ambiguous="infer" if forwards else "NaT", nonexistent="NaT")
    except Exception:  # its type depends on the version of pandas
        placed = index.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    return placed.tz_convert(None).to_numpy("M8[us]")


def read_times(table: Table, options: Options) -> Times:
    """Find each row's time, in UTC."""
    (written, zoned), used = _as_written(table, options)
    if not zoned.any() and not _all_midnight(written):
        written = _with_am_pm(table, written, used[-1])
    local, utc = ~zoned & ~np.isnat(written), written
    if zone := _zone_to_apply(table, used, options.zone, bool(local.any())):
        utc = written.copy()
        utc[local] = _localised(written[local], zone)
    columns = {"time": used[0]} if len(used) == 1 else {"date": used[0], "time": used[1]}
    if len(used) > 2 or key(used[0]) in ("year", "yr"):
        columns = {key(column): column for column in used}
    return Times(utc, np.isnat(utc) & local, _all_midnight(written), columns)
