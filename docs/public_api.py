"""What users may call. The reference, the lint of docstrings and the tests of arguments all take it from here."""

import functools
import importlib
import inspect
from typing import Any

MODULES = [
    "workbench",
    "workbench.paths",
    "workbench.spaceuse",
    "workbench.walks",
    "workbench.walks.theory",
    "workbench.experiments",
    "workbench.replication",
    "workbench.landscapes",
    "workbench.plots",
    "workbench.plots.spaceuse",
    "workbench.plots.walks",
    "workbench.plots.experiments",
    "workbench.plots.replication",
    "workbench.app",
    "workbench.lessons",
]


def exported(module_name: str) -> dict[str, Any]:
    """Give a module's public functions and classes, by name."""
    module = importlib.import_module(module_name)
    everything = {name: getattr(module, name) for name in module.__all__}
    return {name: value for name, value in everything.items() if inspect.isclass(value) or inspect.isroutine(value)}


def is_property(member: Any) -> bool:
    """Tell whether a class's member is read without being called."""
    return isinstance(member, property | functools.cached_property)


def members(cls: type) -> dict[str, Any]:
    """Give the public methods and properties that a class itself defines, less any marked ``:meta private:``."""
    found = {}
    for name in vars(cls):
        if name.startswith("_"):
            continue
        member = getattr(cls, name)
        if (inspect.isroutine(member) or is_property(member)) and ":meta private:" not in (member.__doc__ or ""):
            found[name] = member
    return found


def public_objects(module_name: str) -> dict[str, Any]:
    """Give a module's public functions, classes, methods and properties, by their full names."""
    found = {}
    for name, value in exported(module_name).items():
        found[f"{module_name}.{name}"] = value
        if inspect.isclass(value):
            found |= {f"{module_name}.{name}.{key}": member for key, member in members(value).items()}
    return found
