"""A question to the visitor, with a button for each answer."""

import functools
import html
from collections.abc import Callable, Mapping

import panel as pn

from workbench.app.components import elements
from workbench.app.components.view import View

LOOK = {"background": "#e8f2f9", "border-left": "3px solid #0072b2", "padding": "2px 0"}


class Question:
    """Only one is open at a time, and to ask another withdraws it."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._answers: Mapping[str, Callable[[], None]] = {}
        self.layout = pn.FlexBox(
            visible=False, align_items="center", margin=(4, 10), styles=LOOK, css_classes=["question"]
        )

    def ask(self, text: str, answers: Mapping[str, Callable[[], None]], refusal: str = "Cancel") -> None:
        """Put a question on the page.

        Parameters
        ----------
        text : str
        answers : mapping
            What each button does, by its label.
        refusal : str
            The label of a last button, which does nothing.
        """
        self._answers = answers = {**answers, refusal: lambda: None}
        buttons = [
            elements.button(
                label, self._view.guarded(functools.partial(self._answered, answers, label)), align="center"
            )
            for label in answers
        ]
        said = elements.words(f'<div role="alertdialog">{html.escape(text)}</div>', sizing_mode=None, align="center")
        self.layout.param.update(objects=[said, *buttons], visible=True)

    def withdraw(self) -> None:
        """Take the question away, unanswered."""
        self._answers = {}
        self.layout.param.update(objects=[], visible=False)

    def _answered(self, answers: Mapping[str, Callable[[], None]], label: str) -> None:
        if answers is self._answers:  # a second click can arrive before the buttons have gone
            self.withdraw()
            answers[label]()
