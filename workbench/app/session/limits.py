"""How large a run one visitor may ask for."""

from dataclasses import dataclass

from workbench.runs.world import most_bouts_a_day, network_sizes
from workbench.scenario import LAYERS, Scenario
from workbench.scenario.groups import MAX_CELLS, MAX_ELK
from workbench.utils.errors import WorkbenchError

BOUTS_A_DAY = 5_000_000  # of a herd, in a class: a worker cannot be taken from it within a day


@dataclass(frozen=True)
class Limits:
    """The caps on one visitor. The defaults are the workbench's own limits."""

    elk: int = MAX_ELK
    generations: int = 100_000
    cells: int = MAX_CELLS
    upload: int = 1000  # MB
    visitors: int = 60
    runs: int | None = 100  # that one visitor keeps
    networks: dict[str, int] | None = None  # fixed for a class, because a new size holds everyone up while it compiles

    @classmethod
    def for_class(cls, scenario: Scenario, cells: int) -> "Limits":
        """Make limits with room for the paper's runs, and for the teacher's."""
        herd = scenario.evolution
        sizes = max(500, herd.elk), max(2000, herd.generations), max(1_000_000, cells)
        return cls(*sizes, upload=50, runs=20, networks=network_sizes(scenario))

    @property
    def run_bytes(self) -> int:
        """The most bytes that a saved run may take once it is unpacked."""
        return 32 * self.cells + 100_000 * self.elk * (2 + self.generations // 250)

    def check(self, scenario: Scenario, cells: int | None = None) -> None:
        """Refuse a scenario that is past these limits. Give `cells` if its map comes from files."""
        land, herd = scenario.landscape, scenario.evolution
        if cells is None:
            cells = 0 if any(getattr(land, layer) for layer in LAYERS) else land.rows * land.columns
        scenario.check()
        for what, asked in ("elk", herd.elk), ("generations", herd.generations), ("cells", cells):
            if asked > (most := getattr(self, what)):
                raise WorkbenchError(f"This server allows up to {most:,} {what} in a run, not {asked:,}.")
        if self.networks and network_sizes(scenario) != self.networks:
            sizes = ", ".join(f"networks.{name} is {size}" for name, size in self.networks.items())
            raise WorkbenchError(f"A shared server keeps the networks' sizes fixed: {sizes}.")
        if self.networks and (bouts := herd.elk * most_bouts_a_day(scenario)) > max(BOUTS_A_DAY, 2000 * self.elk):
            raise WorkbenchError(
                f"This herd could make {bouts:,} decisions a day, too many for a shared server. "
                "Use fewer elk, larger cells or a lower exploring speed."
            )
