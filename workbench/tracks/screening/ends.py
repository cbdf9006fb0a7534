"""A collar that is carried away at the end of a track. With time reversed, the same rules serve its start."""

import numpy as np

from workbench.tracks.schedule import FOLLOWED
from workbench.tracks.screening.homes import LONG_NESTING, has_its_home_elsewhere, is_nest
from workbench.tracks.screening.leaps import BRISK_MARGIN, Leaps
from workbench.tracks.screening.path import (
    BRISK,
    DAY,
    ENOUGH_FIXES,
    GPS_ERROR,
    HOUR,
    OUTER,
    SHORT_RUN,
    AnimalPath,
    norm,
)
from workbench.tracks.screening.rests import TRIP, is_still

WALKING = 3  # m/s, which no vehicle is slower than and no walker keeps up
SHORT_DRIVE, DAYS_DRIVE, LONGEST_DRIVE = 5 * HOUR, 10 * HOUR, 2 * DAY
FURTHEST_DRIVE = 600_000  # m, in a day
SIGN_OF_LIFE = 2 * DAY  # of movement, or a tenth of a shorter track, show that the collar is on an animal


def _shows_life(piece: AnimalPath, at_rest: np.ndarray, enough: float) -> bool:
    """Whether a stretch between leaps shows an animal going about its life."""
    moving = piece[~at_rest]
    if len(moving) <= SHORT_RUN or np.minimum(moving.lags, 2 * piece.interval).sum() < enough:
        return False
    return not is_still(moving)


def _is_journey(path: AnimalPath, leaps: np.ndarray, lay_still: bool) -> bool:
    """Whether these steps go on in one direction for longer, or more slowly, than a vehicle's would.

    It takes more to show that if the collar also `lay_still`.
    """
    if len(leaps) < 3:
        return False
    seconds, travelled = np.minimum(path.lags[leaps], 2 * path.interval).sum(), path.lengths[leaps].sum()
    if path.distance(leaps[0], leaps[-1] + 1) <= 0.7 * travelled:
        return False
    if not lay_still:
        return bool(seconds > SHORT_DRIVE)
    unlike_a_drive = travelled < WALKING * seconds or travelled > FURTHEST_DRIVE
    return bool(seconds > (DAYS_DRIVE if unlike_a_drive else LONGEST_DRIVE))


def _before_the_drive(path: AnimalPath, leaps: Leaps, end: int) -> int:
    """Move the end of a track back over the steps that speed towards where the collar was taken."""
    earliest = max(int(np.searchsorted(path.seconds, path.seconds[end] - LONGEST_DRIVE)), 1)
    steps = np.arange(earliest - 1, end - 1)
    nearer = path.distance(steps, len(path) - 1) - path.distance(steps + 1, len(path) - 1)
    driven = (nearer > WALKING * path.lags[steps]) & (nearer > 0.9 * path.lengths[steps])
    walked = np.flatnonzero(~driven & ~leaps.likely[steps])
    return int(steps[walked[-1]]) + 2 if len(walked) else end


def carried_away(path: AnimalPath, leaps: Leaps, at_rest: np.ndarray) -> tuple[int, bool]:
    """Find where a collar leaps away from its animal for good.

    Parameters
    ----------
    path : AnimalPath
    leaps : Leaps
    at_rest : numpy.ndarray
        For each fix, whether it is in a rest.

    Returns
    -------
    end : int
        The first fix that is not the animal's, or the length of the path.
    lay_still : bool
        Whether the collar also lies still. If not, the fixes may be mere errors.
    """
    enough, steps = min(SIGN_OF_LIFE, path.duration / 10), np.flatnonzero(leaps.sure)
    end = beyond = len(path)
    lay_still = lay_long = False
    for step in steps[::-1]:
        rows = slice(step + 1, beyond)
        piece, fetched = path[rows], at_rest[max(step - SHORT_RUN, 0) : step + 1].any()
        is_the_track = len(piece) > (1 - OUTER) * (len(path) - len(steps)) and not is_still(piece)
        if is_the_track or _shows_life(piece, at_rest[rows], enough) or (is_nest(piece) and not fetched):
            break
        lay_still = lay_still or bool(at_rest[rows].any()) or (len(piece) > 2 and is_still(piece))
        lay_long = lay_long or bool(fetched or at_rest[rows].any()) or (len(piece) > SHORT_RUN and is_still(piece))
        if lay_still or fetched:
            end = step + 1
        beyond = step + 1
    # With nothing else to go on, only a few fixes or a few hours are taken for errors or for a drive.
    if beyond < end and (len(path) - beyond <= SHORT_RUN or path.seconds[-1] - path.seconds[beyond] <= SHORT_DRIVE):
        end = beyond
    if end == len(path) or _is_journey(path, steps[steps >= beyond - 1], lay_long):
        return len(path), False
    if lay_still:
        end = _before_the_drive(path, leaps, end)
    return end, lay_still


def left_behind(path: AnimalPath, leaps: Leaps, start: int) -> int:
    """Find where a collar is taken to the place of its last rest, by steps that the animal could just have made.

    Parameters
    ----------
    path : AnimalPath
    leaps : Leaps
    start : int
        The first fix of a rest that lasts to the end.

    Returns
    -------
    int
        The first fix that is not the animal's, or the length of the path if it may have gone there itself.
    """
    rest = slice(start, len(path))
    if start <= ENOUGH_FIXES or is_nest(path[rest]):
        return len(path)
    steps = np.arange(start - SHORT_RUN, min(start + 1, len(path) - 1))
    step = steps[np.argmax(path.lengths[steps])]
    before_step, length = path[: step + 1], path.lengths[step]
    # A collar is often switched off for its journey, so a gap is judged by how far the animal gets in such a time.
    gap = path.lags[step] > FOLLOWED * path.interval
    unusual = leaps.likely[step] or (
        gap and length > GPS_ERROR + BRISK_MARGIN * before_step.reach(path.lags[step], BRISK)
    )
    strange_place = norm(before_step.points - path.points[start]).min() > length / 4
    travelling = _is_journey(path, steps[leaps.likely[steps]], lay_still=True)
    brief = length > TRIP and path[rest].duration < LONG_NESTING
    if not ((unusual and strange_place and not travelling) or (brief and has_its_home_elsewhere(path, rest))):
        return len(path)
    end = _before_the_drive(path, leaps, step + 1)
    return len(path) if _is_journey(path, np.arange(end - 1, step + 1), lay_still=True) else end


def switched_on_again(path: AnimalPath) -> int | None:
    """Give the first of a few last fixes that lie still after a gap, as when a collar is tested, if there are such."""
    gaps = np.flatnonzero(path.lags > max(DAY, FOLLOWED * path.interval))
    if len(gaps) and gaps[-1] + 3 < len(path) and is_still(path[gaps[-1] + 1 :]):
        return int(gaps[-1]) + 1 if path[gaps[-1] + 1 :].duration < DAY else None
    return None
