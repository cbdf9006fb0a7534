"""Turning collar files into a table of animal, time and position. Screening is left to `tracks`."""

from workbench.io.fix_table import FixTable
from workbench.io.reading import read_fixes
from workbench.io.sources import SHAPEFILE_PARTS, SUFFIXES

__all__ = ["SHAPEFILE_PARTS", "SUFFIXES", "FixTable", "read_fixes"]
