"""Deciding which fixes count. No other package sets a fix aside."""

from workbench.tracks.screening.screen import ScreeningResult, screen

__all__ = ["ScreeningResult", "screen"]
