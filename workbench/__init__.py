"""Herbivore Workbench: watch elk evolve their way of moving across a landscape."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workbench import app, experiments, landscapes, lessons, paths, plots, replication, spaceuse, walks
    from workbench.app import live
    from workbench.report import analyse
    from workbench.runs import Replay, Run, evolve, load_run
    from workbench.scenario import Scenario
    from workbench.tracks import Reading, Schedule, Tracks, read_tracks
    from workbench.utils.errors import Interrupted, ReplayError, WorkbenchError

# Each name is imported when first used, so a script that only computes never pays for Panel.
_MODULE_OF = {
    "Interrupted": "utils.errors",
    "Reading": "tracks",
    "Replay": "runs",
    "ReplayError": "utils.errors",
    "Run": "runs",
    "Scenario": "scenario",
    "Schedule": "tracks",
    "Tracks": "tracks",
    "WorkbenchError": "utils.errors",
    "analyse": "report",
    "evolve": "runs",
    "live": "app",
    "load_run": "runs",
    "read_tracks": "tracks",
}
__all__ = [
    "Interrupted",
    "Reading",
    "Replay",
    "ReplayError",
    "Run",
    "Scenario",
    "Schedule",
    "Tracks",
    "WorkbenchError",
    "analyse",
    "app",
    "evolve",
    "experiments",
    "landscapes",
    "lessons",
    "live",
    "load_run",
    "paths",
    "plots",
    "read_tracks",
    "replication",
    "spaceuse",
    "walks",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("herbivore-workbench")
    if name in _MODULE_OF:
        return getattr(importlib.import_module(f"workbench.{_MODULE_OF[name]}"), name)
    if name in __all__:
        return importlib.import_module(f"workbench.{name}")
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
