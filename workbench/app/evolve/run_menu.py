"""The list of a visitor's runs on the page, from which any is shown, compared or deleted."""

import functools

import panel as pn

from workbench.app.components import elements
from workbench.app.components.view import View
from workbench.app.evolve.question import Question
from workbench.app.evolve.scenario_controls import ScenarioControls
from workbench.app.session.run_list import GENERATIONS, ListedRun, RunContents

NO_RUN = 0
LIST = """
.bk-btn-group {max-height: 220px; overflow-y: auto}
.bk-btn {white-space: pre-line; overflow-wrap: anywhere; font-size: 12px; padding: 3px 8px; flex: none; height: auto}
"""


class RunMenu:
    """The newest run is at the top."""

    def __init__(self, view: View, chooser: ScenarioControls, question: Question) -> None:
        self._view, self._session, self._scenario_controls, self._question = view, view.session, chooser, question
        self._heading = elements.words(margin=(2, 0, 2, 10), align="center", css_classes=["quota"])
        menu = pn.widgets.RadioButtonGroup(
            orientation="vertical", stylesheets=[elements.MENU, LIST], width=242, margin=(0, 10), css_classes=["runs"]
        )
        self._menu = view.control(menu, self._picked)
        others = pn.widgets.Select(label="Compare with", width=242, margin=(4, 10, 8, 10))
        self._compared = view.control(others, self._compare)
        self._delete = elements.button(
            "Delete", view.guarded(self._confirm), height=26, align="center", margin=(2, 10, 2, 0)
        )
        self._delete.stylesheets = [*self._delete.stylesheets, ".bk-btn {padding: 0 10px}"]
        self.contents = [pn.Row(self._heading, self._delete, width=262), self._menu, self._compared]
        self._described: object = None

    def _entry(self, number: int) -> ListedRun | None:
        return next((entry for entry in self._session.runs.entries if entry.number == number), None)

    def _picked(self) -> None:
        self._described = None
        if entry := self._entry(self._menu.value):
            self._scenario_controls.show(entry)

    def _compare(self) -> None:
        session, self._described = self._session, None
        self._view.forget("compare")
        session.compare(None, None)
        if entry := self._entry(self._compared.value):

            def compare(contents: RunContents) -> None:
                if entry in session.runs.entries and entry is not session.listed:
                    session.compare(entry, contents.run)

            self._view.ask("compare", lambda: session.contents_of(entry), compare)

    def _confirm(self) -> None:
        entry = self._session.listed
        delete = {f"Delete {entry.title}": functools.partial(self._scenario_controls.delete, entry)}
        self._question.ask(f"Delete “{entry.name}” for good? You can download it first.", delete)

    def _progress(self, entry: ListedRun) -> str:
        if entry is self._session.listed and self._session.background.running:
            return "running"
        if not entry.generations:
            return "not started"
        return f"{entry.generations:,} of {entry.settings[GENERATIONS]:,} generations"

    def describe(self) -> None:
        """Bring the list up to date, unless a choice from it is still being read."""
        runs, most = self._session.runs, self._session.limits.runs
        names = {f"{entry.name}\n{self._progress(entry)}": entry.number for entry in reversed(runs.entries)}
        count, compared = len(runs.started), runs.compared.number if runs.compared else NO_RUN
        state = names, count, runs.shown, compared
        if state == self._described or self._scenario_controls.is_opening or self._view.asking("compare"):
            return
        self._described = state
        others = {entry.name: entry.number for entry in reversed(runs.started) if entry is not runs.shown}
        self._heading.object = "<b>Your runs</b>" + (
            f' <span class="quiet">({count}; limit {most})</span>' if most else ""
        )
        self._delete.disabled = not self._session.listed.generations
        with self._view.quietly():
            self._menu.param.update(options=names, value=self._session.listed.number)
            self._compared.param.update(options={"No other run": NO_RUN} | others, value=compared, disabled=not others)
