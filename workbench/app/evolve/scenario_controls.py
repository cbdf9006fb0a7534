"""What is on the page: a listed run, or a new one from a preset, settings of one's own, or an upload."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import panel as pn

from workbench.app.components import elements
from workbench.app.components.view import View
from workbench.app.evolve.question import Question
from workbench.app.evolve.scenario_form import ScenarioForm, options_of
from workbench.app.session import uploads
from workbench.app.session.map_files import files_of, upload_checksum
from workbench.app.session.run_list import GENERATIONS, ListedRun, RunContents, differences, origin_of
from workbench.runs import Run
from workbench.scenario import PRESETS, Scenario
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import file_name

OPENING = "upload", "open"  # the topics of work that will change the run on the page
MOST_WAITING = 20  # saved runs and scenarios, which are held in memory until they are opened


class ScenarioControls:
    """The scenario's controls. Any change that matters adds a run to the list, and none takes one from it unasked."""

    def __init__(self, view: View, question: Question) -> None:
        self._view, self._question, self._session, setup = view, question, view.session, view.session.setup
        self._sources: dict[str, Scenario | Run] = {name: Scenario.preset(name) for name in PRESETS}
        self._sources[setup.name] = setup.source
        self._settings = ScenarioForm(view, question, Scenario().updated(self._session.listed.settings), self._edited)
        self._name = view.control(pn.widgets.Select(label="Scenario", sizing_mode="stretch_width"), self._picked)
        self._origin = self._session.listed.origin  # of what is in the form
        self.is_applied = True  # whether the form describes the run on the page
        self._refusal = ""  # if not, why its settings could not be opened
        self._uploads: list[tuple[str, bytes]] = []
        self._rename(bool(self._session.listed.changes))
        received = view.receiving(self._received)
        saved = elements.folded(
            "Open a saved run or scenario",
            lambda: [uploads.dropper("A run (.nc) or a scenario (.toml)", self._session.limits.upload, received)],
        )
        self.front: list[Any] = [self._name, self._settings.front]
        self.folds: list[Any] = [saved, *self._settings.folds]

    @property
    def is_opening(self) -> bool:
        """Whether another run is being made ready."""
        return any(map(self._view.asking, OPENING))

    def _rename(self, changed: bool) -> None:
        name = f"{self._origin.name}, changed" if changed else self._origin.name
        with self._view.quietly():
            self._name.param.update(options=list(dict.fromkeys([*self._sources, name])), value=name)

    def _show_listed(self) -> None:
        """Make the form describe the run on the page."""
        listed = self._session.listed
        self._settings.show(Scenario().updated(listed.settings).to_dict())
        self._origin, self.is_applied = listed.origin, True
        self._rename(bool(listed.changes))

    def _set_aside(self) -> None:
        """Drop whatever was being opened or asked."""
        self._view.forget(*OPENING, "start")
        self._question.withdraw()
        self._session.background.pause()

    def _open(self, source: Scenario | Run) -> None:
        origin = self._origin

        def prepare() -> tuple[RunContents, list[str]]:
            try:
                return self._session.prepared(source)
            except Exception as error:
                self._refusal = self._session.explained(error)
                raise

        def opened(found: tuple[RunContents, list[str]]) -> None:
            self._session.open(*found, origin)
            self.is_applied = True
            self._rename(bool(self._session.listed.changes))

        self.is_applied = False
        self._session.background.pause()
        self._view.ask("open", prepare, opened)

    def _open_whole(self, name: str, source: Scenario | Run, kept: dict[str, Any] | None = None) -> None:
        """Open a preset or a file, with some of the form's values `kept`."""
        self._set_aside()
        if listed := self._session.runs.untouched(source):
            return self.show(listed)

        def begin() -> None:
            self._origin = origin_of(name, source)
            self._settings.show(self._origin.values | (kept or {}))
            self._rename(bool(kept))
            self._open(source if isinstance(source, Run) else self._settings.scenario())

        if isinstance(source, Run):
            self._show_listed()  # which stands if there is no room
            self.with_room(begin)
        else:
            begin()

    def _picked(self) -> None:
        if (name := self._name.value) in self._sources:
            source = self._sources[name]
            self._open_whole(name, source, None if isinstance(source, Run) else self._own_maps())

    def _own_maps(self) -> dict[str, Any]:
        """The visitor's own files, and how they are read. In a notebook, all files are the user's own."""
        values = self._settings.values
        files = [name for name, path in files_of(values).items() if upload_checksum(path) or not self._session.served]
        return {name: values[name] for file in files for name in (file, *options_of(file))}

    def _edited(self) -> None:
        self._view.forget("open")
        self.is_applied, self._refusal = False, ""
        applied = Scenario().updated(self._session.listed.settings)
        if differences(self._settings.scenario({GENERATIONS: applied.evolution.generations}), applied):
            self._rename(True)
            return self._open(self._settings.scenario())
        try:  # its length was changed, or a slip was mended, so the run goes on
            self._session.amend(self._settings.scenario())
        finally:  # if that was refused, the form goes back to the truth
            self._show_listed()

    def require_applied(self) -> None:
        """Refuse to start a run from other settings than those on the page, or to go on past the caps."""
        if not self.is_applied:
            self._settings.scenario()  # which names a value that is wrong in itself
            raise WorkbenchError(f"{self._refusal} Mend the settings, or press Reset.".lstrip())
        world = self._session.run.world
        self._session.limits.check(world.scenario, world.maps["forage"].size)

    def with_room(self, action: Callable[[], None]) -> None:
        """Do what will add to the visitor's runs. If they have as many as are kept, ask them first."""
        started, most = self._session.runs.started, self._session.limits.runs
        if most is None or len(started) < most:
            return action()
        oldest = next((entry for entry in started if entry is not self._session.listed), None)

        def make_room(entry: ListedRun) -> None:
            self._session.delete(entry)
            self.with_room(action)

        self._question.ask(
            f"You have {len(started)} runs, and {most} is the most that are kept. Delete the oldest, "
            "or cancel to download it first or delete another.",
            {f"Delete {oldest.title} and go on": functools.partial(make_room, oldest)} if oldest else {},
        )

    def _received(self, name: str, content: bytes) -> None:
        if len(self._uploads) == MOST_WAITING:
            raise WorkbenchError(f"{file_name(name)} was not opened. Drop at most {MOST_WAITING} files at a time.")
        self._uploads.append((file_name(name), content))
        self.open_next_upload()

    def open_next_upload(self) -> None:
        """Of files that were dropped together, open the next, once the one before it has been dealt with."""
        if not self._uploads or self.is_opening or self._question.layout.visible:
            return
        name, content = self._uploads.pop(0)

        def read() -> Scenario | Run | WorkbenchError:
            try:
                return self._session.read(name, content)
            except WorkbenchError as error:
                return error

        def opened(found: Scenario | Run | WorkbenchError) -> None:
            if isinstance(found, WorkbenchError):
                self._view.refuse_file(name, found)
            else:
                self._open_whole(name, found)

        self._view.ask("upload", read, opened)

    def reopen(self) -> None:
        """Go back to what the run on the page was opened from, as a new run."""
        self._set_aside()
        self._show_listed()
        session, source = self._session, self._session.source

        def begin() -> None:
            session.open(*session.prepared(source), session.listed.origin)
            self._show_listed()

        if listed := session.runs.untouched(source):
            session.show(listed, session.contents_of(listed))
            self._show_listed()
        elif isinstance(source, Run):
            self.with_room(begin)
        else:
            begin()

    def show(self, entry: ListedRun) -> None:
        """Put a listed run on the page. If it cannot be read, offer to delete it."""

        def read() -> RunContents | WorkbenchError:
            try:
                return self._session.contents_of(entry)
            except WorkbenchError as error:
                return error

        def shown(found: RunContents | WorkbenchError) -> None:
            if isinstance(found, WorkbenchError):
                delete = {f"Delete {entry.title}": functools.partial(self._session.delete, entry)}
                self._question.ask(str(found), delete, refusal="Keep it")
            elif entry is not self._session.listed:
                self._session.show(entry, found)
            self._show_listed()

        self._set_aside()
        self._view.ask("open", read, shown)

    def delete(self, entry: ListedRun) -> None:
        """Delete a run. If it is on the page, the latest of the others takes its place, or else a new one."""
        session = self._session
        if entry is not session.listed:
            return session.delete(entry)

        def successor() -> tuple[ListedRun, RunContents] | None:
            for other in reversed(session.runs.entries):
                with contextlib.suppress(WorkbenchError):
                    if other is not entry:
                        return other, session.contents_of(other)
            return None

        def replace(found: tuple[ListedRun, RunContents] | None) -> None:
            if found:
                session.show(*found)
            else:
                session.open(
                    *session.prepared(session.setup.source.copy()), origin_of(session.setup.name, session.setup.source)
                )
            session.delete(entry)
            self._show_listed()

        self._set_aside()
        self._view.ask("open", successor, replace)
