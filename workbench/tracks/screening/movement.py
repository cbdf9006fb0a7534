"""Screening one animal's fixes against its own movement."""

import itertools

import numpy as np

from workbench.tracks.schedule import median
from workbench.tracks.screening import ends
from workbench.tracks.screening.deaths import is_death, last_rests
from workbench.tracks.screening.homes import UNUSUAL_STAY_RATIO, is_home, is_nest
from workbench.tracks.screening.leaps import MARGIN, Leaps, find_leaps
from workbench.tracks.screening.path import DAY, ENOUGH_FIXES, GPS_ERROR, OUTER, SHORT_RUN, AnimalPath
from workbench.tracks.screening.reasons import CODES, Doubt
from workbench.tracks.screening.rests import TRIP, Rest, find_rests, is_still, resting
from workbench.tracks.screening.spikes import FASTEST_TRIP, RETURN, find_spikes

ZIGZAG = 5  # times as far in one step as in two
ROUNDS = 6  # one fault can hide another


def _trusted_steps(path: AnimalPath, at_rest: np.ndarray) -> np.ndarray:
    """The steps that are surely the animal moving. The outer ones may be a vehicle's."""
    moving = np.flatnonzero(~at_rest[:-1] & ~at_rest[1:])
    walked = np.flatnonzero(path.lengths[moving] <= ends.WALKING * path.lags[moving])
    if 2 * len(walked) > len(moving):  # a drive can hold many fixes, if they are quick
        quick = int(ends.SHORT_DRIVE / path.interval)
        first, last = walked[0], len(moving) - 1 - walked[-1]
        if last <= quick:
            moving = moving[: len(moving) - last]
        if first <= quick:
            moving = moving[first:]
    outer = min(max(int(OUTER * len(moving)), SHORT_RUN), len(moving) // 4 + 1)
    trusted = np.zeros(len(at_rest) - 1, bool)
    trusted[moving[outer : len(moving) - outer]] = True
    return trusted


def _doubt(reason: str, path: AnimalPath, start: int, end: int) -> Doubt:
    return Doubt(reason, path.seconds[start], path.seconds[end - 1], end - start)


def _first_rest(path: AnimalPath, rests: list[Rest]) -> Rest | None:
    """The rest with which the track begins, if it begins with one."""
    if rests and rests[0].start <= SHORT_RUN and rests[0].seconds >= DAY:
        return rests[0]
    return None


def _last_rest(path: AnimalPath, rests: list[Rest]) -> Rest | None:
    """The rest with which the track ends, if it ends with one."""
    if rests and rests[-1].end >= len(path) - SHORT_RUN and rests[-1].seconds >= DAY:
        return rests[-1]
    return None


def _end_of_deployment(path: AnimalPath, leaps: Leaps, at_rest: np.ndarray, last_rest: int | None) -> tuple[int, bool]:
    """The first fix that is off the animal, and whether the collar then lies still."""
    end, lay_still = ends.carried_away(path, leaps, at_rest)
    if end == len(path) and (start := last_rest or ends.switched_on_again(path)):
        return ends.left_behind(path, leaps, start), True
    return end, lay_still


def _outings(path: AnimalPath, leaps: Leaps) -> np.ndarray:
    """The code of each fix between a leap out and a leap back, if it lies still or no animal could fly there."""
    codes = np.zeros(len(path), np.int8)
    for out, back in itertools.pairwise(np.flatnonzero(leaps.sure)):
        piece = path[out + 1 : back + 1]
        returns = path.distance(out, back + 1) < RETURN * min(path.lengths[out], path.lengths[back])
        if not returns or codes[out] or is_home(path[np.r_[:out, back + 1 : len(path)]], piece.points[0]):
            continue
        if len(piece) < len(path) / 10 and (path.lengths[[out, back]] > FASTEST_TRIP * path.lags[[out, back]]).all():
            codes[out + 1 : back + 1] = CODES["spike"]
        elif len(piece) < len(path) / 2 and is_still(piece) and not is_nest(piece):
            codes[out + 1 : back + 1] = CODES["between_deployments" if piece.duration > DAY else "spike"]
    return codes


def _off_the_animal(path: AnimalPath, rests: list[Rest], leaps: Leaps) -> np.ndarray:
    """The code of each fix's reason, for the fixes at either end."""
    count, at_rest = len(path), resting(rests, len(path))
    codes = np.zeros(count, np.int8)
    first, last = _first_rest(path, rests), _last_rest(path, rests)
    end, fetched = _end_of_deployment(path, leaps, at_rest, last and last.start)
    back, stored = _end_of_deployment(path.backwards(), leaps.backwards(), at_rest[::-1], first and count - first.end)
    start = count - back
    if is_home(path[start:end], path.points[0]):
        start = 0
    if is_home(path[start:end], path.points[-1]):
        end = count
    if end - start <= count / 2 and (end - start < 2 or is_still(path[start:end])):
        return codes  # it lies still everywhere, so no part shows what the animal does
    codes[:start] = CODES["before_deployment" if stored or start > SHORT_RUN else "spike"]
    codes[end:] = CODES["after_deployment" if fetched or count - end > SHORT_RUN else "spike"]
    return codes


def _after_death(path: AnimalPath, rests: list[Rest], leaps: Leaps, fetched: bool) -> np.ndarray:
    """The fixes after the one at which the collar came to lie still for good."""
    for rest in last_rests(path, rests):
        flew_to_nest = leaps.sure[max(rest.start - 2, 0) : rest.start + 1].any() and is_nest(path[rest.start :])
        if is_death(path, rest, fetched) and not flew_to_nest:
            return np.arange(len(path)) > rest.start
    return np.zeros(len(path), bool)


def _doubts(path: AnimalPath, rests: list[Rest], leaps: Leaps, trips: np.ndarray, died: bool) -> list[Doubt]:
    doubts = []
    first = _first_rest(path, rests)
    if first and first.end > ENOUGH_FIXES and first.seconds >= UNUSUAL_STAY_RATIO * first.longest_after:
        doubts.append(_doubt("still_start", path, 0, first.end))
    last = [rest for rest in last_rests(path, rests) if rest.seconds >= max(DAY, rest.long_before)]
    if last and not died and last[0] != first:
        doubts.append(_doubt("still_end", path, last[0].start, len(path)))
    steps = np.flatnonzero(leaps.extreme)
    if len(steps):
        for bout in np.split(steps, np.flatnonzero(np.diff(steps) > SHORT_RUN) + 1):
            doubts.append(_doubt("leap", path, bout[0], bout[-1] + 2))
    if len(path) > ENOUGH_FIXES and median(path.lengths) > max(TRIP, ZIGZAG * median(path[::2].lengths)):
        return [_doubt("zigzag", path, 0, len(path))]
    if trips.any():
        times = path.seconds[trips]
        doubts.append(Doubt("trips", times[0], times[-1], len(times)))
    return doubts


def screen_movement(full_path: AnimalPath) -> tuple[np.ndarray, list[Doubt], float]:
    """Find the fixes that are not where a living animal was.

    Parameters
    ----------
    full_path : AnimalPath
        With one fix for each burst.

    Returns
    -------
    codes : numpy.ndarray
        For each fix, the code of the reason to set it aside, or 0.
    doubts : list of Doubt
    reach : float
        The metres that the animal could go in one interval.
    """
    codes, rows, path = np.zeros(len(full_path), np.int8), np.arange(len(full_path)), full_path
    for rounds_left in range(ROUNDS, -1, -1):
        rests = find_rests(path)
        trusted = _trusted_steps(path, resting(rests, len(path)))
        wild, trips, pace = find_spikes(path, trusted)
        leaps = find_leaps(path, pace, trusted & ~wild[:-1] & ~wild[1:])
        died = CODES["stationary"] in codes
        # The surest kind of fault goes first, and the rest of the track is then judged afresh.
        new_codes = wild * CODES["spike"]
        if not new_codes.any():
            new_codes = _off_the_animal(path, rests, leaps)
        if not new_codes.any():
            new_codes = _outings(path, leaps)
        if not new_codes.any() and not died:
            new_codes = _after_death(path, rests, leaps, CODES["after_deployment"] in codes) * CODES["stationary"]
        if not new_codes.any() or not rounds_left or np.count_nonzero(new_codes == 0) < 3:
            break
        codes[rows] = new_codes
        rows = rows[new_codes == 0]
        path = full_path[rows]
    return _merge_spikes_into_ends(codes), _doubts(path, rests, leaps, trips, died), GPS_ERROR + pace.limit(MARGIN)


def _merge_spikes_into_ends(codes: np.ndarray) -> np.ndarray:
    """A wild fix from when the collar was not on a living animal goes with the fixes around it."""
    before, still, after = (
        np.flatnonzero(codes == CODES[reason]) for reason in ("before_deployment", "stationary", "after_deployment")
    )
    if len(before):
        codes[: before[-1]] = CODES["before_deployment"]
    if len(still):
        codes[still[0] : still[-1]] = CODES["stationary"]
        after = np.flatnonzero(codes[still[-1] :] != CODES["stationary"]) + still[-1]
    if len(after):
        codes[after[0] :] = CODES["after_deployment"]
    return codes
