"""One student's way through one lesson."""

import html
from dataclasses import dataclass
from typing import Any

import pandas as pd

from workbench import display
from workbench.errors import WorkbenchError, whole_number
from workbench.lessons.exercises import LESSONS
from workbench.lessons.marking import Unanswered, Wrong
from workbench.plots.style import BLUE, GREY, VERMILION

RIGHT, WRONG, UNANSWERED = "Right", "Try again", "Not yet"
COLOURS = {RIGHT: BLUE, WRONG: VERMILION, UNANSWERED: GREY}


@dataclass(frozen=True, repr=False)
class Verdict:
    state: str
    message: str
    hint: str = ""

    def __repr__(self) -> str:
        return f"{self.state}. {self.message}" + (f" Hint: {self.hint}" if self.hint else "")

    def _repr_html_(self) -> str:
        hint = f"<details><summary>Hint</summary>{html.escape(self.hint)}</details>" if self.hint else ""
        style = f"border-left: 4px solid {COLOURS[self.state]}; padding: 4px 12px"
        return display.without_formulas(
            f'<div style="{style}"><b>{self.state}.</b> {html.escape(self.message)}{hint}</div>'
        )


class Lesson:
    """Checks each answer against the student's own results, and shows how far they have got."""

    def __init__(self, number: int) -> None:
        self.number = whole_number(number, "The lesson", 1, len(LESSONS))
        self._exercises = {exercise.judge.__name__: exercise for exercise in LESSONS[self.number - 1]}
        self.states = dict.fromkeys(self._exercises, UNANSWERED)

    def check(self, name: str, answer: Any, *results: Any) -> Verdict:
        if name not in self._exercises:
            raise WorkbenchError(f"Lesson {self.number} has no exercise {name!r}. It has {', '.join(self._exercises)}.")
        exercise = self._exercises[name]
        try:
            verdict = Verdict(RIGHT, exercise.judge(answer, *results))
        except Unanswered:
            verdict = Verdict(
                UNANSWERED, "Put your answer in place of the dots, and run the cell again.", exercise.hint
            )
        except Wrong as wrong:
            verdict = Verdict(WRONG, str(wrong), exercise.hint)
        self.states[name] = verdict.state
        return verdict

    @property
    def finished(self) -> bool:
        return set(self.states.values()) == {RIGHT}

    def __repr__(self) -> str:
        return f"Lesson {self.number}: {list(self.states.values()).count(RIGHT)} of {len(self.states)} exercises right"

    def _repr_html_(self) -> str:
        numbers = pd.RangeIndex(1, len(self.states) + 1)
        return display.cell(repr(self), pd.DataFrame(self.states.items(), numbers, ["exercise", "state"]))
