"""The page's own words for parameters, their values, and messages that were written for Python."""

import re
from typing import Any

from workbench.scenario import FILES, Scenario
from workbench.scenario.declare import as_text
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import file_name

DECLARED = Scenario.declarations()
LABELS = {  # where the parameter's own name will not do
    "season.days": "Season",
    "predation.hazard": "Wolf hazard",
    "landscape.seed": "Map seed",
    "seed": "Run seed",
    "landscape.kind": "Kind of map",
    "landscape.forage": "Forage map",
    "landscape.elevation": "Elevation map",
    "landscape.risk": "Risk map",
    "landscape.crs": "CRS of the maps",
    "release.square": "Release square",
    "release.points": "Release points",
    "release.polygon": "Release polygon",
    "release.file": "Release sites",
    "release.crs": "CRS of the release",
}
ACRONYMS = {"sd": "SD", "crs": "CRS"}
OUT_OF_MEMORY = "The computer ran out of memory. Try a smaller map, fewer elk or a smaller file."
FAULT = "That failed, through a fault in Herbivore Workbench. The details are in its terminal or log."
_NAME = re.compile(rf"(?<![\w./\\-])(?:{'|'.join(re.escape(name) for name in DECLARED if '.' in name)})(?!\.?\w)")
_CHOICES = {option for declared in DECLARED.values() for option in getattr(declared, "objects", ())}


def label(name: str) -> str:
    """Give what the page calls a parameter, such as "Wolf hazard" for "predation.hazard"."""
    words = name.rpartition(".")[2].split("_")
    text = LABELS.get(name) or " ".join(ACRONYMS.get(word, word) for word in words)
    return text[0].upper() + text[1:]


def unit(name: str) -> str:
    """Give a parameter's unit, unless its label says as much."""
    declared = str(DECLARED[name].metadata["unit"])
    if declared.startswith("units of") or declared in label(name).lower().split():
        return ""
    return declared


def choice(option: str) -> str:
    """Give what the page calls one of a parameter's choices."""
    return option.replace("_", " ")


def setting(name: str, value: Any) -> str:
    """Put a parameter and its value in words.

    Parameters
    ----------
    name : str
        Its full name.
    value : object

    Returns
    -------
    str
        Such as "Wolf hazard 0.002 per h".
    """
    if value in (None, ()):
        return f"{label(name)} {'none' if name in FILES else 'unset'}"
    if name in FILES:
        return f"{label(name)} {file_name(value)}"
    if isinstance(value, tuple) and isinstance(value[0], tuple) and len(value) > 2:
        return f"{label(name)} ({len(value):,} places)"
    text = choice(value) if isinstance(value, str) else as_text(value)
    return f"{label(name)} {text} {unit(name)}".rstrip()


def in_page_words(message: str) -> str:
    """Rewrite a message so that it names the page's settings, and not Python's.

    Parameters
    ----------
    message : str

    Returns
    -------
    str
    """
    message = re.sub(r"^seed(?= must)", f"“{label('seed')}”", message)
    message = re.sub(r"^generations(?= counts)", f"“{label('evolution.generations')}”", message)
    message = _NAME.sub(lambda found: f"“{label(found[0])}”", message)
    message = re.sub(r"'(\w+)'", lambda found: f"“{choice(found[1])}”" if found[1] in _CHOICES else found[0], message)
    message = re.sub(r", not None\.", ", and cannot be left empty.", message)
    return re.sub(r", with elk=\.", ".", message)


def explanation(problem: Exception) -> str:
    """Say what went wrong, with none of a library's own text.

    Parameters
    ----------
    problem : Exception
        An error or a warning.

    Returns
    -------
    str
    """
    if isinstance(problem, MemoryError):
        return OUT_OF_MEMORY
    if not isinstance(problem, WorkbenchError | Warning):
        return FAULT
    message, cause = str(problem), problem.__cause__
    if cause and not isinstance(cause, WorkbenchError) and message.endswith(f": {cause}"):
        message = message.removesuffix(f": {cause}") + "."
    return in_page_words(message)
