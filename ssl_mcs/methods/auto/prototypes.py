"""A row that stands for each class before any label, such as the vector of the class's name.

Prototypes are classes × columns, with NaN in the columns and the classes of which they say nothing.
"""

from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.preprocessing import normalize

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.learners.base import Learner
from ssl_mcs.numerics.means import class_means
from ssl_mcs.numerics.probabilities import softmax

# In standard deviations. Codes pass for names in one table of twenty, and then only where they
# point the right way.
_LEAST_SCORE = 1.64
_WORTH_IN_LABELS = 2  # a name lacks the stray words of a real text
_SHARPNESS = 20  # the usual factor from the cosines of embeddings to log probabilities


class NearestPrototype(Learner):
    """The cosine to each class's mean direction from `center`, in the prototypes' columns.

    A prototype that the labels bear out joins its class's mean. If none is, it has no opinion.
    """

    def __init__(self, prototypes: Any = None, center: Any = None) -> None:
        self.prototypes = prototypes
        self.center = center

    def learn(self, X: Floats, codes: Ints, counts: Array) -> None:
        self.columns_ = _columns(self.prototypes)
        sums = class_means(self._directions(X), codes, counts) * np.bincount(codes, counts)[:, None]
        classes = borne_out(self.prototypes, X, codes)
        sums[classes] += _WORTH_IN_LABELS * self._directions(self.prototypes)[classes]
        self.slopes_ = normalize(sums).T * (_SHARPNESS if len(classes) else 0)

    def posterior(self, X: Floats) -> Floats:
        return softmax(self._directions(X) @ self.slopes_)

    def _directions(self, X: Floats) -> Floats:
        return np.asarray(normalize(np.nan_to_num((X - self.center)[:, self.columns_])))


def borne_out(prototypes: Floats, X: Array, codes: Ints) -> Ints:
    """Return the classes whose labelled rows are more like their prototypes than others' rows are.

    That is none, unless the prototypes fit their own classes better than they would if shuffled.
    Two classes can never show that.
    """
    columns = _columns(prototypes)
    prototypes, X = prototypes[:, columns], X[:, columns]
    classes = np.flatnonzero(~np.isnan(prototypes).any(axis=1))
    center = X.mean(axis=0)
    likeness = normalize(X - center) @ (prototypes[classes] - center).T
    places = rankdata(likeness, axis=0) / (len(X) + 1) - 0.5
    # A class's rows lie together, and so rise or fall together. So each class is one trial.
    leads = class_means(places, codes, np.ones(len(X), np.intp))
    own_leads = leads[classes, np.arange(len(classes))]
    spread = np.sqrt(leads.var(axis=0).sum())
    is_meaningful = own_leads.sum() - leads.mean(axis=0).sum() > _LEAST_SCORE * spread
    return np.asarray(classes[(own_leads > 0) & is_meaningful])


def _columns(prototypes: Floats) -> Ints:
    return np.flatnonzero(~np.isnan(prototypes).all(axis=0))
