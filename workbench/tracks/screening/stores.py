"""What a study's collars show about one another: where they were kept, and which were never worn."""

import numpy as np

from workbench.tracks.screening.deaths import LONGEST_LIVE_REST
from workbench.tracks.screening.path import DAY, ENOUGH_FIXES, GPS_ERROR, SAMPLE, AnimalPath, norm
from workbench.tracks.screening.reasons import CODES
from workbench.tracks.screening.rests import TRIP, is_still, scatter, stays, wanders

BEFORE, AFTER = CODES["before_deployment"], CODES["after_deployment"]
MOST_STORES = 20
SELDOM = 0.02  # of its fixes, at most, are at the store while the collar is on an animal


def find_storage_places(animals: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Find, as [place, axis], where collars were before and after deployment, from each animal's points and codes."""
    places: list[np.ndarray] = []
    if len(animals) < 2:
        return np.array(places)
    for points, codes in animals:
        for place in [*points[:1][codes[:1] == BEFORE], *points[-1:][codes[-1:] == AFTER]]:
            if len(places) < MOST_STORES and all(norm(place - other) > GPS_ERROR / 2 for other in places):
                places.append(place)
    return np.array(places)


def _stored_from_start(path: AnimalPath, at_store: np.ndarray, alive: np.ndarray) -> int:
    """How many of the first fixes are from a time that the collar spent lying idle, and last at the store."""
    firsts, durations = stays(path, GPS_ERROR)
    idle = at_store | (durations >= DAY / 2).repeat(np.diff(firsts))  # it may also wait in a vehicle or a cabin
    count = int(np.argmax(np.append(0, np.cumsum(np.where(idle, 1, -1)))))
    count = int(np.flatnonzero(at_store[:count]).max(initial=-1)) + 1
    worn = at_store[count:][alive[count:]]
    if at_store[:count].sum() <= ENOUGH_FIXES or path[:count].duration < DAY or not alive[:count].any():
        return 0
    return count if len(worn) > count / 2 and worn.mean() <= SELDOM else 0


def stored(path: AnimalPath, codes: np.ndarray, stores: np.ndarray) -> np.ndarray:
    """Give the code of each of an animal's fixes that shows its collar in store, at either end, or else 0."""
    at_store = np.zeros(len(path), bool)
    for place in stores:
        at_store |= norm(path.points - place) <= GPS_ERROR
    store_codes = np.zeros(len(path), np.int8)
    if at_store.any():
        store_codes[: _stored_from_start(path, at_store, codes == 0)] = BEFORE
        store_codes[len(path) - _stored_from_start(path.backwards(), at_store[::-1], codes[::-1] == 0) :] = AFTER
    return store_codes


def never_worn(paths: list[AnimalPath]) -> np.ndarray:
    """Tell which collars only scatter around one spot, for days, in a study whose animals mostly range widely."""
    spreads = np.array([scatter(path[:: len(path) // SAMPLE + 1]) for path in paths])
    is_unworn = np.zeros(len(paths), bool)
    if 2 * np.count_nonzero(spreads > TRIP / 2) >= len(paths):
        for collar in np.flatnonzero(spreads <= GPS_ERROR):
            path = paths[collar]
            seen_enough = len(path) > ENOUGH_FIXES and path.duration >= LONGEST_LIVE_REST
            is_unworn[collar] = seen_enough and is_still(path) and not wanders(path, 0.85)
    return is_unworn
