"""An experiment's results: one tidy table, and any row of it as a run."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import xarray as xr

from workbench.experiments.folder import Folder, Shelf
from workbench.experiments.job import MEASURES
from workbench.experiments.map_cache import Atlas
from workbench.experiments.plan import Place, Plan
from workbench.experiments.record import Record
from workbench.experiments.summaries import summarised
from workbench.runs import Run
from workbench.runs.generation import history_table
from workbench.runs.world import World
from workbench.scenario import Scenario
from workbench.tracks import Tracks
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, whole_number
from workbench.utils.files import PathLike
from workbench.utils.units import several

UNFINISHED = "The run has not finished."


class Experiment:
    """Get one from `sweep`, `replicate` or `load_experiment`. A `row` is an index of `table`."""

    def __init__(self, plan: Plan, shelf: Shelf, errors: Mapping[Place, str] | None = None) -> None:
        self.plan, self.seed, self.folder = plan, plan.seed, shelf.path
        self._shelf, self._atlas = shelf, Atlas(shelf.path)
        self.factors = ["scenario"] * ("" not in plan.scenarios) + list(plan.points[0])
        names, rows = list(plan.scenarios), []
        for place in plan.places:
            row = {"scenario": names[place.scenario], **plan.points[place.point]}
            record = shelf.get(place)
            result = record.facts["measures"] if record else {"error": (errors or {}).get(place, UNFINISHED)}
            rows.append(row | {"replicate": place.replicate, "seed": plan.seed_at(place)} | result)
        columns = [*self.factors, "replicate", "seed", *MEASURES, "error"]
        self._table = pd.DataFrame(rows, columns=columns).astype({"error": "string"}).rename_axis("run")

    @property
    def table(self) -> pd.DataFrame:
        """A row for each run: its place, seed, last generation's fitness and losses, and its survivors' patterns."""
        return self._table.copy()

    @property
    def failures(self) -> pd.DataFrame:
        """The runs that have no result, and why."""
        return self._table.loc[self._table["error"].notna(), [*self.factors, "replicate", "seed", "error"]]

    def summary(self, measures: str | Sequence[str] = MEASURES) -> pd.DataFrame:
        """A row for each point and measure: mean, its 95% interval, median, SD and the runs that gave a value."""
        distinct = self._table.drop_duplicates([*self.factors, "seed"])  # paired twins of a point are one run
        return summarised(distinct, self.factors, known_measures(measures))

    @functools.cached_property
    def histories(self) -> pd.DataFrame:
        """Mean fitness in kg, with a row for each generation and a column for each finished run."""
        curves = {row: self.fitness(row)["mean"] for row in self._table.index[self._table["error"].isna()]}
        return pd.DataFrame(curves).rename_axis(index="generation", columns="run")

    def scenario(self, row: int) -> Scenario:
        """With the row's values and seed, whether it finished or not."""
        return self.plan.setting_at(self._place(row)).scenario()

    def fitness(self, row: int) -> pd.DataFrame:
        """As `run(row).fitness`."""
        return history_table(self.record(row).arrays["history"])

    def tracks(self, row: int, survivors_only: bool = True) -> Tracks:
        """As `run(row).tracks()`."""
        return self.record(row).generation().tracks(self._world(row), survivors_only)

    def run(self, row: int) -> Run:
        """The whole run, to replay, resume or save. It is not evolved again."""
        return self.record(row).run(self._world(row))

    def record(self, row: int) -> Record:
        if (record := self._shelf.get(self._place(row))) is None:
            error = self._table["error"].fillna("Its file is missing or damaged.")[row]
            raise WorkbenchError(f"Run {row} has no result. {error}")
        return record

    def maps(self, row: int) -> xr.Dataset:
        """The row's forage, elevation, risk and release sites, with any edits."""
        record = self._shelf.get(place := self._place(row))
        setting = self.plan.setting_at(place)
        return (
            self._atlas.as_they_were(setting, record.facts["maps"]) if record else self._atlas.build(setting)
        ).copy()

    def _world(self, row: int) -> World:
        return World(self.scenario(row), self.maps(row))

    def _place(self, row: Any) -> Place:
        return self.plan.places[whole_number(row, "row", 0, len(self) - 1)]

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        over = f" over {', '.join(self.factors)}" if self.factors else ""
        failed = f", {count:,} with no result" if (count := len(self.failures)) else ""
        return f"<Experiment: {len(self):,} runs{over}{failed}; seed {self.seed}>"

    def _repr_html_(self) -> str:
        table = self._table.drop(columns=["seed"] if len(self.failures) else ["seed", "error"])
        return display.cell(repr(self).strip("<>"), table, rows=24)


def known_measures(measures: str | Sequence[str]) -> list[str]:
    names: list[Any] = several(measures)
    if unknown := [name for name in names or [measures] if not isinstance(name, str) or name not in MEASURES]:
        raise WorkbenchError(f"There is no measure {unknown[0]!r}. The measures are {', '.join(MEASURES)}.")
    return names


def load_experiment(folder: PathLike) -> Experiment:
    """What has finished so far. Nothing is run."""
    shelf = Folder(folder)
    if (manifest := shelf.manifest()) is None:
        raise WorkbenchError(f"There is no experiment in {folder}.")
    return Experiment(Plan.from_dict(manifest), shelf)
