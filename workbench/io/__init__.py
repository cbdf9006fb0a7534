"""Turning a collar file into a table of animal, time and position. Nothing here judges a fix."""

from workbench.io.fix_table import FixTable
from workbench.io.reading import read_fixes

__all__ = ["FixTable", "read_fixes"]
