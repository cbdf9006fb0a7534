"""Checking a duration that is a step in time, and so cannot be endless."""

from workbench.utils.errors import WorkbenchError
from workbench.utils.units import Duration, seconds

MAX_YEARS = 1000
YEAR = 365.25 * 86_400


def finite_seconds(duration: Duration, name: str) -> float:
    """Convert a duration to seconds, and refuse one that is far longer than any track."""
    value = seconds(duration, name)
    if value > MAX_YEARS * YEAR:
        raise WorkbenchError(f"{name} must be at most {MAX_YEARS:,} years, not {duration!r:.60}.")
    return value
