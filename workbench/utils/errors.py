"""The errors that a user can correct, and the checks of arguments that raise them."""

import secrets
from collections.abc import Collection
from numbers import Real
from typing import Any

MAX_SEED = 2**63 - 1  # the largest integer in TOML


class WorkbenchError(ValueError):
    """The error raised for a bad argument, file or scenario, with a message that says what to do.

    It is a ``ValueError``. The ``workbench`` command prints its message without a traceback.

    Attributes
    ----------
    run : Run or None
        If the error is that a run could not be saved, the run itself, so that you can save it elsewhere.

    Examples
    --------
    >>> try:
    ...     wb.read_tracks("missing.csv")
    ... except wb.WorkbenchError as error:
    ...     print(error)
    There is no file 'missing.csv'.
    """

    run: object = None


class UnknownParameterError(WorkbenchError, AttributeError):
    """The error raised when a parameter's name is misspelt."""


class ReplayError(WorkbenchError):
    """The error raised when this installation does not reproduce what a run recorded.

    It is a `WorkbenchError`.
    """


class Interrupted(KeyboardInterrupt):
    """The ``KeyboardInterrupt`` raised when Ctrl-C stops a run or an experiment, with the work done so far.

    In a notebook, the exception is ``sys.last_value``.

    Attributes
    ----------
    run : Run or None
        The run that was stopped, with every generation that had finished.
    experiment : object or None
        The experiment that was stopped, with every run that had finished.
    """

    def __init__(self, message: str, run: Any = None, experiment: Any = None) -> None:
        kept = "run" if experiment is None else "experiment"
        super().__init__(f"{message} In a notebook, sys.last_value.{kept} is the {kept}.")
        self.run = run
        self.experiment = experiment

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
    """Describe an error in one line, with its type unless it is a `WorkbenchError`."""
    if isinstance(error, WorkbenchError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def require(value: Any, name: str, kind: Any, wanted: str) -> None:
    """Refuse an argument of the wrong type.

    Parameters
    ----------
    value : object
        The argument.
    name : str
        Its name, for the message.
    kind : type, or a union of types
        What it must be an instance of.
    wanted : str
        That type in words, with where to get one, such as "a run, from wb.evolve(...)".
    """
    if isinstance(value, kind):
        return
    if isinstance(value, str | Real | None):
        given = f"{value!r:.60}"
    else:
        type_name = type(value).__name__
        article = "an" if type_name[0] in "AEIOUaeiou" else "a"
        given = f"{article} {type_name}"
    raise WorkbenchError(f"This needs {wanted}, but {name} is {given}.")


def one_of(value: Any, name: str, options: Collection[str]) -> str:
    """Return the argument called `name` if it is one of the `options`, and refuse it otherwise."""
    if not isinstance(value, str) or value not in options:
        *others, last = map(repr, options)
        choices = f"{', '.join(others)} or {last}" if others else last
        raise WorkbenchError(f"{name} must be {choices}, not {value!r:.60}.")
    return value


def number(value: object, name: str, low: float, high: float) -> float:
    """Return the argument called `name` as a float, and refuse it unless it is from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise WorkbenchError(f"{name} must be a number from {low:.4g} to {high:.4g}, not {value!r:.60}.")
    return float(value)


def whole_number(value: object, name: str, low: int, high: int) -> int:
    """Return the argument called `name` as an int, and refuse it unless it is whole and from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Real) or value < low or not value <= high or value % 1:
        raise WorkbenchError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r:.60}.")
    return int(value)  # type: ignore[call-overload]


def seeded(seed: object) -> int:
    """Check a random seed and return it, or draw a new one if it is None."""
    return secrets.randbits(32) if seed is None else whole_number(seed, "seed", 0, MAX_SEED)
