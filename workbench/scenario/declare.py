"""Kinds of parameter that carry a unit and a source, and a group of them that refuses unknown names."""

import contextlib
import difflib
import math
import os
import re
import tomllib
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import param

from workbench.utils.errors import UnknownParameterError, WorkbenchError
from workbench.utils.files import full_path

# A source starts with one of these words.
STATED, INFERRED, CALIBRATED, SYNTHETIC, YOURS = "stated", "inferred", "calibrated", "synthetic", "yours"


def _param_options(default: Any, unit: str, source: str, doc: str) -> dict[str, Any]:
    return {"default": default, "doc": f"{doc} ({source})", "metadata": {"unit": unit, "source": source}}


def quantity(default: float | None, unit: str, bounds: tuple[float, float], source: str, doc: str) -> Any:
    """Declare a parameter that is a number within bounds. With a default of None, it may be left unset."""
    return param.Number(bounds=bounds, **_param_options(None if default is None else float(default), unit, source, doc))


def count(default: int | None, unit: str, bounds: tuple[int, int], source: str, doc: str) -> Any:
    """Declare a parameter that is a whole number within bounds. With a default of None, it may be left unset."""
    return param.Integer(bounds=bounds, **_param_options(default, unit, source, doc))


def choice(options: list[str], source: str, doc: str) -> Any:
    """Declare a parameter that is one of several words. The first is its default."""
    return param.Selector(objects=options, **_param_options(options[0], "", source, doc))


def text(doc: str) -> Any:
    """Declare a parameter that is any text, and is unset by default."""
    return param.String(**_param_options(None, "", YOURS, doc))


def per_class(default: tuple[float, ...], unit: str, bounds: tuple[float, float], source: str, doc: str) -> Any:
    """Declare a parameter that has one number for each of the three classes of grass."""
    return PerClass(bounds=bounds, **_param_options(default, unit, source, doc))


def file(doc: str) -> Any:
    """Declare a parameter that is the path of a file, and is unset by default."""
    return File(**_param_options(None, "", YOURS, doc))


def coordinates(doc: str) -> Any:
    """Declare a parameter that is a list of (x, y) pairs, and is empty by default."""
    return Coordinates(**_param_options((), "units of release.crs", YOURS, doc))


class PerClass(param.NumericTuple):
    """One number for each class of grass."""

    __slots__ = ["bounds"]

    def __init__(self, *, bounds: tuple[float, float], **about: Any) -> None:
        self.bounds = bounds
        super().__init__(**about)


class File(param.String):
    """A file's full path. It need not exist until it is read, so a saved run opens anywhere."""

    __slots__ = ()


class Coordinates(param.Parameter):
    """Any number of (x, y) pairs."""

    __slots__ = ()


def _number(value: Any, bounds: tuple[float, float] = (-math.inf, math.inf)) -> Any:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError
    if not bounds[0] <= value <= bounds[1] or not math.isfinite(value):  # type: ignore[operator]
        raise ValueError
    return value


def _numbers(values: Any, length: int, *bounds: tuple[float, float]) -> tuple[float, ...]:
    if len(values) != length:
        raise ValueError
    return tuple(float(_number(value, *bounds)) for value in values)


def _checked_value(declared: Any, value: Any) -> Any:
    """The value in its parameter's one Python type, so that equal scenarios are saved and compiled alike."""
    if value is None and declared.allow_None:
        return None
    match declared:
        case param.Integer() if _number(value, declared.bounds) == int(value):  # type: ignore[arg-type]
            return int(value)
        case param.Integer():
            raise ValueError
        case param.Number():
            return float(_number(value, declared.bounds))  # type: ignore[arg-type]
        case PerClass():
            return _numbers(value, 3, declared.bounds)
        case Coordinates():
            return tuple(_numbers(pair, 2) for pair in np.asarray(() if value is None else value, dtype=object))
        case File() if isinstance(value, os.PathLike) or value:
            return str(full_path(value))
        case File():
            raise ValueError
    return value


def from_text(declared: Any, text: str) -> Any:
    """Read a value as a person types it. What is unclear is left as text, for its parameter to refuse by name."""
    text = text.strip()
    if isinstance(declared, param.String | param.Selector):
        return text.strip("\"'") or None
    if isinstance(declared, param.Integer):
        if "." in text:
            return text  # 1.000 may mean a thousand
        text = re.sub(r"\D", "", text) if re.fullmatch(r"\d{1,3}([, \xa0\u202f]\d{3})+", text) else text
    elif isinstance(declared, param.Number) and re.fullmatch(r"(?![1-9]\d{0,2},\d{3}$)\d*,\d+", text):
        text = text.replace(",", ".")  # but 1,500 may mean either
    elif isinstance(declared, PerClass | Coordinates):
        nested = text.startswith("[") and (isinstance(declared, PerClass) or re.match(r"\[\s*[][]", text))
        text = text if nested else f"[{text}]"
    for read in int, float, lambda text: tomllib.loads(f"value = {text}")["value"]:
        with contextlib.suppress(ValueError):
            return read(text)
    return text or None


def as_text(value: Any) -> str:
    """Write a value as the text that `from_text` reads back."""
    if isinstance(value, tuple):
        return ", ".join(f"[{as_text(part)}]" if isinstance(part, tuple) else as_text(part) for part in value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)


def expected(declared: Any) -> str:
    """Say in words what a parameter accepts."""
    match declared:
        case param.Number() | PerClass():
            kind = {param.Integer: "a whole number", PerClass: "three numbers"}.get(type(declared), "a number")
            low, high = (f"{bound:,}".removesuffix(".0") for bound in declared.bounds)  # type: ignore[union-attr]
            unit = declared.metadata["unit"]
            return f"{kind} from {low} to {high}" + (f" ({unit})" if unit else "")
        case param.ClassSelector():
            return "a group of parameters"
        case param.Selector():
            return " or ".join(map(repr, declared.objects))
        case Coordinates():
            return "a list of [x, y] pairs"
        case File():
            return "a file's path"
    return "text"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a hint for a misspelt or misplaced name, or empty text if no known name is near it."""
    names = list(known)
    leaves = {full.rpartition(".")[2]: full for full in reversed(names)}
    leaf = name.rpartition(".")[2]
    close = [full for full in names if full.rpartition(".")[2] == leaf]
    close = close or difflib.get_close_matches(name, names, 1, 0.85)
    close = close or [leaves[near] for near in difflib.get_close_matches(leaf, leaves, 1)]
    return f" Did you mean {' or '.join(close)}?" if close else ""


class Group(param.Parameterized):
    """Parameters that are checked, by their full name, whenever they are set."""

    def __init__(self, **values: Any) -> None:
        super().__init__()
        for name, value in values.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_") or name == "name":
            return super().__setattr__(name, value)
        declared = type(self).param
        if name not in declared:
            hint = did_you_mean(self._prefix() + name, self.declarations())
            raise UnknownParameterError(f"There is no parameter {self._prefix()}{name}.{hint}")
        try:
            super().__setattr__(name, _checked_value(declared[name], value))
        except (TypeError, ValueError) as error:
            raise WorkbenchError(
                f"{self._prefix()}{name} must be {expected(declared[name])}, not {value!r}."
            ) from error

    @classmethod
    def _prefix(cls) -> str:
        return f"{cls.__name__.lower()}."

    @classmethod
    def declarations(cls) -> dict[str, Any]:
        """Return the declaration of every parameter, by its full name."""
        found: dict[str, Any] = {}
        for name, declared in cls.param.objects(instance=False).items():
            if isinstance(declared, param.ClassSelector):
                found |= declared.class_.declarations()  # type: ignore[union-attr]
            elif name != "name":
                found[cls._prefix() + name] = declared
        return found

    def values(self) -> dict[str, Any]:
        """Return the value of each parameter in this group, by its name within the group."""
        return {name: getattr(self, name) for name in type(self).param if name != "name"}
