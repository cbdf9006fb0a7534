"""The ends of a track, where the collar may not be on a living animal. Each rule is for the last end."""

from typing import NamedTuple

import numpy as np

from workbench.tracks.schedule import FOLLOWED
from workbench.tracks.screening.path import (
    BRISK,
    DAY,
    ENOUGH_FIXES,
    GPS_ERROR,
    HOUR,
    OUTER,
    SAMPLE,
    SHORT_RUN,
    Pace,
    Path,
    norm,
)
from workbench.tracks.screening.rests import FEWEST_TRIPS, GOOD_SCATTER, RADII, TRIP, Rest, is_still, scatter, stays

MARGIN = 2.5  # times the top pace, for a leap
BRISK_MARGIN = 1.5  # times a brisk pace, for a step that is suspect only beside a collar lying still
RANGES = 10  # times the width of its range, for a leap however long it took
WALKING = 3  # m/s, which no vehicle is slower than and no walker keeps up
SHORT_DRIVE, DAYS_DRIVE, LONGEST_DRIVE = 5 * HOUR, 10 * HOUR, 2 * DAY
FURTHEST_DRIVE = 600_000  # m, in a day
HOME_RADIUS, HOME_SHARE = 300, 0.2  # a home holds this share of the fixes within so many metres
LIVED = 2 * DAY  # of movement, or a tenth of a shorter track, show that the collar is on an animal
CALVING = 5 * DAY  # for which an animal may keep to its nest, or pass for a collar with a poor view
NESTING, LONG_NESTING = 10 * DAY, 30 * DAY
POOR_SCATTER = 40  # m, the median error of a collar indoors
UNLIKE_ITSELF = 2  # times as long as any earlier stay
MOST_PLACES = 4  # in which a collar lies after a death, as scavengers and then people move it


class Leaps(NamedTuple):
    """For each step of a path, whether it is out of the animal's reach, by three standards."""

    likely: np.ndarray
    sure: np.ndarray
    glaring: np.ndarray

    def backwards(self) -> "Leaps":
        """Give the leaps of the path with time reversed."""
        return Leaps(*(steps[::-1] for steps in self))


def find_leaps(path: Path, pace: Pace, trusted: np.ndarray) -> Leaps:
    """Judge every step against the pace and the range that the animal shows in its `trusted` steps."""
    rows = np.flatnonzero(trusted)
    seen = path[rows[:: len(rows) // SAMPLE + 1]].points
    extent = float(norm(np.ptp(seen, axis=0))) if len(seen) else np.inf

    def beyond(limit: float) -> np.ndarray:
        # In a long gap, an animal is held back by its range and not by its speed.
        return path.lengths > GPS_ERROR + np.minimum(limit * path.allowances, max(limit, RANGES * extent))

    return Leaps(
        beyond(pace.limit(BRISK_MARGIN, brisk=True)), beyond(pace.limit(MARGIN)), beyond(pace.limit(2 * MARGIN))
    )


def is_home(path: Path, place: np.ndarray) -> bool:
    """Tell whether a path spends much of its time at a place, as at a nest or a roost."""
    some = path.points[:: len(path) // SAMPLE + 1]
    return bool(len(some)) and bool((norm(some - place) <= GPS_ERROR).mean() >= HOME_SHARE)


def _is_lived(piece: Path, at_rest: np.ndarray, enough: float) -> bool:
    """Whether a stretch between leaps shows an animal going about its life."""
    moving = piece[~at_rest]
    if len(moving) <= SHORT_RUN or np.minimum(moving.lags, 2 * piece.interval).sum() < enough:
        return False
    return not is_still(moving)


def is_nest(piece: Path) -> bool:
    """Tell whether fixes in one place stay too long, and scatter too widely, for a collar on a shelf."""
    if piece.duration < NESTING or not is_still(piece):
        return False
    return scatter(piece) > (GOOD_SCATTER if piece.duration >= LONG_NESTING else POOR_SCATTER)


def _is_journey(path: Path, leaps: np.ndarray, lay_still: bool) -> bool:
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


def _before_the_drive(path: Path, leaps: Leaps, end: int) -> int:
    """Move the end of a track back over the steps that speed towards where the collar was taken."""
    earliest = max(int(np.searchsorted(path.seconds, path.seconds[end] - LONGEST_DRIVE)), 1)
    steps = np.arange(earliest - 1, end - 1)
    nearer = path.distance(steps, len(path) - 1) - path.distance(steps + 1, len(path) - 1)
    driven = (nearer > WALKING * path.lags[steps]) & (nearer > 0.9 * path.lengths[steps])
    own = np.flatnonzero(~driven & ~leaps.likely[steps])
    return int(steps[own[-1]]) + 2 if len(own) else end


def carried_away(path: Path, leaps: Leaps, at_rest: np.ndarray) -> tuple[int, bool]:
    """Find where a collar leaps away from its animal for good.

    Parameters
    ----------
    path : Path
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
    enough, steps = min(LIVED, path.duration / 10), np.flatnonzero(leaps.sure)
    end = beyond = len(path)
    lay_still = lay_long = False
    for step in steps[::-1]:
        rows = slice(step + 1, beyond)
        piece, fetched = path[rows], at_rest[max(step - SHORT_RUN, 0) : step + 1].any()
        is_the_track = len(piece) > (1 - OUTER) * (len(path) - len(steps)) and not is_still(piece)
        if is_the_track or _is_lived(piece, at_rest[rows], enough) or (is_nest(piece) and not fetched):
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
    return _before_the_drive(path, leaps, end) if lay_still else end, lay_still


def _has_its_home_elsewhere(path: Path, rest: slice) -> bool:
    """Whether the animal keeps coming back to one spot, as a bird to its nest, and never stays long at any other."""
    life = path[: rest.start]
    some = life.points[:: len(life) // SAMPLE + 1]
    neighbours = (norm(some[:, None] - some) <= HOME_RADIUS).mean(axis=1)
    from_home = norm(path.points - some[neighbours.argmax()])
    out, at_home = from_home[: rest.start] > TRIP, from_home[: rest.start] <= HOME_RADIUS
    returns = np.count_nonzero(np.diff(at_home[out | at_home].astype(int)) > 0)
    if neighbours.max() < HOME_SHARE or from_home[rest.start] <= TRIP or returns < FEWEST_TRIPS:
        return False
    firsts, durations = stays(life, max(RADII))
    return path[rest].duration >= UNLIKE_ITSELF * durations[out[firsts[:-1]]].max(initial=0)


def left_behind(path: Path, leaps: Leaps, start: int) -> int:
    """Find where a collar is taken to the place of its last rest, by steps that the animal could just have made.

    Parameters
    ----------
    path : Path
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
    life, length = path[: step + 1], path.lengths[step]
    # A collar is often switched off for its journey, so a gap is judged by how far the animal gets in such a time.
    gap = path.lags[step] > FOLLOWED * path.interval
    unusual = leaps.likely[step] or (gap and length > GPS_ERROR + BRISK_MARGIN * life.reach(path.lags[step], BRISK))
    strange_place = norm(life.points - path.points[start]).min() > length / 4
    travelling = _is_journey(path, steps[leaps.likely[steps]], lay_still=True)
    brief = length > TRIP and path[rest].duration < LONG_NESTING
    if not ((unusual and strange_place and not travelling) or (brief and _has_its_home_elsewhere(path, rest))):
        return len(path)
    end = _before_the_drive(path, leaps, step + 1)
    return len(path) if _is_journey(path, np.arange(end - 1, step + 1), lay_still=True) else end


def switched_on_again(path: Path) -> int | None:
    """Give the first of a few last fixes that lie still after a gap, as when a collar is tested, if there are such."""
    gaps = np.flatnonzero(path.lags > max(DAY, FOLLOWED * path.interval))
    if len(gaps) and gaps[-1] + 3 < len(path) and is_still(path[gaps[-1] + 1 :]):
        return int(gaps[-1]) + 1 if path[gaps[-1] + 1 :].duration < DAY else None
    return None


def _comes_back(path: Path, rest: Rest) -> bool:
    """Whether the track leaves a rest and returns to it. A collar that is fetched does not."""
    from_rest = norm(path.points[rest.end :] - path.points[rest.end - 1])
    away = np.flatnonzero((from_rest[:-1] > TRIP) & (from_rest[1:] > TRIP))
    return bool(len(away)) and bool(from_rest[away[0] :].min() <= HOME_RADIUS)


def last_rests(path: Path, rests: list[Rest]) -> list[Rest]:
    """Pick the rests after which the collar hardly moves again, in order of time."""
    chain, moved, fixes, end = [], 0.0, 0, len(path)
    for rest in [rest for rest in rests if rest.start < len(path)][::-1][:MOST_PLACES]:
        after = path[rest.end : end]
        if not (is_still(after) and np.median(norm(after.points - path.points[rest.end - 1])) > TRIP):  # set down again
            moved += np.minimum(path.lags[rest.end - 1 : end], 2 * path.interval).sum()
            fixes += len(after)
        if (fixes > SHORT_RUN and moved > DAY) or _comes_back(path, rest):
            break
        chain.append(rest)
        end = rest.start
    return chain[::-1]


def is_death(path: Path, rest: Rest, fetched: bool) -> bool:
    """Tell whether a last rest is far longer than any that the animal got up from.

    If the collar was then `fetched`, an earlier den or two do not explain it.
    """
    seen_enough = min(rest.start, rest.end - rest.start) > ENOUGH_FIXES
    usual = rest.long_before if fetched else rest.longest_before
    at_home = is_home(path[: rest.start], path.points[rest.start])
    least = DAY if rest.scatter <= GOOD_SCATTER and not at_home else CALVING
    return seen_enough and rest.seconds >= max(least, UNLIKE_ITSELF * usual)
