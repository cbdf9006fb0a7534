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
    """Turn text into HTML, in which what stands between backticks is code."""
    return re.sub("`(.+?)`", r"<code>\1</code>", html.escape(text))


def _as_typed(answer: Any) -> str:
    """Write an answer as a student could type it again, or give "" for a function whose source is unknown."""
    if not callable(answer):
        return repr(answer.item() if isinstance(answer, np.generic) else answer)[:LONGEST_ANSWER]
    try:
        return inspect.getsource(answer)[:LONGEST_ANSWER]
    except (OSError, TypeError):
        return ""


@dataclass(frozen=True, repr=False)
class Verdict:
    """The mark that `Lesson.check` gives to one answer.

    Attributes
    ----------
    state : str
        "Right", "Try again" or "Not yet".
    message : str
        What a right answer shows, or what is amiss with another.
    hint : str
        How to work the answer out. It is empty if the answer is right.
    earlier : str
        The answer that was last checked, if the cell no longer holds one.

    Examples
    --------
    >>> wb.lessons.Lesson(1).check("bad_luck", ...).state
    'Not yet'
    """

    state: str
    message: str
    hint: str = ""
    earlier: str = ""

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
    """One student's progress through a lesson, which marks each answer against that student's own results.

    In a notebook, the answers and predictions are kept in a file beside it, such as `lesson-1-progress.json`.

    Parameters
    ----------
    number : int
        The lesson's number, from 1 to 6.

    Examples
    --------
    >>> wb.lessons.Lesson(1)
    Lesson 1: 0 of 4 exercises right
    """

    def __init__(self, number: int) -> None:
        self.number = whole_number(number, "The lesson's number", 1, len(LESSONS))
        self._exercises = {exercise.judge.__name__: exercise for exercise in LESSONS[self.number - 1]}
        self._fields: dict[str, Any] = {}
        path = None
        if display.in_notebook():
            display.load_ipython_extension(get_ipython())
            path = Path.cwd() / f"lesson-{self.number}-progress.json"
        self._progress = Progress(path)

    def check(self, name: str, answer: Any, *results: Any) -> Verdict:
        """Mark a student's answer to an exercise, and keep it.

        Parameters
        ----------
        name : str
            The name of the exercise, which is one of the keys of `states`.
        answer : object
            The student's answer, or ``...`` if they have given none. One of the wrong kind is marked wrong, and is no
            error.
        *results : object
            What the student worked from, such as their run. The right answer is computed from these.

        Returns
        -------
        Verdict
            The mark. It shows itself in a cell, with a hint unless the answer is right.

        Examples
        --------
        >>> wb.lessons.Lesson(4).check("twin_step", 90, 10, 0.8).state
        'Right'
        """
        require(name, "name", str, "the name of an exercise")
        if name not in self._exercises:
            names = ", ".join(self._exercises)
            raise WorkbenchError(f"Lesson {self.number} has no exercise {name!r}. The name must be one of {names}.")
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

        Examples
        --------
        >>> wb.lessons.Lesson(1).predict("Will fitness rise?")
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
        name : object
            What the student typed, which is turned into text, or ``...`` if they have given no name.

        Returns
        -------
        str
            The name to make the student's own tracks from.

        Examples
        --------
        >>> wb.lessons.Lesson(5).student("Ada")
        'Ada'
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
