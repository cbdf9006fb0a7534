"""The movement patterns of the generation on the screen, beside a pinned run's and the paper's."""

import math

import pandas as pd

from workbench import paths
from workbench.app.desk import FILES
from workbench.files import file_name
from workbench.paths.paper import PAPER
from workbench.report.page import number
from workbench.report.sections import PATTERNS
from workbench.runs import Run
from workbench.runs.generation import Generation
from workbench.runs.world import World
from workbench.scenario.declare import as_text


def patterns_of(world: World, generation: Generation | None) -> pd.Series:
    """Of its survivors."""
    tracks = generation and generation.tracks(world, survivors_only=True)
    return paths.patterns(tracks) if tracks and len(tracks.fixes) else pd.Series(math.nan, list(PATTERNS))


def _in_words(value: float | tuple[float, float]) -> str:
    if not isinstance(value, tuple):
        return number(value)
    low, high = value
    return f"over {low:.2g}" if high == math.inf else f"up to {high:g}" if low == -math.inf else f"{low:g} to {high:g}"


def kind(world: World) -> str:
    """A user's own forage map is set beside the paper's one real landscape."""
    return "foothills" if world.scenario.landscape.forage else str(world.scenario.landscape.kind)


def beside_the_paper(world: World, columns: dict[str, pd.Series]) -> pd.DataFrame:
    return pd.DataFrame(columns).assign(Paper=pd.Series(PAPER[kind(world)]).map(_in_words)).rename(PATTERNS)


def differences(pinned: Run, run: Run) -> str:
    changes = pinned.world.scenario.changes_from(run.world.scenario)
    changes.pop("evolution.generations", None)
    named = [f"{name} = {file_name(v) if v and name in FILES else as_text(v) or 'none'}" for name, v in changes.items()]
    return f"The pinned run has {', '.join(named[:4])}{', …' * (len(named) > 4)}." if named else ""
