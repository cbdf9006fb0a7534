"""Tables for a page: their numbers, their summaries, and HTML that fits any width."""

import html
import math
from dataclasses import dataclass
from importlib import resources
from numbers import Integral, Real
from typing import Any

import pandas as pd

from workbench.utils.display import number

STYLE = resources.files(__package__).joinpath("tables.css").read_text(encoding="utf-8")
MISSING = "–"
MAX_ROWS = 500
SHORT = 12  # rows; a longer table can be folded away
# In characters: the padding of a column, the width to which a cell may wrap, and the longest word that is kept whole.
PADDING, WRAPPED, LONGEST_WORD = 2, 14, 22
QUARTILES = {"median": 0.5, "lower quartile": 0.25, "upper quartile": 0.75}


@dataclass(frozen=True)
class Table:
    """A table with a title, under which it is shown and downloaded.

    Attributes
    ----------
    title : str
    values : pandas.DataFrame
        What is downloaded, unrounded.
    text : pandas.DataFrame, optional
        What is shown, if that is not the values.
    shown : bool, default True
        False for a table that can only be downloaded.
    """

    title: str
    values: pd.DataFrame
    text: pd.DataFrame | None = None
    shown: bool = True

    def as_html(self, folded: bool = False) -> str:
        """Give the title and the table. A long one can be opened and shut, and begins shut if `folded`."""
        table = self.values if self.text is None else self.text
        title, body = html.escape(self.title), as_html(table)
        if title and len(table) > SHORT:
            summary = f"<summary>{title} ({len(table):,} rows)</summary>"
            return f'<details class="table-block"{"" if folded else " open"}>{summary}{body}</details>'
        caption = f'<p class="caption">{title}</p>' if title else ""
        return f'<div class="table-block">{caption}{body}</div>'


def _text(value: Any) -> str:
    if pd.isna(value):
        return MISSING
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    return f"{value:,}" if isinstance(value, Integral) else number(float(value))


def _name(key: Any) -> str:
    return ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def _letter_width(letter: str) -> float:
    """In widths of a digit, erring high."""
    if letter in "MWmw%@" or ord(letter) > 0x2E7F:  # from there on, scripts are East Asian
        return 1.7
    return 1.3 if letter.isupper() else 1


def _width(word: str) -> float:
    return sum(map(_letter_width, word))


def _column_width(heading: str, cells: list[str]) -> float:
    """The least at which the column can be read."""
    words = {word for cell in cells for word in cell.split() if len(word) <= LONGEST_WORD}
    bold = [1.15 * _width(word) if len(word) <= LONGEST_WORD else WRAPPED for word in heading.split()]
    wrapped = min(max(map(len, cells), default=0), WRAPPED)
    return max(wrapped, *bold, *map(_width, words), 0) + PADDING


def _cell(tag: str, text: str, is_words: bool = False, heading: str | None = None) -> str:
    classes = ["words"] if is_words else []
    if any(len(word) > LONGEST_WORD for word in text.split()):
        classes.append("breakable")
    attributes = f' class="{" ".join(classes)}"' if classes else ""
    if heading is not None:
        attributes += f' data-heading="{html.escape(heading)}"'
    return f"<{tag}{attributes}>{html.escape(text)}</{tag}>"


def as_html(table: pd.DataFrame) -> str:
    """Write a table as HTML. With `STYLE`, it fits any width and no number in it is cut.

    Parameters
    ----------
    table : pandas.DataFrame
        Its index names the rows. Text is escaped, and rows past the 500th are only counted.

    Returns
    -------
    str
    """
    shown = table.iloc[:MAX_ROWS]
    names = [_name(key) for key in shown.index]
    headings = [_name(key) for key in shown.columns]
    columns = [[_text(value) for value in values] for _, values in shown.items()]
    in_words = [any(cell[:1].isalpha() for cell in column) for column in columns]
    head = "".join(_cell("th", heading, is_words) for heading, is_words in zip(headings, in_words, strict=True))
    rows = [
        f"<tr>{_cell('th', name)}{''.join(map(_cell, ['td'] * len(cells), cells, in_words, headings))}</tr>"
        for name, *cells in zip(names, *columns, strict=True)
    ]
    characters = math.ceil(sum(map(_column_width, ["", *headings], [names, *columns])))
    more = f"<p>These are the first {MAX_ROWS} of {len(table):,} rows.</p>" if len(table) > MAX_ROWS else ""
    return (
        f'<div class="table-frame"><div class="fitted" style="--characters: {characters}"><table>'
        f"<thead><tr><th></th>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table></div></div>{more}"
    )


def with_range(value: float, low: float, high: float) -> str:
    """Write a number, and in brackets its interval or its quartiles if it has any."""
    if math.isnan(value):
        return MISSING
    if math.isnan(low) or math.isnan(high) or low == high:
        return number(value)
    return f"{number(value)} ({number(low)} to {number(high)})"


def summary(tables: dict[str, pd.DataFrame], topic: str, rows: str = "Animals") -> Table:
    """Summarise tables that have the same columns, side by side.

    Parameters
    ----------
    tables : dict
        By name, a table with a row for each animal or pair.
    topic : str
        The start of the title.
    rows : str, default "Animals"
        What the rows are.

    Returns
    -------
    Table
        A column for each table. It has the median and quartiles of each number, and the count of each kind of word.
    """
    pooled = pd.concat(tables.values())
    measures = pooled.select_dtypes("number").columns
    kinds = [(column, kind) for column in pooled.columns.drop(measures) for kind in pooled[column].dropna().unique()]
    values, text = {}, {}
    for name, table in tables.items():
        counts = {rows: len(table)} | {f"{column}: {kind}": (table[column] == kind).sum() for column, kind in kinds}
        quartiles = table[measures].astype(float).quantile(list(QUARTILES.values())).T.set_axis(QUARTILES, axis=1)
        values[name] = pd.concat([pd.DataFrame({"count": counts}), quartiles])
        ranges = {measure: with_range(*row) for measure, row in quartiles.iterrows()}
        text[name] = {rows: ""} | ranges | {label: f"{count:,}" for label, count in counts.items()}
    return Table(f"{topic}: medians, with quartiles", side_by_side(values), pd.DataFrame(text))


def side_by_side(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Join tables with the same rows, under headings that begin with each one's name."""
    named = [table.add_prefix(f"{name}: ", axis=1) for name, table in tables.items()]
    return pd.concat(named, axis=1).rename_axis("Measure")
