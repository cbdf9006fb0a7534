"""How a result shows itself in a notebook's cell."""

import html
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def in_notebook() -> bool:
    """A script can have imported ipykernel too, without running in one."""
    return "ipykernel" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def is_watched() -> bool:
    """A progress bar is redrawn in a terminal or a notebook. A log file gets a line now and then."""
    return sys.stderr.isatty() or in_notebook()


def as_text(markup: str) -> str:
    """Jupyter would read what lies between two dollar signs as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'


def in_digits(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def cell(heading: str, *tables: "pd.DataFrame", notes: Iterable[str] = (), rows: int | None = 10) -> str:
    """A line, tables cut to so many rows, and notes. Users' text stays text."""
    shown = "".join(table.to_html(max_rows=rows, float_format=in_digits) for table in tables if len(table))
    below = "".join(f"<p>{html.escape(note)}</p>" for note in notes)
    return as_text(f"<p><strong>{html.escape(heading)}</strong></p>{shown}{below}")
