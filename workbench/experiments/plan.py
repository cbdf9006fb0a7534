"""All that determines an experiment's runs: its scenarios, its design and its seed."""

import dataclasses
import functools
import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.experiments.designs import MAX_RUNS
from workbench.experiments.edits import Edit, edit_from_dict
from workbench.scenario import FILES, Scenario
from workbench.scenario.formats import ADDED_IN_FORMAT_2
from workbench.utils.errors import WorkbenchError

UNNAMED = ""  # the name of a lone scenario


class Setting(NamedTuple):
    """A scenario's values by full name, and the edits to its maps."""

    values: dict[str, Any]
    edits: tuple[Edit, ...] = ()

    @classmethod
    def of(cls, scenario: Scenario, edits: tuple[Edit, ...] = ()) -> "Setting":
        """Take a scenario's values, less its seed, which each run sets for itself."""
        return cls(scenario.to_dict() | {"seed": None}, edits)

    def updated(self, changes: Mapping[str, Any]) -> "Setting":
        """Return a copy with other values, which are not checked."""
        return self._replace(values=self.values | dict(changes))

    def scenario(self) -> Scenario:
        """Make the scenario that has these values."""
        return Scenario().updated(self.values)

    @property
    def generated(self) -> bool:
        """Whether any worker can make its maps from the values alone."""
        return not self.edits and not any(self.values[name] for name in FILES)

    @property
    def map_key(self) -> str:
        """A text that is the same for settings that have the same maps."""
        values = {name: value for name, value in self.values.items() if name.startswith(("landscape.", "release."))}
        return json.dumps([values | {"landscape.edge": None}, [vars(edit) for edit in self.edits]])


class RunIndex(NamedTuple):
    """The position of a run in the design."""

    scenario: int
    point: int
    replicate: int


@dataclass(frozen=True)
class Plan:
    """The runs of an experiment: each scenario at each point, so many times."""

    scenarios: dict[str, Setting]
    points: list[dict[str, Any]]
    replicates: int
    seed: int
    paired: bool = False
    seasons: int = 0  # that each run's last elk then live in every scenario
    population: str | None = None  # a digest of the elk that every run starts from, if not from random ones
    genomes: np.ndarray | None = dataclasses.field(default=None, repr=False, compare=False)  # theirs; runs save them

    def __post_init__(self) -> None:
        runs = len(self.scenarios) * len(self.points) * self.replicates
        if runs > MAX_RUNS:
            raise WorkbenchError(f"That is {runs:,} runs, past the limit of {MAX_RUNS:,}.")

    @functools.cached_property
    def indices(self) -> list[RunIndex]:
        """The position of every run, in the order of the table's rows."""
        return [RunIndex(*index) for index in np.ndindex(len(self.scenarios), len(self.points), self.replicates)]

    def seed_at(self, index: RunIndex) -> int:
        """Derive a run's seed. It has 48 bits, which a float or a spreadsheet holds exactly."""
        key = (0, 0, index.replicate) if self.paired else tuple(index)
        state = np.random.SeedSequence(self.seed, spawn_key=key).generate_state(1, np.uint64)
        return int(state[0]) >> 16

    def setting_at(self, index: RunIndex) -> Setting:
        """Return a run's setting, with its point's values and its seed."""
        setting = list(self.scenarios.values())[index.scenario]
        return setting.updated(self.points[index.point] | {"seed": self.seed_at(index)})

    def cases(self) -> Iterator[tuple[str, Setting]]:
        """Yield each scenario at each point, with the scenario's name."""
        for point in self.points:
            for name, setting in self.scenarios.items():
                yield name, setting.updated(point)

    def to_dict(self) -> dict[str, Any]:
        """Return the plan as it would be read back from JSON."""
        scenarios = {name: setting._asdict() for name, setting in self.scenarios.items()}
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self) if field.compare}
        fields = {name: value for name, value in fields.items() if value is not None}
        return dict(json.loads(json.dumps(fields | {"scenarios": scenarios}, default=vars)))

    def digest(self) -> str:
        """Return eight characters that name this plan's folder, and did so in format 1 if it has that model."""
        plan = self.to_dict()
        for setting in plan["scenarios"].values():
            for name, earlier in ADDED_IN_FORMAT_2.items():
                if setting["values"][name] == earlier:
                    del setting["values"][name]
        return f"{zlib.crc32(json.dumps(plan).encode()):08x}"

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        """Make a plan again from `to_dict`. A given population's genomes are not in it."""
        scenarios = {
            name: Setting.of(Scenario().updated(setting["values"]), tuple(map(edit_from_dict, setting["edits"])))
            for name, setting in saved["scenarios"].items()
        }
        points = [{name: _lists_as_tuples(value) for name, value in point.items()} for point in saved["points"]]
        rest = {name: saved[name] for name in ("replicates", "seed", "paired", "seasons")}
        return cls(scenarios, points, **rest, population=saved.get("population"))


def _lists_as_tuples(value: Any) -> Any:
    return tuple(map(_lists_as_tuples, value)) if isinstance(value, list) else value


def named_settings(scenarios: Scenario | Mapping[str, Scenario], argument: str = "scenarios") -> dict[str, Setting]:
    """Return the settings of one scenario or of several by name. `argument` is where the user gave them."""
    if isinstance(scenarios, Scenario):
        return {UNNAMED: Setting.of(scenarios)}
    named = scenarios if isinstance(scenarios, Mapping) else {}
    if not named or not all(isinstance(name, str) and name and isinstance(named[name], Scenario) for name in named):
        raise WorkbenchError(
            f'A Scenario is needed as {argument}, such as Scenario.preset("patchy"), or a dict of them by name, '
            f"not {scenarios!r}."
        )
    return {name: Setting.of(scenario) for name, scenario in named.items()}
