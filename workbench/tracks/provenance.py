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
    """A record of where tracks came from, what was assumed, and which fixes were set aside.

    It is the attribute ``reading`` of any `Tracks`.

    Attributes
    ----------
    source : str
        The file's name, or what was simulated.
    columns : dict
        The file's column for each role, such as "id", "time" and "lon".
    dropped : dict
        The number of rows that are not among the fixes, by reason. It counts both the rows that were no fix and the
        fixes that were set aside.
    notes : tuple of str
        A sentence for each assumption that was made, and for each kind of fix that was set aside or doubted.
    suspect : pandas.DataFrame or None
        Every fix that was set aside, with the columns of ``Tracks.fixes`` and its `reason`. It is None if the tracks
        were not read from a file or table, and nothing has been set aside.
    doubtful : pandas.DataFrame or None
        The stretches that were kept because the data cannot tell whether they are the animal's: the `id`, the
        `reason`, the `start` and `end` (UTC), and the number of `fixes`.
    simulated : bool
        Whether the tracks are of random walks or evolved elk.
    screened : bool
        Whether the fixes have been screened, so that a saved copy need not be screened again.
    files : tuple of pathlib.Path
        The files that were read. Nothing that is made from the tracks is written over one of them.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"Animal": "YL93", "Date": ["2004-05-13", "2004-05-14"], "Lon": -115.5})
    >>> reading = wb.read_tracks(table.assign(Lat=[51.7, None])).reading
    >>> reading.columns["id"], reading.dropped
    ('Animal', {'no_position': 1})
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
        """Give the notes, after a sentence that counts the rows that were no fix.

        :meta private:
        """
        rows = [f"{reason}: {count:,}" for reason, count in self.dropped.items() if reason not in REASONS]
        if not rows:
            return list(self.notes)
        return [f"Rows that are no fix, by reason. {'; '.join(rows)}.", *self.notes]

    def _with_suspects(self, suspect: pd.DataFrame | None, doubtful: pd.DataFrame | None) -> Self:
        """Give the same reading with other suspects and doubts, and with counts and notes to match."""
        outdated = {*describe_suspects(self.suspect), *describe_doubts(self.doubtful)}
        notes = [note for note in self.notes if note not in outdated]
        notes += [*describe_suspects(suspect), *describe_doubts(doubtful)]
        dropped = {reason: count for reason, count in self.dropped.items() if reason not in REASONS}
        dropped |= count_by_reason(suspect)
        return dataclasses.replace(self, dropped=dropped, notes=tuple(notes), suspect=suspect, doubtful=doubtful)

    def _filtered(self, keep: Callable[[pd.Series, pd.Series, pd.Series], Any]) -> Self:
        """Keep the suspects and doubts for which `keep(id, start, end)` is true."""
        suspect, doubtful = self.suspect, self.doubtful
        if suspect is not None and len(suspect):
            suspect = suspect[keep(suspect["id"], suspect["time"], suspect["time"])].reset_index(drop=True)
        if doubtful is not None and len(doubtful):
            doubtful = doubtful[keep(doubtful["id"], doubtful["start"], doubtful["end"])].reset_index(drop=True)
        if suspect is self.suspect and doubtful is self.doubtful:
            return self
        return self._with_suspects(suspect, doubtful)
