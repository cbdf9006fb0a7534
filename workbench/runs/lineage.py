"""All that a run remembers: enough to bring any generation back, at a few bytes an elk."""

import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench.runs.generation import HISTORY, Generation
from workbench.runs.world import World

KEYFRAME_EVERY = 250
_ADDING = threading.Lock()


@dataclass
class Lineage:
    """A run's history, parents and keyframes, from which any generation can be bred again.

    Rebinding `last` is what adds a generation, so an interrupt or another thread never sees half of one.
    """

    keyframes: dict[int, np.ndarray]  # whole genomes, by generation; the first are the founders
    provenance: list[dict[str, Any]]  # the versions that ran it, from which generation on
    last: Generation | None = None
    rows: list[tuple[float, ...]] = field(default_factory=list)  # of HISTORY
    parents: list[np.ndarray] = field(default_factory=list)

    @property
    def done(self) -> int:
        """The number of generations that have finished."""
        return self.last.number if self.last else 0

    def history(self, done: int) -> np.ndarray:
        """Return a HISTORY record for each of the first so many generations."""
        return np.array(self.rows[:done], HISTORY)

    def next_genomes(self, world: World) -> tuple[np.ndarray, np.ndarray]:
        """Return the coming generation's genomes, and the parent of each."""
        if self.last is None:
            return self.keyframes[1], np.full(len(self.keyframes[1]), -1)
        parents = world.parents_of(self.done + 1, self.last.outcome["fitness"])
        return world.breed(self.done + 1, self.last.genomes, parents), parents

    def add(self, generation: Generation, parents: np.ndarray) -> bool:
        """Add a finished generation, and tell whether it was new.

        It is here already if a run is resumed by hand while a view is running it.
        """
        with _ADDING:
            if generation.number <= self.done:
                return False
            self.rows[self.done :] = [generation.history_row()]
            self.parents[self.done :] = [parents.astype(np.int16)]
            if generation.number % KEYFRAME_EVERY == 0 or generation.number == self.provenance[-1]["generation"]:
                self.keyframes[generation.number] = generation.genomes
            self.last = generation
            return True

    def copy(self) -> "Lineage":
        """Return a lineage that can grow without changing this one."""
        with _ADDING:
            return Lineage(dict(self.keyframes), list(self.provenance), self.last, list(self.rows), list(self.parents))

    def genomes(self, world: World, number: int) -> np.ndarray:
        """Breed a generation again from the keyframe before it, with the recorded parents and the same mutations."""
        if (last := self.last) and last.number == number:
            return last.genomes
        start = max(keyframe for keyframe in list(self.keyframes) if keyframe <= number)
        genomes = self.keyframes[start]
        for generation in range(start + 1, number + 1):
            genomes = world.breed(generation, genomes, self.parents[generation - 1])
        return genomes
