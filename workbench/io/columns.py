"""Which columns hold the animal, the time and the position, going by what their names mean."""

import functools
import re
from collections.abc import Iterable, Mapping
from typing import Any

from workbench.utils.errors import WorkbenchError

ChosenColumns = Mapping[str, Any]  # the user's column for each role

ROLES = ("id", "time", "date", "x", "y", "lon", "lat")
ALIASES = {"longitude": "lon", "long": "lon", "latitude": "lat", "animal": "id", "timestamp": "time"}

# Each pattern must match a whole `key`. Earlier ones are preferred.
_BEFORE = "(gps|gnss|location|loc|fix|position|pos|point|coords?|decimal|dec|dd|wgs84|utm|proj|map|mu)*"
_AFTER = r"(decimal|degrees?|deg|dd|wgs|nad|utm|coord(inate)?s?|proj|gps|met(re|er)s|k?m|ft|feet|[ne]|\d)*"
_ANIMAL = "(individual|indiv|ind|animal|anim|subject|elk|deer|moose|caribou|bison|wolf|bear|bird|cow|sheep|tier)"
_SPECIES = "(cougar|puma|lynx|fox|coyote|lion|elephant|boar|goat|reindeer|seal|whale|shark|turtle|tortoise|goose|bat)"
_DEVICE = "(collar|tag|device|transmitter|ptt|logger|unit|platform|tracker)"
_LABEL = "(local)?(identifier|ident|id|code|number|num|no|nr|serial(number|no)?)"
ANIMAL_ID = f"{_ANIMAL}{_LABEL}|id{_ANIMAL}"
ANIMAL_NAME = f"{_ANIMAL}(name)?"
DEVICE_ID = f"(gps)?{_DEVICE}(id)?{_LABEL}?|id{_DEVICE}|serial(number|no)?|ctn|imei"
DEVICE = f"{_DEVICE}name|{DEVICE_ID}"
MARK = f"(leg|metal|colou?r)?(band|ring|eartag|wingtag){_LABEL}?|{_SPECIES}{_LABEL}"  # outlasts a collar
ANY_ID = "[a-z]{3,}id"
GROUP_ID = ".*(pack|herd|group|pride|clan|colony|project|site|area|species|taxon|population|cluster|habitat)id"
_NOT_AN_ID = "(event|fix|sat|satell?ite|study|sensor|object|row|record|point|seg|dgps|val|ellipso|gr|geo|hum)id$"
PATTERNS = {
    "lon": (
        f"{_BEFORE}(longitude|long?|lng){_AFTER}(w|west|east)?",
        ".*(longitud|l(ä|ae)ngengrad).*|l(ä|ae)nge|argoslon1",
    ),
    "lat": (f"{_BEFORE}(latitude|lat){_AFTER}(s|south|north)?", ".*(latitud|breitengrad).*|breite|argoslat1"),
    "x": (f"{_BEFORE}(x|east(ing)?){_AFTER}|utme", ".*easting.*|rechtswert"),
    "y": (f"{_BEFORE}(y|north(ing)?){_AFTER}|utmn", ".*northing.*|hochwert"),
    "id": (
        "individuallocalidentifier",
        ANIMAL_ID,
        ANIMAL_NAME,
        "id|identifier",
        "name|(track|traj|trajectory|deploy|deployment)(id|name)?",
        f"{_DEVICE}name",
        DEVICE_ID,
        MARK,
        ANY_ID,
    ),
    "time": (".*(date|time|datum|zeit|fecha|hora|heure).*|t|ts|dt|t1|(gmt|utc|lmt|epoch).*|day|year",),
}
_NOT_A_FIX = "error|accuracy|deploy|release|capture|prev|next"
_NOT_A_TIME = "zone|offset|tofix|togetfix|duration|navigation|elapsed|search|lag|diff|validated|birth"


class NoFixesError(WorkbenchError):
    """A file holds something else, so it is passed over in a folder or an archive."""


@functools.lru_cache(4096)
def key(name: str) -> str:
    """Strip a name of case, punctuation, a bracketed unit and a dBase type: `Latitude [°]` gives `latitude`."""
    return re.sub(r"\[.*?\]|\(.*?\)|,[cndl](,\d+)*$|[\W_]", "", name.strip().lower())


def named(names: Iterable[str], pattern: str) -> list[str]:
    """Give the names whose whole `key` matches a pattern."""
    return [name for name in names if re.fullmatch(pattern, key(name))]


def candidates(names: Iterable[str], role: str) -> list[str]:
    """Give the names that could fill a role, such as "id" or "lon", with the likeliest first."""
    unwanted = {"id": _NOT_AN_ID, "time": _NOT_A_TIME}.get(role, _NOT_A_FIX)
    names = [name for name in names if not re.search(unwanted, key(name))]
    # "Long. 2" is Argos's other solution.
    names.sort(key=lambda name: (name != role, not key(name).startswith(("gps", "location")), key(name)[-1:] in "12"))
    found = dict.fromkeys(name for pattern in PATTERNS[role] for name in named(names, pattern))
    return sorted(found, key=lambda name: bool(re.fullmatch(GROUP_ID, key(name))))


def _mirrored(name: str) -> str:
    """The name that the second coordinate would have."""
    others = {"longitude": "latitude", "long": "lat", "lon": "lat", "lng": "lat", "east": "north", "x": "y"}
    return re.sub("|".join(others), lambda word: others[word[0]], name.lower())


def position_pairs(names: Iterable[str], chosen: ChosenColumns) -> dict[tuple[str, str], tuple[str, str]]:
    """Find the columns for ("lon", "lat") and for ("x", "y"), where both of a pair are there."""
    names, pairs = list(names), {}
    kinds = [("lon", "lat"), ("x", "y")]
    for roles in [roles for roles in kinds if set(roles) & set(chosen)] or kinds:
        east, north = ([chosen[role]] if role in chosen else candidates(names, role) for role in roles)
        possible = [(a, b) for a in east for b in north if a != b]
        if possible:  # R's row numbers, X, do not go with Northing
            pairs[roles] = min(possible, key=lambda pair: _mirrored(pair[0]) != pair[1].lower())
    return pairs


def present(names: Iterable[str], chosen: ChosenColumns) -> ChosenColumns:
    """Keep the user's choices that a file can meet. The others may be meant for another file."""
    names = set(names)
    return {role: name for role, name in chosen.items() if name is None or name in names}


def checked_choice(columns: object) -> dict[str, Any]:
    """Check the argument `columns`, and give it with each role under its one name."""
    if not isinstance(columns, Mapping | None):
        raise WorkbenchError(f'columns must be like {{"id": "Collar", "time": "Fix time"}}, not {columns!r}.')
    chosen = {ALIASES.get(role, role): name for role, name in (columns or {}).items()}
    if isinstance(chosen.get("time"), list | tuple) and len(chosen["time"]) == 2:
        chosen["date"], chosen["time"] = chosen["time"]
    for role, name in chosen.items():
        if role not in ROLES:
            raise WorkbenchError(f"columns has the role {role!r}, but the roles are {', '.join(ROLES)}.")
        if not isinstance(name, str) and not (role == "id" and name is None):
            raise WorkbenchError(f"columns must give the name of a column for {role}, not {name!r}.")
    return {str(role): name and name.strip() for role, name in chosen.items()}


def listed(names: Iterable[object], most: int = 12) -> str:
    """Quote up to `most` names, for a message."""
    names = list(names)
    quoted = ", ".join(repr(str(name)[:40]) for name in names[:most])
    return f"{quoted}, …" if len(names) > most else quoted


def unique_names(cells: Iterable[object]) -> list[str]:
    """Name the columns under a header, in which cells may be blank or repeated."""
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        name = str(cell).strip() or f"column_{place}"
        while name in names:
            name = f"{name}_{place}"
        names[name] = None
    return list(names)


def require_chosen(names: Iterable[str], chosen: ChosenColumns) -> None:
    """Refuse a choice of a column that is not there."""
    names = list(names)
    if absent := [name for name in chosen.values() if name is not None and name not in names]:
        raise WorkbenchError(f"There is no column {absent[0]!r}. The columns are {listed(names, 40)}.")


def no_position(names: Iterable[str], chosen: ChosenColumns) -> NoFixesError:
    """Give the error for a table in which no position was found."""
    names = list(names)
    if absent := [chosen[role] for role in ("x", "y", "lon", "lat") if role in chosen and chosen[role] not in names]:
        return NoFixesError(f"There is no column {absent[0]!r}. The columns are {listed(names, 40)}.")
    return NoFixesError(
        f"No columns are named as longitude and latitude, or as x and y. Found {listed(names)}. "
        'Name them with columns={"lon": ..., "lat": ...} or columns={"x": ..., "y": ...}.'
        + (" If these are several columns run together, give sep=." if len(names) == 1 else "")
    )
