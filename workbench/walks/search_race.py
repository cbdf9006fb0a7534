"""The race between searchers: how much prey each finds in the same time."""

import functools
import math
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from workbench.tracks import Tracks
from workbench.tracks.tracks import Reading
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, number, require, seeded, whole_number
from workbench.utils.intervals import FEWEST, NORMAL, TAIL, Estimate, positive_interval, ratio, student
from workbench.utils.threads import in_threads
from workbench.utils.units import Duration, metres, seconds, several
from workbench.walks import search_kernel
from workbench.walks.lengths import Composite, Levy
from workbench.walks.prey import Prey, patchy_prey
from workbench.walks.search_kernel import Rules, Tactic
from workbench.walks.walk import MAX_SPAN, times_of

SEARCHERS = ("levy", "truncated_levy", "truncated_composite", "cue_driven")
KINDS = {  # and what tunes each
    "levy": ("mu", "min_length"),
    "truncated_levy": ("mu", "min_length", "max_length"),
    "truncated_composite": ("step_length", "ratio", "p_inter", "max_length"),
    "cue_driven": ("step_length", "ratio", "giving_up", "max_length"),
    "composite": ("step_length", "ratio", "p_inter"),
    "straight": (),
}
MAX_EVENTS = 10_000_000  # moves and encounters in one replicate, each of which may have to be remembered
MAX_WORK = 2e10  # the same and cells crossed, in all
WORK_AT_ONCE = 1e7  # between chances to hear Ctrl-C
MAX_REPLICATES = 1_000_000
MOST_ADVANTAGE = 2  # of a searcher that uses cues, over a straight one


@dataclass(frozen=True)
class Searcher:
    """A way of searching. The truncated and cue-driven kinds stop at a find, and make no move over `max_length`."""

    kind: str
    _: KW_ONLY
    mu: float = 2
    min_length: float = 1
    max_length: float = 1000
    step_length: float = 5
    ratio: float = 15
    p_inter: float = 0.1
    giving_up: float = 50  # m without a find, after which a cue-driven searcher takes long moves again
    scans: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.kind, str) or self.kind not in KINDS:
            raise WorkbenchError(f"There is no searcher {self.kind!r}. There are {', '.join(KINDS)}.")
        if not isinstance(self.scans, bool | np.bool_):
            raise WorkbenchError(f"scans must be True or False, not {self.scans!r}.")
        own = *KINDS[self.kind], "scans"
        for field in fields(self):
            if field.name not in ("kind", *own) and getattr(self, field.name) != field.default:
                raise WorkbenchError(f"A {self.kind} searcher has no {field.name}. It takes {', '.join(own)}.")
        self.tactic()

    def tactic(self) -> tuple[Tactic, float]:
        """For the kernel, and the mean move in its shortest mode."""
        stops = self.kind in SEARCHERS[1:]
        if self.kind == "straight":
            return Tactic(search_kernel.STRAIGHT, stops, math.inf), math.inf
        if self.kind.endswith("levy"):
            levy = Levy.checked(self.mu, self.min_length, self.max_length, stops)
            return Tactic(search_kernel.LEVY, stops, levy.longest, levy.mu, levy.shortest), levy.shortest
        mix = Composite.checked(self.step_length, self.ratio, self.p_inter, self.max_length, stops)
        kind = search_kernel.CUE_DRIVEN if self.kind == "cue_driven" else search_kernel.COMPOSITE
        tactic = Tactic(kind, stops, mix.longest, intra=mix.intra, inter=mix.inter, p_inter=mix.p_inter)
        return tactic._replace(giving_up=metres(self.giving_up, "giving_up")), min(mix.intra, mix.longest / 2)


@dataclass(frozen=True, repr=False, eq=False)
class Race:
    efficiency: pd.DataFrame  # by searcher: items a second, with a 95% interval
    replicates: pd.DataFrame  # by searcher and replicate: found, moves, efficiency
    tracks: Tracks  # each searcher's first replicate, with a fix at each end of a move
    finds: pd.DataFrame  # and what it found: id, time, x, y
    prey: Prey
    searchers: dict[str, Searcher]
    parameters: dict[str, Any]  # the other arguments that remake it
    straight: float  # a straight searcher's efficiency, in closed form

    def __repr__(self) -> str:
        return f"Items found a second, among {self.prey.name}\n{self.efficiency}"

    def _repr_html_(self) -> str:
        return display.cell(f"Items found a second, among {self.prey.name}", self.efficiency, rows=None)


def straight_efficiency(density: float, width: float = 1, detection: float = 1) -> float:
    """Items a second on a straight line at 1 m/s, however the prey is arranged."""
    return number(density, "density", 0, math.inf) * metres(width, "width") * number(detection, "detection", 0, 1)


Entrants = str | Searcher | Iterable[str | Searcher] | Mapping[str, Searcher]


def _named(searchers: Entrants) -> dict[str, Searcher]:
    def searcher(one: Any) -> Searcher:
        return one if isinstance(one, Searcher) else Searcher(one)

    if isinstance(searchers, Mapping):
        pairs = [(str(name), searcher(one)) for name, one in searchers.items()]
    else:
        pairs = [(one.kind, one) for one in map(searcher, several(searchers))]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise WorkbenchError('Give one or more searchers, and name any of one kind: {"bold": Searcher(...), ...}.')
    return dict(pairs)


def _work(prey: Prey, searchers: Iterable[Searcher], rules: Rules, replicates: int) -> float:
    """Of the whole race, or a refusal."""
    swath = 2 * rules.reach * prey.density
    moves = rules.duration / np.array([one.tactic()[1] for one in searchers])
    events = moves + swath * (rules.duration + 2 * rules.reach)
    in_reach = swath * 2 * rules.reach
    work = replicates * (events + in_reach * moves + rules.duration * math.sqrt(prey.density)).sum()
    if rules.scans:  # each can find again whatever has renewed
        events += in_reach * np.minimum(moves, rules.duration / rules.renewal)
    if events.sum() > MAX_EVENTS:
        raise WorkbenchError(
            f"One replicate could have {events.sum():.2g} moves and encounters, and the limit is {MAX_EVENTS:,}. "
            "Shorten duration, and raise replicates instead."
        )
    if work > MAX_WORK:
        raise WorkbenchError(
            f"That is {work / MAX_WORK:.2g} times the most work allowed. Lower duration, replicates or width."
        )
    return max(float(work), replicates)


def _stream(seed: int, name: str) -> np.random.Generator:
    """A searcher's own, so that its result does not depend on who else takes part."""
    return np.random.default_rng([seed, *name.encode()])


def _timed(rows: dict[str, np.ndarray]) -> pd.DataFrame:
    elapsed, x, y = np.concatenate(list(rows.values())).T
    ids = pd.Index(list(rows)).repeat([len(each) for each in rows.values()])
    return pd.DataFrame({"id": ids, "time": times_of(elapsed), "x": x, "y": y})


def mean_finds(found: np.ndarray, swept: float) -> Estimate:
    """Estimate the items found in a search, from counts as [searcher, replicate] and the items in one search's path."""
    replicates, mean = found.shape[1], found.mean(axis=1)
    variance = ratio(((found - mean[:, None]) ** 2).sum(axis=1), replicates - 1)
    observed = student(replicates) * ratio(np.sqrt(variance / replicates), mean)
    reach = np.maximum(observed, NORMAL * np.sqrt(ratio(1, found.sum(axis=1))))  # counts vary at least as Poisson's do
    _, low, high = positive_interval(mean, reach, reach, skew=1.5)
    # No find at all leaves no spread to go by. Poisson's bound for a count of zero is too low if finds come in clumps.
    unseen = max(-math.log(TAIL) / replicates, MOST_ADVANTAGE * swept)
    return Estimate(mean, np.where(mean > 0, low, 0), np.where(mean > 0, high, unseen)).only_where(replicates >= FEWEST)


def search(
    prey: Prey | None = None,
    searchers: Entrants = SEARCHERS,
    *,
    replicates: int = 200,
    duration: Duration = 10_000,
    width: float = 1,
    detection: float = 1,
    scan_cost: Duration | None = 1,
    renewal: Duration | None = None,
    seed: int | None = None,
) -> Race:
    """Each replicate searches alone for `duration`, at 1 m/s, from a random place among untouched prey.

    An item is found with the probability `detection` each time it comes within half of `width`. If that is below 1,
    each move ends in a scan that finds all within that reach, and takes `scan_cost` (None for no scans). What is
    found is gone for good, or until `renewal` has passed. The prey is patchy unless given.
    """
    named, seed = _named(searchers), seeded(seed)
    prey = patchy_prey(seed=seed) if prey is None else prey
    require(prey, "prey", Prey, "prey, from uniform_prey(), patchy_prey() or Prey(xy, side)")
    replicates, straight = (
        whole_number(replicates, "replicates", 1, MAX_REPLICATES),
        straight_efficiency(prey.density, width, detection),
    )
    rules = Rules(
        duration=number(seconds(duration, "duration"), "duration, in seconds,", 0, MAX_SPAN),
        reach=float(width) / 2,
        detection=float(detection),
        scans=bool(scan_cost is not None and detection < 1),
        scan_cost=0.0 if scan_cost is None else seconds(scan_cost, "scan_cost", zero=True),
        renewal=math.inf if renewal is None else seconds(renewal, "renewal"),
    )
    batch = math.ceil(WORK_AT_ONCE / _work(prey, named.values(), rules, replicates) * replicates)
    streams, counts = {name: _stream(seed, name) for name in named}, {name: list[Any]() for name in named}

    def hunts(name: str, count: int, keep: bool) -> Any:
        own = rules._replace(scans=rules.scans and bool(named[name].scans))
        setting = streams[name], *prey.index, prey.side, named[name].tactic()[0], own
        for _ in range(count):
            found, moves, *kept = search_kernel.hunt(*setting, keep)
            counts[name].append((found, moves))
        return kept

    paths, finds = {}, {}
    for name in named:
        paths[name], finds[name] = hunts(name, 1, True)
    for done in range(1, replicates, batch):
        in_threads(functools.partial(hunts, count=min(batch, replicates - done), keep=False), named)
    tables = {name: pd.DataFrame(rows, columns=["found", "moves"]) for name, rows in counts.items()}
    table = pd.concat(tables, names=["searcher", "replicate"])
    table["efficiency"] = table["found"] / rules.duration
    swept = straight_efficiency(prey.density, width) * rules.duration
    found = mean_finds(table["found"].to_numpy().reshape(len(named), -1), swept)
    efficiency = pd.DataFrame(found.columns("efficiency"), pd.Index(named, name="searcher")) / rules.duration
    tracks = Tracks(_timed(paths), reading=Reading("searchers", simulated=True), interval=math.inf)
    parameters = {"replicates": replicates, "duration": duration, "width": width, "detection": detection}
    given = parameters | {"scan_cost": scan_cost, "renewal": renewal, "seed": seed}
    return Race(efficiency, table, tracks, _timed(finds), prey, named, given, straight)
