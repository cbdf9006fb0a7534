"""Where tracks came from, and what was left out on the way."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import pandas as pd

from workbench.tracks.screening.reasons import REASONS
from workbench.tracks.suspects import count_by_reason, describe_doubts, describe_suspects


@dataclass(frozen=True)
class Reading:
    """Where tracks came from, and what was left out on the way.

    Attributes
    ----------
    source : str
        The file's name, or what was simulated.
    columns : mapping
        The file's column for each role.
    dropped : mapping
        The number of rows that are not among the fixes, by reason.
    notes : tuple of str
        Each assumption made, and each thing set aside or doubted, as a sentence.
    suspect : pandas.DataFrame or None
        Every fix that was set aside, with the columns of `fixes` and its `reason`.
    doubtful : pandas.DataFrame or None
        The stretches that were kept because the data cannot tell: `id`, `reason`, `start`, `end` and `fixes`.
    simulated : bool
        Whether these are walks or evolved elk.
    screened : bool
        Whether the fixes have been through screening, so that a saved copy need not go through it again.
    files : tuple of pathlib.Path
        The files that they were made from. Nothing that is made from the tracks is written over one.
    """

    source: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    dropped: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    suspect: pd.DataFrame | None = None
    doubtful: pd.DataFrame | None = None
    simulated: bool = False
    screened: bool = False
    files: tuple[Path, ...] = field(default=(), compare=False, repr=False)

    def sentences(self) -> list[str]:
        """Say which rows were no fix, and then give the notes."""
        rows = [f"{reason}: {count:,}" for reason, count in self.dropped.items() if reason not in REASONS]
        return [f"Rows that are no fix, by reason. {'; '.join(rows)}."] * bool(rows) + list(self.notes)

    def revised(self, suspect: pd.DataFrame | None, doubtful: pd.DataFrame | None) -> Self:
        """Give the same reading with other suspects and doubts, and with counts and notes to match."""
        outdated = {*describe_suspects(self.suspect), *describe_doubts(self.doubtful)}
        notes = [note for note in self.notes if note not in outdated]
        notes += [*describe_suspects(suspect), *describe_doubts(doubtful)]
        dropped = {reason: count for reason, count in self.dropped.items() if reason not in REASONS}
        dropped |= count_by_reason(suspect)
        return dataclasses.replace(self, dropped=dropped, notes=tuple(notes), suspect=suspect, doubtful=doubtful)

    def limited(self, keep: Callable[[pd.Series, pd.Series, pd.Series], Any]) -> Self:
        """Keep the suspects and doubts for which `keep(id, start, end)` is true."""
        suspect, doubtful = self.suspect, self.doubtful
        if suspect is not None and len(suspect):
            suspect = suspect[keep(suspect["id"], suspect["time"], suspect["time"])].reset_index(drop=True)
        if doubtful is not None and len(doubtful):
            doubtful = doubtful[keep(doubtful["id"], doubtful["start"], doubtful["end"])].reset_index(drop=True)
        return self if suspect is self.suspect and doubtful is self.doubtful else self.revised(suspect, doubtful)
