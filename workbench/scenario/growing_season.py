"""When grass grows at a map's latitude, and whether a scenario's season lies within that time."""

import datetime
from collections.abc import Iterator

from workbench.scenario.groups import Grass, Season

YEAR = 365  # days, as in eq. 4
TROPICS = 23.44  # degrees of latitude within which there is no winter, and the calendar cannot tell when grass grows
GROWING_DAYS = {"north": (91, 304), "south": (274, 120)}  # 1 April to 31 October, and 1 October to 30 April
USUAL_FIRST_DAY = {"north": 121, "south": 305}  # 1 May, and 1 November


def hemisphere(season: Season, latitude: float | None) -> str:
    """Return the hemisphere whose summer the elk live in.

    Parameters
    ----------
    season : Season
        Its `hemisphere` decides, unless that is left to the map.
    latitude : float or None
        Degrees north of the map's centre, or None for a map with no place on Earth.

    Returns
    -------
    str
        "north" or "south". A map with no place is northern, as the paper's were.
    """
    if season.hemisphere != "map":
        return str(season.hemisphere)
    return "south" if latitude is not None and latitude < 0 else "north"


def season_problems(season: Season, grass: Grass, latitude: float | None) -> Iterator[str]:
    """Find whether the elk would live on a day when grass does not grow.

    Parameters
    ----------
    season : Season
        The first day and the length of the elk's season.
    grass : Grass
        Its growing days replace the hemisphere's usual ones, where they are set.
    latitude : float or None
        Degrees north of the map's centre, or None for a map with no place on Earth.

    Yields
    ------
    str
        The cause and what to do, if the season must be refused.
    """
    half = hemisphere(season, latitude)
    tropical = latitude is not None and abs(latitude) < TROPICS
    usual_first, usual_last = (1, YEAR) if tropical else GROWING_DAYS[half]
    first = grass.first_growing_day or usual_first
    last = min(grass.last_growing_day or usual_last, YEAR)
    growing_days = (last - first) % YEAR + 1
    days_left = _days_left(season.first_day, first, growing_days)
    if growing_days == YEAR or season.days <= days_left:
        return

    if grass.first_growing_day or grass.last_growing_day:
        where = "in this scenario"
    elif latitude is None or season.hemisphere != "map":
        where = f"in the {half}ern hemisphere"
    else:
        where = f"at the map's latitude of {abs(latitude):.0f}° {half}"
    start = USUAL_FIRST_DAY[half] if _days_left(USUAL_FIRST_DAY[half], first, growing_days) >= season.days else first
    remedies = []
    if days_left > 0:
        remedies.append(f"season.days to at most {days_left}")
    if season.days <= growing_days:
        remedies.append(f"season.first_day to {start} ({_date(start)})")
    elif days_left <= 0:
        remedies.append(f"season.first_day to {start} ({_date(start)}) and season.days to at most {growing_days}")
    if days_left <= 0 and latitude is None and where == "in the northern hemisphere":
        remedies.append("season.hemisphere to 'south' for a southern summer")
    yield (
        f"With season.first_day = {season.first_day} and season.days = {season.days}, elk would live from "
        f"{_date(season.first_day)} to {_date(season.first_day + season.days - 1)}, but grass grows only from "
        f"{_date(first)} to {_date(last)} {where}, and the model has no winter. Set {', or '.join(remedies)}. "
        "If your grass grows at other times, set grass.first_growing_day and grass.last_growing_day."
    )


def _days_left(day_of_year: int, first_growing_day: int, growing_days: int) -> int:
    """Of the growing season, counting this day. It is 0 or less outside the season."""
    return growing_days - (day_of_year - first_growing_day) % YEAR


def _date(day_of_year: int) -> str:
    """In words, for a year that is not a leap year."""
    date = datetime.date(2001, 1, 1) + datetime.timedelta(day_of_year - 1)
    return f"{date.day} {date:%B}"
