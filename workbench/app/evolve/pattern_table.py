"""The movement patterns of the generation on the screen, beside another run's and the paper's."""

import math
import time

import pandas as pd

from workbench import paths
from workbench.app.components import elements
from workbench.app.components.view import View
from workbench.app.session.run_list import differences
from workbench.experiments.paper_patterns import PAPER
from workbench.paths.daily_patterns import PATTERNS
from workbench.report.page import number
from workbench.runs import Run
from workbench.runs.generation import Generation
from workbench.runs.world import World

THE_PAPER = "Morales et al. (2005)"
TABLE = "tbody th {white-space: normal} thead th:not(:last-child) {white-space: nowrap} .table {max-height: none}"


def _patterns_of(world: World, generation: Generation | None) -> pd.Series:
    """Of its survivors."""
    tracks = generation and generation.tracks(world, survivors_only=True)
    return paths.patterns(tracks) if tracks and len(tracks.fixes) else pd.Series(math.nan, list(PATTERNS))


def _in_words(value: float | tuple[float, float]) -> str:
    if not isinstance(value, tuple):
        return number(value)
    low, high = value
    if high == math.inf:
        return f"over {number(low)}"
    return f"up to {number(high)}" if low == -math.inf else f"{number(low)} to {number(high)}"


def _kind(world: World) -> str:
    """A user's own forage map is set beside the paper's one real landscape."""
    return "foothills" if world.scenario.landscape.forage else str(world.scenario.landscape.kind)


def beside_the_paper(run: Run, generation: Generation | None, other: Run | None, other_name: str) -> pd.DataFrame:
    """Tabulate the movement patterns of a generation's survivors.

    Parameters
    ----------
    run : Run
    generation : Generation or None
        One of the run's.
    other : Run or None
        A run whose last generation is set beside it.
    other_name : str
        The heading of that column.

    Returns
    -------
    pandas.DataFrame
        A row for each pattern. The last column is what the paper reports for the same kind of landscape.
    """
    columns = {f"Gen. {generation.number if generation else 0:,}": _patterns_of(run.world, generation)}
    if other:
        columns[other_name] = _patterns_of(other.world, other.last)
    columns[THE_PAPER] = pd.Series(PAPER[_kind(run.world)]).map(_in_words)
    return pd.DataFrame(columns).reindex(list(PATTERNS)).rename(PATTERNS)


def _differences(other: Run, other_name: str, run: Run) -> str:
    changes = differences(other.world.scenario, run.world.scenario)
    return f"{other_name}, at generation {other.generations:,}, has {', '.join(changes) or 'the same settings'}."


class PatternTable:
    """They cost a third as much as a small generation, so they are not found for every frame."""

    def __init__(self, view: View) -> None:
        self.pane = elements.words(margin=(4, 10), css_classes=["patterns"])
        self.pane.stylesheets = [*self.pane.stylesheets, TABLE]
        self._view, self._asked_at = view, 0.0
        self._asked: tuple[object, ...] = ()

    def show(self, generation: Generation | None, running: bool) -> None:
        """Ask for the table of this generation. Its heading says which generation it is of, until the next comes."""
        session = self._view.session
        run, other, other_name = session.run, session.compared, session.compared_title
        wanted = run, generation and generation.number, other
        if wanted == self._asked or (running and time.monotonic() < self._asked_at + max(1, session.workers.tasks / 6)):
            return

        def written() -> str:
            table = elements.table(beside_the_paper(run, generation, other, other_name))
            notes = [f"Of survivors. The elk of {THE_PAPER} had 150 days on a 25 km {_kind(run.world)} map."]
            if other:
                notes.insert(0, _differences(other, other_name, run))
            return table.replace("<th></th>", "<th>Movement patterns</th>", 1) + "".join(map(elements.quiet, notes))

        self._asked, self._asked_at = wanted, time.monotonic()
        self._view.ask("patterns", written, lambda text: setattr(self.pane, "object", text))
