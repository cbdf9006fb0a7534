"""Deciding which fixes count. Nothing else in the product judges a fix."""

from workbench.tracks.screening.screen import Verdicts, screen

__all__ = ["Verdicts", "screen"]
