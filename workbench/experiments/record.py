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
    """A finished run, as metadata that JSON can hold and arrays by name."""

    metadata: dict[str, Any]  # its measures, its provenance, and digests of its maps and last genes
    arrays: dict[str, np.ndarray]

    @classmethod
    def of(cls, lineage: Lineage, last: Generation, metadata: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        """Record a run's history, parents and last generation, beside the metadata and arrays given."""
        metadata = metadata | {"provenance": lineage.provenance, "genes": _checksum(last.genomes)}
        past = {"history": lineage.history(last.number), "parents": np.array(lineage.parents)}
        elk = {"outcome": last.outcome, "delta": last.genomes["delta"].copy()}
        return cls(metadata, arrays | past | elk | {"rows": last.rows, "columns": last.columns})

    def to_bytes(self) -> bytes:
        """Return the contents of the record's `.npz` file."""
        file = io.BytesIO()
        np.savez_compressed(file, facts=np.bytes_(json.dumps(self.metadata)), **self.arrays)  # type: ignore[arg-type]
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Read a record from the contents of its `.npz` file."""
        with np.load(io.BytesIO(content)) as file:
            arrays = dict(file)
        return cls(json.loads(arrays.pop("facts").item()), arrays)

    def last_generation(self, genomes: np.ndarray | None = None) -> Generation:
        """Return the run's last generation. Without `genomes` it has only the gene δ, which its tables need."""
        arrays = self.arrays
        if genomes is None:
            genomes = arrays["delta"].astype([("delta", "f4")])
        return Generation(len(arrays["history"]), genomes, arrays["outcome"], arrays["rows"], arrays["columns"])

    def run(self, world: World) -> Run:
        """Breed the run's elk again from their recorded parents, with the same mutations. No season is simulated."""
        parents = list(self.arrays["parents"])
        history = self.arrays["history"].tolist()
        founders = self.arrays["founders"] if "founders" in self.arrays else world.random_founders()
        lineage = Lineage({1: founders}, self.metadata["provenance"].copy(), None, history, parents)
        for number in range(KEYFRAME_EVERY, len(history) + 1, KEYFRAME_EVERY):
            lineage.keyframes[number] = lineage.genomes(world, number)
        genomes = lineage.genomes(world, len(history))
        if _checksum(genomes) != self.metadata["genes"]:
            versions = self.metadata["provenance"][0]
            raise ReplayError(
                "This installation does not breed the same elk as "
                f"herbivore-workbench {versions['herbivore-workbench']} with numpy {versions['numpy']} did. "
                "The table, the fitness and the tracks stand."
            )
        lineage.last = self.last_generation(genomes)
        return Run(world, lineage)


def _checksum(genomes: np.ndarray) -> int:
    return zlib.crc32(genes_of(genomes).tobytes())
