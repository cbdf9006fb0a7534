"""One student's way through one lesson."""

import functools
import html
import inspect
import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython import get_ipython

from workbench.lessons.exercises import LESSONS
from workbench.lessons.marking import Unanswered, Wrong
from workbench.lessons.progress import Progress
from workbench.lessons.widgets import prediction_field
from workbench.plots.style import BLUE, GREY, VERMILION
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, require, whole_number

RIGHT, WRONG, UNANSWERED = "Right", "Try again", "Not yet"
COLOURS = {RIGHT: BLUE, WRONG: VERMILION, UNANSWERED: GREY}
LONGEST_ANSWER = 1000  # characters that are kept


def _with_code(text: str) -> str:
    """As HTML, in which what stands between backticks is code."""
    return re.sub("`(.+?)`", r"<code>\1</code>", html.escape(text))


def _as_typed(answer: Any) -> str:
    """An answer as a student could type it again, or "" for a function whose source is unknown."""
    if not callable(answer):
        return repr(answer.item() if isinstance(answer, np.generic) else answer)[:LONGEST_ANSWER]
    try:
        return inspect.getsource(answer)[:LONGEST_ANSWER]
    except (OSError, TypeError):
        return ""


@dataclass(frozen=True, repr=False)
class Verdict:
    state: str
    message: str
    hint: str = ""
    earlier: str = ""  # an answer that was checked, but is no longer in its cell

    def __repr__(self) -> str:
        return f"{self.state}. {self.message}" + (f" Hint: {self.hint}" if self.hint else "")

    def _repr_html_(self) -> str:
        hint = f"<details><summary>Hint</summary>{_with_code(self.hint)}</details>" if self.hint else ""
        earlier = f" You last gave: <pre>{html.escape(self.earlier)}</pre>" if self.earlier else ""
        style = f"border-left: 4px solid {COLOURS[self.state]}; padding: 4px 12px"
        return display.without_formulas(
            f'<div style="{style}"><b>{self.state}.</b> {html.escape(self.message)}{earlier}{hint}</div>'
        )


class Lesson:
    """Checks each answer against the student's own results, and shows how far they have got.

    In a notebook, the answers and predictions are kept in a file beside it, such as `lesson-1-progress.json`.

    Parameters
    ----------
    number : int
        From 1 to 6.
    """

    def __init__(self, number: int) -> None:
        self.number = whole_number(number, "The lesson", 1, len(LESSONS))
        self._exercises = {exercise.judge.__name__: exercise for exercise in LESSONS[self.number - 1]}
        self._fields: dict[str, Any] = {}
        path = None
        if display.in_notebook():
            display.load_ipython_extension(get_ipython())
            path = Path.cwd() / f"lesson-{self.number}-progress.json"
        self._progress = Progress(path)

    def check(self, name: str, answer: Any, *results: Any) -> Verdict:
        """Mark an answer, and keep it.

        Parameters
        ----------
        name : str
            The exercise.
        answer
            The student's, or `...` if they have given none.
        *results
            What they worked from.

        Returns
        -------
        Verdict
            It shows itself in a cell, with a hint unless the answer is right.
        """
        if name not in self._exercises:
            raise WorkbenchError(f"Lesson {self.number} has no exercise {name!r}. It has {', '.join(self._exercises)}.")
        exercise = self._exercises[name]
        try:
            verdict = Verdict(RIGHT, exercise.judge(answer, *results))
        except Unanswered:
            message = "Put your answer in place of the dots, and run the cell again."
            verdict = Verdict(UNANSWERED, message, exercise.hint, self._progress.section("answers").get(name, ""))
        except Wrong as wrong:
            verdict = Verdict(WRONG, str(wrong), exercise.hint)
        self._progress.record("states", name, verdict.state)
        if verdict.state != UNANSWERED:
            self._progress.record("answers", name, _as_typed(answer))
        return verdict

    def predict(self, topic: str) -> None:
        """Show a field for a prediction, which holds whatever the student last typed in it.

        Parameters
        ----------
        topic : str
            A few words that tell it from the lesson's other predictions.
        """
        require(topic, "topic", str, "a few words that name the prediction")
        if topic not in self._fields:  # the last letters typed can arrive after the cell is run again
            keep = functools.partial(self._progress.record, "predictions", topic)
            self._fields[topic] = prediction_field(self.predictions.get(topic, ""), keep)
        display.show_control(self._fields[topic], "your prediction")

    def student(self, name: object) -> str:
        """Give the student's name, or a made-up one that stays the same whenever the lesson is run again.

        Parameters
        ----------
        name : str
            Or `...`, if they have given none.

        Returns
        -------
        str
        """
        if name is not ... and str(name).strip():
            return str(name)
        if "made up" not in self._progress.section("student"):
            self._progress.record("student", "made up", f"Student {secrets.randbelow(10**6)}")
        return self._progress.section("student")["made up"]

    @property
    def states(self) -> dict[str, str]:
        """The last verdict on each exercise: "Right", "Try again" or "Not yet"."""
        kept = self._progress.section("states")
        return {name: kept.get(name, UNANSWERED) for name in self._exercises}

    @property
    def predictions(self) -> dict[str, str]:
        """What the student has typed in each field, by its topic."""
        return self._progress.section("predictions")

    @property
    def finished(self) -> bool:
        """Whether every exercise is right."""
        return set(self.states.values()) == {RIGHT}

    def __repr__(self) -> str:
        states = list(self.states.values())
        return f"Lesson {self.number}: {states.count(RIGHT)} of {len(states)} exercises right"

    def _repr_html_(self) -> str:
        numbers = pd.RangeIndex(1, len(self._exercises) + 1)
        states = pd.DataFrame(self.states.items(), numbers, ["exercise", "state"])
        predicted = [f"{topic}. You predicted: {text}" for topic, text in self.predictions.items() if text.strip()]
        return display.cell(repr(self), states, notes=predicted)
