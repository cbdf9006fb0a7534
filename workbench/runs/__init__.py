"""Evolving a population, and resuming, replaying and saving its run."""

from workbench.runs.inspection import Decision, Decisions
from workbench.runs.replay import Replay
from workbench.runs.run import Run, evolve, load_run

__all__ = ["Decision", "Decisions", "Replay", "Run", "evolve", "load_run"]
