"""Sentences, tables and figures, laid out as one page that needs no other file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib import metadata, resources
from typing import Any

import holoviews as hv
import jinja2
import pandas as pd
from bokeh.embed import json_item
from bokeh.resources import Resources
from jinja2.utils import htmlsafe_json_dumps

from workbench.display import in_digits
from workbench.errors import WorkbenchError

GENERATOR = "Herbivore Workbench report"
MAX_ROWS = 500


def number(value: float) -> str:
    return in_digits(round(value, 4), 3)


def as_html(table: pd.DataFrame) -> str:
    shown = table.rename_axis(index=[None] * table.index.nlevels, columns=None)
    return shown.to_html(max_rows=MAX_ROWS, float_format=number, na_rep="–", border=0, escape=True)


def rendered(figure: Any) -> list[Any]:
    """A Bokeh figure for each panel."""
    panels: list[Any] = [
        hv.render(one, backend="bokeh") for one in (figure if isinstance(figure, hv.Layout) else [figure])
    ]
    for panel in panels:
        panel.sizing_mode, panel.toolbar.autohide, panel.toolbar.active_scroll = None, True, None
    return panels


@dataclass
class Block:
    name: str
    notes: list[str] = field(default_factory=list)
    tables: list[pd.DataFrame] = field(default_factory=list)
    figures: list[Any] = field(default_factory=list)

    def filling(self, parts: Iterable[Any]) -> Iterator[None]:
        """An analysis that these tracks cannot support says why, and leaves the rest of the page whole."""
        try:
            for part in parts:
                self._add(part)
                yield
        except WorkbenchError as error:
            self.notes.append(str(error))

    def fill(self, parts: Iterable[Any]) -> "Block":
        list(self.filling(parts))
        return self

    def _add(self, part: Any) -> None:
        if isinstance(part, str):
            self.notes.append(part)
        elif isinstance(part, pd.DataFrame):
            self.tables.append(part)
        else:
            self.figures += rendered(part)


@dataclass
class Section:
    title: str
    about: str
    blocks: list[Block]


def render(title: str, sections: list[Section]) -> str:
    # A document each, because Bokeh goes through all of a document's figures whenever one is added.
    figures = [json_item(one, one.id) for section in sections for block in section.blocks for one in block.figures]
    template = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True).render(
        generator=GENERATOR,
        version=metadata.version("herbivore-workbench"),
        libraries=Resources("inline", components=["bokeh"]).js_raw,
        title=title,
        sections=sections,
        figures=htmlsafe_json_dumps(figures, separators=(",", ":")),  # unsorted: a model comes before references to it
        as_html=as_html,
    )
