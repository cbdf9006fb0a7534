"""The tools of the lessons' notebooks: exercises that mark themselves, controls, and each student's own tracks."""

from workbench.lessons.lesson import Lesson, Verdict
from workbench.lessons.materials import Mystery, Neighbours, dense_intake, exposure, pasture
from workbench.lessons.widgets import curves, interact, slider

__all__ = [
    "Lesson",
    "Mystery",
    "Neighbours",
    "Verdict",
    "curves",
    "dense_intake",
    "exposure",
    "interact",
    "pasture",
    "slider",
]
