"""The fixes that were set aside and those kept in doubt, as tables and as sentences."""

import numpy as np
import pandas as pd

from workbench.tracks.screening.reasons import DOUBTS, REASONS, Doubt

MOST_NAMED = 8  # animals in one sentence


def doubt_table(doubts: list[tuple[int, Doubt]], ids: pd.Index) -> pd.DataFrame:
    """Tabulate what was kept in doubt: `id`, `reason`, the `start` and `end`, and the number of `fixes`."""

    def times(seconds: list[float]) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(np.rint(np.multiply(seconds, 1e6)).astype("datetime64[us]"), tz="UTC")

    columns = {
        "id": ids.take([animal for animal, _ in doubts]),
        "reason": [doubt.reason for _, doubt in doubts],
        "start": times([doubt.first for _, doubt in doubts]),
        "end": times([doubt.last for _, doubt in doubts]),
        "fixes": np.array([doubt.fixes for _, doubt in doubts], int),
    }
    return pd.DataFrame(columns)


def count_by_reason(suspect: pd.DataFrame | None) -> dict[str, int]:
    """Count the fixes that were set aside for each reason that has any."""
    counts = {} if suspect is None else suspect["reason"].value_counts()
    return {reason: int(counts[reason]) for reason in REASONS if reason in counts}


def _listed(parts: list[str]) -> str:
    more = len(parts) - MOST_NAMED
    return ", ".join(parts[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def describe_suspects(suspect: pd.DataFrame | None, heading: str = "Set aside") -> list[str]:
    """Say, in a sentence for each reason, whose fixes it applies to."""
    sentences = []
    for reason in count_by_reason(suspect):
        assert suspect is not None
        counts = suspect.loc[suspect["reason"] == reason, "id"].value_counts()
        whose = _listed([f"{count:,} of {animal}" for animal, count in counts.items()])
        sentences.append(f"{heading}, {reason} ({REASONS[reason]}): {whose}.")
    return sentences


def describe_doubts(doubtful: pd.DataFrame | None) -> list[str]:
    """Say, in a few sentences for each kind of doubt, which fixes were kept and what would settle it."""
    sentences = []
    for reason, (seen, settles) in DOUBTS.items():
        if doubtful is not None and len(rows := doubtful[doubtful["reason"] == reason]):
            whose = _listed([f"{row.id} ({row.start:%Y-%m-%d} to {row.end:%Y-%m-%d})" for row in rows.itertuples()])
            sentences.append(f"Kept, though the track {seen}: {whose}. {settles}")
    return sentences
