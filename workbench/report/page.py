"""Sentences, tables and figures, laid out as one page that needs no other file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import metadata, resources
from typing import Any

import holoviews as hv
import jinja2
import pandas as pd
from bokeh.embed import components
from bokeh.resources import Resources

from workbench.errors import WorkbenchError

GENERATOR = "Herbivore Workbench report"
MAX_ROWS = 500


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 4):.3g}"


@dataclass
class Block:
    name: str
    notes: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    figures: list[Any] = field(default_factory=list)

    def fill(self, parts: Iterable[Any]) -> "Block":
        """An analysis that these tracks cannot support says why, and leaves the rest of the page whole."""
        try:
            for part in parts:
                self._add(part)
        except WorkbenchError as error:
            self.notes.append(str(error))
        return self

    def _add(self, part: Any) -> None:
        if isinstance(part, str):
            self.notes.append(part)
        elif isinstance(part, pd.DataFrame):
            shown = part.rename_axis(index=None, columns=None)
            self.tables.append(shown.to_html(max_rows=MAX_ROWS, float_format=number, na_rep="–", border=0, escape=True))
        else:
            for panel in part if isinstance(part, hv.Layout) else [part]:
                figure: Any = hv.render(panel, backend="bokeh")
                figure.sizing_mode, figure.toolbar.autohide, figure.toolbar.active_scroll = None, True, None
                self.figures.append(figure)


@dataclass
class Section:
    title: str
    about: str
    blocks: list[Block]


def render(title: str, sections: list[Section]) -> str:
    figures = {figure.id: figure for section in sections for block in section.blocks for figure in block.figures}
    script, divs = components(figures) if figures else ("", {})
    template = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True).render(
        generator=GENERATOR,
        version=metadata.version("herbivore-workbench"),
        libraries=Resources("inline", components=["bokeh"]).js_raw,
        title=title,
        sections=sections,
        script=script,
        divs=divs,
    )
