"""The errors that a user can mend. The command shows them as one line, without a traceback."""

import secrets
from numbers import Real

MAX_SEED = 2**63 - 1  # the largest integer in TOML


class WorkbenchError(ValueError):
    """Something asked for cannot be done, and the message says why."""

    run: object = None  # if a run could not be saved, here it is


class UnknownParameterError(WorkbenchError, AttributeError):
    """A parameter's name is misspelt."""


class ReplayError(WorkbenchError):
    """This installation does not reproduce what a run recorded."""


def whole_number(value: object, name: str, low: int, high: int) -> int:
    """The argument as an int, or a refusal that names it."""
    if isinstance(value, bool) or not isinstance(value, Real) or value < low or not value <= high or value % 1:
        raise WorkbenchError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)  # type: ignore[call-overload]


def seeded(seed: object) -> int:
    """The seed, or a fresh one for the result to record."""
    return secrets.randbits(32) if seed is None else whole_number(seed, "seed", 0, MAX_SEED)
