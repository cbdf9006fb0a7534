"""The tables and tracks that students are given to work on. All of them are simulated."""

import hashlib
import secrets
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from workbench import walks
from workbench.engine.senses import CLASSES
from workbench.runs import Replay, evolve
from workbench.scenario import Scenario, require_scenario
from workbench.tracks import Reading, Tracks
from workbench.utils.errors import WorkbenchError, require
from workbench.utils.units import numbers

KINDS = ("levy", "composite", "elk")
DAYS, GPS_ERROR = 60, 3  # of a mystery track; the error is in metres


def dense_intake(scenario: Scenario, bite: Any) -> Any:
    """Compute how fast an elk eats where plants are dense, so that it spends no time in search of them.

    This is the paper's equation A5, for one class of grass.

    Parameters
    ----------
    scenario : Scenario
        It gives `feeding.cropping_time` and `feeding.chewing_rate`.
    bite : float or array of float
        The mass of a bite, in grams.

    Returns
    -------
    float or array of float
        The intake in grams a minute, in the shape of `bite`.

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom")
    >>> wb.lessons.dense_intake(scenario, 5.9) > wb.lessons.dense_intake(scenario, 0.5)
    True
    """
    require_scenario(scenario)
    grams = numbers(bite, "bite")
    if (grams < 0).any():
        raise WorkbenchError(f"bite must be 0 g or more, not {grams[grams < 0].min():g}.")
    if isinstance(bite, list | tuple | range):  # pandas objects keep their index
        bite = grams
    return bite / (scenario.feeding.cropping_time + bite / scenario.feeding.chewing_rate)


def _require_replay(replay: object) -> None:
    require(replay, "replay", Replay, "a replay, from run.replay()")


def pasture(replay: Replay, day: int) -> pd.DataFrame:
    """Tabulate the grass in each cell of the patches on one morning, and whether it was lately grazed.

    Parameters
    ----------
    replay : Replay
        A season, from ``run.replay()``.
    day : int
        The day of the season. Day 0 is the release.

    Returns
    -------
    pandas.DataFrame
        A row for each cell with more than a tenth of the richest cell's forage. `young`, `medium` and `mature` are its
        usable grass (g/m²), and `grazed` says whether an elk ate there in the seven days before.

    Examples
    --------
    >>> run = wb.evolve(wb.Scenario.preset("classroom").updated({"seed": 1}), generations=2, progress=False)
    >>> list(wb.lessons.pasture(run.replay(), day=5).columns)
    ['young', 'medium', 'mature', 'grazed']
    """
    _require_replay(replay)
    grass = replay.grass(day).values.reshape(len(CLASSES), -1)
    forage, meals = replay.world.maps["forage"].values, replay.bouts().query(f"{day - 7} <= day < {day} and intake > 0")
    grazed = np.zeros(forage.shape, bool)
    grazed[meals["row"], meals["column"]] = True
    table = pd.DataFrame(dict(zip(CLASSES, grass, strict=True))).assign(grazed=grazed.ravel())
    return table[forage.ravel() > 0.1 * np.nanmax(forage)].rename_axis("cell")


def exposure(replay: Replay) -> pd.Series:
    """Compute each elk's exposure to predators, which is its active hours weighted by the risk where it was.

    Parameters
    ----------
    replay : Replay
        A season in which `predation.hazard` is above 0.

    Returns
    -------
    pandas.Series
        Each elk's exposure, in hours at a risk of 1.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1, "predation.hazard": 0.001})
    >>> run = wb.evolve(scenario, generations=2, progress=False)
    >>> wb.lessons.exposure(run.replay()).name
    'exposure'
    """
    _require_replay(replay)
    if not (hazard := replay.world.scenario.predation.hazard):
        raise WorkbenchError("Exposure is known only where predation.hazard is above 0. Release the elk there.")
    return (-np.log(replay.elk["survival"]) / hazard).rename("exposure")


def _path(kind: str, rng: np.random.Generator) -> np.ndarray:
    """Simulate hourly positions of one kind, as complex numbers."""
    seed, steps = int(rng.integers(2**32)), 24 * DAYS - 1
    if kind == "levy":
        tracks: Tracks = walks.levy(1, steps, mu=rng.uniform(1.9, 2.3), min_length=15, seed=seed)
    elif kind == "composite":
        tracks = walks.composite(1, steps, step_length=rng.uniform(20, 30), ratio=15, p_inter=0.1, seed=seed)
    else:
        small = {"seed": seed, "evolution.elk": 30, "evolution.generations": 15, "season.days": DAYS}
        # Some must last the season, and none may stand still for most of the day.
        hardy = {"landscape.edge": "barrier", "body.start_fat": 60, "feeding.max_bout": 1}
        herd = evolve(Scenario.preset("classroom").updated(small | hardy), progress=False).tracks(every="1h")
        moving = herd.fixes.groupby("id")["x"].agg(lambda x: np.count_nonzero(np.diff(x)))
        tracks = herd.select(moving.idxmax())  # one that hardly moves would give itself away
    x, y = tracks.xy[:, : steps + 1]
    return x + 1j * y


class Mystery:
    """Four unlabelled tracks for a student to identify: a Lévy walk, a composite walk, an elk, and one more of these.

    Parameters
    ----------
    name : object, optional
        The student's name, which is turned into text. The same name gives the same tracks, whatever its case or
        spacing. With no name, they are new each time.

    Attributes
    ----------
    tracks : Tracks
        The simulated tracks "A" to "D", with hourly fixes for 60 days and a position error of 3 m.

    Examples
    --------
    >>> list(wb.lessons.Mystery("Ada").tracks.animals.index)
    ['A', 'B', 'C', 'D']
    """

    def __init__(self, name: object = "") -> None:
        self.name = " ".join(unicodedata.normalize("NFKC", "" if name is ... else str(name)).split())
        digest = hashlib.sha256(self.name.casefold().encode()).digest() if self.name else secrets.token_bytes(8)
        rng = np.random.default_rng(int.from_bytes(digest))
        kinds = rng.permutation([*KINDS, rng.choice(KINDS)]).tolist()
        self._kinds, fixes = dict(zip("ABCD", kinds, strict=True)), []
        for letter, kind in self._kinds.items():
            path = _path(kind, rng)
            # Turned, moved and blurred, so that the elk's grid and map tell nothing.
            path = (path - path[0]) * np.exp(2j * np.pi * rng.random())
            x, y = rng.normal([path.real, path.imag], GPS_ERROR)
            time = pd.date_range("2001-05-01 07:00", periods=len(path), freq="h", tz="UTC")
            fixes.append(pd.DataFrame({"id": letter, "time": time, "x": x, "y": y}))
        whose = f"They are {self.name}'s." if self.name else "Without a name, they change each time you run this cell."
        self.tracks = Tracks(
            pd.concat(fixes), reading=Reading(notes=(f"These tracks are simulated. {whose}",), simulated=True)
        )

    def reveal(self) -> dict[str, str]:
        """Tell a teacher which process made each track.

        Returns
        -------
        dict
            "levy", "composite" or "elk", by each track's letter.

        Examples
        --------
        >>> sorted(set(wb.lessons.Mystery("Ada").reveal().values()))
        ['composite', 'elk', 'levy']
        """
        return dict(self._kinds)


class Neighbours:
    """Four simulated residents of one area, of which one follows another 20 minutes behind.

    Parameters
    ----------
    seed : int
        The seed of the random numbers, which decides the paths and the pair.

    Attributes
    ----------
    tracks : Tracks
        The four animals' positions, every five minutes for 40 days.

    Examples
    --------
    >>> sorted(wb.lessons.Neighbours(seed=1).tracks.animals.index)
    ['Ash', 'Birch', 'Cedar', 'Fir']
    """

    NAMES = ("Ash", "Birch", "Cedar", "Fir")

    def __init__(self, seed: int) -> None:
        steps, behind = 40 * 288, 4
        walk = walks.search_loops(
            3, steps + behind, step_length=25, mean_cosine=0.8, bias=0.15, interval="5min", seed=seed
        )
        rng, paths = np.random.default_rng(seed), walk.xy.reshape(2, 3, -1)
        follower = paths[:, :1, :-behind] + rng.normal(0, 5, (2, 1, steps + 1))
        x, y = np.concatenate([follower, paths[:, :, behind:]], axis=1)
        names, time = rng.permutation(self.NAMES).tolist(), walk.fixes["time"][: steps + 1]
        fixes = [pd.DataFrame({"id": name, "time": time, "x": x[n], "y": y[n]}) for n, name in enumerate(names)]
        self.tracks = Tracks(pd.concat(fixes), reading=Reading(notes=("These tracks are simulated.",), simulated=True))
        self._pair = set(names[:2])

    def reveal(self) -> set[str]:
        """Tell a teacher which two animals keep company.

        Returns
        -------
        set of str
            The names of the leader and its follower.

        Examples
        --------
        >>> len(wb.lessons.Neighbours(seed=1).reveal())
        2
        """
        return set(self._pair)
