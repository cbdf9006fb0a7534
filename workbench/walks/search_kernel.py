"""The search's kernel. A searcher covers a metre a second, so a length is also a time."""

import math
from typing import Any, NamedTuple

import numpy as np

from workbench.utils.kernels import inner, kernel
from workbench.walks.lengths import exponential_quantile, levy_quantile

STRAIGHT, LEVY, COMPOSITE, CUE_DRIVEN = range(4)
PIECE = 2  # cells: a long move is searched so much at a time


class Tactic(NamedTuple):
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
    duration: float
    reach: float  # half the detection width
    detection: float
    scans: bool
    scan_cost: float
    renewal: float


@inner
def _move_length(rng: np.random.Generator, tactic: Tactic, since_find: float) -> float:
    if tactic.kind == STRAIGHT:
        return math.inf
    if tactic.kind == LEVY:
        return levy_quantile(rng.random(), tactic.mu, tactic.shortest, tactic.longest)
    extensive = since_find >= tactic.giving_up if tactic.kind == CUE_DRIVEN else rng.random() < tactic.p_inter
    return exponential_quantile(rng.random(), tactic.inter if extensive else tactic.intra, tactic.longest)


@inner
def _gather(
    items: np.ndarray,
    firsts: np.ndarray,
    side: float,
    reach: float,
    start: complex,
    heading: complex,
    after: float,
    until: float,
    met: Any,
) -> None:
    """List what comes within reach between two distances along a line, as (that distance, abreast, item, tile).

    With `after` at −∞, it includes what is within reach at the start.
    """
    met.clear()
    across = round(math.sqrt(len(firsts) - 1))
    a, b, scale, wide = start + heading * max(after, 0.0), start + heading * until, across / side, 1.000001 * reach
    west, east = math.floor((min(a.real, b.real) - wide) * scale), math.floor((max(a.real, b.real) + wide) * scale)
    south, north = math.floor((min(a.imag, b.imag) - wide) * scale), math.floor((max(a.imag, b.imag) + wide) * scale)
    for tile_x in range(west // across, east // across + 1):
        left, right = max(west - tile_x * across, 0), min(east - tile_x * across + 1, across)
        for line in range(south, north + 1):
            tile_y, row = divmod(line, across)
            corner = complex(tile_x * side, tile_y * side) - start
            for item in range(firsts[row * across + left], firsts[row * across + right]):
                seen = (corner + complex(items[item, 0], items[item, 1])) * heading.conjugate()
                if abs(seen.imag) <= reach:
                    chord = math.sqrt(reach**2 - seen.imag**2)
                    if after < seen.real - chord <= until and seen.real + chord >= 0:
                        met.append((max(seen.real - chord, 0.0), seen.real, item, tile_x, tile_y))
    if len(met) > 1:
        met.sort()


@kernel
def hunt(
    rng: np.random.Generator,
    items: np.ndarray,
    firsts: np.ndarray,
    side: float,
    tactic: Tactic,
    rules: Rules,
    keep: bool,
) -> tuple[int, int, np.ndarray, np.ndarray]:
    """One search: the counts of finds and of moves and, if kept, the path and the finds as rows of time, x and y."""
    piece = max(PIECE * side / math.sqrt(len(firsts) - 1), 4 * rules.reach)
    place = complex(side * rng.random(), side * rng.random())
    time, since_find, found, moves = 0.0, math.inf, 0, 0
    path = [(time, place.real, place.imag)]
    # A first entry in each of these only shows Numba its type.
    back_at = {(-1, 0, 0): 0.0}  # when each item that was taken returns
    finds, met = [(0.0, 0.0, 0.0)], [(0.0, 0.0, 0, 0, 0)]

    def take(key: tuple[int, int, int], when: float) -> bool:
        if back_at.get(key, 0.0) > when:
            return False
        back_at[key] = when + rules.renewal
        if keep:
            finds.append((when, items[key[0], 0] + key[1] * side, items[key[0], 1] + key[2] * side))
        return True

    while time < rules.duration:
        angle, left = 2 * math.pi * rng.random(), rules.duration - time
        heading, length = complex(math.cos(angle), math.sin(angle)), min(_move_length(rng, tactic, since_find), left)
        searched, last_find = 0.0 if moves else -math.inf, -since_find
        while searched < length:
            until = min(max(searched, 0.0) + piece, length)
            _gather(items, firsts, side, rules.reach, place, heading, searched, until, met)
            for entry, abreast, item, tile_x, tile_y in met:
                if entry <= length and rng.random() < rules.detection and take((item, tile_x, tile_y), time + entry):
                    found, last_find = found + 1, entry
                    if tactic.stops:
                        length = min(length, max(abreast, entry))
            searched = until
        place, since_find, moves = place + heading * length, length - last_find, moves + 1
        time = rules.duration if length == left else time + length
        if keep:
            path.append((time, place.real, place.imag))
        if rules.scans and time < rules.duration:
            time += rules.scan_cost
            if time <= rules.duration:
                _gather(items, firsts, side, rules.reach, place, heading, -math.inf, 0.0, met)
                for _, _, item, tile_x, tile_y in met:
                    if take((item, tile_x, tile_y), time):
                        found, since_find = found + 1, 0.0
            if keep and rules.scan_cost:
                path.append((min(time, rules.duration), place.real, place.imag))
    return found, moves, np.array(path), np.array(finds)[1:]
