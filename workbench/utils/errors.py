"""The errors that a user can mend, and the checks of arguments that raise them. The command shows one as a line."""

import secrets
from collections.abc import Collection
from numbers import Real
from typing import Any

MAX_SEED = 2**63 - 1  # the largest integer in TOML


class WorkbenchError(ValueError):
    """Something asked for cannot be done, and the message says why."""

    run: object = None  # if a run could not be saved, here it is


class UnknownParameterError(WorkbenchError, AttributeError):
    """A parameter's name is misspelt."""


class ReplayError(WorkbenchError):
    """This installation does not reproduce what a run recorded."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. Its `run` holds every generation that had finished, or its `experiment` every run."""

    def __init__(self, how_far: str, run: Any = None, experiment: Any = None) -> None:
        kept = "run" if experiment is None else "experiment"
        super().__init__(f"{how_far} In a notebook, sys.last_value.{kept} is the {kept}.")
        self.run, self.experiment = run, experiment

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


def without_traceback(error: BaseException, message: str) -> None:
    """Have a notebook show one message for an error, which is otherwise raised and caught as before.

    Parameters
    ----------
    error : BaseException
    message : str
    """
    error._render_traceback_ = lambda: [message]  # type: ignore[attr-defined]


def explained(error: BaseException) -> str:
    """Any other error is a fault, whose type says as much as its message."""
    return str(error) if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {error}".removesuffix(": ")


def require(value: Any, name: str, kind: Any, wanted: str) -> None:
    """Refuse an argument of another type. `wanted` names the type, and says where to get one."""
    if not isinstance(value, kind):
        found = type(value).__name__
        given = (
            f"{value!r:.60}" if isinstance(value, str | Real | None) else f"a{'n' * (found[0] in 'AEIOUaeiou')} {found}"
        )
        raise WorkbenchError(f"This needs {wanted}, but {name} is {given}.")


def one_of(value: Any, name: str, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        *others, last = map(repr, options)
        raise WorkbenchError(f"{name} must be {', '.join(others)}{' or ' * bool(others)}{last}, not {value!r:.60}.")
    return value


def number(value: object, name: str, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise WorkbenchError(f"{name} must be a number from {low:.4g} to {high:.4g}, not {value!r:.60}.")
    return float(value)


def whole_number(value: object, name: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Real) or value < low or not value <= high or value % 1:
        raise WorkbenchError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r:.60}.")
    return int(value)  # type: ignore[call-overload]


def seeded(seed: object) -> int:
    """The seed, or for None a fresh one."""
    return secrets.randbits(32) if seed is None else whole_number(seed, "seed", 0, MAX_SEED)
