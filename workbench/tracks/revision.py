"""Restoring fixes, and setting others aside, at the user's request."""

import math
from typing import Any

import numpy as np
import pandas as pd

from workbench.tracks.provenance import Reading
from workbench.tracks.screening.reasons import REASONS
from workbench.tracks.selection import known_ids, overlaps, period
from workbench.tracks.track_data import TrackData
from workbench.utils.errors import WorkbenchError, one_of
from workbench.utils.units import several


def _suspects(tracks: TrackData) -> pd.DataFrame:
    suspect = tracks.reading.suspect
    return tracks.fixes[:0].assign(reason="") if suspect is None else suspect


def _every_id(tracks: TrackData) -> pd.Index:
    """List the ids, with those of animals whose fixes are all set aside."""
    return tracks.animals.index.union(pd.Index(_suspects(tracks)["id"].unique()))


def restore_fixes(tracks: TrackData, reason: Any, ids: Any) -> tuple[pd.DataFrame, Reading] | None:
    """Give the fixes and the reading that `Tracks.restore` leaves, or None if there is nothing to restore."""
    suspect = _suspects(tracks)
    wanted = np.ones(len(suspect), bool)
    if reason is not None:
        wanted &= suspect["reason"].isin([one_of(name, "reason", REASONS) for name in several(reason)])
    if ids is not None:
        wanted &= suspect["id"].isin(known_ids(ids, _every_id(tracks)))
    if not wanted.any():
        return None
    restored = suspect[wanted].drop(columns="reason")
    if tracks.interval:
        raise WorkbenchError("These tracks have been sampled. Restore the fixes first, and then sample them.")
    if not np.isfinite(restored[["x", "y"]]).all(axis=None):
        raise WorkbenchError(
            "Some of these fixes are too far away for the tracks' CRS. Read the file again with keep_suspect=True."
        )
    reading = tracks.reading._with_suspects(suspect[~wanted].reset_index(drop=True), tracks.reading.doubtful)
    return pd.concat([tracks.fixes, restored]), reading


def _inside(tracks: TrackData, area: Any) -> np.ndarray:
    import shapely  # slow to import, and seldom needed

    from workbench.tracks.areas import Circle, area_of

    shape = area_of(area, tracks.crs)
    x, y = tracks.xy
    if isinstance(shape, Circle):
        return np.hypot(x - shape.x, y - shape.y) <= shape.radius
    return shapely.intersects_xy(shape, x, y)


def set_fixes_aside(tracks: TrackData, start: Any, end: Any, area: Any, ids: Any) -> tuple[pd.DataFrame, Reading]:
    """Give the fixes and the reading that `Tracks.set_aside` leaves."""
    if start is None and end is None and area is None and ids is None:
        raise WorkbenchError("Say which fixes to set aside: give dates, an area or animals.")
    if tracks.interval == math.inf:
        raise WorkbenchError("This path is no longer a record of fixes. Set them aside first, and then make it.")
    fixes = tracks.fixes
    chosen = overlaps(fixes["time"], fixes["time"], *period(start, end))
    if ids is not None:
        chosen &= fixes["id"].isin(known_ids(ids, _every_id(tracks))).to_numpy()
    if area is not None:
        chosen &= _inside(tracks, area)
    if chosen.all():
        raise WorkbenchError("That would set aside every fix.")
    fixes = fixes.rename(columns={"reason": "reason_in_file"})
    suspect = pd.concat([_suspects(tracks), fixes[chosen].assign(reason="by_user")])
    suspect = suspect.sort_values(["id", "time"], kind="stable", ignore_index=True)
    doubtful = tracks.reading.doubtful
    if doubtful is not None and len(doubtful):
        doubtful = doubtful[[not _is_settled(doubt, fixes[chosen]) for doubt in doubtful.itertuples()]]
    return fixes[~chosen], tracks.reading._with_suspects(suspect, doubtful)


def _is_settled(doubt: Any, set_aside: pd.DataFrame) -> bool:
    """Whether most of the fixes that were in doubt have now been set aside."""
    among = (set_aside["id"] == doubt.id) & set_aside["time"].between(doubt.start, doubt.end)
    return bool(2 * among.sum() >= doubt.fixes)
