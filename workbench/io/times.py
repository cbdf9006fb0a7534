"""When each fix was taken, in UTC."""

import datetime
import re
import zoneinfo
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.io.clocks import (
    LOCAL,
    is_duration,
    is_time_of_day,
    part_columns,
    read_parts,
    read_time_of_day,
    with_am_pm,
)
from workbench.io.columns import HOUR, ZONE_WORD, Chosen, candidates, key, listed, named
from workbench.io.stamps import CLOCK, STAND_IN, read_stamps, sample_of
from workbench.io.table import Table

MIDNIGHT = r"[ T](0?0:00(:00)?(\.0+)?(Z|[+-]\d\d:\d\d)?|12:00(:00)? AM)$"  # as databases write a date
PLAIN_TIME = f"{ZONE_WORD}(time|(uhr)?zeit|hora|heure){ZONE_WORD}(hhmm(ss)?)?"
BARE_TIME = "(utc|gmt)?time(utc|gmt)?"
FIRST_DATE = 10_100  # the least number that can be one: 010100
NOT_THE_FIX = "scts|receiv|start|end|deploy|load|transmi|sent|creat|modif|updat|captur|releas|mort"
PARTS = {"year": "year|yr", "month": "month|mon", "day": "day", "yday": "julian(day|date)?|doy|yday|dayofyear"}


class Times(NamedTuple):
    utc: np.ndarray  # datetime64[us], NaT where there is none
    in_clock_change: np.ndarray  # local times that happened twice, or never
    dates_only: bool
    columns: dict[str, str]


def parse_zone(timezone: object) -> datetime.tzinfo | None:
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
    """By most of its values: "stamp" (a date and a time), "date", "clock", or "" for none of them."""
    kinds = []
    for text in (str(value).strip() for value in sample_of(values)):
        if re.fullmatch(r"\d+(\.\d+)?", text):
            whole = float(text).is_integer() and float(text) < 3e7
            kinds.append("" if float(text) < FIRST_DATE else "date" if whole else "stamp")
        elif re.match(rf"({STAND_IN})?{CLOCK}(?!\S* \S*\d{{4}})", text):
            kinds.append("clock")
        elif re.search(r"\d", text):
            kinds.append("stamp" if re.search(r"\d:\d\d|T\d{6}", re.sub(MIDNIGHT, "", text)) else "date")
    kind = max(kinds, key=kinds.count, default="")
    return "stamp" if kind == "date" and "stamp" in kinds else kind


def _is_text(values: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(values)


def _rank(name: str) -> tuple[bool, ...]:
    """The fix's own time before that of its transmission, and UTC before local time."""
    label = name.lower()
    wanted = (not re.search(NOT_THE_FIX, label), not re.search(LOCAL, label), re.search("utc|gmt", label))
    return tuple(not one for one in wanted)


def _choose(table: Table, chosen: Chosen) -> tuple[str | None, str | None]:
    """The column with the date, and the one with the time of day if that is apart."""
    rows = table.rows
    if "date" in chosen and "time" in chosen:
        return chosen["date"], chosen["time"]
    names = table.filled(candidates(rows, "time") or rows.select_dtypes(["datetime", "datetimetz"]))
    names = names or [name for name in rows if _is_text(rows[name]) and _kind(rows[name]) == "stamp"]
    kinds = {
        name: _kind(rows[name]) for name in dict.fromkeys([*names, chosen.get("time"), chosen.get("date")]) if name
    }
    if not {"date", "time"} & set(chosen) and list(rows)[:2] == ["id", "time"] and kinds.get("time") == "stamp":
        return "time", None  # as `save` writes
    names = [name for name in names if key(name) != "dt" or _is_text(rows[name])]  # a lag
    dated = [name for name in names if kinds[name] in ("stamp", "date")]
    plain = named(names, PLAIN_TIME)
    # Beside a date, a "Time" of 130000 or 01.02.03 is not another.
    if any(name not in plain and not _rank(name)[0] for name in dated):
        kinds |= {name: "clock" for name in plain if kinds[name] in ("", "date") and is_time_of_day(rows[name])}
        dated = [name for name in dated if kinds[name] != "clock"]
    dated.sort(key=lambda name: (_rank(name), kinds[name] == "date", not re.search("fix|stamp", key(name))))
    if "time" in chosen and kinds[chosen["time"]] == "clock":
        alike = [name for name in dated if _rank(name)[:2] == _rank(chosen["time"])[:2]]
        return next(iter(alike), None), chosen["time"]
    date = chosen.get("date") or chosen.get("time") or next(iter(dated), None)
    if date and kinds[date] == "stamp" and "date" not in chosen:
        return date, None
    clocks = [name for name in names if name != date and (kinds[name] == "clock" or name in plain)]
    return date, _choose_clock(rows, date, {name: kinds[name] == "clock" for name in clocks})


def _choose_clock(rows: pd.DataFrame, date: str | None, readable: dict[str, bool]) -> str | None:
    """One that is unreadable is refused rather than ignored, unless there are hours: then it is how long a fix took."""
    clocks, bare = list(readable), named(readable, BARE_TIME)
    lasting = [name for name in clocks if name not in bare and is_duration(rows[name])]
    if named(rows, HOUR):
        clocks = [name for name in clocks if readable[name] and name not in lasting]
    other, local, unzoned = _rank(date or "")
    if date:
        clocks = [name for name in clocks if _rank(name)[0] == other and (unzoned or not _rank(name)[1])]
    merit = {
        name: (name in lasting, _rank(name)[1] != local, _rank(name), not readable[name], name not in bare)
        for name in clocks
    }
    best = [name for name in clocks if merit[name] == min(merit.values())]
    if len(best) > 1 and len(
        differ := rows[best[:2]].dropna().astype(str).loc[lambda two: two[best[0]] != two[best[1]]]
    ):
        raise WorkbenchError(
            f"The time of day could be in {best[0]!r} or {best[1]!r}, which hold {listed(differ.iloc[0])}. "
            'Choose with columns={"time": ...}.'
        )
    return next(iter(best), None)


def _date_from_parts(rows: pd.DataFrame) -> tuple[np.ndarray, list[str]] | None:
    found = {part: names[0] for part, pattern in PARTS.items() if (names := named(rows, pattern))}
    parts = ["year", "month", "day"] if {"month", "day"} <= set(found) else ["year", "yday"]
    if not set(parts) <= set(found):
        return None
    year, *rest = (pd.to_numeric(rows[found[part]], errors="coerce").astype(float) for part in parts)
    year = year.mask(year < 70, year + 2000).mask(year.between(70, 99), year + 1900)
    month, day, later = (*rest, 0 * year) if len(rest) == 2 else (1, 1, rest[0] - 1)
    dates = pd.to_datetime(pd.DataFrame({"year": year, "month": month, "day": day}), errors="coerce")
    return (dates + pd.to_timedelta(later, unit="D")).to_numpy("M8[us]"), [found[part] for part in parts]


def _require_most(times: np.ndarray, values: pd.Series, what: str) -> None:
    if not np.isnat(times).any():
        return
    unread = values[np.isnat(times) & values.notna().to_numpy()]
    if 2 * len(unread) > values.count():
        raise WorkbenchError(
            f"The column {values.name!r} holds {str(unread.iloc[0])!r}, which is not {what}. Export times like "
            '2004-05-01 07:00:00, or name other columns with columns={"date": ..., "time": ...}.'
        )


def _as_written(table: Table, chosen: Chosen, dayfirst: bool | None) -> tuple[np.ndarray, np.ndarray, list[str]]:
    rows, (date, clock) = table.rows, _choose(table, chosen)
    if not date and (assembled := _date_from_parts(rows)):
        (times, used), zoned = assembled, np.zeros(len(rows), bool)
    elif date := date or clock or next(iter(table.filled(candidates(rows, "time"))), None):
        (times, zoned), used = read_stamps(table, date, dayfirst), [date]
        _require_most(times, rows[date], "a date")
    else:
        raise WorkbenchError(f'No column holds a time, among {listed(rows)}. Name it with columns={{"time": ...}}.')
    if clock and not named([clock], HOUR):
        since, has_zone = read_time_of_day(rows[clock])
        _require_most(since, rows[clock], "a time of day")
        if zoned.any() and not has_zone.any() and not _all_midnight(times) and _kind(rows[used[0]]) == "date":
            return times + since, zoned, [*used, clock]  # from midnight in the dates' own zone
        return times.astype("M8[D]") + since, has_zone, [*used, clock]
    if (clock or (_all_midnight(times) and not zoned.any())) and (parts := part_columns(table, used[0], clock)):
        try:
            since, has_zone, parts = read_parts(table, parts)
        except WorkbenchError as error:
            if chosen.get("time") != used[0]:
                raise WorkbenchError(f'{error} For dates alone, give columns={{"time": "{used[0]}"}}.') from None
        else:
            return times.astype("M8[D]") + since, has_zone, [*used, *parts]
    return times, zoned, used


def _all_midnight(times: np.ndarray) -> bool:
    parts = times[:100], times  # the first few usually settle it
    return not any((part[~np.isnat(part)].view(np.int64) % 86_400_000_000).any() for part in parts)


def _localised(local: np.ndarray, zone: datetime.tzinfo) -> np.ndarray:
    """The hour that autumn repeats is told apart by the order of the rows, where that is possible."""
    index = pd.DatetimeIndex(local)
    forwards = (np.diff(local) > np.timedelta64(0, "us")).mean() > 0.9 if len(local) > 1 else False
    try:
        placed = index.tz_localize(zone, ambiguous="infer" if forwards else "NaT", nonexistent="NaT")
    except Exception:  # its type depends on the version of pandas
        placed = index.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    return placed.tz_convert(None).to_numpy("M8[us]")


def read_times(table: Table, chosen: Chosen, dayfirst: bool | None, zone: datetime.tzinfo | None) -> Times:
    written, zoned, used = _as_written(table, chosen, dayfirst)
    if not zoned.any() and not _all_midnight(written):
        written = with_am_pm(table, written, used)
    local, utc, name = ~zoned & ~np.isnat(written), written, listed(used)
    label = " ".join(table.label(column) for column in used)
    stated = re.search(r"(?:utc|gmt)( ?[+-][01]?\d(?::?[0-5]\d)?(?!\d))?", label)
    if zone and (stated or not local.any()):
        table.notes.append(f"The file gives the time zone of {name}, so timezone= was not applied to it.")
    elif zone:
        table.notes.append(f"Times in {name} were converted from {zone} to UTC.")
    elif local.any() and not stated:
        seems = "seem to be local but " if re.search(LOCAL, label) else ""
        table.notes.append(f"Times in {name} {seems}name no zone, and were taken as UTC. If not, give timezone=.")
    if zone := parse_zone(stated[1] and stated[1].strip()) if stated else zone:
        utc = written.copy()
        utc[local] = _localised(written[local], zone)
    columns = {"time": used[0]} if len(used) == 1 else {"date": used[0], "time": used[1]}
    if len(used) > 2 or key(used[0]) in ("year", "yr"):
        columns = {key(column): column for column in used}
    return Times(utc, np.isnat(utc) & local, _all_midnight(written), columns)
