"""One generation's season, simulated again in as much detail as is asked for."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import xarray as xr

from workbench.engine.season import Season
from workbench.engine.senses import CLASSES
from workbench.engine.state import BEHAVIOURS, DIRECTIONS
from workbench.runs.blinding import BLINDABLE, Blindfold, blindfold, mean_senses, worth
from workbench.runs.clock import clock_times
from workbench.runs.collars import as_recorded, checked_collar_errors, scheduled_fixes
from workbench.runs.generation import Generation
from workbench.runs.inspection import Decisions, diary, network_tables
from workbench.runs.snapshot import Snapshot, Viewport, snapshot
from workbench.runs.world import Stream, World, most_bouts_a_day
from workbench.tracks import Tracks
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, one_of, seeded, whole_number
from workbench.utils.units import Duration, seconds, several

MAX_BOUTS = 20_000_000


class Replay:
    """One generation's season, which can be asked about every bout, decision and cell of grass.

    Get one from `Run.replay` or `Run.release`. Only its outcome is stored, and each method simulates the season again.

    Attributes
    ----------
    generation : int
        The number of the generation, counted from 1.
    elk : pandas.DataFrame
        How the season ended for each elk.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
    >>> run = wb.evolve(scenario, generations=2, progress=False)
    >>> replay = run.replay()
    >>> replay.elk.equals(run.elk)
    True
    """

    def __init__(self, world: World, number: int, genomes: np.ndarray, blindfold: Blindfold | None = None) -> None:
        self.world = world
        self._genomes = genomes
        self.generation = number
        self._blindfold = blindfold
        self._season = world.new_season()
        self._restarted().live(self._days)
        self.end = Generation.at_end_of(self._season, number)

    @property
    def _days(self) -> int:
        return int(self.world.scenario.season.days)

    def _restarted(self) -> Season:
        """Release the herd again on fresh grass, and return its season."""
        self.world.release(self._season, self.generation, self._genomes)
        if self._blindfold:
            self._season.blindfold(self._blindfold)
        return self._season

    def _on_the_morning_of(self, day: int) -> Season:
        season = self._season if day >= self._season.day else self._restarted()
        season.live(day)
        return season

    def _logged(self, elk: int | Sequence[int] | None, day: int | None, activations: bool = False) -> Season:
        """Simulate the season, or one day of it, with the bouts of these elk logged."""
        everyone = range(len(self._genomes))
        asked = several(everyone if elk is None else elk)
        if len(asked) == len(everyone) and all(isinstance(value, bool | np.bool_) for value in asked):
            asked = np.flatnonzero(asked).tolist()
        ids = sorted({self._checked_elk(value) for value in asked})
        first = 0 if day is None else whole_number(day, "day", 0, self._days - 1)
        outcome = self.end.outcome[ids]
        count = int(outcome["decisions"].sum() + outcome["days"].sum())
        if day is not None:
            count = min(count, len(ids) * most_bouts_a_day(self.world.scenario))
        if count > MAX_BOUTS:
            raise WorkbenchError(f"That is {count:,} bouts, past the limit of {MAX_BOUTS:,}. Ask for fewer, with elk=.")
        season = self._restarted()
        season.live(first)
        season.watch(np.array(ids, int), count, activations)
        season.live(self._days if day is None else first + 1)
        return season

    @property
    def elk(self) -> pd.DataFrame:
        """The herd at the end of the season, as a table with a row for each elk's id.

        The columns are ``fitness`` (kg), ``fate`` ("alive", "starved" or "left_map"), ``fat`` and ``lean`` mass (kg),
        ``survival`` (the chance of having escaped predators), ``days`` lived, ``decisions`` made, how many of those
        were ``explorations``, and ``delta`` (h), the gene that scales the length of foraging bouts.
        """
        return self.end.elk_table()

    def tracks(
        self,
        survivors_only: bool = True,
        *,
        every: Duration = "1D",
        gps_error: float = 0,
        missed: float = 0,
        seed: int | None = None,
    ) -> Tracks:
        """Return what GPS collars would have recorded of this season, beside the truth.

        Parameters
        ----------
        survivors_only : bool, default True
            Whether to leave out the elk that starved or left the map.
        every : str or float, default "1D"
            The interval between fixes, as text such as "2h" or in seconds. The schedule starts at the release.
        gps_error : float, default 0
            The standard deviation of the collar's error on each axis, in metres.
        missed : float, default 0
            The chance that a fix fails, from 0 to 0.999.
        seed : int, optional
            The seed of the errors and the failures. By default they follow from the run's seed.

        Returns
        -------
        Tracks
            Its ``fixes`` have ``id``, ``time`` (UTC), ``x`` and ``y`` (m), and each fix's true ``behaviour``,
            ``true_x`` and ``true_y``. Its ``animals`` have the columns of `Replay.elk`.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> fixes = run.replay().tracks(every="6h").fixes
        >>> bool((fixes["x"] == fixes["true_x"]).all())
        True
        """
        gps_error, missed = checked_collar_errors(gps_error, missed)
        elk = self.elk
        bouts = self.bouts(elk["fate"] == "alive" if survivors_only else None)
        rng = self.world.rng(Stream.COLLARS, self.generation) if seed is None else np.random.default_rng(seeded(seed))
        fixes = as_recorded(scheduled_fixes(self.world, self.end, bouts, every), gps_error, missed, rng)
        return Tracks(
            fixes, self.world.grid.crs, elk, self.end.reading(self.world, survivors_only), seconds(every, "every")
        )

    def bouts(self, elk: int | Sequence[int] | None = None, day: int | None = None) -> pd.DataFrame:
        """List everything that the elk did, with a row for each bout, in the order in which the bouts began.

        Parameters
        ----------
        elk : int, list of int or mask, optional
            The ids of the elk whose bouts are wanted, or True or False for each elk. The default is all of them.
        day : int, optional
            The one day that is wanted, counted from 0 at the release. The default is the whole season.

        Returns
        -------
        pandas.DataFrame
            The columns are the elk's ``id``; the ``time`` (UTC) and ``day`` at which the bout began; its ``duration``
            (s); its ``behaviour``; its cell, as ``row``, ``column``, ``x`` and ``y`` (m); the ``direction`` of the step
            that ends it; the ``intake`` (g), and its parts of ``young``, ``medium`` and ``mature`` grass (g); the
            ``gut`` contents after the meal (g); and that morning's ``fat`` (kg). The behaviour is "forage" only if
            there was a meal, "idle" if the elk chose to forage and ate nothing, and otherwise "explore" or "rest".

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> bouts = run.replay().bouts(elk=3, day=0)
        >>> list(bouts.columns[:5])
        ['id', 'time', 'day', 'duration', 'behaviour']
        """
        return self._bout_table(self._logged(elk, day))

    def _bout_table(self, season: Season) -> pd.DataFrame:
        log = season.bouts()
        rows, columns = season.rows_and_columns(log["cell"])
        x, y = self.world.grid.centres(rows, columns)
        table = {
            "id": log["elk"].astype(np.int64),
            "time": clock_times(self.world, log["day"], log["start"]),
            "day": log["day"],
            "duration": log["hours"] * 3600,
            "behaviour": pd.Categorical.from_codes(log["behaviour"], BEHAVIOURS),
            "row": rows,
            "column": columns,
            "x": x,
            "y": y,
            "direction": pd.Categorical.from_codes(log["direction"], DIRECTIONS),
            "intake": log["meal"] @ np.ones(len(CLASSES), np.float32),
            **dict(zip(CLASSES, log["meal"].T, strict=True)),
            "gut": log["gut"],
            "fat": log["fat"],
        }
        return pd.DataFrame(table)

    def networks(self, elk: int, day: int | None = None) -> dict[str, pd.DataFrame]:
        """Return the inputs and outputs of one elk's four networks, at every decision that it made.

        Parameters
        ----------
        elk : int
            The elk's id, counted from 0.
        day : int, optional
            The one day that is wanted, counted from 0 at the release. The default is the whole season.

        Returns
        -------
        dict of pandas.DataFrame
            A table for each of "switch", "diet", "forage" and "explore". It has a row for each bout in which that
            network ran, with the index of ``bouts(elk, day)``. There is a column for each input, as it was sensed, and
            one such as ``sum_NE`` for the sum at each output node.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> list(run.replay().networks(3, day=0)["switch"].columns[:4])
        ['gut_fill', 'fat', 'time_of_day', 'date']
        """
        return network_tables(self._logged(self._checked_elk(elk), day, activations=True))

    def _checked_elk(self, elk: int) -> int:
        return whole_number(elk, "elk", 0, len(self._genomes) - 1)

    def decisions(self, elk: int, day: int) -> Decisions:
        """Return one elk's decisions on one day, each with what it perceived and what it chose.

        Parameters
        ----------
        elk : int
            The elk's id, counted from 0.
        day : int
            The day, counted from 0 at the release.

        Returns
        -------
        sequence of Decision
            The decisions in order. Each prints as a sentence, is drawn by `workbench.plots.decision`, and has:

            - ``bout``, its row of `Replay.bouts`;
            - ``choice``, which is "forage" or "explore";
            - ``senses``, every input, by network and name;
            - ``outputs``, by network and node: its ``sum``, its ``output`` from 0 to 1, whether it was ``chosen``, and
              whether it was high enough to be ``tied``;
            - ``surroundings``, the squares that it saw: how many cells ``east`` and ``north``, their ``side`` in
              cells, their ``food`` (g/m²) and their ``risk``.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> decision = run.replay().decisions(3, day=0)[0]
        >>> list(decision.outputs.columns)
        ['sum', 'output', 'chosen', 'tied']
        """
        season = self._logged(self._checked_elk(elk), day, activations=True)
        return Decisions(self.world, self._bout_table(season), network_tables(season))

    def diary(self, elk: int) -> pd.DataFrame:
        """Summarise one elk's season, with a row for each day.

        Parameters
        ----------
        elk : int
            The elk's id, counted from 0.

        Returns
        -------
        pandas.DataFrame
            By day: the morning's ``fat`` (kg); the evening's ``gut`` contents (g); the ``young``, ``medium`` and
            ``mature`` grass eaten (g); and the hours spent in ``forage``, ``explore``, ``rest`` and ``idle`` bouts.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> float(run.replay().diary(3).loc[0, "fat"])
        20.0
        """
        return diary(self.bouts(self._checked_elk(elk)))

    @functools.cached_property
    def _mean_senses(self) -> Blindfold:
        return mean_senses(self._restarted(), self.world.scenario)

    def blinded(self, sense: str) -> "Replay":
        """Simulate the same season again, with the elk unable to use one sense.

        Each input of that sense is held at its mean over this season's decisions. The release points stay the same.

        Parameters
        ----------
        sense : {"risk", "far vision", "position", "date"}
            The sense to take away. Far vision is the 3 × 3 and 9 × 9 blocks, of both grass and risk.

        Returns
        -------
        Replay
            The blinded herd's season, which can be blinded to another sense in turn.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> len(run.replay().blinded("risk").elk)
        80
        """
        return Replay(self.world, self.generation, self._genomes, blindfold(sense, self._mean_senses, self._blindfold))

    def worth(self, senses: str | Iterable[str] = tuple(BLINDABLE)) -> pd.DataFrame:
        """Measure what each sense is worth, as the mean fitness that the herd loses when blinded to it.

        This is what these elk get from a sense in one season, and not what a herd would lose that evolved without it.

        Parameters
        ----------
        senses : str or list of str, default all four
            Any of "risk", "far vision", "position" and "date". They are taken away one at a time.

        Returns
        -------
        pandas.DataFrame
            A row for each sense, after a row "none" for the herd with all its senses. ``mean`` is the mean fitness
            (kg), and ``worth`` is the fitness lost (kg), with a 95% paired t interval over elk from ``worth_low`` to
            ``worth_high``. ``survivors``, ``starved``, ``left_map`` and ``predation`` are as in `Run.fitness`.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> list(run.replay().worth(["risk", "date"]).index)
        ['none', 'risk', 'date']
        """
        names = [one_of(sense, "Each sense in senses", BLINDABLE) for sense in several(senses)]
        return worth(self.end, {sense: self.blinded(sense).end for sense in names})

    def snapshot(self, viewport: Viewport) -> Snapshot:
        """Return one layer of the map on the morning of the viewport's day.

        :meta private:
        """
        day = self._days if viewport.day is None else whole_number(viewport.day, "day", 0, self._days)
        return snapshot(self.world, viewport, self.end, self._on_the_morning_of(day))

    def grass(self, day: int, every: int = 1) -> xr.DataArray:
        """Return the grass that stands on the map on the morning of one day.

        Parameters
        ----------
        day : int
            The day, counted from 0 at the release. The morning after the last day is allowed too.
        every : int, default 1
            Keep only one in this many rows and columns, for a smaller map.

        Returns
        -------
        xarray.DataArray
            Usable grass in g/m², by ``grass_class`` ("young", "medium" and "mature"), ``y`` and ``x``. It is NaN where
            the map has no data.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> run.replay().grass(day=10, every=4).shape
        (3, 50, 50)
        """
        season = self._on_the_morning_of(whole_number(day, "day", 0, self._days))
        every = whole_number(every, "every", 1, max(self.world.grid.shape))
        forage = self.world.maps["forage"][::every, ::every]
        grass = season.grass(np.s_[::every, ::every])
        grass[np.isnan(forage.values)] = np.nan
        about = {name: value for name, value in forage.attrs.items() if name == "grid_mapping"} | {"units": "g m-2"}
        coords = {"grass_class": list(CLASSES), **forage.coords}
        return xr.DataArray(np.moveaxis(grass, 2, 0), coords, ("grass_class", "y", "x"), "grass", about)

    def __repr__(self) -> str:
        return f"<Replay of generation {self.generation}: mean fitness {self.end.outcome['fitness'].mean():.1f} kg>"

    def _repr_html_(self) -> str:
        fates = self.elk.groupby("fate", observed=True)
        table = fates[["fitness", "fat", "survival", "days"]].mean()
        table.insert(0, "elk", fates.size())
        note = "Means by fate, with fitness and fat in kg. replay.elk has each elk, and replay.bouts() all they did."
        return display.cell(repr(self)[1:-1], table, notes=[note])
