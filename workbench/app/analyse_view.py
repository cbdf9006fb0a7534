"""The Analyse view: the report's topics, one at a time, on collar files, the current run, or both side by side."""

import html
from collections.abc import Iterator

import panel as pn

from workbench.app import parts, recipes
from workbench.app.collar_form import CollarForm, headings, in_page_words
from workbench.app.desk import Desk
from workbench.app.downloads import Downloads, Offers
from workbench.app.view import View, desk_for
from workbench.errors import WorkbenchError
from workbench.report.page import Block, Section, render
from workbench.report.subjects import Subject
from workbench.report.topics import TOPICS, reporting
from workbench.runs import Run
from workbench.tracks import Tracks, read_tracks
from workbench.tracks.tracks import require_tracks

SIMULATED = "Simulated elk"
EMPTY = "Drop collar files on the left, or evolve some elk first. With both, they are shown side by side."


def _shrunk(block: Block) -> Block:
    """To fit half of the page: large figures singly, and the small ones of a named block two abreast."""
    for figure in block.figures:
        if width := figure.frame_width:
            scale = min(1, (195 if width <= 240 and block.name else 400) / width)
            figure.update(frame_width=round(width * scale), frame_height=round((figure.frame_height or width) * scale))
    return block


class AnalyseView(View):
    """Of tracks or a run, alone or `against` a run. In the view's settings, collar files can be uploaded."""

    def __init__(self, source: Tracks | Run | Desk | None = None, against: Run | None = None) -> None:
        super().__init__(desk_for(source if isinstance(source, Run | Desk) else against))
        self._as_read: Tracks | None = None  # before the visitor restores fixes, or sets any aside
        self._collars: Subject | None = None
        self._simulated: Subject | None = None
        self._of: tuple[Run, int] | None = None  # what that is a copy of
        self._unread: WorkbenchError | None = None  # why the collar file is not among them
        self._blocks: list[Block] = []
        self._row: pn.Row
        self._form = CollarForm(self, self._read, self._revise)
        self._with_run = self.control(
            pn.widgets.Checkbox(label="Analyse the current run", value=True, margin=10), self.opened
        )
        topics = pn.widgets.RadioButtonGroup(
            options=list(TOPICS), orientation="vertical", stylesheets=[parts.MENU], width=242
        )
        self._topic = self.control(
            topics if self.desk.served else pn.widgets.Select(label="Topic", options=list(TOPICS)), self._show
        )
        self._downloads, self._title = Downloads(self, {}, width=220), parts.words(css_classes=["topic"])
        self._results = pn.Column(sizing_mode="stretch_width", css_classes=["results"])
        self._working = parts.words(parts.quiet("Working…"), visible=False, css_classes=["working"])
        settings = [self._form.dropper, self._with_run, self._form.settings]
        head = [self._title, self._downloads.layout]
        if self.desk.served:
            settings.insert(2, self._topic)
        else:
            head.insert(0, self._topic)
        self.arrange(settings, pn.Row(*head, sizing_mode="stretch_width"), self.alert, self._results, self._working)
        if not isinstance(source, Run | Desk | None):
            require_tracks(source)
            self._as_read, self._collars = source, Subject.of(source)
            self._form.screening.offer(source)
        if self.desk.served and self._form.paths:
            self._read()
        elif not self.desk.served:
            self.opened()

    def worded(self, error: Exception) -> str:
        return in_page_words(super().worded(error))

    def draw(self) -> bool:
        self._working.visible = self.asking()
        if self._unread and not self.alert.visible:
            self.complain(self._unread)
        return False

    @property
    def _subjects(self) -> list[Subject]:
        return [subject for subject in (self._collars, self._simulated) if subject]

    def opened(self) -> None:
        run = self.desk.run
        self._with_run.disabled = not run.generations
        wanted = (run, run.generations) if run.generations and self._with_run.value else None
        if wanted != self._of or not (self._results.objects or self.asking()):
            self._of, self._simulated = wanted, None
            try:
                self._simulated = Subject.of(run.copy(), SIMULATED) if wanted else None
            finally:
                self._show()

    def _read(self) -> None:
        paths = list(self._form.paths)
        self._as_read = self._collars = self._unread = None
        self._form.screening.offer(None)
        self.forget("reading")
        self._clear()
        if not paths:
            return self._show()
        try:
            options = self._form.options()
        except WorkbenchError as error:
            self._unread = error
            self._form.suggest([], {}, unsettled=True)
            return self._show()

        def read() -> Tracks | tuple[WorkbenchError, list[str]]:
            try:
                return read_tracks(paths if len(paths) > 1 else paths[0], **options)
            except WorkbenchError as error:
                return error, headings(paths, options)

        def show(found: Tracks | tuple[WorkbenchError, list[str]]) -> None:
            if isinstance(found, Tracks):
                self._as_read, used = found, dict(found.reading.columns)
                self._form.suggest([*used.values(), *found.fixes.columns[4:]], used, unsettled=False)
                return self._revise()
            self._unread = found[0]
            self._form.suggest(found[1], {}, unsettled="=" in str(found[0]))
            self._show()

        self.ask("reading", read, show)

    def _revise(self) -> None:
        """Make the visitor's changes to which fixes count."""
        self._form.screening.offer(None)
        if not (as_read := self._as_read):
            return
        self._collars = self._unread = None
        self._clear()

        def revise() -> Subject | WorkbenchError:
            try:
                return Subject.of(self._form.screening.applied(as_read))
            except WorkbenchError as error:
                return WorkbenchError(f"One of your changes does not fit these files, so undo it. {error}")

        def show(found: Subject | WorkbenchError) -> None:
            if isinstance(found, Subject):
                self._collars = found
                self._form.screening.offer(found.tracks)
            else:
                self._unread = found
            self._show()

        self.ask("reading", revise, show)

    def _clear(self) -> None:
        self.forget("topic")
        self._blocks, self._results.objects = [], []
        self._downloads.offer({})

    def _show(self) -> None:
        self._clear()
        subjects, topic = self._subjects, TOPICS[self._topic.value]
        self._title.object = f"<h2>{self._topic.value}</h2>{parts.quiet(topic.about)}" if subjects else ""
        self._downloads.offer(self._offers())

        def blocks() -> Iterator[Block | None]:
            for name, contents in topic.blocks(subjects):
                block = Block(name)
                yield from block.filling(contents)
                yield _shrunk(block)

        if subjects:
            self.ask("topic", blocks(), self._add)
        else:
            self._results.append(parts.empty(EMPTY))

    def _add(self, block: Block | None) -> None:
        if not block:
            return
        notes = "".join(f"<li>{html.escape(in_page_words(note))}</li>" for note in block.notes)
        text = f"<h3>{html.escape(block.name)}</h3><ul>{notes}</ul>" + "".join(map(parts.table, block.tables))
        column = pn.Column(parts.words(text), parts.figures(block.figures), sizing_mode="stretch_width")
        if block.name and self._blocks and self._blocks[-1].name:
            self._row.append(column)
        else:
            self._row = pn.Row(column, sizing_mode="stretch_width")
            self._results.append(self._row)
        column.styles = {"flex": "1 1 0", "min-width": "0"}
        self._blocks.append(block)
        self._downloads.offer(self._offers())

    def _recipe(self) -> str:
        lines, names = [], []
        if self._collars and (files := [path.name for path in self._form.paths]):
            source = repr(files if len(files) > 1 else files[0])
            lines.append("tracks = " + recipes.call("wb.read_tracks", source, **self._form.options()))
        if self._collars:
            lines += [change.python for change in self._form.screening.changes]
            names.append("tracks")
        if self._simulated and self._simulated.run:
            lines += recipes.run_lines(self._simulated.run)
            names.append("run")
        return recipes.script([*lines, recipes.call("wb.analyse", names[0], "'report.html'", *names[1:])], [])

    def _offers(self) -> Offers:
        if not (subjects := self._subjects):
            return {}
        title, topic = self._topic.value, TOPICS[self._topic.value]

        def page() -> str:
            return render(
                title, [Section("", topic.about, [Block(name).fill(each) for name, each in topic.blocks(subjects)])]
            )

        offers: Offers = {
            "Whole report (.html)": ("report.html", lambda: reporting(subjects)),
            "These figures (.html)": ("figures.html", page),
        }
        tables = [(block.name, table) for block in self._blocks for table in block.tables]
        for number, (name, table) in enumerate(tables, 1):
            offers[f"Table {number}{f', {name}' if name else ''} (.csv)"] = f"table-{number}.csv", table.copy
        if collars := self._collars:
            offers["Fixes that count (.csv)"] = "fixes.csv", lambda: collars.tracks
            if (suspect := collars.tracks.reading.suspect) is not None and len(suspect):
                offers["Fixes set aside (.csv)"] = "set-aside.csv", lambda: suspect.set_index("id")
        return offers | {"Python (.py)": ("remake.py", self._recipe)}
