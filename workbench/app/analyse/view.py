"""The Analyse view: the report's topics, one at a time, on collar files, the current run, or both side by side."""

import functools
from typing import Any

import panel as pn

from workbench.app.analyse.collar_files import CollarFiles, read_collars
from workbench.app.analyse.collar_form import CollarForm
from workbench.app.analyse.screening_form import Change
from workbench.app.components import elements, python_lines, results
from workbench.app.components.downloads import DownloadOffers, Downloads, file_name_for
from workbench.app.components.view import View, session_for
from workbench.app.session.session import Session
from workbench.report.page import Block, blocks_of
from workbench.report.subjects import Subject, told_apart
from workbench.report.topics import ONE_ANIMAL, TOPICS, reporting
from workbench.report.wording import in_page_words
from workbench.runs import Run
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError

EMPTY = "Drop collar files, or evolve some elk first. With both, they are shown side by side."
MOST_FIXES, FITTEST = {"The one with most fixes": ""}, {"The fittest": ""}


class AnalyseView(View):
    """The Analyse view, which shows the report's topics one at a time.

    Collar files can also be uploaded, under its Settings.

    Parameters
    ----------
    source : Tracks or Run, optional
        What to analyse.
    against : Run, optional
        What to compare tracks with.

    Examples
    --------
    >>> view = wb.app.AnalyseView(wb.walks.correlated(walkers=3, steps=50, seed=1))
    """

    def __init__(self, source: Tracks | Run | Session | None = None, against: Run | None = None) -> None:
        super().__init__(session_for(source if isinstance(source, Run | Session) else against))
        self._given: Tracks | None = None  # in a notebook; they are shown while no file is uploaded
        if not isinstance(source, Run | Session | None):
            require_tracks(source, "source")
            self._given = source
        self._files = CollarFiles(self._given)
        self._reading: list[str] = []  # the Python lines that give the collars' tracks
        self._collars: Subject | None = None
        self._simulated: Subject | None = None
        self._of: tuple[Run, int] | None = None  # the run that was copied, and its generations then
        self._problems: dict[str, list[str]] = {}  # why the collar files, or the run, are left out
        self._blocks: list[Block] = []
        self._form = CollarForm(self, self._read, self._revise)
        self._lay_out()
        if self._given:
            self._read_as(Subject.of(self._given), [])
        if self.session.served and self._form.paths:
            self._read()
        elif not self.session.served:
            self.opened()

    def _lay_out(self) -> None:
        self._with_run = self.control(
            pn.widgets.Checkbox(label="Analyse the current run", value=True, margin=10), self.opened
        )
        topics = pn.widgets.RadioButtonGroup(
            options=list(TOPICS), orientation="vertical", stylesheets=[elements.MENU], width=242
        )
        self._topic = self.control(
            topics if self.session.served else pn.widgets.Select(label="Topic", options=list(TOPICS)), self._show
        )
        self._animal, self._elk = (
            self.control(pn.widgets.Select(label=label, options=usual, width=220), self._show_animal)
            for label, usual in (("Animal to draw", MOST_FIXES), ("Simulated elk to draw", FITTEST))
        )
        self._downloads, self._title = Downloads(self, {}, width=220), results.heading()
        self._update = elements.button("", self.guarded(self.opened), visible=False, align="start", margin=(4, 10))
        self._working = results.working()
        self._results = pn.Column(sizing_mode="stretch_width", css_classes=["results"])
        self._drawn_animal = pn.Column(sizing_mode="stretch_width")
        self._one_animal = pn.Column(
            elements.words(f"<h3>{ONE_ANIMAL}</h3>"),
            results.wrapping(self._animal, self._elk),
            self._drawn_animal,
            sizing_mode="stretch_width",
            css_classes=["one-animal"],
            visible=False,
        )
        settings = [self._form.dropper, self._with_run, self._form.settings]
        head = [self._title, self._downloads.layout]
        if self.session.served:
            settings.insert(2, self._topic)
        else:
            head.insert(0, self._topic)
        main = [self.alert, self._update, self._working, self._results, self._one_animal]
        self.arrange(settings, results.wrapping(*head), *main)

    def worded(self, error: Exception) -> str:
        """Put a message in the page's words, with those of the reader's controls for its arguments.

        :meta private:
        """
        return in_page_words(super().worded(error))

    def draw(self) -> bool:
        """Show whether work is under way, why anything is left out, and whether the run has gone on.

        :meta private:
        """
        self._working.visible = self.asking()
        problems = [in_page_words(problem) for each in self._problems.values() for problem in each]
        if problems and not self.alert.visible:
            self.show_error(WorkbenchError(" ".join(problems)))
        wanted = self._wanted_run()
        self._update.visible = wanted != self._of
        if wanted and self._update.visible:
            self._update.label = f"The run has reached generation {wanted[1]:,}. Analyse that"
        return self.in_front and self.session.background.running

    @property
    def _subjects(self) -> list[Subject]:
        sides = (self._collars, self._animal), (self._simulated, self._elk)
        return told_apart([subject.showing(choice.value or None) for subject, choice in sides if subject])

    def _wanted_run(self) -> tuple[Run, int] | None:
        run = self.session.run
        return (run, run.generations) if run.generations and self._with_run.value else None

    def opened(self) -> None:
        """Take the run as it now is.

        :meta private:
        """
        self._with_run.disabled = not self.session.run.generations
        wanted = self._wanted_run()
        if wanted != self._of:
            self._of, self._simulated, self._problems["run"] = wanted, None, []
            if wanted:
                run = wanted[0].copy()
                self._of = wanted[0], run.generations
                if run.fitness["survivors"].iloc[-1]:
                    self._simulated = Subject.of(run)
                else:
                    self._problems["run"] = [f"No elk survived generation {run.generations:,}, so none is analysed."]
            self._offer_animals(self._elk, FITTEST, self._simulated)
            self._show()
        elif not (self._results.objects or self.asking()):
            self._show()

    def _offer_animals(self, choice: Any, usual: dict[str, str], subject: Subject | None) -> None:
        animals = {str(animal): str(animal) for animal in subject.tracks.animals.index} if subject else {}
        with self.quietly():
            kept = choice.value if choice.value in animals else ""
            choice.param.update(options=usual | animals, value=kept, disabled=len(animals) < 2)

    def _read(self) -> None:
        """Read the collar files again, and show nothing of the old ones meanwhile."""
        paths, newcomers = list(self._form.paths), set(self._form.newcomers)
        self.forget("reading")
        self._files, self._problems["files"] = CollarFiles(None if paths else self._given), []
        if not paths:
            return self._revise()
        try:
            options = self._form.options()
        except WorkbenchError as error:
            self._problems["files"] = [str(error)]
            self._form.unfold()
            return self._revise()

        def show(found: CollarFiles) -> None:
            self._files, self._problems["files"] = found, found.problems()
            self._form.report(found)
            self._revise()

        self.ask("reading", functools.partial(read_collars, paths, newcomers, options), show)
        self._revise()

    def _revise(self) -> None:
        """Make the visitor's changes to which fixes count."""
        self.forget("revising")
        self._form.screening.offer(None)
        self._collars, self._problems["changes"] = None, []
        if as_read := self._files.tracks:
            changes = self._form.screening.fitting(as_read)
            self.ask("revising", functools.partial(_revised, as_read, changes), lambda found: show(found, changes))

        def show(found: Subject | WorkbenchError, changes: list[Change]) -> None:
            if isinstance(found, Subject):
                self._read_as(found, changes)
            else:
                self._problems["changes"] = ["One of your changes does not fit these files, so undo it.", str(found)]
            self._show()

        self._show()

    def _read_as(self, collars: Subject, changes: list[Change]) -> None:
        self._collars, files = collars, [path.name for path in self._files.read]
        self._form.screening.offer(collars.tracks, files)
        self._offer_animals(self._animal, MOST_FIXES, collars)
        if files:
            read = python_lines.call(
                "wb.read_tracks", repr(files if len(files) > 1 else files[0]), **self._form.options()
            )
            self._reading = [f"tracks = {read}", *(change.python for change in changes)]
        else:
            self._reading = ["tracks = wb.read_tracks('fixes.csv')  # download “Fixes that count” too"]

    def _show(self) -> None:
        """Begin the chosen topic, unless the collars are still being read."""
        self.forget("topic", "animal")
        self._blocks, self._results.objects, self._drawn_animal.objects = [], [], []
        is_reading = self.asking("reading") or self.asking("revising")
        subjects, topic = [] if is_reading else self._subjects, TOPICS[self._topic.value]
        self._title.object = f"<h2>{self._topic.value}</h2>{elements.quiet(topic.about)}" if subjects else ""
        self._one_animal.visible = False
        self._animal.visible, self._elk.visible = bool(self._collars), bool(self._simulated)
        self._topic.disabled = not (subjects or is_reading)
        self._working.visible = is_reading or bool(subjects)
        self._downloads.offer(self._offers(subjects))
        if subjects:
            self.ask("topic", blocks_of(topic.parts(subjects)), self._add)
            self._show_animal()
        elif not is_reading:
            self._results.append(elements.empty(EMPTY))

    def _add(self, block: Block | None) -> None:
        if block:
            self._results.append(results.block(block))
            self._blocks.append(block)
            self._downloads.offer(self._offers(self._subjects))

    def _show_animal(self) -> None:
        subjects, one_animal = self._subjects, TOPICS[self._topic.value].one_animal
        if not (subjects and one_animal):
            return

        def show(block: Block | None) -> None:
            if block:
                self._one_animal.visible = True
                self._drawn_animal.objects = [results.block(block)]
                results.mark_old(self._drawn_animal, False)

        results.mark_old(self._drawn_animal, True)
        self._downloads.offer(self._offers(subjects))
        self.ask("animal", blocks_of(one_animal(subjects)), show)

    def _recipe(self, subjects: list[Subject]) -> str:
        lines, sources = [], []
        if self._collars:
            lines += self._reading
            sources.append("tracks")
        if self._simulated and self._simulated.run:
            lines += python_lines.run_lines(self._simulated.run)
            sources.append("run")
        chosen = [None if subject.animal is None else str(subject.animal) for subject in subjects]
        animals = chosen if any(chosen) else None
        names = [subject.name for subject in subjects]
        report = python_lines.call(
            "wb.analyse", sources[0], "'report.html'", *sources[1:], names=names, animals=animals
        )
        return python_lines.script([*lines, report], [])

    def _offers(self, subjects: list[Subject]) -> DownloadOffers:
        if not subjects:
            return {}
        title = self._topic.value
        offers: DownloadOffers = {
            "Whole report (.html)": ("report.html", lambda: reporting(subjects)),
            "This topic (.html)": (file_name_for(title, ".html"), lambda: reporting(subjects, (title,))),
        }
        for block in self._blocks:
            for table in block.tables:
                offers[f"{table.title} (.csv)"] = file_name_for(table.title, ".csv"), table.values.copy
            for file in block.files:
                offers[f"{file.title} ({file.ending})"] = file_name_for(file.title, file.ending), file.make
        if collars := self._collars:
            offers["Fixes that count (.csv)"] = "fixes.csv", lambda: collars.tracks
            if (suspect := collars.tracks.reading.suspect) is not None and len(suspect):
                offers["Fixes set aside (.csv)"] = "set-aside.csv", lambda: suspect.set_index("id")
        recipe = self._recipe(subjects)
        return offers | {"Python (.py)": ("remake.py", lambda: recipe)}


def _revised(tracks: Tracks, changes: list[Change]) -> Subject | WorkbenchError:
    try:
        for change in changes:
            tracks = change.applied(tracks)
        return Subject.of(tracks)
    except WorkbenchError as error:
        return error
