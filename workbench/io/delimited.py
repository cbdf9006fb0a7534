"""Finding the table of fixes in delimited text or a workbook."""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Sequence
from typing import Any

import pandas as pd

from workbench.io.columns import (
    DEVICE,
    ChosenColumns,
    NoFixesError,
    candidates,
    listed,
    named,
    no_position,
    position_pairs,
    present,
    unique_names,
)
from workbench.io.coordinates import WKT_POINT
from workbench.io.table import Options, Table
from workbench.utils.errors import WorkbenchError

Rows = Sequence[Sequence[Any]]
HEAD_ROWS = 200  # searched for the header
SEPARATORS = ",;\t|"
BLANK_WORDS = ["NA", "N/A", "n/a", "None", "NULL", "null", "NaN", "nan"]
BLANKS = ["", "#N/A", "#NA", "<NA>", "-nan", "-NaN"]
# A spreadsheet runs text that starts so, and readers take these words for blanks, unless an apostrophe comes first.
NEEDS_APOSTROPHE = rf"'*(?:[=+\-@\t\r]|(?:{'|'.join(BLANK_WORDS)})$)"


def _header_row(rows: Rows, chosen: ChosenColumns) -> int | None:
    """Find the header below any titles. A title may speak of latitude and longitude too, but seldom of a time."""
    found = None
    for at, row in enumerate(rows):
        names = [str(cell).strip() for cell in row]
        chosen_here = present(names, chosen)
        if names and position_pairs(names, chosen_here):
            found = at
            if candidates(names, "time") or chosen_here.keys() & {"time", "date"}:
                break
    if found is None and any(re.match(WKT_POINT, str(cell)) for row in rows for cell in row):
        return rows.index(_fullest(rows))
    return found


def _fullest(rows: Rows) -> Sequence[Any]:
    return max(rows, key=lambda row: len(row) - row.count(""), default=[])


def _unit_rows(below_header: Rows) -> Rows:
    """Give the units and rules under a header. Even a failed fix has a date, so these are the rows with no number."""

    def has_no_number(row: Sequence[Any]) -> bool:
        return not any(re.match(r"\W*\d|.*\d{4}", str(cell)) for cell in row)

    return list(itertools.takewhile(has_no_number, below_header[:3]))


def _units(names: list[str], unit_rows: Rows) -> dict[str, str]:
    return {name: str(unit) for name, unit in zip(names, unit_rows[0] if unit_rows else (), strict=False)}


def _id_columns(names: list[str], chosen: ChosenColumns) -> list[str]:
    likely = candidates(names, "id")
    return [name for name in names if name in likely or name == chosen.get("id")]


def _blanks(names: list[str], ids: list[str]) -> dict[Any, list[str]]:
    """Say what is missing in each column, by its place. An animal may be called NA."""
    return {at: BLANKS if name in ids else BLANKS + BLANK_WORDS for at, name in enumerate(names)}


def _settle_blank_words(rows: pd.DataFrame, ids: list[str], chosen: ChosenColumns) -> None:
    """Blank a word such as NA in a column of ids, where the file shows that it is no animal's name."""
    for name in ids:
        distinct = pd.Series(rows[name].unique()).dropna()
        words, others = distinct[distinct.isin(BLANK_WORDS)], distinct[~distinct.isin(BLANK_WORDS)]
        if words.empty:
            continue
        if others.empty:
            is_blank = len(words) == 1 and len(ids) > 1 and name != chosen.get("id")
        else:
            is_blank = others.astype(str).str.fullmatch(r"[1-9]\d*(\.0)?").all()
        for collar in named(set(ids) - {name}, DEVICE):  # on several collars, or on another animal's
            worn = rows[[name, collar]].drop_duplicates().dropna()
            shared = worn[name].duplicated(keep=False) | worn[collar].duplicated(keep=False)
            is_blank |= shared[worn[name].isin(words)].any()
        if is_blank:
            rows[name] = rows[name].mask(rows[name].isin(words))


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.strip("\ufeff\n ")], delimiter=separator, skipinitialspace=True), [])


def _find_header(lines: list[str], options: Options) -> tuple[int, str]:
    """Find the header's line, and the separator under which the rows below match it best."""
    for separators in [options.sep] if options.sep else [SEPARATORS, " "]:
        matching = {}
        for separator in separators:
            rows = [_cells(line, separator) if separator in line else [] for line in lines]
            if (at := _header_row(rows, options.chosen)) is not None:
                matching[at, separator] = sum(len(row) >= len(rows[at]) for row in rows[at + 1 : at + 11])
        if matching:
            return max(matching, key=matching.__getitem__)
    rows = [_cells(line, separator) for line in lines[:30] for separator in options.sep or SEPARATORS]
    raise no_position(unique_names(_fullest(rows)), options.chosen)


def _has_decimal_commas(rows: Rows, names: list[str], chosen: ChosenColumns) -> bool:
    places = [names.index(name) for pair in position_pairs(names, present(names, chosen)).values() for name in pair]
    cells = [row[place] for row in rows for place in places if place < len(row)]
    return any(re.fullmatch(r"-?\d+,(\d{1,2}|\d{4,})", cell) for cell in cells)


def _unescaped(rows: pd.DataFrame) -> pd.DataFrame:
    for name in rows:
        if pd.api.types.infer_dtype(rows[name]) == "string":
            rows[name] = rows[name].str.replace(f"^'({NEEDS_APOSTROPHE})", r"\1", regex=True)
    return rows.rename(columns=lambda name: re.sub(f"^'({NEEDS_APOSTROPHE})", r"\1", name))


def read_delimited(content: bytes, options: Options) -> Table:
    """Read CSV or other delimited text."""
    from bs4 import UnicodeDammit

    evidence = b"a" if content.isascii() else content  # decoding a large file twice takes a tenth of the whole reading
    encoding = options.encoding or UnicodeDammit(evidence, user_encodings=["utf-8", "cp1252"]).original_encoding
    text = io.TextIOWrapper(io.BytesIO(content), encoding, "strict" if options.encoding else "replace")
    lines = list(itertools.islice(text, HEAD_ROWS)) or [""]
    if "\0" in lines[0]:
        raise NoFixesError('It is not text. If it is UTF-16 with no byte-order mark, give encoding="utf-16-le".')
    at, separator = _find_header(lines, options)
    names = unique_names(_cells(lines[at], separator))
    reader = csv.reader((line.strip(" ") for line in lines[at + 1 :]), delimiter=separator, skipinitialspace=True)
    below = list(reader)
    units = _unit_rows(below)
    ids = _id_columns(names, options.chosen)
    # The date 030520 is not a spreadsheet's day 30520, nor the animal 007 the animal 7.
    padded = [name for row in below for name, cell in zip(names, row, strict=False) if re.fullmatch(r"0\d{3,}", cell)]
    from_r = lines[at].startswith('"') and b'"NA"' not in content  # R quotes all text, but not what is missing
    blanks = _blanks(names, ids)
    if from_r:
        blanks = {place: [*words, "NA"] for place, words in blanks.items()}

    text.seek(0)
    for _ in range(at + 1):
        text.readline()
    for _ in units:
        next(csv.reader(iter(text.readline, ""), delimiter=separator))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        warnings.simplefilter("error", pd.errors.ParserWarning)  # values would be lost
        rows = pd.read_csv(
            text,
            sep=r"\s+" if separator == " " else separator,
            names=names,
            index_col=False,
            skipinitialspace=any(f"{separator} " in line for line in lines[at:]),
            decimal="," if separator != "," and _has_decimal_commas(below, names, options.chosen) else ".",
            dtype=dict.fromkeys(ids + padded, "str"),
            na_values=blanks,
            keep_default_na=False,
        )
    _settle_blank_words(rows, ids, options.chosen)
    table = Table(_unescaped(rows) if b"'" in content else rows, units=_units(names, units))
    last = re.split("[\r\n]", content[-20_000:].decode(text.encoding, "replace"))[-1]
    usual = min((len(row) for row in below[len(units) : -1] if len(row) > 1), default=len(names))
    if len(rows) and last.strip() and len(_cells(last, separator)) < min(usual, len(names)):
        table.rows, table.cut_short = table.rows.iloc[:-1], 1
    if not options.encoding and not text.encoding.startswith("utf"):
        table.notes.append(f"The text is not UTF-8 and was read as {encoding}. If names look wrong, give encoding=.")
    return table


def choose_part(usable: list[str], parts: list[str], wanted: str | None, argument: str) -> str:
    """Give the sheet or layer to read."""
    if wanted is not None and wanted not in parts:
        raise WorkbenchError(f"It has no {argument} {wanted!r}, only {listed(parts)}.")
    if wanted is None and len(usable) > 1:
        raise WorkbenchError(f"The {argument}s {listed(usable)} all hold positions. Choose one with {argument}=.")
    return wanted or (usable or parts)[0]


def read_workbook(content: bytes, options: Options) -> Table:
    """Read the sheet of an Excel workbook that holds positions."""
    quiet = warnings.catch_warnings(action="ignore", category=UserWarning)
    with quiet, pd.ExcelFile(io.BytesIO(content), engine="openpyxl") as book:
        tops = pd.read_excel(book, None, header=None, nrows=HEAD_ROWS, dtype=object, na_filter=False)
        heads = {name: top.to_numpy().tolist() for name, top in tops.items()}
        headers = {name: _header_row(rows, options.chosen) for name, rows in heads.items()}
        sheet = choose_part([name for name in heads if headers[name] is not None], list(heads), options.sheet, "sheet")
        if (at := headers[sheet]) is None:
            raise no_position(unique_names(_fullest(heads[sheet])), options.chosen)
        names, units = unique_names(heads[sheet][at]), _unit_rows(heads[sheet][at + 1 :])
        ids = _id_columns(names, options.chosen)
        blanks = {"na_values": _blanks(names, ids), "keep_default_na": False}
        rows = pd.read_excel(book, sheet, header=None, skiprows=at + 1 + len(units), dtype=object, **blanks)
    rows = rows.reindex(columns=range(len(names))).set_axis(names, axis="columns").infer_objects()
    _settle_blank_words(rows, ids, options.chosen)
    notes = [f"The sheet {sheet!r} was read."] if len(heads) > 1 else []
    return Table(rows, units=_units(names, units), notes=notes)
