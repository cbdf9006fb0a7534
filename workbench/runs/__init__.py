"""Evolve, pause, resume, replay, save."""

from workbench.runs.replay import Replay
from workbench.runs.run import Run, evolve, load_run

__all__ = ["Replay", "Run", "evolve", "load_run"]
