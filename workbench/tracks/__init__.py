"""The one type for everything that moves."""

from workbench.tracks.reading import read_tracks
from workbench.tracks.tracks import Reading, Tracks

__all__ = ["Reading", "Tracks", "read_tracks"]
