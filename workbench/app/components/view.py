"""What every view has: work done off the page's thread, and errors shown on the page."""

import contextlib
import html
import traceback
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import holoviews.plotting.bokeh.plot
import panel as pn

from workbench.app.components import elements
from workbench.app.components.notebook import for_cell
from workbench.app.session.limits import Limits
from workbench.app.session.session import Session, Setup
from workbench.app.session.workers import Task
from workbench.runs import Run
from workbench.scenario import Scenario
from workbench.utils.display import in_notebook
from workbench.utils.errors import WorkbenchError, require
from workbench.utils.thread_warnings import collected_warnings

Work = Callable[[], Any] | Iterator[Any]
TICK_MS, CROWDED_TICK_MS = 60, 200
REFUSED_FILES = "refused files"
LAST_CONTROL = "last control"  # the topic of warnings that are given on the page's own thread


def _keep_validation_on() -> None:
    """HoloViews turns Bokeh's off for a moment, in all threads. A figure that a worker makes just then never shows."""
    holoviews.plotting.bokeh.plot.validate = contextlib.nullcontext


def session_for(source: Scenario | Run | Session | None) -> Session:
    """Give the session that was passed, or a new one for a notebook's view."""
    if isinstance(source, Session):
        return source
    source = Scenario.preset("classroom") if source is None else source
    require(source, "source", Scenario | Run, 'a run, or a Scenario such as Scenario.preset("patchy")')
    return Session(Setup(source, "yours", Limits(runs=None)))


class View:
    """The base of every view. A subclass sets `layout`, and may define `draw` and `opened`."""

    layout: pn.viewable.Viewable

    def __init__(self, session: Session) -> None:
        _keep_validation_on()
        self.session = session
        self.alert = elements.words(visible=False, margin=(4, 10))
        self.warnings = elements.words(visible=False, margin=(4, 10), css_classes=["warnings"])
        self._warned: dict[str, list[str]] = {}  # by topic
        self._refused: dict[str, Warning] = {}  # why, by name, since any other control was used
        self.in_front = True
        self._asked: dict[str, tuple[Work, Callable[[Any], None]]] = {}
        self._task: tuple[str, Task, Callable[[Any], None]] | None = None
        self._ticker: Any = None
        self._closed = self._quiet = False
        self._shown_in_cell: int | None = None

    def arrange(self, settings: list[Any], *main: Any) -> None:
        """Set `layout`, with the view's warnings under its alert.

        Parameters
        ----------
        settings : list
            They go beside the rest on the served page, and fold away above it in a notebook's cell.
        *main
            The rest, from the top down.
        """
        rest = list(main)
        rest.insert(rest.index(self.alert) + 1 if self.alert in rest else 0, self.warnings)
        body = pn.Column(*rest, sizing_mode="stretch_width", styles={"min-width": "0"})
        if self.session.served:
            self.layout = elements.beside_sidebar(settings, body)
        else:
            fold = elements.folded("Settings", lambda: [pn.Column(*settings, width=280)])
            self.layout = pn.Column(fold, body, sizing_mode="stretch_width")

    def opened(self) -> None:
        """Catch up with the session, now that this view's tab has come to the front."""

    def draw(self) -> bool:
        """Bring the page up to date. True if there will be more to draw."""
        return False

    def ask(self, topic: str, work: Work, then: Callable[[Any], None]) -> None:
        """Have a worker do the work, in place of any on that topic. `then` gets each result on the page's thread."""
        self.forget(topic)
        self._asked[topic] = work, then
        self._collect()
        self.wake()

    def forget(self, *topics: str) -> None:
        """Drop the work on these topics, or on all if none is named."""
        self._asked = {topic: asked for topic, asked in self._asked.items() if topics and topic not in topics}
        if self._task and (not topics or self._task[0] in topics):
            self._task[1].cancelled = True
        for topic in topics or list(self._warned):
            self.warn(topic, [])

    def asking(self, topic: str | None = None) -> bool:
        """Tell whether work on this topic, or on any, is waiting or under way."""
        topics = list(self._asked)
        if self._task and not self._task[1].cancelled:
            topics.append(self._task[0])
        return topic in topics if topic else bool(topics)

    def show_error(self, error: Exception | None) -> None:
        """Show an error in the page's words, or with None take it away. A fault's details go to the terminal."""
        if error and not isinstance(error, WorkbenchError):
            traceback.print_exception(error)
        text = f'<div role="alert" class="error">{html.escape(self.worded(error))}</div>' if error else ""
        self.alert.param.update(object=text, visible=bool(error))

    def warn(self, topic: str, warnings: Iterable[Warning]) -> None:
        """Show warnings in the page's words. Those of `ask` and of controls come here by themselves.

        Parameters
        ----------
        topic : str
            They replace any on that topic, and go when it is asked again or forgotten.
        warnings : iterable of Warning
        """
        sentences = [self.worded(warning) for warning in warnings]
        if sentences != self._warned.get(topic, []):
            self._warned[topic] = sentences
            shown = dict.fromkeys(sentence for each in self._warned.values() for sentence in each)
            text = "".join(f'<div role="status" class="warning">{html.escape(sentence)}</div>' for sentence in shown)
            self.warnings.param.update(object=text, visible=bool(text))

    def worded(self, error: Exception) -> str:
        """Put an error or a warning in the page's words."""
        return self.session.explained(error)

    def guarded(self, action: Callable[..., None], given: bool = False) -> Callable[..., None]:
        """Wrap an action for a control, so that its errors and warnings show on the page.

        The action gets the control's arguments only if they are to be `given`.
        """

        def callback(*arguments: Any) -> None:
            if self._closed:
                return
            self._refused = {}
            self.warn(REFUSED_FILES, [])
            self.show_error(None)
            with collected_warnings() as warnings:
                try:
                    if given:
                        action(*arguments)
                    else:
                        action()
                except Exception as error:
                    self.show_error(error)
            self.warn(LAST_CONTROL, warnings)
            self.wake()

        return callback

    def receiving(self, take: Callable[[str, bytes], None]) -> Callable[[str, bytes], None]:
        """Wrap what takes a dropped file. Files arrive one by one, so the next must not hide that one was refused."""

        def attempt(name: str, content: bytes, earlier: dict[str, Warning]) -> None:
            self._refused = earlier
            self.warn(REFUSED_FILES, earlier.values())
            try:
                take(name, content)
            except WorkbenchError as error:
                self.refuse_file(name, error)

        def callback(name: str, content: bytes) -> None:
            earlier = {other: why for other, why in self._refused.items() if other != name}
            self.guarded(attempt, given=True)(name, content, earlier)

        return callback

    def refuse_file(self, name: str, error: WorkbenchError) -> None:
        """Show why a dropped file was not taken, with any that were refused before it."""
        self.warn(REFUSED_FILES, self._refused.values())
        self._refused[name] = UserWarning(self.worded(error))
        self.show_error(error)

    def control(self, widget: Any, action: Callable[[], None]) -> Any:
        """Give a widget an action for when a user changes it, and return the widget."""
        guarded = self.guarded(action)
        widget.param.watch(lambda _: self._quiet or guarded(), "value")
        return widget

    @contextlib.contextmanager
    def quietly(self) -> Iterator[None]:
        """Controls set in here are only being brought up to date."""
        before, self._quiet = self._quiet, True
        try:
            yield
        finally:
            self._quiet = before

    def wake(self) -> None:
        """Start the ticks, which go on only while something is under way."""
        if not self._closed and not (self._ticker and self._ticker.running):
            self._ticker = pn.state.add_periodic_callback(self.tick, TICK_MS)

    def tick(self) -> None:
        """Take in the workers' results and draw. The ticks stop when nothing is under way."""
        more = False
        with pn.io.hold():
            for step in self._collect, self.draw:
                try:
                    more = bool(step())
                except Exception as error:  # which would otherwise end the ticks without a word
                    self.show_error(error)
        if self._ticker and self._ticker.running:
            if more or self._task or self._asked:
                self._ticker.period = CROWDED_TICK_MS if self.session.workers.tasks > 8 else TICK_MS
            else:
                self._ticker.stop()

    def _collect(self) -> None:
        if self._task:
            topic, task, then = self._task
            if done := task.done:
                self._task = None
            if not task.cancelled:
                self.warn(topic, list(task.warnings))
            while task.results and not task.cancelled:
                then(task.results.popleft())
            if done and task.error and not task.cancelled:
                self.show_error(task.error)
        if self._asked and not self._task:
            topic = next(iter(self._asked))
            work, then = self._asked.pop(topic)
            self._task = topic, Task(self.session.workers, work), then

    def close(self) -> None:
        """Stop the work of a page that is gone."""
        self._closed = True
        self.forget()

    def __panel__(self) -> pn.viewable.Viewable:
        layout = self.layout if self.session.served else elements.on_white(self.layout)
        return for_cell(layout) if in_notebook() else layout

    def _ipython_display_(self) -> None:
        """Once in a cell, though `live` shows the view and a bare `wb.live(...)` would show it again."""
        from IPython import get_ipython
        from IPython.display import display

        if (cell := get_ipython().execution_count) != self._shown_in_cell:
            self._shown_in_cell = cell
            display(self.__panel__())
