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
from workbench.experiments.edits import Edit
from workbench.scenario import FILES, Scenario
from workbench.scenario.formats import ADDED_IN_FORMAT_2
from workbench.utils.errors import WorkbenchError


class Setting(NamedTuple):
    """A scenario's values by full name, and the edits to its maps."""

    values: dict[str, Any]
    edits: tuple[Edit, ...] = ()

    @classmethod
    def of(cls, scenario: Scenario, edits: tuple[Edit, ...] = ()) -> "Setting":
        return cls(scenario.to_dict() | {"seed": None}, edits)

    def updated(self, changes: Mapping[str, Any]) -> "Setting":
        return self._replace(values=self.values | dict(changes))

    def scenario(self) -> Scenario:
        return Scenario().updated(self.values)

    @property
    def generated(self) -> bool:
        """Whether any worker can make its maps from the values alone."""
        return not self.edits and not any(self.values[name] for name in FILES)

    @property
    def land(self) -> str:
        """The same for settings that have the same maps."""
        values = {name: value for name, value in self.values.items() if name.startswith(("landscape.", "release."))}
        return json.dumps([values | {"landscape.edge": None}, [vars(edit) for edit in self.edits]])


class Place(NamedTuple):
    """Of a run in the design."""

    scenario: int
    point: int
    replicate: int


@dataclass(frozen=True)
class Plan:
    scenarios: dict[str, Setting]  # a lone scenario's name is ""
    points: list[dict[str, Any]]
    replicates: int
    seed: int
    paired: bool = False
    seasons: int = 0  # that each run's last elk then live in every scenario
    population: str | None = None  # a digest of the elk that every run starts from, if not from random ones
    genomes: np.ndarray | None = dataclasses.field(default=None, repr=False, compare=False)  # theirs; runs save them

    def __post_init__(self) -> None:
        if (runs := len(self.scenarios) * len(self.points) * self.replicates) > MAX_RUNS:
            raise WorkbenchError(f"That is {runs:,} runs, past the limit of {MAX_RUNS:,}.")

    @functools.cached_property
    def places(self) -> list[Place]:
        """In the order of the table's rows."""
        return [Place(*place) for place in np.ndindex(len(self.scenarios), len(self.points), self.replicates)]

    def seed_at(self, place: Place) -> int:
        """It has 48 bits, which a float or a spreadsheet holds exactly."""
        key = (0, 0, place.replicate) if self.paired else tuple(place)
        return int(np.random.SeedSequence(self.seed, spawn_key=key).generate_state(1, np.uint64)[0]) >> 16

    def setting_at(self, place: Place) -> Setting:
        setting = list(self.scenarios.values())[place.scenario]
        return setting.updated(self.points[place.point] | {"seed": self.seed_at(place)})

    def cases(self) -> Iterator[tuple[str, Setting]]:
        """Each scenario at each point, with the scenario's name."""
        return ((name, each.updated(point)) for point in self.points for name, each in self.scenarios.items())

    def to_dict(self) -> dict[str, Any]:
        """As it would be read back from JSON."""
        scenarios = {name: each._asdict() for name, each in self.scenarios.items()}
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
        scenarios = {
            name: Setting.of(Scenario().updated(each["values"]), tuple(map(Edit.from_dict, each["edits"])))
            for name, each in saved["scenarios"].items()
        }
        points = [{name: _tuples(value) for name, value in point.items()} for point in saved["points"]]
        rest = {name: saved[name] for name in ("replicates", "seed", "paired", "seasons")}
        return cls(scenarios, points, **rest, population=saved.get("population"))


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def named_settings(scenarios: Scenario | Mapping[str, Scenario]) -> dict[str, Setting]:
    if isinstance(scenarios, Scenario):
        return {"": Setting.of(scenarios)}
    named = scenarios if isinstance(scenarios, Mapping) else {}
    if not named or not all(isinstance(name, str) and name and isinstance(named[name], Scenario) for name in named):
        raise WorkbenchError(
            f'A Scenario is needed, such as Scenario.preset("patchy"), or a dict of them by name, not {scenarios!r}.'
        )
    return {name: Setting.of(scenario) for name, scenario in named.items()}
