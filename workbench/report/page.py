"""Sentences, tables and figures, laid out as one page that needs no other file."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from importlib import metadata, resources
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from bokeh.embed import json_item
from bokeh.models import Plot
from bokeh.resources import Resources
from jinja2.utils import htmlsafe_json_dumps

from workbench.plots.rendering import fitted, rendered
from workbench.report import tables
from workbench.report.tables import Table, as_html
from workbench.report.wording import in_page_words
from workbench.utils.display import number
from workbench.utils.errors import WorkbenchError
from workbench.utils.thread_warnings import collected_warnings

__all__ = [
    "GENERATOR",
    "Block",
    "File",
    "Heading",
    "Parts",
    "Row",
    "Section",
    "as_html",
    "number",
    "render",
    "rendered",
]

GENERATOR = "Herbivore Workbench report"
# A sentence, a Heading, a Table or DataFrame, a figure, a Row, a File, or None to let others take a turn.
Parts = Iterator[Any]


class Heading(NamedTuple):
    """A heading, which begins a new block. An empty one only keeps what follows after what came before."""

    text: str


class Row(NamedTuple):
    """Bokeh figures that are to be compared, and so have a row to themselves."""

    panels: list[Any]


class File(NamedTuple):
    """Something that the dashboard offers to download, and that is made only if asked for."""

    title: str
    ending: str
    make: Callable[[], bytes]


@dataclass
class Block:
    """What comes under one heading: the notes, then the tables, then the rows of figures."""

    name: str
    notes: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    rows: list[list[Any]] = field(default_factory=lambda: [[]])
    files: list[File] = field(default_factory=list)

    @property
    def figures(self) -> list[Any]:
        """The Bokeh figures of every row."""
        return [panel for row in self.rows for panel in row]

    def fill(self, parts: Iterable[Any]) -> "Block":
        """Add the parts, and return the block."""
        for part in explained_parts(parts):
            self.add(part)
        return self

    def add(self, part: Any) -> None:
        """Add one part. A sentence is put in the page's words, and said once."""
        if isinstance(part, str):
            if (note := in_page_words(part)) not in self.notes:
                self.notes.append(note)
        elif isinstance(part, Table):
            self.tables.append(part)
        elif isinstance(part, pd.DataFrame):
            self.tables.append(Table("", part))
        elif isinstance(part, File):
            self.files.append(part)
        elif isinstance(part, Row):
            self.rows += [part.panels, []]
        elif isinstance(part, Plot):
            self.rows[-1].append(part)
        elif part is not None:
            self.rows[-1] += rendered(part)


def explained_parts(parts: Iterable[Any]) -> Parts:
    """Give the parts, with each warning as a sentence. An analysis that fails says why, and the page stays whole."""
    remaining = iter(parts)
    while True:
        with collected_warnings() as warnings:  # for one part at a time, since each may be made on another thread
            try:
                next_part = list(itertools.islice(remaining, 1))
            except WorkbenchError as error:
                next_part = [str(error)]
        yield from map(str, warnings)
        if not next_part:
            return
        yield next_part[0]


def blocks_of(parts: Iterable[Any]) -> Iterator[Block | None]:
    """Gather parts under their headings. Each block comes once it is whole, and None after each other part."""
    block = Block("")
    for part in explained_parts(parts):
        if isinstance(part, Heading):
            yield block if block != Block("") else None
            block = Block(part.text)
        else:
            block.add(part)
            yield None
    yield block if block != Block("") else None


@dataclass
class Section:
    """A topic's title, a sentence or two on how to read it, and its blocks."""

    title: str
    about: str
    blocks: list[Block]


def render(title: str, sections: list[Section]) -> str:
    """Write the sections as one HTML page, which holds all that it needs to draw its figures."""
    # A document each, because Bokeh goes through all of a document's figures whenever one is added.
    figures = [
        json_item(fitted(figure), figure.id)
        for section in sections
        for block in section.blocks
        for figure in block.figures
    ]
    template = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True).render(
        generator=GENERATOR,
        version=metadata.version("herbivore-workbench"),
        libraries=Resources("inline", components=["bokeh"]).js_raw,
        table_style=tables.STYLE,
        title=title,
        sections=sections,
        figures=htmlsafe_json_dumps(figures, separators=(",", ":")),  # unsorted: a model comes before references to it
    )
