"""Why a fix is set aside, and why some are kept in doubt."""

from typing import NamedTuple

REASONS = {
    "outside_deployment": "outside the dates given",
    "failed_fix": "marked as failed in the file",
    "marked_outlier": "marked as invalid in the file",
    "other_sensor": "from a coarser sensor than the animal's GPS",
    "wrong_clock": "dated far from all the animal's other fixes",
    "repeated_time": "at the same time as another fix",
    "before_deployment": "from before the collar was carried to the animal",
    "after_deployment": "from after the collar was carried away",
    "between_deployments": "from a collar that was carried away, lay still and was brought back",
    "stationary": "from a collar that lay still to the end, as after a death",
    "spike": "wild, far beyond where the animal could have been",
    "by_user": "at your request",
}
CODES = {reason: code for code, reason in enumerate(REASONS, 1)}  # 0 is a fix that counts

# What was seen, and what would settle it.
DOUBTS = {
    "still_start": (
        "lies still at the start",
        "That is a den or a nest, or a collar not yet fitted. The date of capture settles it.",
    ),
    "still_end": (
        "lies still at the end",
        "That is a den, a nest or a long rest, or a death. The collar's mortality signal or a visit settles it.",
    ),
    "leap": (
        "travels far faster than at any other time",
        "That is a journey of its own, or a collar being carried. The dates of capture and recovery settle it.",
    ),
    "zigzag": (
        "goes to and fro between two places at almost every fix",
        "That is a daily commute, or two animals under one id. The file's columns or your records settle it.",
    ),
    "trips": (
        "makes quick trips out and back",
        "They are a habit, as of a bird at its nest, or the collar's errors. Whether the animal can go so far so fast "
        "settles it.",
    ),
}


class Doubt(NamedTuple):
    """Fixes that were kept because the data cannot tell, from the first to the last."""

    reason: str
    first: float  # seconds since 1970
    last: float
    fixes: int
