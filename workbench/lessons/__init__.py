"""What the notebooks of a class stand on: exercises that check themselves, controls, and each student's own tracks."""

from workbench.lessons.lesson import Lesson
from workbench.lessons.materials import Mystery, Neighbours, dense_intake, exposure, pasture
from workbench.lessons.widgets import curves, interact, slider

__all__ = ["Lesson", "Mystery", "Neighbours", "curves", "dense_intake", "exposure", "interact", "pasture", "slider"]
