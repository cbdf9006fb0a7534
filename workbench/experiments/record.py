"""What is kept of a finished run: a small fraction of a saved run, from which the whole can be had again."""

import io
import json
import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from workbench.engine.genetics import genes_of
from workbench.runs import Run
from workbench.runs.generation import Generation
from workbench.runs.lineage import KEYFRAME_EVERY, Lineage
from workbench.runs.world import World
from workbench.utils.errors import ReplayError


@dataclass(frozen=True)
class Record:
    facts: dict[str, Any]  # its measures, its provenance, and digests of its maps and last genes
    arrays: dict[str, np.ndarray]

    @classmethod
    def of(cls, lineage: Lineage, last: Generation, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        facts = facts | {"provenance": lineage.provenance, "genes": _checksum(last.genomes)}
        past = {"history": lineage.history(last.number), "parents": np.array(lineage.parents)}
        elk = {"outcome": last.outcome, "delta": last.genomes["delta"].copy()}
        return cls(facts, arrays | past | elk | {"rows": last.rows, "columns": last.columns})

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, facts=np.bytes_(json.dumps(self.facts)), **self.arrays)  # type: ignore[arg-type]
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content)) as file:
            arrays = dict(file)
        return cls(json.loads(arrays.pop("facts").item()), arrays)

    def generation(self, genomes: np.ndarray | None = None) -> Generation:
        """The last. Its tables need no gene but δ."""
        genomes = self.arrays["delta"].astype([("delta", "f4")]) if genomes is None else genomes
        return Generation(
            len(self.arrays["history"]), genomes, *(self.arrays[k] for k in ("outcome", "rows", "columns"))
        )

    def run(self, world: World) -> Run:
        """Its elk are bred again from their recorded parents, with the same mutations. No season is lived."""
        parents, history = list(self.arrays["parents"]), self.arrays["history"].tolist()
        founders = self.arrays["founders"] if "founders" in self.arrays else world.random_founders()
        lineage = Lineage({1: founders}, self.facts["provenance"].copy(), None, history, parents)
        for number in range(KEYFRAME_EVERY, len(history) + 1, KEYFRAME_EVERY):
            lineage.keyframes[number] = lineage.genomes(world, number)
        genomes = lineage.genomes(world, len(history))
        if _checksum(genomes) != self.facts["genes"]:
            then = self.facts["provenance"][0]
            raise ReplayError(
                f"This installation does not breed the same elk as herbivore-workbench {then['herbivore-workbench']} "
                f"with numpy {then['numpy']} did. The table, the fitness and the tracks stand."
            )
        lineage.last = self.generation(genomes)
        return Run(world, lineage)


def _checksum(genomes: np.ndarray) -> int:
    return zlib.crc32(genes_of(genomes).tobytes())
