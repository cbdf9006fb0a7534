"""The genetic algorithm: copies in proportion to fitness, with mutation and no crossover."""

import numpy as np

from workbench.engine.lanes import aligned_zeros


def gene_count(layout: np.dtype) -> int:
    """Return the number of genes in a genome of this layout."""
    return sum(layout[name].itemsize for name in layout.names or ()) // 4


def genes_of(genomes: np.ndarray) -> np.ndarray:
    """Return a view of genomes as an array of [elk, gene]. The last gene is δ."""
    return genomes.view(np.float32).reshape(len(genomes), -1)[:, : gene_count(genomes.dtype)]


def genomes_from(genes: np.ndarray, layout: np.dtype) -> np.ndarray:
    """Copy an array of [elk, gene] into genome records of this layout."""
    genomes = aligned_zeros(len(genes), layout)
    genes_of(genomes)[:] = genes
    return genomes


def gene_ranges(layout: np.dtype, weight_limit: float, delta_limit: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest and the highest value of every gene."""
    weights = gene_count(layout) - 1
    lowest = np.append(np.full(weights, -weight_limit), 0.0)
    highest = np.append(np.full(weights, weight_limit), delta_limit)
    return lowest, highest


def select_parents(fitness: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw a parent for each elk in proportion to fitness, or evenly if no elk has any."""
    chances = fitness / fitness.sum() if fitness.any() else None
    return rng.choice(len(fitness), len(fitness), p=chances)


def offspring(
    genomes: np.ndarray,
    parents: np.ndarray,
    rate: float,
    sd: float,
    ranges: tuple[np.ndarray, np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """Return copies of the parents, in which each gene mutates with chance `rate` and is wrapped into its range."""
    young = aligned_zeros(len(parents), genomes.dtype)
    rows = young.view(np.float32).reshape(len(young), -1)
    genomes.view(np.float32).reshape(len(genomes), -1).take(parents, axis=0, out=rows, mode="clip")
    genes = genes_of(young)
    sites = rng.choice(genes.size, rng.binomial(genes.size, rate), replace=False, shuffle=False)
    elk, gene = np.divmod(sites, genes.shape[1])
    low, high = ranges[0][gene], ranges[1][gene]
    genes[elk, gene] = (genes[elk, gene] + rng.normal(0, sd, len(sites)) - low) % (high - low) + low
    return young
