"""The one type for everything that moves."""

from workbench.tracks.tracks import Tracks

__all__ = ["Tracks"]
