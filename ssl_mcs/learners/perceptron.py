"""The perceptron, with a random start and a graded confidence."""

import numpy as np
from scipy.special import log_expit

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner, Scaling, compiled, softmax
from ssl_mcs.learners.parameters import Count, Positive, Seed, generator


class PerceptronClassifier(Learner):
    """An averaged perceptron on centred features, one against the rest for many classes.

    The weights start at random and are averaged over all steps, which steadies them where the
    classes overlap. Confidence is the sigmoid of the margin, in units of its spread on the
    training rows.

    Parameters
    ----------
    passes : int, default=20
        Passes over the rows, which are visited in one random order.
    sharpness : float, default=4.0
        A factor on the scaled margin. A larger one gives the perceptron more say in a soft rule.
    random_state : int, RandomState or None, default=None
        Seeds the start and the order.

    Examples
    --------
    >>> model = PerceptronClassifier(random_state=0).fit([[0], [1], [5], [6]], list("aabb"))
    >>> model.predict([[0], [7]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self, passes: Count = 20, sharpness: Positive = 4.0, random_state: Seed = None
    ) -> None:
        self.passes = passes
        self.sharpness = sharpness
        self.random_state = random_state

    def tune(self, X: Floats, codes: Ints) -> None:
        # One factor for all features keeps their relative sizes, and the bias in proportion.
        self.scaling_ = Scaling.common(X)
        self._rng = generator(self.random_state)

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        order = self._rng.permutation(len(X))
        inputs = np.column_stack([self.scaling_(X[order]), np.ones(len(X))])
        codes, counts = codes[order], counts[order].astype(np.float64)
        positives = [1] if codes.max() == 1 else range(codes.max() + 1)
        weights = np.column_stack(
            [
                average_weights(
                    self._rng.standard_normal((inputs.shape[1],)),
                    inputs,
                    np.where(codes == code, counts, -counts),
                    self.passes,
                )
                for code in positives
            ]
        )
        self.weights_ = weights * self.sharpness / ((inputs @ weights).std() or 1.0)

    def posterior(self, X: Floats) -> Floats:
        margins = self.scaling_(X) @ self.weights_[:-1] + self.weights_[-1]
        if margins.shape[1] == 1:
            margins = np.column_stack([-margins, margins])
        return softmax(log_expit(margins))


@compiled
def average_weights(start: Floats, inputs: Floats, steps: Floats, n_passes: int) -> Floats:
    """Run the perceptron rule and average its weights. A step's sign is its row's class."""
    weights, average = start.copy(), start.copy()
    remaining = total = n_passes * len(inputs)
    for _ in range(n_passes):
        for row in range(len(inputs)):
            margin = 0.0
            for column in range(len(weights)):
                margin += weights[column] * inputs[row, column]
            if margin * steps[row] <= 0:
                share = steps[row] * remaining / total
                for column in range(len(weights)):
                    weights[column] += steps[row] * inputs[row, column]
                    average[column] += share * inputs[row, column]
            remaining -= 1
    return average
