"""The race between searchers: how much prey each finds in the same time."""

import functools
import math
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Real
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
from workbench.walks.lengths import CompositeLengths, LevyLengths
from workbench.walks.prey import MAX_DENSITY, Prey, patchy_prey
from workbench.walks.search_kernel import Rules, Strategy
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
TRUNCATED_KINDS = ("truncated_levy", "truncated_composite", "cue_driven")  # which also stop at a find
MAX_EVENTS = 10_000_000  # moves and encounters in one replicate, each of which may have to be remembered
MAX_WORK = 2e10  # the same and cells crossed, in all
WORK_AT_ONCE = 1e7  # between chances to hear Ctrl-C
MAX_REPLICATES = 1_000_000
MAX_ADVANTAGE = 2  # of a searcher that uses cues, over a straight one


@dataclass(frozen=True)
class Searcher:
    """A way of searching, for `search` to race against others.

    Each move is straight, and goes in any direction. The truncated and cue-driven kinds stop abreast of an item that
    they find, and start a new move. The others go on. A setting that the kind does not use is refused.

    Parameters
    ----------
    kind : str
        One of "levy", "truncated_levy", "composite", "truncated_composite", "cue_driven" and "straight".
    mu : float, default 2
        The exponent of the two Lévy kinds' power law.
    min_length : float, default 1
        The shortest move of the two Lévy kinds, in metres.
    max_length : float, default 1000
        The longest move of the truncated and cue-driven kinds, in metres.
    step_length : float, default 5
        The mean of the short, exponential moves of the composite and cue-driven kinds, in metres.
    ratio : float, default 15
        The mean of those kinds' long moves over that of their short ones.
    p_inter : float, default 0.1
        The probability that a move of the two composite kinds is a long one.
    giving_up : float, default 50
        The distance without a find, in metres, after which the cue-driven kind takes long moves again.
    scans : bool, default True
        Whether it stops to scan after each move, in a search whose `detection` is below 1.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Viswanathan and others (1999). Optimizing the success of random searches. Nature 401, 911–914.

    Examples
    --------
    >>> wb.walks.Searcher("cue_driven", giving_up=150).giving_up
    150
    """

    kind: str
    _: KW_ONLY
    mu: float = 2
    min_length: float = 1
    max_length: float = 1000
    step_length: float = 5
    ratio: float = 15
    p_inter: float = 0.1
    giving_up: float = 50
    scans: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.kind, str) or self.kind not in KINDS:
            raise WorkbenchError(
                f"There is no searcher of the kind {self.kind!r:.60}. The searchers are {', '.join(KINDS)}."
            )
        if not isinstance(self.scans, bool | np.bool_):
            raise WorkbenchError(f"scans must be True or False, not {self.scans!r}.")
        settings = *KINDS[self.kind], "scans"
        for field in fields(self):
            if field.name in ("kind", *settings):
                continue
            value = getattr(self, field.name)
            if not isinstance(value, Real) or value != field.default:
                raise WorkbenchError(f"A {self.kind} searcher has no {field.name}. It takes {', '.join(settings)}.")
        self._strategy()

    def _strategy(self) -> tuple[Strategy, float]:
        """Give the strategy for the kernel, and the mean move in its shortest mode."""
        stops = self.kind in TRUNCATED_KINDS
        if self.kind == "straight":
            return Strategy(search_kernel.STRAIGHT, stops, math.inf), math.inf
        if self.kind.endswith("levy"):
            levy = LevyLengths.checked(self.mu, self.min_length, self.max_length, stops)
            return Strategy(search_kernel.LEVY, stops, levy.longest, levy.mu, levy.shortest), levy.shortest
        mixture = CompositeLengths.checked(self.step_length, self.ratio, self.p_inter, self.max_length, stops)
        kind = search_kernel.CUE_DRIVEN if self.kind == "cue_driven" else search_kernel.COMPOSITE
        strategy = Strategy(
            kind, stops, mixture.longest, intra=mixture.intra, inter=mixture.inter, p_inter=mixture.p_inter
        )
        return strategy._replace(giving_up=metres(self.giving_up, "giving_up")), min(mixture.intra, mixture.longest / 2)


@dataclass(frozen=True, repr=False, eq=False)
class Race:
    """The result of `search`: how much prey each searcher found in the same time.

    Attributes
    ----------
    efficiency : pandas.DataFrame
        By searcher: `efficiency`, in items a second, with its 95% interval over replicates from `efficiency_low` to
        `efficiency_high`.
    replicates : pandas.DataFrame
        By searcher and replicate: the counts `found` and `moves`, and `efficiency` in items a second.
    tracks : Tracks
        Each searcher's first replicate, with a fix at each end of a move.
    finds : pandas.DataFrame
        What those replicates found: the searcher's `id`, the `time`, and the item's `x` and `y` (m).
    prey : Prey
        The prey that was searched for.
    searchers : dict of Searcher
        The searchers, by name.
    parameters : dict
        The other arguments of `search` that make the same race again, with its seed.
    straight : float
        A straight searcher's efficiency in theory, in items a second.

    Examples
    --------
    >>> race = wb.walks.search(replicates=5, duration=1000, seed=1)
    >>> list(race.replicates.columns)
    ['found', 'moves', 'efficiency']
    """

    efficiency: pd.DataFrame
    replicates: pd.DataFrame
    tracks: Tracks
    finds: pd.DataFrame
    prey: Prey
    searchers: dict[str, Searcher]
    parameters: dict[str, Any]
    straight: float

    def __repr__(self) -> str:
        return f"Items found a second, among {self.prey.name}\n{self.efficiency}"

    def _repr_html_(self) -> str:
        return display.cell(f"Items found a second, among {self.prey.name}", self.efficiency, rows=None)


def straight_efficiency(density: float, width: float = 1, detection: float = 1) -> float:
    """Compute how many items a searcher finds in a second, on a straight line at 1 m/s.

    It is ``density * width * detection``, however the prey is arranged.

    Parameters
    ----------
    density : float
        The items per m².
    width : float, default 1
        The width of the strip in which items can be detected, in metres.
    detection : float, default 1
        The probability that an item is found, each time it comes within half of `width`.

    Returns
    -------
    float
        The items found in a second.

    Examples
    --------
    >>> wb.walks.straight_efficiency(0.005, width=2)
    0.01
    """
    return (
        number(density, "density, per m²,", 0, MAX_DENSITY)
        * metres(width, "width")
        * number(detection, "detection", 0, 1)
    )


Searchers = str | Searcher | Iterable[str | Searcher] | Mapping[str, Searcher]


def _by_name(searchers: Searchers) -> dict[str, Searcher]:
    def as_searcher(value: Any) -> Searcher:
        return value if isinstance(value, Searcher) else Searcher(value)

    if isinstance(searchers, Mapping):
        pairs = [(str(name), as_searcher(value)) for name, value in searchers.items()]
    else:
        pairs = [(searcher.kind, searcher) for searcher in map(as_searcher, several(searchers))]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise WorkbenchError('Give one or more searchers, and name any of one kind: {"bold": Searcher(...), ...}.')
    return dict(pairs)


def _checked_work(prey: Prey, searchers: Iterable[Searcher], rules: Rules, replicates: int) -> float:
    """Estimate the work of the whole race, and refuse it if that is too much."""
    swath = 2 * rules.reach * prey.density
    moves = rules.duration / np.array([searcher._strategy()[1] for searcher in searchers])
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


def _searcher_rng(seed: int, name: str) -> np.random.Generator:
    """Give a searcher its own random numbers, so that its result does not depend on who else takes part."""
    return np.random.default_rng([seed, *name.encode()])


def _table_of_positions(rows: dict[str, np.ndarray]) -> pd.DataFrame:
    elapsed, x, y = np.concatenate(list(rows.values())).T
    ids = pd.Index(list(rows)).repeat([len(positions) for positions in rows.values()])
    return pd.DataFrame({"id": ids, "time": times_of(elapsed), "x": x, "y": y})


def _run_replicates(
    prey: Prey, searchers: dict[str, Searcher], rules: Rules, replicates: int, seed: int
) -> tuple[dict[str, list[tuple[int, int]]], dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Give, by searcher, every replicate's counts of finds and moves, and the first one's path and finds."""
    batch = math.ceil(WORK_AT_ONCE / _checked_work(prey, searchers.values(), rules, replicates) * replicates)
    rngs = {name: _searcher_rng(seed, name) for name in searchers}
    counts: dict[str, list[tuple[int, int]]] = {name: [] for name in searchers}

    def run_batch(name: str, count: int, record: bool) -> tuple[np.ndarray, np.ndarray]:
        searcher = searchers[name]
        own_rules = rules._replace(scans=rules.scans and bool(searcher.scans))
        arguments = rngs[name], *prey.cell_index, prey.side, searcher._strategy()[0], own_rules
        for _ in range(count):
            found, moves, path, items = search_kernel.search_once(*arguments, record)
            counts[name].append((found, moves))
        return path, items

    paths, finds = {}, {}
    for name in searchers:
        paths[name], finds[name] = run_batch(name, 1, record=True)
    for done in range(1, replicates, batch):
        in_threads(functools.partial(run_batch, count=min(batch, replicates - done), record=False), searchers)
    return counts, paths, finds


def mean_finds(found: np.ndarray, swept: float) -> Estimate:
    """Estimate the items found in a search, from counts as [searcher, replicate] and the items in one search's path."""
    replicates, mean = found.shape[1], found.mean(axis=1)
    variance = ratio(((found - mean[:, None]) ** 2).sum(axis=1), replicates - 1)
    observed = student(replicates) * ratio(np.sqrt(variance / replicates), mean)
    margin = np.maximum(observed, NORMAL * np.sqrt(ratio(1, found.sum(axis=1))))  # counts vary at least as Poisson's do
    _, low, high = positive_interval(mean, margin, margin, skew=1.5)
    # No find at all leaves no spread to go by. Poisson's bound for a count of zero is too low if finds come in clumps.
    high_without_finds = max(-math.log(TAIL) / replicates, MAX_ADVANTAGE * swept)
    return Estimate(mean, np.where(mean > 0, low, 0), np.where(mean > 0, high, high_without_finds)).only_where(
        replicates >= FEWEST
    )


def search(
    prey: Prey | None = None,
    searchers: Searchers = SEARCHERS,
    *,
    replicates: int = 200,
    duration: Duration = 10_000,
    width: float = 1,
    detection: float = 1,
    scan_cost: Duration | None = 1,
    renewal: Duration | None = None,
    seed: int | None = None,
) -> Race:
    """Race searchers over a field of prey, and measure how much each finds in the same time.

    Each replicate searches alone, at 1 m/s, from a random place among untouched prey.

    Parameters
    ----------
    prey : Prey, optional
        The field of prey. By default it is `patchy_prey`, placed with the same seed.
    searchers : str, Searcher, or a list or dict of them, optional
        The searchers, or their kinds. A dict names them, which is needed for two of one kind. By default they are
        "levy", "truncated_levy", "truncated_composite" and "cue_driven".
    replicates : int, default 200
        The number of searches by each searcher.
    duration : duration, default 10000
        The time that each search lasts, in seconds or as text such as ``"3h"``.
    width : float, default 1
        The width of the strip in which items can be detected, in metres.
    detection : float, default 1
        The probability that an item is found, each time it comes within half of `width`.
    scan_cost : duration or None, default 1
        The seconds that a scan takes. If `detection` is below 1, each move ends in a scan, which finds every item
        within half of `width`. With None, no searcher scans.
    renewal : duration, optional
        The seconds after which an item that was found is back. By default it is gone for good.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `parameters`.

    Returns
    -------
    Race
        Each searcher's efficiency, with its replicates and one of its paths.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Viswanathan and others (1999). Optimizing the success of random searches. Nature 401, 911–914.

    Examples
    --------
    >>> race = wb.walks.search(wb.walks.uniform_prey(seed=1), ["levy", "straight"], replicates=10, seed=1)
    >>> list(race.efficiency.index)
    ['levy', 'straight']
    """
    searchers = _by_name(searchers)
    seed = seeded(seed)
    prey = patchy_prey(seed=seed) if prey is None else prey
    require(prey, "prey", Prey, "prey, from uniform_prey(), patchy_prey() or Prey(xy, side)")
    replicates = whole_number(replicates, "replicates", 1, MAX_REPLICATES)
    straight = straight_efficiency(prey.density, width, detection)
    rules = Rules(
        duration=number(seconds(duration, "duration"), "duration, in seconds,", 0, MAX_SPAN),
        reach=float(width) / 2,
        detection=float(detection),
        scans=bool(scan_cost is not None and detection < 1),
        scan_cost=0.0 if scan_cost is None else seconds(scan_cost, "scan_cost", zero=True),
        renewal=math.inf if renewal is None else seconds(renewal, "renewal"),
    )
    counts, paths, finds = _run_replicates(prey, searchers, rules, replicates, seed)

    tables = {name: pd.DataFrame(rows, columns=["found", "moves"]) for name, rows in counts.items()}
    table = pd.concat(tables, names=["searcher", "replicate"])
    table["efficiency"] = table["found"] / rules.duration
    swept = straight_efficiency(prey.density, width) * rules.duration
    found = mean_finds(table["found"].to_numpy().reshape(len(searchers), -1), swept)
    efficiency = pd.DataFrame(found.columns("efficiency"), pd.Index(searchers, name="searcher")) / rules.duration
    tracks = Tracks(_table_of_positions(paths), reading=Reading("searchers", simulated=True), interval=math.inf)
    parameters = {
        "replicates": replicates,
        "duration": duration,
        "width": width,
        "detection": detection,
        "scan_cost": scan_cost,
        "renewal": renewal,
        "seed": seed,
    }
    return Race(efficiency, table, tracks, _table_of_positions(finds), prey, searchers, parameters, straight)
