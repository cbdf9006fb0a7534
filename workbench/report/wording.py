"""The analyses' messages in words for a page. As they are raised, they name Python's arguments and codes."""

import re
from collections.abc import Callable

from workbench.tracks.screening.reasons import REASONS

NO_COLUMN = "(none)"
ROLES = {"id": "Animal", "time": "Time", "date": "Date", "lon": "Longitude", "lat": "Latitude", "x": "x", "y": "y"}
NO_FIX = {
    "cut_short": "cut short at the end of the file",
    "no_position": "with no position",
    "zero_zero": "at 0, 0",
    "impossible_position": "not on Earth",
    "clock_change": "in an hour that a change of the clocks skips or repeats",
    "bad_time": "with no readable time",
    "no_id": "with no animal",
    "in_another_file": "already in another file",
}
ROW_CODES, REASON_CODES = "|".join(NO_FIX), "|".join(REASONS)


def _columns(match: re.Match[str]) -> str:
    """Of a choice such as {"x": "east", "y": ...}."""
    choices = re.findall(r'"(\w+)": ("[^"]*"|None|\.\.\.)', match[0])
    words = [
        f"the {ROLES[role]} column" + {"...": "", "None": f" as {NO_COLUMN}"}.get(name, f" as {name[1:-1]}")
        for role, name in choices
    ]
    return " and ".join(words)


def _counts(match: re.Match[str]) -> str:
    """Of rows by reason, as "no_position: 3" or "3 no_position"."""
    words = NO_FIX | REASONS
    listed = re.sub(rf"\b({ROW_CODES}): ([\d,]*\d)", r"\2 \1", match[2])
    listed = re.sub(rf"\b({ROW_CODES}|{REASON_CODES})\b", lambda code: words[code[0]], listed)
    return f"{match[1].replace(', by reason.', ':')} {listed}"


# Each pattern holds enough of its message that a user's own names are left alone.
WORDING: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"Choose with columns=\.": "To use others, name their columns.",
    r"Choose with (?=columns=\{)": "To choose, give ",
    r"Name (it|them) with (?=columns=\{)": "Give ",
    r"(Name (?:their|another|other) [^{]*?|name other columns),? with (?=columns=\{)": r"\1 as ",
    r"columns=\{[^}]*\}": _columns,
    r"dayfirst=True": "the date order “Day first”",
    r"dayfirst=False": "the date order “Month first”",
    r"so timezone=": "so the time zone that you gave",
    r"timezone=": "the time zone",
    r'crs="([^"]*)"': r"the CRS as \1",
    r"(in that|despite) crs=": lambda match: f"{match[1].removesuffix(' that')} the CRS that you gave",
    r"Give it with crs=": "Give the CRS",
    r"the right crs=": "the right CRS",
    r"crs=": "the CRS",
    r"Choose one with (sheet|layer)=": r"Give the \1 to read",
    r'time_format="([^"]*)"': r"the time format \1",
    r"sep=": "the separator",
    r'encoding="([^"]*)"': r"the encoding as \1",
    r"the right encoding=": "the right encoding",
    r"encoding=": "the encoding",
    r"give keep_suspect=True": "keep every fix",
    r"keep_suspect=True": "every fix kept",
    r"^timezone must": "The time zone must",
    r"^time_format must": "The time format must",
    r"^sep must": "The separator must",
    r"^encoding must": "The encoding must",
    r"^crs must": "The CRS must",
    r"^start needs": "From needs",
    r"^end needs": "To needs",
    r"^end, (.*), is before start,": r"To, \1, is before From,",
    r" Give activity=False to count all of their time\.": "",
    r"Use truncated_levy\.": "Choose the truncated Lévy walk.",
    rf"^(Set aside|Kept as asked), (?:{REASON_CODES}) \((.*?)\):": r"\1, \2:",
    r"(Rows that are no fix, by reason\.|No row is a usable fix:) (.*)": _counts,
    # What follows these is a library's own error.
    r"(Its text cannot be decoded): .*(\. Give the right)": r"\1\2",
    r"(It is damaged, or is not what its name says): .*": r"\1.",
}


def in_page_words(message: str) -> str:
    """Reword a message for someone who reads a page, and types no Python.

    Parameters
    ----------
    message : str
        An error, a warning or a note from reading or analysing tracks.

    Returns
    -------
    str
        With words in place of arguments and codes, and without any library's own error.
    """
    for pattern, words in WORDING.items():
        message = re.sub(pattern, words, message)
    return message
