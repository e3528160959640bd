"""The least confidence at which a share of the suggestions is right."""

import numpy as np
from scipy.special import expit, log_expit, logit

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.labelling.neighbours import sample

_RISK, _DRAWS, _CURVES, _MOST_JUDGED, _MOST_STEPS = 0.02, 4000, 400, 800, 500
_MARGIN = 0.9  # aim at this share of the errors allowed, since no curve is exact
_OFFSET_SPREAD, _SLOPE_SPREAD = 1.0, 0.5


def find_threshold(
    held_out: Floats,
    is_right: Array,
    confidence: Floats,
    precision: float,
    rng: np.random.Generator,
) -> float:
    """Return the lowest threshold on `confidence` that meets the precision with little risk.

    The chance of being right is a logistic curve in the confidence. Curves are drawn from what
    the `held_out` rows leave plausible, and each is played out on the rows to be filled. The
    threshold is infinite if none will do.
    """
    if not len(held_out) or not len(confidence):
        return np.inf
    few = sample(np.arange(len(held_out)), _MOST_JUDGED, rng)
    offsets = rng.normal(0, _OFFSET_SPREAD, (_DRAWS, 1))
    slopes = rng.lognormal(0, _SLOPE_SPREAD, (_DRAWS, 1))
    signs = np.where(is_right[few], 1, -1)
    fits = log_expit(signs * (offsets + slopes * _log_odds(held_out[few]))).sum(axis=1)
    weights = np.exp(fits - fits.max())
    curves = rng.choice(_DRAWS, _CURVES, p=weights / weights.sum())
    steps = np.unique(np.quantile(confidence, np.linspace(0, 1, _MOST_STEPS), method="lower"))
    sizes = np.bincount(np.searchsorted(steps, confidence, "right") - 1)[::-1]
    hits = rng.binomial(sizes, expit(offsets[curves] + slopes[curves] * _log_odds(steps[::-1])))
    is_met = hits.cumsum(axis=1) >= (1 - _MARGIN * (1 - precision)) * sizes.cumsum()
    return float(steps[::-1][is_met.mean(axis=0) >= 1 - _RISK].min(initial=np.inf))


def _log_odds(confidence: Floats) -> Floats:
    return np.asarray(logit(confidence.clip(0.001, 0.999)))
