"""The user's last word on which fixes count."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from workbench.tracks.screening.reasons import REASONS
from workbench.tracks.selection import known_ids, overlaps, period
from workbench.utils.errors import WorkbenchError, one_of
from workbench.utils.units import several

if TYPE_CHECKING:
    from workbench.tracks.tracks import Tracks


def _suspects(tracks: "Tracks") -> pd.DataFrame:
    suspect = tracks.reading.suspect
    return tracks.fixes[:0].assign(reason="") if suspect is None else suspect


def _every_id(tracks: "Tracks") -> pd.Index:
    """With those of animals whose fixes are all set aside."""
    return tracks.animals.index.union(pd.Index(_suspects(tracks)["id"].unique()))


def restore(tracks: "Tracks", reason: Any, ids: Any) -> "Tracks":
    """Do the work of `Tracks.restore`."""
    suspect = _suspects(tracks)
    wanted = np.ones(len(suspect), bool)
    if reason is not None:
        wanted &= suspect["reason"].isin([one_of(one, "reason", REASONS) for one in several(reason)])
    if ids is not None:
        wanted &= suspect["id"].isin(known_ids(ids, _every_id(tracks)))
    if not wanted.any():
        return tracks
    back = suspect[wanted].drop(columns="reason")
    if tracks.interval:
        raise WorkbenchError("These tracks have been sampled. Restore the fixes first, and then sample them.")
    if not np.isfinite(back[["x", "y"]]).all(axis=None):
        raise WorkbenchError(
            "Some of these fixes are too far away for the tracks' CRS. Read the file again with keep_suspect=True."
        )
    reading = tracks.reading.revised(suspect[~wanted].reset_index(drop=True), tracks.reading.doubtful)
    return tracks.replace(pd.concat([tracks.fixes, back]), reading=reading)


def _inside(tracks: "Tracks", area: Any) -> np.ndarray:
    import shapely  # slow to import, and seldom needed

    from workbench.tracks.areas import Circle, area_of

    shape, (x, y) = area_of(area, tracks.crs), tracks.xy
    if isinstance(shape, Circle):
        return np.hypot(x - shape.x, y - shape.y) <= shape.radius
    return shapely.intersects_xy(shape, x, y)


def set_aside(tracks: "Tracks", start: Any, end: Any, area: Any, ids: Any) -> "Tracks":
    """Do the work of `Tracks.set_aside`."""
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
    reading = tracks.reading.revised(suspect, doubtful)
    return tracks.replace(fixes[~chosen], tracks.interval, reading)


def _is_settled(doubt: Any, set_aside: pd.DataFrame) -> bool:
    """Whether most of the fixes that were in doubt have now been set aside."""
    among = (set_aside["id"] == doubt.id) & set_aside["time"].between(doubt.start, doubt.end)
    return bool(2 * among.sum() >= doubt.fixes)
