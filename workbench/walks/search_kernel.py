"""The search's kernel. A searcher covers a metre a second, so a length is also a time."""

import math
from typing import Any, NamedTuple

import numpy as np

from workbench.utils.kernels import inner, kernel
from workbench.walks.lengths import exponential_quantile, levy_quantile

STRAIGHT, LEVY, COMPOSITE, CUE_DRIVEN = range(4)
SEGMENT_CELLS = 2  # cells: a long move is searched so much at a time


class Strategy(NamedTuple):
    """How one searcher chooses the lengths of its moves, in metres."""

    kind: int
    stops: bool  # a find cuts the move short
    longest: float
    mu: float = 2.0
    shortest: float = 1.0
    intra: float = 1.0
    inter: float = 1.0
    p_inter: float = 0.0
    giving_up: float = 0.0


class Rules(NamedTuple):
    """The rules of a search, in metres and seconds."""

    duration: float
    reach: float  # half the detection width
    detection: float
    scans: bool
    scan_cost: float
    renewal: float


@inner
def _move_length(rng: np.random.Generator, strategy: Strategy, since_find: float) -> float:
    if strategy.kind == STRAIGHT:
        return math.inf
    if strategy.kind == LEVY:
        return levy_quantile(rng.random(), strategy.mu, strategy.shortest, strategy.longest)
    extensive = since_find >= strategy.giving_up if strategy.kind == CUE_DRIVEN else rng.random() < strategy.p_inter
    return exponential_quantile(rng.random(), strategy.inter if extensive else strategy.intra, strategy.longest)


@inner
def _list_encounters(
    items: np.ndarray,
    cell_starts: np.ndarray,
    side: float,
    reach: float,
    start: complex,
    heading: complex,
    after: float,
    until: float,
    encounters: Any,
) -> None:
    """List what comes within reach between two distances along a line, as (that distance, abreast, item, tile).

    With `after` at −∞, it includes what is within reach at the start.
    """
    encounters.clear()
    across = round(math.sqrt(len(cell_starts) - 1))
    a = start + heading * max(after, 0.0)
    b = start + heading * until
    scale = across / side
    margin = 1.000001 * reach
    west = math.floor((min(a.real, b.real) - margin) * scale)
    east = math.floor((max(a.real, b.real) + margin) * scale)
    south = math.floor((min(a.imag, b.imag) - margin) * scale)
    north = math.floor((max(a.imag, b.imag) + margin) * scale)
    for tile_x in range(west // across, east // across + 1):
        left, right = max(west - tile_x * across, 0), min(east - tile_x * across + 1, across)
        for line in range(south, north + 1):
            tile_y, row = divmod(line, across)
            corner = complex(tile_x * side, tile_y * side) - start
            for item in range(cell_starts[row * across + left], cell_starts[row * across + right]):
                offset = (corner + complex(items[item, 0], items[item, 1])) * heading.conjugate()
                if abs(offset.imag) <= reach:
                    chord = math.sqrt(reach**2 - offset.imag**2)
                    if after < offset.real - chord <= until and offset.real + chord >= 0:
                        encounters.append((max(offset.real - chord, 0.0), offset.real, item, tile_x, tile_y))
    if len(encounters) > 1:
        encounters.sort()


@kernel
def search_once(
    rng: np.random.Generator,
    items: np.ndarray,
    cell_starts: np.ndarray,
    side: float,
    strategy: Strategy,
    rules: Rules,
    record: bool,
) -> tuple[int, int, np.ndarray, np.ndarray]:
    """Simulate one search.

    It gives the counts of finds and of moves. With `record`, the two arrays after them hold the path and the finds, as
    rows of time, x and y.
    """
    segment = max(SEGMENT_CELLS * side / math.sqrt(len(cell_starts) - 1), 4 * rules.reach)
    position = complex(side * rng.random(), side * rng.random())
    time = 0.0
    since_find = math.inf  # m
    found = moves = 0
    path = [(time, position.real, position.imag)]
    # A first entry in each of these only shows Numba its type.
    renewal_times = {(-1, 0, 0): 0.0}  # when each item that was taken returns
    finds, encounters = [(0.0, 0.0, 0.0)], [(0.0, 0.0, 0, 0, 0)]

    def take(key: tuple[int, int, int], when: float) -> bool:
        if renewal_times.get(key, 0.0) > when:
            return False
        renewal_times[key] = when + rules.renewal
        if record:
            finds.append((when, items[key[0], 0] + key[1] * side, items[key[0], 1] + key[2] * side))
        return True

    while time < rules.duration:
        angle = 2 * math.pi * rng.random()
        heading = complex(math.cos(angle), math.sin(angle))
        time_left = rules.duration - time
        length = min(_move_length(rng, strategy, since_find), time_left)
        searched = 0.0 if moves else -math.inf  # the first move also meets what is in reach at its start
        last_find = -since_find
        while searched < length:
            until = min(max(searched, 0.0) + segment, length)
            _list_encounters(items, cell_starts, side, rules.reach, position, heading, searched, until, encounters)
            for entry, abreast, item, tile_x, tile_y in encounters:
                if entry <= length and rng.random() < rules.detection and take((item, tile_x, tile_y), time + entry):
                    found += 1
                    last_find = entry
                    if strategy.stops:
                        length = min(length, max(abreast, entry))
            searched = until
        position = position + heading * length
        since_find = length - last_find
        moves += 1
        time = rules.duration if length == time_left else time + length
        if record:
            path.append((time, position.real, position.imag))
        if rules.scans and time < rules.duration:
            time += rules.scan_cost
            if time <= rules.duration:
                _list_encounters(items, cell_starts, side, rules.reach, position, heading, -math.inf, 0.0, encounters)
                for _, _, item, tile_x, tile_y in encounters:
                    if take((item, tile_x, tile_y), time):
                        found += 1
                        since_find = 0.0
            if record and rules.scan_cost:
                path.append((min(time, rules.duration), position.real, position.imag))
    return found, moves, np.array(path), np.array(finds)[1:]
