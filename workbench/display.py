"""How a result, a control or an error shows itself in a notebook's cell."""

import html
import math
import sys
import traceback
from collections.abc import Iterable
from decimal import Decimal
from types import TracebackType
from typing import TYPE_CHECKING, Any

from workbench.errors import without_traceback

if TYPE_CHECKING:
    import ipywidgets
    import pandas as pd

NOISE = 1e-9
INTERRUPTED = "Interrupted. Run this cell again when you want to go on."
RUN_CELLS_ABOVE = 'choose "Run All Above Selected Cell" in the Run menu, and then run this cell'

# A control lives in its kernel. With that gone, JupyterLab shows "model not found", or a control that does nothing.
# These rules put a note in its place, and need no kernel to do so.
_DEAD = ".jp-OutputArea-output.jupyter-widgets, .jupyter-widgets-disconnected"
_NOTE_STYLE = f"""
.workbench-rerun, .jp-OutputArea-child:has(.workbench-rerun) {{ display: none }}
.jp-OutputArea:has({_DEAD}) > .jp-OutputArea-child:has(.workbench-rerun) {{ display: flex }}
.jp-OutputArea:has({_DEAD}) .workbench-rerun {{ display: block; border-left: 4px solid grey; padding: 4px 12px }}
.jp-OutputArea:has(.workbench-rerun) > .jp-OutputArea-child:has({_DEAD}) {{ display: none }}
"""


def in_notebook() -> bool:
    """A script can have imported ipykernel too, without running in one."""
    return "ipykernel" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def load_ipython_extension(shell: Any) -> None:
    """Have a kernel say how to go on, in place of a traceback, when a cell is interrupted or uses an unknown name.

    Parameters
    ----------
    shell : IPython.InteractiveShell
        Lessons and `workbench lab` call this, as does `%load_ext workbench.display`. Importing does not.
    """
    shell.set_custom_exc((KeyboardInterrupt, NameError), _show_how_to_go_on)


def _show_how_to_go_on(
    shell: Any, kind: type[BaseException], error: BaseException, trace: TracebackType, tb_offset: int | None = None
) -> None:
    if isinstance(error, NameError):
        last_frame, _ = list(traceback.walk_tb(trace))[-1]
        if error.name and last_frame.f_globals is shell.user_global_ns:  # one in a library is a fault
            without_traceback(
                error,
                f"Python does not know the name {error.name!r} yet.\n"
                f"If you have reopened this notebook, restarted it or skipped a cell, {RUN_CELLS_ABOVE}.\n"
                "Otherwise check the spelling. A word that is meant as text needs quotes.",
            )
    else:
        explain_interruption(error)
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset)


def explain_interruption(error: BaseException) -> None:
    """Have a notebook show one line for an interruption, unless it already has a line of its own.

    Parameters
    ----------
    error : KeyboardInterrupt
    """
    if not hasattr(error, "_render_traceback_"):
        without_traceback(error, INTERRUPTED)


def show_control(control: "ipywidgets.Widget", name: str) -> None:
    """Show a control in the running cell, with a note that takes its place once its kernel has stopped.

    Parameters
    ----------
    control : ipywidgets.Widget
    name : str
        What the note calls it, such as "your prediction".
    """
    if not in_notebook():
        return
    from IPython.display import publish_display_data

    note = f"Python has restarted since this cell was run. To get {name} back, {RUN_CELLS_ABOVE}."
    markup = f'<style>{_NOTE_STYLE}</style><div class="workbench-rerun">{html.escape(note)}</div>'
    publish_display_data({"text/html": markup})
    publish_display_data(control._repr_mimebundle_() | {"text/plain": ""})


def progress_bar(layout: str, done: int, total: int, shown: bool, **options: Any) -> Any:
    """Make a bar that is redrawn in a terminal or a notebook. A log file gets a line now and then.

    Parameters
    ----------
    layout : str
        What stands before the bar, in tqdm's format.
    done, total : int
    shown : bool
    **options
        For tqdm.

    Returns
    -------
    tqdm.tqdm
        It is text in a notebook too, where a widget would turn into an error once the kernel had stopped.
    """
    from tqdm import tqdm

    if in_notebook():
        options = {"file": sys.stdout, "ncols": 90} | options  # Jupyter shows stderr in red
    interval = 0.2 if sys.stderr.isatty() or in_notebook() else 10
    layout += " {bar} {remaining} left{postfix}"
    return tqdm(initial=done, total=total, disable=not shown, bar_format=layout, mininterval=interval, **options)


def without_formulas(markup: str) -> str:
    """Jupyter would read what lies between two dollar signs as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'


def in_digits(value: float, figures: int = 4) -> str:
    """To so many significant figures, but with every digit before the point."""
    return f"{value:,.0f}" if abs(value) >= 10 ** (figures - 1) else f"{value:.{figures}g}"


def number(value: float) -> str:
    """Write a number for a page: rounded once, to three significant figures, and never with an exponent.

    Parameters
    ----------
    value : float
        Every digit before its point is kept. One as small as the error of arithmetic is 0.

    Returns
    -------
    str
    """
    if abs(value) < NOISE:
        return "0"
    if math.isinf(value):
        return "infinite"
    text = in_digits(value, 3)
    return format(Decimal(text), "f") if "e" in text else text


def cell(heading: str, *tables: "pd.DataFrame", notes: Iterable[str] = (), rows: int | None = 10) -> str:
    """A line, tables cut to so many rows, and notes. Users' text stays text."""
    shown = "".join(table.to_html(max_rows=rows, float_format=in_digits) for table in tables if len(table))
    below = "".join(f"<p>{html.escape(note)}</p>" for note in notes)
    return without_formulas(f"<p><strong>{html.escape(heading)}</strong></p>{shown}{below}")
