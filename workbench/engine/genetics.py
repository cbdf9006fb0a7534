"""The genetic algorithm: copies in proportion to fitness, with mutation and no crossover."""

import numpy as np

from workbench.engine.lanes import aligned_zeros


def gene_count(layout: np.dtype) -> int:
    return sum(layout[name].itemsize for name in layout.names or ()) // 4


def genes_of(genomes: np.ndarray) -> np.ndarray:
    """The same memory as [elk, gene]. The last gene is δ."""
    return genomes.view(np.float32).reshape(len(genomes), -1)[:, : gene_count(genomes.dtype)]


def genomes_from(genes: np.ndarray, layout: np.dtype) -> np.ndarray:
    genomes = aligned_zeros(len(genes), layout)
    genes_of(genomes)[:] = genes
    return genomes


def gene_ranges(layout: np.dtype, weight_limit: float, delta_limit: float) -> tuple[np.ndarray, np.ndarray]:
    weights = gene_count(layout) - 1
    return np.append(np.full(weights, -weight_limit), 0.0), np.append(np.full(weights, weight_limit), delta_limit)


def select_parents(fitness: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """In proportion to fitness, or evenly if no elk has any."""
    return rng.choice(len(fitness), len(fitness), p=fitness / fitness.sum() if fitness.any() else None)


def offspring(
    genomes: np.ndarray,
    parents: np.ndarray,
    rate: float,
    sd: float,
    ranges: tuple[np.ndarray, np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """Copies of the parents, in which each gene mutates with chance `rate` and is wrapped into its range."""
    young = aligned_zeros(len(parents), genomes.dtype)
    rows = young.view(np.float32).reshape(len(young), -1)
    genomes.view(np.float32).reshape(len(genomes), -1).take(parents, axis=0, out=rows, mode="clip")
    genes = genes_of(young)
    sites = rng.choice(genes.size, rng.binomial(genes.size, rate), replace=False, shuffle=False)
    elk, gene = np.divmod(sites, genes.shape[1])
    low, high = ranges[0][gene], ranges[1][gene]
    genes[elk, gene] = (genes[elk, gene] + rng.normal(0, sd, len(sites)) - low) % (high - low) + low
    return young
