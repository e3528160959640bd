"""The perceptron, with a random start and a graded confidence."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner, Scaling
from ssl_mcs.learners.parameters import Count, Positive, Seed, draw_seed, generator
from ssl_mcs.learners.sigmoid import maximum_likelihood, one_against_rest, sigmoid_probabilities
from ssl_mcs.numerics.compilation import compiled
from ssl_mcs.numerics.probabilities import normalize

_BATCH_START, _BATCH_RATE = 0.01, 0.1
_LEAST_SHARPNESS = 0.1


class PerceptronClassifier(Learner):
    """A perceptron from a random start, one against the rest for many classes.

    Its confidence is the sigmoid of its scaled margin.

    Parameters
    ----------
    passes : int, default=20
        The most passes over the rows.
    sharpness : float or "fitted", default=4.0
        The factor on the margin, in units of its spread on the training rows. A larger one gives
        the perceptron more say in a soft rule. "fitted" maximises the likelihood of those rows.
    random_state : int, RandomState or None, default=None
        Seeds the start and the order of the rows.
    updates : {"averaged", "batch"}, default="averaged"
        "averaged" visits centred rows one by one, and averages the weights over all steps, which
        steadies them where the classes overlap. "batch" starts from small weights, corrects for
        all wrong rows at once, on the features as they are, and keeps the last weights.
    floor : float, default=0
        The least probability of a class, which limits its veto under the product rule.

    Attributes
    ----------
    weights_ : ndarray of shape (n_features + 1, n_classes), or one column for two classes
        The scaled weights. The last row is the bias.
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.

    References
    ----------
    F. Rosenblatt (1958). The perceptron: a probabilistic model for information storage and
    organization in the brain. Psychological Review 65(6), 386-408.

    Examples
    --------
    >>> model = PerceptronClassifier(random_state=0).fit([[0], [1], [5], [6]], list("aabb"))
    >>> model.predict([[0], [7]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        passes: Count = 20,
        sharpness: Positive | Literal["fitted"] = 4.0,
        random_state: Seed = None,
        *,
        updates: Literal["averaged", "batch"] = "averaged",
        floor: Annotated[float, Field(ge=0, lt=0.5)] = 0.0,
    ) -> None:
        self.passes = passes
        self.sharpness = sharpness
        self.random_state = random_state
        self.updates = updates
        self.floor = floor

    def tune(self, X: Floats, codes: Ints) -> None:
        # One factor for all features keeps their relative sizes, and the bias in proportion.
        raw = Scaling(np.zeros(X.shape[1]), np.ones(X.shape[1]))
        self.scaling_ = Scaling.common(X) if self.updates == "averaged" else raw
        self._seed = draw_seed(self.random_state)
        self._rng = generator(self._seed)

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        inputs = np.column_stack([self.scaling_(X), np.ones(len(X))])
        counts, signs = counts.astype(np.float64), one_against_rest(codes)
        train = self._averaged if self.updates == "averaged" else self._batch
        weights = np.column_stack(train(inputs, signs * counts))
        weights /= (inputs @ weights).std() or 1.0
        if self.sharpness != "fitted":
            self.weights_ = weights * self.sharpness
            return
        margins = (inputs @ weights).T * signs
        factors = [maximum_likelihood(own[:, None], counts)[0] for own in margins]
        self.weights_ = weights * np.maximum(factors, _LEAST_SHARPNESS)

    def posterior(self, X: Floats) -> Floats:
        proba = sigmoid_probabilities(self.scaling_(X) @ self.weights_[:-1] + self.weights_[-1])
        return normalize(np.maximum(proba, self.floor))

    def _averaged(self, inputs: Floats, steps: Floats) -> list[Floats]:
        order = self._rng.permutation(len(inputs))
        starts = self._rng.standard_normal((len(steps), inputs.shape[1]))
        return [
            average_weights(start, inputs[order], own[order], self.passes)
            for start, own in zip(starts, steps, strict=True)
        ]

    def _batch(self, inputs: Floats, steps: Floats) -> list[Floats]:
        shape = (len(steps), inputs.shape[1])
        starts = generator(self._seed).uniform(-_BATCH_START, _BATCH_START, shape)
        return [
            batch_weights(start, inputs, _BATCH_RATE * own, self.passes)
            for start, own in zip(starts, steps, strict=True)
        ]


@compiled
def batch_weights(start: Floats, inputs: Floats, steps: Floats, n_passes: int) -> Floats:
    """Add all wrong rows at once, until none is wrong. A step's sign is its row's class."""
    weights = start.copy()
    for _ in range(n_passes):
        last, n_wrong = weights.copy(), 0
        for row in range(len(inputs)):
            margin = 0.0
            for column in range(len(weights)):
                margin += last[column] * inputs[row, column]
            if margin * steps[row] <= 0:
                n_wrong += 1
                for column in range(len(weights)):
                    weights[column] += steps[row] * inputs[row, column]
        if not n_wrong:
            break
    return weights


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
