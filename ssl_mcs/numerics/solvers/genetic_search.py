"""A genetic algorithm over a lattice of integer genes."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ssl_mcs.arrays import Ints

Genome = tuple[int, ...]

_TOURNAMENT = 3  # rivals for each parent; more would converge sooner, and explore less
_BLEND = 0.3  # how far past its parents a child may lie, so that blending does not only narrow
_MUTATION_RATE = 0.25  # the share of genes that mutate, which trades inheritance for new values
_MUTATION_SPREAD = 0.1  # of a gene's range, so that a mutation mostly searches nearby


def evolve(
    fitness: Callable[[Genome], float],
    *,
    n_genes: int,
    n_levels: int,
    population: int,
    max_generations: int,
    patience: int,
    rng: np.random.Generator,
) -> tuple[Genome, list[float]]:
    """Return the fittest genome, and the best fitness of each generation.

    Parents win tournaments; children blend their genes and mutate; the best genome always
    survives. Ties go to the smaller genes, first gene first. The search stops after `patience`
    generations without a gain.
    """
    fitness = cache(fitness)
    # A Latin hypercube, so that the first generation covers the range of every gene.
    strata = np.column_stack([rng.permutation(population) for _ in range(n_genes)])
    genes = ((strata + rng.random(strata.shape)) / population * n_levels).astype(int)
    history: list[float] = []
    while True:
        ranked = sorted(map(tuple, genes.tolist()), key=lambda genome: (-fitness(genome), genome))
        history.append(fitness(ranked[0]))
        stalled = len(history) > patience and history[-1] == history[-1 - patience]
        if stalled or len(history) >= max_generations:
            return ranked[0], history
        genes = _breed(np.array(ranked), n_levels, rng)


def _breed(ranked: Ints, n_levels: int, rng: np.random.Generator) -> Ints:
    """Return the next generation of genomes, which are given with the fittest first."""
    population = len(ranked)
    rivals = rng.integers(population, size=(2, population, _TOURNAMENT))
    mothers, fathers = ranked[rivals.min(axis=2)]
    blends = rng.uniform(-_BLEND, 1 + _BLEND, ranked.shape)
    children = mothers + blends * (fathers - mothers)
    is_mutated = rng.random(ranked.shape) < _MUTATION_RATE
    mutations = rng.normal(0, _MUTATION_SPREAD * n_levels, ranked.shape)
    children[is_mutated] += mutations[is_mutated]
    genes: Ints = np.clip(np.rint(children), 0, n_levels - 1).astype(int)
    genes[0] = ranked[0]
    return genes
