"""Checking what users ask of a walk or a search."""

from numbers import Real

from workbench.errors import WorkbenchError
from workbench.units import metres

SHORTEST, LONGEST = 1e-9, 1e12  # m, for any length that is given: their squares and powers then stay finite
MAX_WORKED = 25_000_000  # fixes or rows, for a job that needs 100 to 170 bytes for each


def number(value: object, name: str, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise WorkbenchError(f"{name} must be a number from {low:.4g} to {high:.4g}, not {value!r}.")
    return float(value)


def length(value: object, name: str) -> float:
    return number(metres(value, name), name, SHORTEST, LONGEST)
