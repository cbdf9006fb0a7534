"""A population evolving on a landscape."""

import os
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from workbench import landscapes
from workbench.engine.genetics import genes_of
from workbench.engine.season import Season
from workbench.runs import store
from workbench.runs.collars import checked_collar_errors
from workbench.runs.generation import Generation, history_table
from workbench.runs.interrupts import interrupts_held
from workbench.runs.lineage import Lineage
from workbench.runs.replay import Replay
from workbench.runs.world import World, with_senses_of
from workbench.scenario import Scenario
from workbench.tracks import Tracks
from workbench.utils import display
from workbench.utils.errors import Interrupted, ReplayError, WorkbenchError, require, whole_number
from workbench.utils.files import Kind, PathLike, existing_file, place_for, write_atomically
from workbench.utils.units import Duration

CHECKPOINT_SECONDS = 15


class Run:
    """A population of elk, and the generations through which it has evolved so far.

    Get one from `evolve` or `load_run`. The same scenario, seed, version and platform always give the same run.

    Attributes
    ----------
    fitness : pandas.DataFrame
        The history, with a row for each generation.
    elk : pandas.DataFrame
        The last generation, with a row for each elk.
    maps : xarray.Dataset
        The landscape.
    scenario : Scenario
        What was simulated.
    generations : int
        How many generations have finished.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
    >>> run = wb.evolve(scenario, generations=2, progress=False)
    >>> run.generations, len(run.elk)
    (2, 80)
    """

    def __init__(self, world: World, lineage: Lineage, read_from: tuple[Path, ...] = ()) -> None:
        self.world = world
        self._lineage = lineage
        self._read_from = read_from  # its own file, or that of its founders

    @classmethod
    def start(
        cls, scenario: Scenario, population: "Run | PathLike | None" = None, maps: xr.Dataset | None = None
    ) -> Self:
        """Make a run in which no generation has been simulated yet.

        The founders are random, or the last elk of `population`, which keep their ``networks.date_sense``. Give `maps`
        if the scenario's maps have been built already.

        :meta private:
        """
        if population is None:
            world = World(scenario, maps)
            return cls(world, Lineage({1: world.random_founders()}, []))
        require(population, "population", Run | str | os.PathLike, "a run, or the path of a saved one")
        source = population if isinstance(population, Run) else load_run(population)
        world = World(with_senses_of(source.world.scenario, scenario), maps)
        return cls(world, Lineage({1: world.founders_from(source.last.genomes, source.world)}, []), source._read_from)

    @property
    def scenario(self) -> Scenario:
        """A copy of the run's scenario, with the seed that was used."""
        return self.world.scenario.copy()

    @property
    def maps(self) -> xr.Dataset:
        """The landscape, as a Dataset of ``forage`` (g/m²), ``elevation`` (m), ``risk`` and ``release`` sites."""
        return self.world.maps.copy()

    @property
    def files(self) -> tuple[Path, ...]:
        """The files that the run was made from: rasters, release sites, and the saved run that it goes on from.

        :meta private:
        """
        return (*self.world.scenario.files(), *self._read_from)

    @property
    def generations(self) -> int:
        """The number of generations that have finished."""
        return self._lineage.done

    @property
    def last(self) -> Generation:
        """The last generation that has finished.

        :meta private:
        """
        if self._lineage.last is None:
            raise WorkbenchError("No generation has finished yet.")
        return self._lineage.last

    @property
    def fitness(self) -> pd.DataFrame:
        """The run's history, as a table with a row for each generation, counted from 1.

        ``mean``, ``best`` and ``sd`` are of fitness in kg, where a lost elk counts as 0. ``survivors``, ``starved`` and
        ``left_map`` count elk, and ``predation`` is the number of survivors that predators are expected to have killed.
        ``decisions`` counts the herd's bouts other than rest, and ``explorations`` those spent exploring.
        """
        return history_table(self._lineage.history(self.generations))

    @property
    def elk(self) -> pd.DataFrame:
        """The last generation at the end of its season, as a table with a row for each elk's id.

        The columns are ``fitness`` (kg), ``fate`` ("alive", "starved" or "left_map"), ``fat`` and ``lean`` mass (kg),
        ``survival`` (the chance of having escaped predators), ``days`` lived, ``decisions`` made, how many of those
        were ``explorations``, and ``delta`` (h), the gene that scales the length of foraging bouts.
        """
        return self.last.elk_table()

    @property
    def from_random_founders(self) -> bool:
        """Whether the founders were random, so that the scenario alone makes the run again.

        :meta private:
        """
        return np.array_equal(genes_of(self._lineage.keyframes[1]), genes_of(self.world.random_founders()))

    def genomes(self, generation: int | None = None) -> np.ndarray:
        """Return the genes of every elk in one generation.

        Parameters
        ----------
        generation : int, optional
            The generation, counted from 1. The default is the last.

        Returns
        -------
        numpy.ndarray
            A row for each elk and a column for each gene. The weights of the exploratory-move, foraging-move, switch
            and diet networks come in that order, and the last column is δ, in hours.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> run.genomes().shape
        (80, 2545)
        """
        wanted = self.last if generation is None else self.replay(generation).end
        return genes_of(wanted.genomes).copy()

    def tracks(
        self,
        survivors_only: bool = True,
        *,
        generation: int | None = None,
        every: Duration | None = None,
        gps_error: float = 0,
        missed: float = 0,
        seed: int | None = None,
    ) -> Tracks:
        """Return the elk's paths as tracks, which go through the same analyses as real collars.

        By default, these are the last generation's positions at the start of each day. Any keyword other than
        `survivors_only` replays the season with virtual collars, as `Replay.tracks` does.

        Parameters
        ----------
        survivors_only : bool, default True
            Whether to leave out the elk that starved or left the map.
        generation : int, optional
            The generation, counted from 1. The default is the last.
        every : str or float, optional
            The interval between fixes, as text such as "2h" or in seconds. The default is a day.
        gps_error : float, default 0
            The standard deviation of the collar's error on each axis, in metres.
        missed : float, default 0
            The chance that a fix fails, from 0 to 0.999.
        seed : int, optional
            The seed of the errors and the failures. By default they follow from the run's seed.

        Returns
        -------
        Tracks
            Its ``fixes`` have ``id``, ``time`` (UTC), ``x`` and ``y`` (m). Virtual collars add each fix's true
            ``behaviour``, ``true_x`` and ``true_y``. Its ``animals`` have the columns of `Run.elk`.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> len(run.tracks(survivors_only=False).animals)
        80
        >>> collars = run.tracks(every="6h", gps_error=10, missed=0.05)
        >>> "behaviour" in collars.fixes
        True
        """
        if not isinstance(survivors_only, bool | np.bool_):
            meant = "every" if isinstance(survivors_only, str) else "generation"
            raise WorkbenchError(f"survivors_only must be True or False. Did you mean {meant}={survivors_only!r}?")
        gps_error, missed = checked_collar_errors(gps_error, missed)
        if generation is None and every is None and seed is None and gps_error == 0 and missed == 0:
            return self.last.tracks(self.world, survivors_only)
        every = "1D" if every is None else every
        return self.replay(generation).tracks(
            survivors_only, every=every, gps_error=gps_error, missed=missed, seed=seed
        )

    def replay(self, generation: int | None = None) -> Replay:
        """Simulate one generation's season again, so that any detail of it can be looked at.

        Parameters
        ----------
        generation : int, optional
            The generation, counted from 1. The default is the last.

        Returns
        -------
        Replay
            The season, whose outcome has been checked against what the run recorded.

        Raises
        ------
        ReplayError
            If this version or platform does not reproduce the recorded outcome.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> run.replay(1).generation
        1
        """
        last = self.last.number
        number = last if generation is None else whole_number(generation, "generation", 1, last)
        replay = Replay(self.world, number, self._lineage.genomes(self.world, number))
        if replay.end.checksum() != self._lineage.history(number)["checksum"][-1]:
            recorded = [entry for entry in self._lineage.provenance if entry["generation"] <= number][-1]
            changes = [
                f"{name} {recorded.get(name)} (now {now})"
                for name, now in store.versions().items()
                if recorded.get(name) != now
            ]
            raise ReplayError(
                f"This installation cannot reproduce generation {number}, which ran with "
                f"{', '.join(changes) or 'another processor or build'}. The run's history, last elk and tracks stand."
            )
        return replay

    def release(self, scenario: Scenario) -> Replay:
        """Let the last generation's elk live one season in another scenario, without evolving.

        Parameters
        ----------
        scenario : Scenario
            Where they are released. Its networks must have the same sizes, and the limits of its genes must be no
            lower. The elk take its dates and its map's solar time, but keep their own ``networks.date_sense``.

        Returns
        -------
        Replay
            Their season there. If the scenario has another number of elk, they are drawn evenly from this run's.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> season = run.release(scenario.updated({"landscape.territories": 0}))
        >>> float(season.elk["survival"].min())
        1.0
        """
        world = World(with_senses_of(self.world.scenario, scenario))
        return Replay(world, 1, world.founders_from(self.last.genomes, self.world))

    def aim_for(self, generations: int) -> None:
        """Set how many generations the run is to have in all.

        :meta private:
        """
        scenario = self.world.scenario.updated({"evolution.generations": generations})
        scenario.check()
        if generations < self.generations:
            raise WorkbenchError(f"generations counts in all, and the run already has {self.generations:,}.")
        self.world.scenario = scenario

    def steps(self) -> Iterator[Season]:
        """Evolve, and yield the season in hand after each generation, and every moment or so within a long one.

        :meta private:
        """
        world = self.world
        lineage = self._lineage
        season = world.new_season()
        days = world.scenario.season.days
        while (number := lineage.done + 1) <= world.scenario.evolution.generations:
            if not lineage.provenance or not store.versions().items() <= lineage.provenance[-1].items():
                lineage.provenance.append({"generation": number, **store.versions()})
            genomes, parents = lineage.next_genomes(world)
            world.release(season, number, genomes)
            while season.advance(days) < days:
                yield season
            if lineage.add(Generation.at_end_of(season, number), parents):
                yield season

    def resume(
        self,
        generations: int | None = None,
        *,
        out: PathLike | None = None,
        overwrite: bool = False,
        progress: bool = True,
    ) -> Self:
        """Go on evolving this run, with the results that it would have had without a stop.

        Parameters
        ----------
        generations : int, optional
            How many generations the run is to have in all. The default is its scenario's ``evolution.generations``.
        out : str or path, optional
            A NetCDF file in which to save the run: after the first new generation, about every 15 seconds, at the end,
            and on Ctrl-C.
        overwrite : bool, default False
            Whether `out` may replace a file that is not an earlier state of this run.
        progress : bool, default True
            Whether to show a progress bar.

        Returns
        -------
        Run
            This same run, which has been changed in place.

        Raises
        ------
        Interrupted
            On Ctrl-C. Its ``run`` holds every generation that had finished.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> run.resume(generations=3, progress=False).generations
        3
        """
        path = None
        if out is not None:
            require(out, "out", str | os.PathLike, "the path of a file to save the run in")
            path = self._place_to_save(out, overwrite)
        if generations is not None:
            self.aim_for(generations)
        already_done = self.generations
        try:
            self._evolve(path, overwrite, progress)
        except KeyboardInterrupt:
            raise Interrupted(f"Stopped after generation {self.generations:,}.", run=self) from None
        except WorkbenchError as error:
            error.run = self
            raise
        if without_survivors := int((self.fitness["survivors"][already_done:] == 0).sum()):
            warnings.warn(
                f"No elk survived in {without_survivors:,} of the generations, so parents were drawn evenly.",
                stacklevel=2,
            )
        return self

    def _evolve(self, path: Path | None, overwrite: bool, progress: bool) -> None:
        already_done = self.generations
        saved = 0
        next_save = 0.0
        self.world.compile()  # before the bar, whose estimate it would spoil
        planned = self.world.scenario.evolution.generations
        bar = display.progress_bar("Generation {n_fmt}/{total_fmt}", already_done, planned, progress, smoothing=0.1)
        with interrupts_held() as interrupted, bar:
            for _ in self.steps():
                if progress and bar.n < self.generations:
                    bar.set_postfix_str(f"fitness {self.last.outcome['fitness'].mean():.1f} kg", refresh=False)
                    bar.update(self.generations - bar.n)
                if path and max(already_done, saved) < self.generations and time.monotonic() >= next_save:
                    self.save(path, overwrite)
                    saved = self.generations
                    next_save = time.monotonic() + CHECKPOINT_SECONDS
                if interrupted:
                    break
            if path and saved < self.generations:
                self.save(path, overwrite)

    def _place_to_save(self, path: PathLike, overwrite: bool) -> Path:
        def is_earlier(place: Path) -> bool:
            return store.holds_earlier_state(place, self.world, self._lineage)

        return place_for(path, overwrite, Kind("an earlier state of this run", ".nc", is_earlier), self.files)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Save the run as one NetCDF file, from which it can be replayed and resumed.

        Parameters
        ----------
        path : str or path
            The file to write, usually with the ending ".nc".
        overwrite : bool, default False
            Whether to replace a file that is not an earlier state of this run. A file that the run was made from, or
            one that is read-only, is never replaced.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> run.save("run.nc")
        """
        with interrupts_held():
            write_atomically(self._place_to_save(path, overwrite), self.to_bytes())

    def to_bytes(self, names_only: bool = False) -> bytes:
        """Return what `save` writes. With `names_only`, it does not tell which folders its rasters were in.

        :meta private:
        """
        return store.to_bytes(self.world, self._lineage, self.last, names_only)

    def copy(self) -> Self:
        """Return a copy of the run, which can be resumed without changing this one.

        Returns
        -------
        Run
            The same generations, scenario and maps.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> longer = run.copy().resume(generations=3, progress=False)
        >>> run.generations, longer.generations
        (2, 3)
        """
        return type(self)(self.world.copy(), self._lineage.copy(), self._read_from)

    def summary(self) -> dict[str, Any]:
        """Describe the run in plain values, as ``workbench describe --json`` does.

        Returns
        -------
        dict
            ``kind`` is "run". ``generations``, ``generations_planned``, ``elk``, ``days`` and ``seed`` describe the
            scenario. ``landscape`` (where its layers came from), ``shape`` (rows and columns), ``cell_size`` (m) and
            ``crs`` describe the map. ``last_generation`` is the last row of `Run.fitness`, and
            ``generations_without_survivors`` is a count. ``provenance`` lists the versions that ran it.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
        >>> run = wb.evolve(scenario, generations=2, progress=False)
        >>> run.summary()["shape"]
        [200, 200]
        """
        scenario = self.world.scenario
        grid = self.world.grid
        fitness = self.fitness
        return {
            "kind": "run",
            "generations": len(fitness),
            "generations_planned": scenario.evolution.generations,
            "elk": scenario.evolution.elk,
            "days": scenario.season.days,
            "seed": scenario.seed,
            "landscape": landscapes.origins(self.world.maps),
            "shape": list(grid.shape),
            "cell_size": grid.cell_size,
            "crs": grid.crs_name,
            "last_generation": fitness.tail(1).to_dict("records")[0] if len(fitness) else None,
            "generations_without_survivors": int((fitness["survivors"] == 0).sum()),
            "provenance": [dict(entry) for entry in self._lineage.provenance],
        }

    def __repr__(self) -> str:
        scenario = self.world.scenario
        last = self._lineage.last
        fitness = f", mean fitness {last.outcome['fitness'].mean():.1f} kg" if last else ""
        return (
            f"<Run: {self.generations:,} of {scenario.evolution.generations:,} generations{fitness}; "
            f"seed {scenario.seed}; {landscapes.origins(self.world.maps)}>"
        )

    def _repr_html_(self) -> str:
        fitness = self.fitness
        spaced = np.unique(np.linspace(0, len(fitness) - 1, min(len(fitness), 6)).round().astype(int))
        note = "Mean, best and sd are of fitness, in kg. run.fitness has every generation, and run.elk the last herd."
        return display.cell(repr(self)[1:-1], fitness.iloc[spaced], notes=[note])


def require_run(run: object, name: str = "run") -> None:
    """Refuse an argument that is not a run, by its name."""
    require(run, name, Run, "a run, from wb.evolve(...) or wb.load_run(...)")


def evolve(
    scenario: Scenario,
    generations: int | None = None,
    *,
    population: Run | PathLike | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    progress: bool = True,
) -> Run:
    """Evolve a population of elk on a landscape, and return the run.

    In each generation the elk live one season, and then leave young in proportion to their fitness, which is their
    fat times their chance of having escaped predators.

    Parameters
    ----------
    scenario : Scenario
        What to simulate. The run keeps its own copy, and draws a seed if the scenario has none.
    generations : int, optional
        How many generations to evolve. The default is the scenario's ``evolution.generations``.
    population : Run, str or path, optional
        A run, or its file, whose last elk are the founders. By default the founders have random networks.
    out : str or path, optional
        A NetCDF file in which to save the run: after the first new generation, about every 15 seconds, at the end,
        and on Ctrl-C.
    overwrite : bool, default False
        Whether `out` may replace a file that is not an earlier state of this run.
    progress : bool, default True
        Whether to show a progress bar.

    Returns
    -------
    Run
        Its ``fitness`` is the history, its ``elk`` are the last generation, and its ``tracks()`` are their paths.

    Raises
    ------
    Interrupted
        On Ctrl-C. Its ``run`` holds every generation that had finished.

    References
    ----------
    Morales JM, Fortin D, Frair JL, Merrill EH (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301-316.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
    >>> run = wb.evolve(scenario, generations=2, progress=False)
    >>> list(run.fitness.columns)
    ['mean', 'best', 'sd', 'survivors', 'starved', 'left_map', 'predation', 'decisions', 'explorations']
    """
    return Run.start(scenario, population).resume(generations, out=out, overwrite=overwrite, progress=progress)


def load_run(path: PathLike) -> Run:
    """Open a saved run, to look at it, replay it or resume it.

    Parameters
    ----------
    path : str or path
        A file that `Run.save` or ``workbench evolve`` wrote, in this release or an earlier one.

    Returns
    -------
    Run
        The whole run with its maps, so the rasters that it was made from are not needed.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
    >>> run = wb.evolve(scenario, generations=2, progress=False)
    >>> run.save("run.nc")
    >>> wb.load_run("run.nc").generations
    2
    """
    file = existing_file(path)
    return Run(*store.read(file), read_from=(file,))
