"""A support vector machine tuned by a genetic algorithm."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.learners.dag_svm import DagSVC, own_squares, rbf, scale_gamma, walk_dag
from ssl_mcs.learners.parameters import Count, Folds, Positive, Seed, generator
from ssl_mcs.numerics.folds import held_out_sets, stratified_sample
from ssl_mcs.numerics.solvers.genetic_search import Genome, evolve
from ssl_mcs.numerics.solvers.pairwise_svms import Machines

Range = Annotated[Sequence[Positive], Field(min_length=2, max_length=2)]

_LEVELS = 32
_TUNING_ROWS = 1500
_RELATIVE_GAMMAS = (0.01, 100)


class GeneticSVC(DagSVC):
    """A `DagSVC` whose C and gamma come from a genetic search (GA-SVM).

    Each gene has 32 levels on a log scale. Fitness is cross-validated accuracy, on a stratified
    sample of 1,500 rows if there are more, and ties go to the smaller C. A committee searches once,
    on the true labels.

    Parameters
    ----------
    C_range : pair of floats, default=(0.1, 100)
        The limits of C.
    gamma_range : pair of floats, default=None
        The limits of gamma: by default, 0.01 to 100 times the "scale" of `DagSVC`.
    population : int, default=20
        Genomes in a generation.
    max_generations : int, default=100
        The most generations.
    patience : int, default=3
        Stop after this many generations without a gain.
    cv : int, default=3
        Stratified folds.
    random_state : int, RandomState or None, default=None
        Seeds the folds and the search.

    Attributes
    ----------
    C_, gamma_ : float
        The fittest parameters.
    fitness_ : list of float
        The best cross-validated accuracy of each generation.
    held_out_ : list of ndarray
        The rows of each fold.
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.

    References
    ----------
    Y. Chen, T. Pan and S. Chen (2017). Development of co-training support vector machine model for
    semi-supervised classification. International Journal of Smart Engineering 1(2).

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> GeneticSVC(random_state=0).fit(*load_iris(return_X_y=True)).fitness_[-1] > 0.95
    True
    """

    def __init__(
        self,
        C_range: Range = (0.1, 100),
        gamma_range: Range | None = None,
        population: Count = 20,
        max_generations: Count = 100,
        patience: Count = 3,
        cv: Folds = 3,
        random_state: Seed = None,
    ) -> None:
        self.C_range = C_range
        self.gamma_range = gamma_range
        self.population = population
        self.max_generations = max_generations
        self.patience = patience
        self.cv = cv
        self.random_state = random_state

    def tune(self, X: Floats, codes: Ints) -> None:
        rng = generator(self.random_state)
        sample = stratified_sample(codes, _TUNING_ROWS, rng)
        X, codes = X[sample], codes[sample]
        held_out = held_out_sets(codes, self.cv, rng)
        self.held_out_ = [sample[rows] for rows in held_out]
        gamma_range = self.gamma_range or [scale_gamma(X) * end for end in _RELATIVE_GAMMAS]
        Cs, gammas = (np.geomspace(min(r), max(r), _LEVELS) for r in (self.C_range, gamma_range))
        self.fitness_: list[float] = []
        if not held_out:
            # One row a class leaves nothing to validate on.
            self.C_, self.gamma_ = Cs[_LEVELS // 2], gammas[_LEVELS // 2]
            return
        squares = own_squares(X)
        folds = [_Fold(squares, codes, rows) for rows in held_out]
        n_held_out = sum(map(len, held_out))

        def accuracy(genome: Genome) -> float:
            return sum(fold.hits(Cs[genome[0]], gammas[genome[1]]) for fold in folds) / n_held_out

        best, self.fitness_ = evolve(
            accuracy,
            n_genes=2,
            n_levels=_LEVELS,
            population=self.population,
            max_generations=self.max_generations,
            patience=self.patience,
            rng=rng,
        )
        self.C_, self.gamma_ = float(Cs[best[0]]), float(gammas[best[1]])


class _Fold:
    """One fold's distances, which every candidate shares."""

    def __init__(self, squares: Floats, codes: Ints, held_out: Ints) -> None:
        train = np.setdiff1d(np.arange(len(codes)), held_out)
        train = train[np.argsort(codes[train], kind="stable")]
        self._train, self._train_codes = squares[np.ix_(train, train)], codes[train]
        self._test, self._test_codes = squares[np.ix_(held_out, train)], codes[held_out]

    def hits(self, C: float, gamma: float) -> int:
        penalties = np.full(len(self._train), C)
        machines = Machines.fit(self._train, self._train_codes, penalties, gamma, are_squares=True)
        scores = walk_dag(machines.margins(rbf(self._test.take(machines.support, axis=1), gamma)))
        return int(np.sum(scores.argmax(axis=1) == self._test_codes))
