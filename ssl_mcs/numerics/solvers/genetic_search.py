"""A genetic algorithm over a lattice of integer genes."""

from collections.abc import Callable
from functools import cache

import numpy as np

Genome = tuple[int, ...]

_TOURNAMENT = 3
_BLEND = 0.3
_MUTATION_RATE = 0.25
_MUTATION_SPREAD = 0.1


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
        winners = rng.integers(population, size=(2, population, _TOURNAMENT)).min(axis=2)
        mothers, fathers = np.array(ranked)[winners]
        children = mothers + rng.uniform(-_BLEND, 1 + _BLEND, genes.shape) * (fathers - mothers)
        mutated = rng.random(genes.shape) < _MUTATION_RATE
        children += mutated * rng.normal(0, _MUTATION_SPREAD * n_levels, genes.shape)
        genes = np.clip(np.rint(children), 0, n_levels - 1).astype(int)
        genes[0] = ranked[0]
