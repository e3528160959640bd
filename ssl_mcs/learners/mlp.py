"""A small multilayer perceptron that goes on learning from round to round."""

import math

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints, blocks
from ssl_mcs.learners.base import Learner, Scaling, compiled, softmax
from ssl_mcs.learners.parameters import Count, Positive, Seed, generator

_BATCH = 200
_PENALTY = 1e-4
_FIRST_PASSES = 10


class WarmMLPClassifier(Learner):
    """One hidden layer of tanh units on standardised features, trained by Adam.

    In a committee, every round after the first goes on from the last round's weights.

    Parameters
    ----------
    hidden : int, default=20
        Hidden units.
    steps : int, default=200
        The least number of updates in the first fit, which also makes at least ten passes.
    warm_passes : int, default=2
        Passes over the rows in each later round.
    learning_rate : float, default=0.01
        Adam's step size.
    random_state : int, RandomState or None, default=None
        Seeds the first weights and the order of the rows.

    Examples
    --------
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], list("aabb")
    >>> WarmMLPClassifier(random_state=0).fit(X, y).predict(X).tolist()
    ['a', 'a', 'b', 'b']
    """

    def __init__(
        self,
        hidden: Count = 20,
        steps: Count = 200,
        warm_passes: Count = 2,
        learning_rate: Positive = 0.01,
        random_state: Seed = None,
    ) -> None:
        self.hidden = hidden
        self.steps = steps
        self.warm_passes = warm_passes
        self.learning_rate = learning_rate
        self.random_state = random_state

    def tune(self, X: Floats, codes: Ints) -> None:
        self.scaling_ = Scaling.of(X)
        self._rng = generator(self.random_state)
        # A layer's last row is its bias.
        shapes = [(X.shape[1] + 1, self.hidden), (self.hidden + 1, codes.max() + 1)]
        self.layers_ = [self._rng.uniform(-1, 1, s) * math.sqrt(6 / sum(s)) for s in shapes]
        self._moments = [np.zeros((2, *shape)) for shape in shapes]
        self.n_steps_ = 0

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        n_batches = math.ceil(len(X) / _BATCH)
        first_passes = max(math.ceil(self.steps / n_batches), _FIRST_PASSES)
        X, counts = self.scaling_(X), counts.astype(np.float64)
        for _ in range(self.warm_passes if self.n_steps_ else first_passes):
            order = self._rng.permutation(len(X))
            for batch in blocks(len(X), math.ceil(len(X) / n_batches)):
                rows = order[batch]
                self._step(X[rows], codes[rows], counts[rows])

    def posterior(self, X: Floats) -> Floats:
        return self._forward(self.scaling_(X))[1]

    def _forward(self, X: Floats) -> tuple[Floats, Floats]:
        first, second = self.layers_
        hidden = X @ first[:-1]
        hidden += first[-1]
        np.tanh(hidden, out=hidden)
        # Classes × rows, because NumPy reduces faster across long rows than along short ones.
        scores = second[:-1].T @ hidden.T
        scores += second[-1, :, None]
        return hidden, softmax(scores.T)

    def _step(self, X: Floats, codes: Ints, counts: Floats) -> None:
        hidden, output_error = self._forward(X)
        output_error[np.arange(len(X)), codes] -= 1
        output_error *= counts[:, None]
        hidden_error = output_error @ self.layers_[1][:-1].T
        hidden_error *= 1 - hidden * hidden
        self.n_steps_ += 1
        rate = self.learning_rate * math.sqrt(1 - 0.999**self.n_steps_) / (1 - 0.9**self.n_steps_)
        size = counts.sum()
        signals = [(X, hidden_error), (hidden, output_error)]
        for layer, moments, (inputs, error) in zip(
            self.layers_, self._moments, signals, strict=True
        ):
            gradient = np.empty_like(layer)
            np.matmul(inputs.T, error, out=gradient[:-1])
            gradient[:-1] += _PENALTY * layer[:-1]
            gradient[-1] = error.sum(axis=0)
            _adam(layer.reshape(-1), moments.reshape(2, -1), gradient.reshape(-1), size, rate)


@compiled
def _adam(weights: Floats, moments: Floats, gradient: Floats, size: float, rate: float) -> None:
    for index in range(len(weights)):
        slope = gradient[index] / size
        moments[0, index] = 0.9 * moments[0, index] + 0.1 * slope
        moments[1, index] = 0.999 * moments[1, index] + 0.001 * slope * slope
        weights[index] -= rate * moments[0, index] / (np.sqrt(moments[1, index]) + 1e-8)
