"""What a file itself says against its fixes."""

import re

import numpy as np
import pandas as pd

from workbench.io.columns import named

TRUE, FALSE = r"true|t|yes|1(\.0)?|wahr|vrai", r"false|f|no|0(\.0)?|falsch|faux"
FIX_STATUS = "(gps)?(fix(status|type|attempt)?|nav|navigation)|gpsstatus"
_FAILURE = "fail(ed|ure)?|invalid|time ?out|timed out"
FAILED = rf".*\b(no ?fix|no sats?|{_FAILURE})\b.*"
NO_FIX = rf".*\b(no ?fix|no sats?|(fix|position) ({_FAILURE})|({_FAILURE}) (fix|position)|time ?out|timed out)\b.*"
ARGOS_CLASS = r"(argos)?(lc|loc(ation)?(class|quality)|class|quality)\d*"
SENSOR = "sensor(type)?(id)?|(loc(ation)?|fix)?type"
# Movebank's API gives sensors as numbers.
GPS = r"(fast(loc)?[ -]?)?(gps|gnss)|fastloc|653(\.0)?"
COARSE = r".*(argos|doppler|geolocator|radio.transmitter|vhf|sigfox).*|(82798|3886361|673)(\.0)?"
FEWEST_GPS = 0.2  # of an animal's fixes. With fewer, its track is the coarser sensor's


def _has_value(rows: pd.DataFrame, columns: str, pattern: str) -> np.ndarray:
    """Whether each row has a value like `pattern` in any column named like `columns`."""
    found = np.zeros(len(rows), bool)
    for column in named(rows, columns):
        codes, values = pd.factorize(rows[column], use_na_sentinel=False)
        matches = [bool(re.fullmatch(pattern, str(value).strip().lower())) for value in values]
        found |= np.array(matches, bool)[codes]
    return found


def _failed(rows: pd.DataFrame, animal: np.ndarray) -> np.ndarray:
    """A plain "Status" may be the animal's or the collar's, so a bare "Failed" must vary to be a fix's."""
    bare = _has_value(rows, "status", f"(gps )?({_FAILURE})")
    if bare.any():
        bare &= np.isin(animal, animal[~bare])
    return bare | _has_value(rows, "status", NO_FIX) | _has_value(rows, FIX_STATUS, FAILED)


def _invalid(rows: pd.DataFrame, is_gps: np.ndarray) -> np.ndarray:
    """In Movebank, "valid" overrules an outlier mark, and a GPS fix can carry the class of its Argos message."""
    outlier = _has_value(rows, ".*markedoutlier|(is)?outlier", TRUE) & ~_has_value(rows, "manuallymarkedvalid", TRUE)
    class_z = _has_value(rows, ARGOS_CLASS, "z") | _has_value(rows, "(argos)?lc", r"-9(\.0)?")
    return outlier | (class_z & ~is_gps) | _has_value(rows, "visible|(is)?valid", FALSE)


def marked(rows: pd.DataFrame, animal: np.ndarray) -> dict[str, np.ndarray]:
    """Find the fixes that the collar or the study's owner disowned, or that another sensor took.

    Parameters
    ----------
    rows : pandas.DataFrame
        The file's other columns.
    animal : numpy.ndarray
        Each fix's animal, as a number.

    Returns
    -------
    dict
        For each reason, whether it applies to each fix.
    """
    is_gps, coarse = _has_value(rows, SENSOR, GPS), _has_value(rows, SENSOR, COARSE)
    if coarse.any():
        coarse &= (np.bincount(animal, is_gps) >= FEWEST_GPS * np.bincount(animal))[animal]
    return {"failed_fix": _failed(rows, animal), "marked_outlier": _invalid(rows, is_gps), "other_sensor": coarse}
