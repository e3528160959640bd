"""The correction of probabilities where the blank rows have other class shares than the labels."""

import numpy as np
from scipy.stats import rankdata

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.numerics.probabilities import normalize

# The estimate runs away where a class is poorly learnt, so it stops early and leans to even shares.
_STEPS = 20
_EVENNESS = 0.05
# Enough rows for shares to under one percent.
_MOST_ROWS = 5000
# An answer that the model all but ruled out must not decide alone.
_FLOOR = 0.01
# The weights must make the answers about seven times as likely.
_LOG_LIKELIHOOD_RATIO = 2
# In standard deviations: a model that knows nothing passes once in a hundred times.
_LEAST_SCORE = 2.33


def estimate_weights(codes: Ints, proba: Floats) -> Floats:
    """Return each class's share of the blank rows over its share of the labels.

    This is the EM procedure of Saerens, Latinne and Decaestecker (2002). No weight exceeds the
    number of its class's labels.
    """
    sizes = np.bincount(codes, minlength=proba.shape[1]).clip(min=1)
    even = np.full(len(sizes), 1 / len(sizes))
    shares = even
    for _ in range(_STEPS):
        weights: Floats = np.minimum(shares * sizes.sum() / sizes, sizes)
        estimated = reweigh(proba[:_MOST_ROWS], weights).mean(axis=0)
        shares = (1 - _EVENNESS) * estimated + _EVENNESS * even
    return weights


def tells_classes_apart(held_out: Floats, codes: Ints) -> bool:
    """Tell whether probabilities rank the labelled rows better than chance, by a rank-sum test.

    From those of a model that does not, the estimate is noise, and may turn every prediction.
    """
    is_own = codes[:, None] == np.unique(codes)
    ranks = rankdata(held_out[:, np.unique(codes)], axis=0)
    sizes = is_own.sum(axis=0)
    n_wins = (ranks * is_own).sum(axis=0) - sizes * (sizes + 1) / 2
    n_pairs = (sizes * (len(codes) - sizes)).sum()
    variance = 2 * n_pairs * (len(codes) + 1) / 12  # each pair of rows is counted twice
    return bool(n_wins.sum() - n_pairs / 2 > _LEAST_SCORE * np.sqrt(variance))


def is_borne_out(weights: Floats, held_out: Floats, codes: Ints) -> bool:
    """Tell whether the weights make an audit's answers clearly likelier, if there is an audit.

    Rows that were asked about have other class shares too, and yet they need no correction.
    """
    if not len(codes):
        return True
    own = (np.arange(len(codes)), codes)
    ratios = (reweigh(held_out, weights)[own] + _FLOOR) / (held_out[own] + _FLOOR)
    return bool(np.log(ratios).sum() > _LOG_LIKELIHOOD_RATIO)


def reweigh(proba: Floats, weights: Floats) -> Floats:
    """Return probabilities under other class shares, by Bayes' rule."""
    return normalize(proba * weights)
