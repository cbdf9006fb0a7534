"""The movement patterns of the generation on the screen, beside a pinned run's and the paper's."""

import math
import time

import pandas as pd

from workbench import paths
from workbench.app import parts
from workbench.app.view import View
from workbench.files import file_name
from workbench.paths.emergent import PATTERNS
from workbench.paths.paper import PAPER
from workbench.report.page import number
from workbench.runs import Run
from workbench.runs.generation import Generation
from workbench.runs.world import World
from workbench.scenario import FILES
from workbench.scenario.declare import as_text


def _patterns_of(world: World, generation: Generation | None) -> pd.Series:
    """Of its survivors."""
    tracks = generation and generation.tracks(world, survivors_only=True)
    return paths.patterns(tracks) if tracks and len(tracks.fixes) else pd.Series(math.nan, list(PATTERNS))


def _in_words(value: float | tuple[float, float]) -> str:
    if not isinstance(value, tuple):
        return number(value)
    low, high = value
    return f"over {low:.2g}" if high == math.inf else f"up to {high:g}" if low == -math.inf else f"{low:g} to {high:g}"


def _kind(world: World) -> str:
    """A user's own forage map is set beside the paper's one real landscape."""
    return "foothills" if world.scenario.landscape.forage else str(world.scenario.landscape.kind)


def beside_the_paper(run: Run, generation: Generation | None, pinned: Run | None) -> pd.DataFrame:
    columns = {f"Gen. {generation.number if generation else 0:,}": _patterns_of(run.world, generation)}
    if pinned:
        columns["Pinned"] = _patterns_of(pinned.world, pinned.last)
    return pd.DataFrame(columns).assign(Paper=pd.Series(PAPER[_kind(run.world)]).map(_in_words)).rename(PATTERNS)


def _differences(pinned: Run, run: Run) -> str:
    changes = pinned.world.scenario.changes_from(run.world.scenario)
    changes.pop("evolution.generations", None)
    named = [f"{name} = {file_name(v) if v and name in FILES else as_text(v) or 'none'}" for name, v in changes.items()]
    return f"The pinned run has {', '.join(named[:4])}{', …' * (len(named) > 4)}." if named else ""


class Patterns:
    """They cost a third as much as a small generation, so they are not found for every frame."""

    def __init__(self, view: View) -> None:
        self.pane = parts.words(sizing_mode=None, width=505, margin=(4, 0, 0, 5), css_classes=["patterns"])
        self._view, self._asked_at = view, 0.0
        self._asked: tuple[object, ...] = ()

    def show(self, generation: Generation | None, running: bool) -> None:
        desk = self._view.desk
        run, pinned = desk.run, desk.pinned
        wanted = run, generation and generation.number, pinned
        if wanted == self._asked or (running and time.monotonic() < self._asked_at + max(1, desk.workers.tasks / 6)):
            return

        def written() -> str:
            table = parts.table(beside_the_paper(run, generation, pinned))
            note = _differences(pinned, run) if pinned else ""
            note = note or f"Of survivors. The paper's elk had 150 days on a 25 km {_kind(run.world)} map."
            return table.replace("<th></th>", "<th>Movement patterns</th>", 1) + parts.quiet(note)

        self._asked, self._asked_at = wanted, time.monotonic()
        self._view.ask("patterns", written, lambda text: setattr(self.pane, "object", text))
