"""Finding the table of fixes in delimited text."""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Iterator
from typing import Any

import pandas as pd

from workbench.errors import WorkbenchError
from workbench.io.columns import (
    HOUR,
    Chosen,
    candidates,
    is_header,
    named,
    no_position,
    position_pairs,
    require_chosen,
)
from workbench.io.table import HEAD_ROWS, MAX_ROWS, Table, check_size, unique_names, unit_rows, units_of

SHORTEST_ROW = 12  # bytes, for a date and a position
SEPARATORS = ",;\t| "
# A spreadsheet runs text that starts so, and readers take these words for blanks, unless an apostrophe comes first.
NEEDS_APOSTROPHE = r"'*(?:[=+\-@\t\r]|(?:NA|N/A|n/a|None|NULL|null|NaN|nan)$)"


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.strip("\ufeff\n ")], delimiter=separator, skipinitialspace=True), [])


def _headers(lines: list[str], chosen: Chosen) -> Iterator[tuple[int, str]]:
    """Each line that names a position, with the separator under which it does and the rows below match it best."""
    for at, line in enumerate(lines):
        fits = {}
        for separator in SEPARATORS:
            if is_header(cells := _cells(line, separator), chosen):
                below = lines[at + 1 : at + 11]
                fits[separator] = sum(len(_cells(row, separator)) >= len(cells) for row in below)
        if fits:
            yield at, max(fits, key=fits.__getitem__)


def _find_header(lines: list[str], chosen: Chosen) -> tuple[int, str]:
    """A title may speak of latitude and longitude too, but it has no rows of its own shape, nor a time."""
    found = []
    for at, separator in _headers(lines, chosen):
        cells = _cells(lines[at], separator)
        timed = candidates(cells, "time") or chosen.keys() & {"time", "date"}
        if timed and (separator != " " or not re.search("[,;\t|]", "".join(lines[at + 1 : at + 4]))):
            return at, separator
        found.append((at, separator))
    if found:
        return found[-1]
    rows = [_cells(line, mark) for line in lines[:30] for mark in SEPARATORS[:-1]]
    widest = max(rows, key=len)
    names = unique_names(widest)
    require_chosen(names, chosen)
    raise no_position(names)


def _has_decimal_commas(rows: list[list[str]], names: list[str], chosen: Chosen) -> bool:
    places = [names.index(name) for pair in position_pairs(names, chosen).values() for name in pair]
    cells = [row[place] for row in rows for place in places if place < len(row)]
    return any(re.fullmatch(r"-?\d+,(\d{1,2}|\d{4,})", cell) for cell in cells)


def _zero_padded(rows: list[list[str]], names: list[str], chosen: Chosen) -> list[str]:
    """Time columns whose leading zeros matter: 030520 is a date, but 30520 a spreadsheet's day in 1983."""
    timed = [*candidates(names, "time"), *named(names, HOUR), chosen.get("date"), chosen.get("time")]
    cells = ((name, row[at]) for at, name in enumerate(names) if name in timed for row in rows if at < len(row))
    return list({name for name, cell in cells if cell.startswith("0") and len(cell) > 3 and cell.isdigit()})


def _unescaped(rows: pd.DataFrame) -> pd.DataFrame:
    for name in rows:
        if pd.api.types.infer_dtype(rows[name]) == "string":
            rows[name] = rows[name].str.replace(f"^'({NEEDS_APOSTROPHE})", r"\1", regex=True)
    return rows.rename(columns=lambda name: re.sub(f"^'({NEEDS_APOSTROPHE})", r"\1", name))


def read_delimited(content: bytes, chosen: Chosen) -> Table:
    from bs4 import UnicodeDammit

    if len(content) > SHORTEST_ROW * MAX_ROWS:
        check_size(content.count(b"\n") - 1, MAX_ROWS, "rows")
    encoding = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).original_encoding or "utf-8"
    text = io.TextIOWrapper(io.BytesIO(content), encoding, "replace")
    lines = list(itertools.islice(text, HEAD_ROWS)) or [""]
    if "\0" in lines[0]:
        raise WorkbenchError("It is not text. Tracks are read from CSV, xlsx, GPX, shapefile, GeoPackage or Parquet.")
    at, separator = _find_header(lines, chosen)
    header = _cells(lines[at], separator)
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
    names, below = unique_names(header), list(csv.reader((line.strip(" ") for line in lines[at + 1 :]), **dialect))
    units = unit_rows(below[:3])
    texts = [*candidates(names, "id"), chosen.get("id"), *_zero_padded(below, names, chosen)]  # 007 is not 7
    text.seek(0)
    for _ in range(at + 1):
        text.readline()
    for _ in units:
        next(csv.reader(iter(text.readline, ""), **dialect))

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        warnings.simplefilter("error", pd.errors.ParserWarning)  # values would be lost
        rows = pd.read_csv(
            text,
            sep=r"\s+" if separator == " " else separator,
            names=names,
            index_col=False,
            skipinitialspace=any(f"{separator} " in line for line in lines[at:]),
            decimal="," if separator != "," and _has_decimal_commas(below, names, chosen) else ".",
            dtype=dict.fromkeys(texts, "str"),
        )
    table = Table(_unescaped(rows) if b"'" in content else rows, units=units_of(names, units))
    last = re.split("[\r\n]", content[-20_000:].decode(encoding, "replace"))[-1]
    usual = min((len(row) for row in below[len(units) : -1] if len(row) > 1), default=len(header))
    if len(rows) and last.strip() and len(_cells(last, separator)) < min(usual, len(header)):
        table.rows, table.cut_short = table.rows.iloc[:-1], 1
    if not encoding.startswith("utf"):
        table.notes.append(f"The text is not UTF-8 and was read as {encoding}. If names look wrong, save it as UTF-8.")
    return table
