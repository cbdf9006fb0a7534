"""Whatever a view shows, as files."""

import asyncio
import io
import re
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
import panel as pn

from workbench.app.components.elements import BUTTON
from workbench.app.components.view import View
from workbench.app.session.workers import Task
from workbench.report.page import Block, Section, render
from workbench.tracks import Tracks
from workbench.tracks.writing import FORMATS, as_csv

# By label: a file's name, and what makes its contents. Tables and tracks become CSV, and a list of figures one page.
DownloadOffers = dict[str, tuple[str, Callable[[], Any]]]
LONGEST_NAME = 80  # characters


def _as_bytes(content: Any, title: str) -> bytes:
    if isinstance(content, pd.DataFrame):
        unnamed = isinstance(content.index, pd.RangeIndex) and not content.index.name
        return as_csv(content.reset_index(drop=unnamed, allow_duplicates=True), "utf-8-sig")  # which Excel needs
    if isinstance(content, Tracks):
        return FORMATS[".csv"](content)
    if isinstance(content, list):
        content = render(title, [Section("", "", [Block("").fill(content)])])
    return content.encode() if isinstance(content, str) else bytes(content)


def file_name_for(title: str, ending: str) -> str:
    """Make a file's name from a title, as "daily-patterns.csv" from "Daily patterns"."""
    return "-".join(re.findall(r"[^\W_]+", title.lower()))[:LONGEST_NAME] + ending


def _making(make: Callable[[], Any], title: str) -> Iterator[bytes | None]:
    """Long work comes as an iterator that ends with the content, so that others get their turns."""
    made = make()
    for content in made if isinstance(made, Iterator) else [made]:
        yield None if content is None else _as_bytes(content, title)


class Downloads:
    """A list of what a view offers, and a button that makes the chosen file."""

    def __init__(self, view: View, offers: DownloadOffers, width: int = 170) -> None:
        self._view = view
        self._choice = pn.widgets.Select(label="Take it with you", width=width, margin=(5, 3, 5, 10))
        style = {"align": "end", "height": 32, "margin": (5, 10, 5, 3), "stylesheets": [BUTTON]}
        self._button = pn.widgets.FileDownload(callback=self._made, label="Download", filename="file", **style)
        self.layout = pn.Row(self._choice, self._button, align="end")
        self.offer(offers)

    def offer(self, offers: DownloadOffers) -> None:
        """Offer these in place of the last. With none, the controls are disabled."""
        self._offers = offers
        if offers:
            chosen = self._choice.value if self._choice.value in offers else next(iter(offers))
            self._choice.param.update(options=list(offers), value=chosen)
        self._choice.disabled = self._button.disabled = not offers

    async def _made(self) -> io.BytesIO:
        label = self._choice.value
        if label not in self._offers:  # the click crossed a change of the controls
            raise asyncio.CancelledError
        name, make = self._offers[label]
        self._view.show_error(None)
        self._button.loading = True
        task = Task(self._view.session.workers, _making(make, label))
        while not task.done:
            await asyncio.sleep(0.03)
        self._button.param.update(loading=False, filename=name)
        if task.error:
            self._view.show_error(task.error)
            raise asyncio.CancelledError  # the one way to send no file, and no traceback
        return io.BytesIO(task.results.pop())
