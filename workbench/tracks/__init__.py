"""Tracks of real and simulated animals: reading, screening, sampling and saving them."""

from workbench.tracks.provenance import Reading
from workbench.tracks.reading import read_tracks
from workbench.tracks.schedule import Schedule
from workbench.tracks.tracks import Tracks

__all__ = ["Reading", "Schedule", "Tracks", "read_tracks"]
