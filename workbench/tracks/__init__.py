"""The one type for everything that moves, and the one place that decides which fixes count and on what schedule."""

from workbench.tracks.provenance import Reading
from workbench.tracks.reading import read_tracks
from workbench.tracks.tracks import Tracks

__all__ = ["Reading", "Tracks", "read_tracks"]
