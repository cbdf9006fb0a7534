"""Analyses of any Tracks."""

from workbench.paths.residence import first_passage_time, residence_time, visits
from workbench.paths.stepping import steps

__all__ = ["first_passage_time", "residence_time", "steps", "visits"]
