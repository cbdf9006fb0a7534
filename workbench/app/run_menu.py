"""The list of a visitor's runs on the page, from which any is shown, compared or deleted."""

import functools

import panel as pn

from workbench.app import parts
from workbench.app.chooser import Chooser
from workbench.app.question import Question
from workbench.app.run_list import GENERATIONS, Contents, ListedRun
from workbench.app.view import View

NO_RUN = 0
LIST = """
.bk-btn-group {max-height: 220px; overflow-y: auto}
.bk-btn {white-space: pre-line; overflow-wrap: anywhere; font-size: 12px; padding: 3px 8px; flex: none; height: auto}
"""


class RunMenu:
    """The newest run is at the top."""

    def __init__(self, view: View, chooser: Chooser, question: Question) -> None:
        self._view, self._desk, self._chooser, self._question = view, view.desk, chooser, question
        self._heading = parts.words(margin=(2, 0, 2, 10), align="center", css_classes=["quota"])
        menu = pn.widgets.RadioButtonGroup(
            orientation="vertical", stylesheets=[parts.MENU, LIST], width=242, margin=(0, 10), css_classes=["runs"]
        )
        self._menu = view.control(menu, self._picked)
        others = pn.widgets.Select(label="Compare with", width=242, margin=(4, 10, 8, 10))
        self._compared = view.control(others, self._compare)
        self._delete = parts.button(
            "Delete", view.guarded(self._confirm), height=26, align="center", margin=(2, 10, 2, 0)
        )
        self._delete.stylesheets = [*self._delete.stylesheets, ".bk-btn {padding: 0 10px}"]
        self.contents = [pn.Row(self._heading, self._delete, width=262), self._menu, self._compared]
        self._described: object = None

    def _entry(self, number: int) -> ListedRun | None:
        return next((entry for entry in self._desk.runs.entries if entry.number == number), None)

    def _picked(self) -> None:
        self._described = None
        if entry := self._entry(self._menu.value):
            self._chooser.show(entry)

    def _compare(self) -> None:
        desk, self._described = self._desk, None
        self._view.forget("compare")
        desk.compare(None, None)
        if entry := self._entry(self._compared.value):

            def compare(contents: Contents) -> None:
                if entry in desk.runs.entries and entry is not desk.listed:
                    desk.compare(entry, contents.run)

            self._view.ask("compare", lambda: desk.contents_of(entry), compare)

    def _confirm(self) -> None:
        entry = self._desk.listed
        delete = {f"Delete {entry.title}": functools.partial(self._chooser.delete, entry)}
        self._question.ask(f"Delete “{entry.name}” for good? You can download it first.", delete)

    def _progress(self, entry: ListedRun) -> str:
        if entry is self._desk.listed and self._desk.background.running:
            return "running"
        if not entry.generations:
            return "not started"
        return f"{entry.generations:,} of {entry.settings[GENERATIONS]:,} generations"

    def describe(self) -> None:
        """Bring the list up to date, unless a choice from it is still being read."""
        runs, most = self._desk.runs, self._desk.limits.runs
        names = {f"{entry.name}\n{self._progress(entry)}": entry.number for entry in reversed(runs.entries)}
        count, compared = len(runs.started), runs.compared.number if runs.compared else NO_RUN
        state = names, count, runs.shown, compared
        if state == self._described or self._chooser.is_opening or self._view.asking("compare"):
            return
        self._described = state
        others = {entry.name: entry.number for entry in reversed(runs.started) if entry is not runs.shown}
        self._heading.object = "<b>Your runs</b>" + (
            f' <span class="quiet">({count}; limit {most})</span>' if most else ""
        )
        self._delete.disabled = not self._desk.listed.generations
        with self._view.quietly():
            self._menu.param.update(options=names, value=self._desk.listed.number)
            self._compared.param.update(options={"No other run": NO_RUN} | others, value=compared, disabled=not others)
