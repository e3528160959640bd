"""A small multilayer perceptron, which can go on learning from round to round."""

import math
from typing import Literal

import numpy as np
from scipy.special import log_expit

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner, Scaling
from ssl_mcs.learners.parameters import Count, Positive, Seed, draw_seed, generator
from ssl_mcs.numerics.compilation import compiled, exp
from ssl_mcs.numerics.probabilities import softmax

_PENALTY = 1e-4
_FIRST_PASSES = 10
_LOW_TARGET, _HIGH_TARGET = 0.1, 0.9


class WarmMLPClassifier(Learner):
    """One hidden layer of tanh units, trained by Adam.

    Parameters
    ----------
    hidden : int, default=20
        Hidden units.
    steps : int, default=200
        The number of updates in a fit from new weights. With `warm_start`, that fit is made of
        whole passes over the rows, and of at least ten.
    warm_passes : int, default=2
        With `warm_start`, the passes over the rows in each later round.
    learning_rate : float, default=0.01
        Adam's step size.
    random_state : int, RandomState or None, default=None
        Seeds the first weights and the order of the rows.
    warm_start : bool, default=True
        In a committee, go on from the last round's weights. Otherwise every fit starts afresh.
    outputs : {"softmax", "sigmoid"}, default="softmax"
        Softmax outputs are fitted by cross-entropy. Sigmoid outputs are fitted to 0.1 and 0.9 by
        squared error, and then normalised.
    scaling : {"standard", "range"}, default="standard"
        Each centred feature is divided by its standard deviation, or by half its range.
    batch_size : int, default=200
        The most rows in an update.

    Attributes
    ----------
    layers_ : list of ndarray
        The weights of the two layers. The last row of each is its bias.
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.

    References
    ----------
    D. P. Kingma and J. Ba (2015). Adam: a method for stochastic optimization. 3rd International
    Conference on Learning Representations.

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
        *,
        warm_start: bool = True,
        outputs: Literal["softmax", "sigmoid"] = "softmax",
        scaling: Literal["standard", "range"] = "standard",
        batch_size: Count = 200,
    ) -> None:
        self.hidden = hidden
        self.steps = steps
        self.warm_passes = warm_passes
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.warm_start = warm_start
        self.outputs = outputs
        self.scaling = scaling
        self.batch_size = batch_size

    def tune(self, X: Floats, codes: Ints) -> None:
        self._seed = draw_seed(self.random_state)
        self._start(X, codes, np.ones(len(X)))

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        if self.warm_start:
            weights, (order, ends) = counts.astype(np.float64), self._passes(len(X))
        else:
            self._start(X, codes, counts)
            copies = np.ceil(counts).astype(np.intp)
            weights, (order, ends) = counts / copies, self._steps(copies)
        inputs = np.column_stack([self.scaling_(X), np.ones(len(X))])
        steps = self.n_steps_ + 1 + np.arange(len(ends))
        rates = self.learning_rate * np.sqrt(1 - 0.999**steps) / (1 - 0.9**steps)
        is_sigmoid = self.outputs == "sigmoid"
        _train(
            tuple(self.layers_),
            tuple(self._moments),
            inputs,
            codes,
            weights,
            order,
            ends,
            rates,
            is_sigmoid,
        )
        self.n_steps_ += len(ends)

    def posterior(self, X: Floats) -> Floats:
        first, second = self.layers_
        hidden = self.scaling_(X) @ first[:-1]
        hidden += first[-1]
        _tanh(hidden.reshape(-1))
        # Classes × rows, because NumPy reduces faster across long rows than along short ones.
        scores = second[:-1].T @ hidden.T
        scores += second[-1, :, None]
        return softmax(scores.T if self.outputs == "softmax" else log_expit(scores.T))

    def _start(self, X: Floats, codes: Ints, counts: Array) -> None:
        self.scaling_ = Scaling.of(X) if self.scaling == "standard" else Scaling.range(X, counts)
        self._rng = generator(self._seed)
        shapes = [(X.shape[1] + 1, self.hidden), (self.hidden + 1, int(codes.max()) + 1)]
        self.layers_ = [self._rng.uniform(-1, 1, s) * math.sqrt(6 / sum(s)) for s in shapes]
        self._moments = [np.zeros((2, *shape)) for shape in shapes]
        self.n_steps_ = 0

    def _passes(self, n_rows: int) -> tuple[Ints, Ints]:
        """Return the rows of whole passes, and where each batch ends."""
        n_batches = math.ceil(n_rows / self.batch_size)
        first_passes = max(math.ceil(self.steps / n_batches), _FIRST_PASSES)
        n_passes = self.warm_passes if self.n_steps_ else first_passes
        size = math.ceil(n_rows / n_batches)
        ends = np.minimum(np.arange(size, n_rows + size, size), n_rows)
        order = np.concatenate([self._rng.permutation(n_rows) for _ in range(n_passes)])
        return order, (ends + n_rows * np.arange(n_passes)[:, None]).ravel()

    def _steps(self, copies: Ints) -> tuple[Ints, Ints]:
        """Return the rows of `steps` full batches, going round one random order, and their ends."""
        rows = self._rng.permutation(np.repeat(np.arange(len(copies)), copies))
        size = min(self.batch_size, len(rows))
        return np.resize(rows, size * self.steps), size * np.arange(1, self.steps + 1)


@compiled
def _train(
    layers: tuple[Floats, ...],
    moments: tuple[Floats, ...],
    inputs: Floats,
    codes: Ints,
    weights: Floats,
    order: Ints,
    ends: Ints,
    rates: Floats,
    is_sigmoid: bool,
) -> None:
    """Take an Adam step for each batch of `order`. The inputs' last column is one."""
    first, second = layers
    room = np.empty((ends[0], inputs.shape[1]))
    first_slopes, second_slopes = np.empty_like(first), np.empty_like(second)
    for step in range(len(ends)):
        rows = order[ends[step - 1] if step else 0 : ends[step]]
        batch = room[: len(rows)]
        for place in range(len(rows)):
            source, target = inputs[rows[place]], batch[place]
            for column in range(len(source)):
                target[column] = source[column]
        # Units × rows, so that the loops below run along long lines.
        hidden = np.ones((len(second), len(rows)))
        np.dot(first.T, batch.T, hidden[:-1])
        _tanh(hidden[:-1].reshape(-1))
        errors, shares = np.dot(second.T, hidden), weights[rows]
        _output_errors(errors, codes[rows], shares, is_sigmoid)
        hidden_errors = np.dot(second[:-1], errors)
        flat, activations = hidden_errors.reshape(-1), hidden.reshape(-1)
        for index in range(len(flat)):
            flat[index] *= 1 - activations[index] * activations[index]
        np.dot(batch.T, hidden_errors.T, first_slopes)
        np.dot(hidden, errors.T, second_slopes)
        _adam(first, moments[0], first_slopes, shares.sum(), rates[step])
        _adam(second, moments[1], second_slopes, shares.sum(), rates[step])


@compiled
def _tanh(values: Floats) -> None:
    for index in range(len(values)):
        values[index] = 1 - 2 / (exp(2 * values[index]) + 1)


@compiled
def _output_errors(scores: Floats, codes: Ints, weights: Floats, is_sigmoid: bool) -> None:
    """Turn classes × rows scores into the loss's slopes, in place."""
    if is_sigmoid:
        for code in range(len(scores)):
            line = scores[code]
            for row in range(len(line)):
                output = 1 / (1 + exp(-line[row]))
                target = _HIGH_TARGET if codes[row] == code else _LOW_TARGET
                line[row] = weights[row] * (output - target) * output * (1 - output)
        return
    top, total = scores[0].copy(), np.zeros(len(codes))
    for code in range(len(scores)):
        for row in range(len(top)):
            top[row] = max(top[row], scores[code, row])
    for code in range(len(scores)):
        line = scores[code]
        for row in range(len(line)):
            line[row] = exp(line[row] - top[row])
            total[row] += line[row]
    for code in range(len(scores)):
        line = scores[code]
        for row in range(len(line)):
            line[row] = weights[row] * (line[row] / total[row] - (codes[row] == code))


@compiled
def _adam(layer: Floats, moments: Floats, slopes: Floats, size: float, rate: float) -> None:
    weights, gradient = layer.reshape(-1), slopes.reshape(-1)
    means, squares = moments[0].reshape(-1), moments[1].reshape(-1)
    for index in range(len(weights) - layer.shape[1]):  # the bias has no penalty
        gradient[index] += _PENALTY * weights[index]
    for index in range(len(weights)):
        slope = gradient[index] * (1 / size)
        means[index] = 0.9 * means[index] + 0.1 * slope
        squares[index] = 0.999 * squares[index] + 0.001 * slope * slope
        weights[index] -= rate * means[index] / (np.sqrt(squares[index]) + 1e-8)
