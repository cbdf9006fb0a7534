"""Evolve, pause, resume, replay, save."""

from workbench.runs.replay import Replay
from workbench.runs.run import Interrupted, Run, evolve, load_run

__all__ = ["Interrupted", "Replay", "Run", "evolve", "load_run"]
