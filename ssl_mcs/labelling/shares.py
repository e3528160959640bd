"""Whether the blank rows have other class shares than the labelled ones, and the correction."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ssl_mcs.arrays import Floats, Ints

_MOST_EVIDENCE, _LEAST_LABELS = 1000, 5
_STEPS, _EVENNESS = 20, 0.05
_FLOOR, _LOG_LIKELIHOOD_RATIO = 0.01, 2
_CONFIDENCE_GAP, _CONFIDENCE_Z = 0.06, 3.5


class Shift(NamedTuple):
    """The p-value for equal class shares, and the class that speaks most against them."""

    p: float
    code: int
    is_overlabelled: bool


def compare_shares(held_out: Floats, codes: Ints, proba: Floats) -> Shift:
    """Compare the mean probability of each class in the held-out rows and in the blank ones.

    The labelled shares are divided out first, or a class with few labels would not register.
    """
    sizes = np.bincount(codes, minlength=proba.shape[1])
    z = _z_scores(*(reweigh(side, 1 / sizes.clip(min=1)) for side in (held_out, proba)))
    z[sizes < _LEAST_LABELS] = 0
    code = int(np.argmax(np.abs(z) + 1e-6 * z))
    n_tests = 1 if len(z) == 2 else max(1, int(np.sum(sizes >= _LEAST_LABELS)))
    return Shift(float(2 * n_tests * ndtr(-abs(z[code]))), code, bool(z[code] > 0))


def estimate_weights(codes: Ints, proba: Floats) -> Floats:
    """Return each class's share of the blank rows over its share of the labels.

    This is the EM procedure of Saerens, Latinne and Decaestecker (2002). It runs away where a
    class is poorly learnt, so it leans to even shares, and no weight exceeds a class's labels.
    """
    sizes = np.bincount(codes, minlength=proba.shape[1]).clip(min=1)
    shares = even = np.full(len(sizes), 1 / len(sizes))
    some = proba[:: 1 + len(proba) // 5000]
    for _ in range(_STEPS):
        weights: Floats = np.minimum(shares * sizes.sum() / sizes, sizes)
        shares = (1 - _EVENNESS) * reweigh(some, weights).mean(axis=0) + _EVENNESS * even
    return weights


def is_borne_out(weights: Floats, held_out: Floats, codes: Ints) -> bool:
    """Tell whether the weights make an audit's answers clearly likelier, if there is an audit.

    Rows that were asked about have other class shares too, and yet they need no correction.
    """
    own = np.arange(len(codes)), codes
    ratios = (reweigh(held_out, weights)[own] + _FLOOR) / (held_out[own] + _FLOOR)
    return not len(codes) or bool(np.log(ratios).sum() > _LOG_LIKELIHOOD_RATIO)


def reweigh(proba: Floats, weights: Floats) -> Floats:
    """Return probabilities under other class shares, by Bayes' rule."""
    weighted = proba * weights
    return np.asarray(weighted / weighted.sum(axis=1, keepdims=True))


def compare_confidence(held_out: Floats, proba: Floats) -> list[str]:
    """Say if the labelled rows are harder or easier than the blank ones."""
    ours, theirs = held_out.max(axis=1), proba.max(axis=1)
    z = _z_scores(ours[:, None], theirs[:, None])[0]
    if abs(ours.mean() - theirs.mean()) < _CONFIDENCE_GAP or abs(z) < _CONFIDENCE_Z:
        return []
    return [
        f"the labelled rows are {'easier' if z > 0 else 'harder'} to classify than the blank ones"
    ]


def _z_scores(first: Floats, second: Floats) -> Floats:
    """Compare means. Evidence is capped, since the folds' models differ a little from the whole."""
    error = np.sqrt(1 / min(len(first), _MOST_EVIDENCE) + 1 / len(second))
    spread = np.vstack([first, second]).std(axis=0) + 1e-9
    return np.asarray((first.mean(axis=0) - second.mean(axis=0)) / (spread * error))
