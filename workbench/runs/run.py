"""A population evolving on a landscape."""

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
from workbench.runs.generation import Generation, history_table
from workbench.runs.interrupts import interrupts_held
from workbench.runs.lineage import Lineage
from workbench.runs.replay import Replay
from workbench.runs.world import World, with_date_sense_of
from workbench.scenario import Scenario
from workbench.tracks import Tracks
from workbench.utils import display
from workbench.utils.errors import Interrupted, ReplayError, WorkbenchError, require, whole_number
from workbench.utils.files import Kind, PathLike, existing_file, place_for, write_atomically
from workbench.utils.units import Duration

CHECKPOINT_SECONDS = 15


class Run:
    """The generations so far. Get one from `evolve` or `load_run`."""

    def __init__(self, world: World, lineage: Lineage, read_from: tuple[Path, ...] = ()) -> None:
        self.world, self._lineage = world, lineage
        self._read_from = read_from  # its own file, or that of its founders

    @classmethod
    def start(
        cls, scenario: Scenario, population: "Run | PathLike | None" = None, maps: xr.Dataset | None = None
    ) -> Self:
        """Make a run with no generation lived yet.

        Parameters
        ----------
        scenario : Scenario
        population : Run or path, optional
            A run whose last elk are the founders, in place of random ones. They keep their `networks.date_sense`.
        maps : xarray.Dataset, optional
            The scenario's maps, if they have been built already.

        Returns
        -------
        Run
        """
        if population is None:
            world = World(scenario, maps)
            return cls(world, Lineage({1: world.random_founders()}, []))
        home = population if isinstance(population, Run) else load_run(population)
        world = World(with_date_sense_of(home.world.scenario, scenario), maps)
        return cls(world, Lineage({1: world.founders_from(home.last.genomes, home.world)}, []), home._read_from)

    @property
    def scenario(self) -> Scenario:
        """A copy, with the seed that was used."""
        return self.world.scenario.copy()

    @property
    def maps(self) -> xr.Dataset:
        return self.world.maps.copy()

    @property
    def files(self) -> tuple[Path, ...]:
        """The files that it was made from: rasters, release sites, and the saved run that it goes on from."""
        return (*self.world.scenario.files(), *self._read_from)

    @property
    def generations(self) -> int:
        """How many have finished."""
        return self._lineage.done

    @property
    def last(self) -> Generation:
        if self._lineage.last is None:
            raise WorkbenchError("No generation has finished yet.")
        return self._lineage.last

    @property
    def fitness(self) -> pd.DataFrame:
        """A row for each generation: fitness in kg, survivors, losses by cause, and decisions made."""
        return history_table(self._lineage.history(self.generations))

    @property
    def elk(self) -> pd.DataFrame:
        """Each elk's fitness, fate and body at the end of the last generation."""
        return self.last.elk_table()

    @property
    def from_random_founders(self) -> bool:
        """If so, its scenario alone makes it again."""
        return np.array_equal(genes_of(self._lineage.keyframes[1]), genes_of(self.world.random_founders()))

    def genomes(self, generation: int | None = None) -> np.ndarray:
        """[elk, gene] for the last generation, or another."""
        return genes_of(self.last.genomes if generation is None else self.replay(generation).end.genomes).copy()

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
        """The last generation's positions at the start of each day, which need no replay.

        With any of the other arguments, virtual collars: see `Replay.tracks`.
        """
        if not isinstance(survivors_only, bool | np.bool_):
            meant = "every" if isinstance(survivors_only, str) else "generation"
            raise WorkbenchError(f"survivors_only must be True or False. Did you mean {meant}={survivors_only!r}?")
        if generation is None and every is None and seed is None and not (gps_error or missed):
            return self.last.tracks(self.world, survivors_only)
        every = "1D" if every is None else every
        return self.replay(generation).tracks(
            survivors_only, every=every, gps_error=gps_error, missed=missed, seed=seed
        )

    def replay(self, generation: int | None = None) -> Replay:
        """The last generation, or another, lived again and checked against what the run recorded."""
        last = self.last.number
        number = last if generation is None else whole_number(generation, "generation", 1, last)
        replay = Replay(self.world, number, self._lineage.genomes(self.world, number))
        if replay.end.checksum() != self._lineage.history(number)["checksum"][-1]:
            then = [entry for entry in self._lineage.provenance if entry["generation"] <= number][-1]
            changes = [
                f"{name} {then.get(name)} (now {now})"
                for name, now in store.versions().items()
                if then.get(name) != now
            ]
            raise ReplayError(
                f"This installation cannot reproduce generation {number}, which ran with "
                f"{', '.join(changes) or 'another processor or build'}. The run's history, last elk and tracks stand."
            )
        return replay

    def release(self, scenario: Scenario) -> Replay:
        """Let the last generation's elk live one season, unchanged, in another scenario.

        Parameters
        ----------
        scenario : Scenario
            Its dates and its map's solar time are the elk's. They keep their own `networks.date_sense`.

        Returns
        -------
        Replay
        """
        world = World(with_date_sense_of(self.world.scenario, scenario))
        return Replay(world, 1, world.founders_from(self.last.genomes, self.world))

    def aim_for(self, generations: int) -> None:
        """Set how many generations the run is to have in all."""
        scenario = self.world.scenario.updated({"evolution.generations": generations})
        scenario.check()
        if generations < self.generations:
            raise WorkbenchError(f"generations counts in all, and the run already has {self.generations:,}.")
        self.world.scenario = scenario

    def steps(self) -> Iterator[Season]:
        """Evolve, yielding the season in hand after each generation, and every moment or so within a long one."""
        world, lineage = self.world, self._lineage
        season, days = world.new_season(), world.scenario.season.days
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
        """Go on, in place, up to this many generations in all. With `out`, save there as it goes."""
        path = None if out is None else self._place_to_save(out, overwrite)
        if generations is not None:
            self.aim_for(generations)
        began = self.generations
        try:
            self._evolve(path, overwrite, progress)
        except KeyboardInterrupt:
            raise Interrupted(f"Stopped after generation {self.generations:,}.", run=self) from None
        except WorkbenchError as error:
            error.run = self
            raise
        if barren := int((self.fitness["survivors"][began:] == 0).sum()):
            warnings.warn(
                f"No elk survived in {barren:,} of the generations, so parents were drawn evenly.", stacklevel=2
            )
        return self

    def _evolve(self, path: Path | None, overwrite: bool, progress: bool) -> None:
        began, saved, due = self.generations, 0, 0.0
        self.world.compile()  # before the bar, whose estimate it would spoil
        planned = self.world.scenario.evolution.generations
        bar = display.progress_bar("Generation {n_fmt}/{total_fmt}", began, planned, progress, smoothing=0.1)
        with interrupts_held() as interrupted, bar:
            for _ in self.steps():
                if progress and bar.n < self.generations:
                    bar.set_postfix_str(f"fitness {self.last.outcome['fitness'].mean():.1f} kg", refresh=False)
                    bar.update(self.generations - bar.n)
                if path and max(began, saved) < self.generations and time.monotonic() >= due:
                    self.save(path, overwrite)
                    saved, due = self.generations, time.monotonic() + CHECKPOINT_SECONDS
                if interrupted:
                    break
            if path and saved < self.generations:
                self.save(path, overwrite)

    def _place_to_save(self, path: PathLike, overwrite: bool) -> Path:
        def is_earlier(place: Path) -> bool:
            return store.holds_earlier_state(place, self.world, self._lineage)

        return place_for(path, overwrite, Kind("an earlier state of this run", ".nc", is_earlier), self.files)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Write one NetCDF file. It replaces only an earlier state of this same run, unless told to overwrite."""
        with interrupts_held():
            write_atomically(self._place_to_save(path, overwrite), self.to_bytes())

    def to_bytes(self, names_only: bool = False) -> bytes:
        """What `save` writes. With `names_only`, it does not tell which folders its rasters were in."""
        return store.to_bytes(self.world, self._lineage, self.last, names_only)

    def copy(self) -> Self:
        """A run that can go on without this one."""
        return type(self)(self.world.copy(), self._lineage.copy(), self._read_from)

    def summary(self) -> dict[str, Any]:
        scenario, grid, fitness = self.world.scenario, self.world.grid, self.fitness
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
            "last_generation": next(iter(fitness.tail(1).to_dict("records")), None),
            "generations_without_survivors": int((fitness["survivors"] == 0).sum()),
            "provenance": [dict(entry) for entry in self._lineage.provenance],
        }

    def __repr__(self) -> str:
        scenario, last = self.world.scenario, self._lineage.last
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
    """Evolve elk from random networks, or from the last generation of `population`. With `out`, save as it goes."""
    return Run.start(scenario, population).resume(generations, out=out, overwrite=overwrite, progress=progress)


def load_run(path: PathLike) -> Run:
    """Open a saved run.

    Parameters
    ----------
    path : path
        A file that `Run.save` or `workbench evolve` wrote.

    Returns
    -------
    Run
    """
    file = existing_file(path)
    return Run(*store.read(file), read_from=(file,))
