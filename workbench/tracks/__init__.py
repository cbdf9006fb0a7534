"""The one type for everything that moves."""

from workbench.tracks.tracks import Reading, Tracks

__all__ = ["Reading", "Tracks"]
