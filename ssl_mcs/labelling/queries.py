"""The rows that a person is asked to label: those that teach the most, and an audit."""

import warnings

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.labelling.analysis import Analysis
from ssl_mcs.numerics.neighbors.shortlists import nearest

# Among this many close calls for each row that is wanted, the most varied are taken.
_CANDIDATES_EACH = 3
# Where the labels miss a part of the table, the model does not know that it is in doubt.
_GAP_DOUBT = 0.75
# Points that agree to so many decimals are copies, apart from rounding.
_DECIMALS = 6
# So that distance still decides among rows of which the model is certain.
_LEAST_DOUBT = 1e-9
# This part of an audit's chances is spread evenly, since the model may be sure and wrong.
_EVEN_PART = 0.5
# These bound the time of clustering. The rows are in a random order, so the first are a sample.
_MOST_CLUSTERED = 10_000
_MOST_KNOWN = 500


def doubts(analysis: Analysis) -> Floats:
    """Return how much each row's label would teach: one less the margin of its likeliest class."""
    runner_up, best = np.partition(analysis.proba, -2)[:, -2:].T
    doubt: Floats = 1 - (best - runner_up)
    if analysis.unfamiliar.has_gap:
        unfamiliar = analysis.unfamiliar.rows
        doubt[unfamiliar] = doubt[unfamiliar].clip(min=_GAP_DOUBT)
    return doubt


def choose_varied(n_rows: int, candidates: Ints, utilities: Floats, points: Floats) -> Ints:
    """Among the candidates of most use, take rows that lie far from those taken already."""
    if not n_rows:
        return candidates[:0]
    ranked = candidates[np.argsort(-utilities[candidates], kind="stable")]
    # A row's copies would teach nothing more, so they come last.
    _, firsts = np.unique(points[ranked].round(_DECIMALS), axis=0, return_index=True)
    if len(firsts) <= n_rows:
        is_copy = ~np.isin(np.arange(len(ranked)), firsts)
        return ranked[np.argsort(is_copy, kind="stable")[:n_rows]]
    best = ranked[np.sort(firsts)[: _CANDIDATES_EACH * n_rows]]
    places = points[best]
    chosen = [0]
    distances = np.full(len(best), np.inf)
    while len(chosen) < n_rows:
        distances = np.minimum(distances, np.linalg.norm(places - places[chosen[-1]], axis=1))
        # The cap keeps outliers from winning by distance alone.
        novelty = distances.clip(max=np.median(distances[distances > 0]))
        chosen.append(int(np.argmax((utilities[best] + _LEAST_DOUBT) * novelty)))
    return best[chosen]


def choose_typical(
    n_rows: int, candidates: Ints, known: Ints, points: Floats, rng: np.random.Generator
) -> Ints:
    """Take the row at the centre of each of the clusters that have no `known` row.

    That is much like TypiClust (Hacohen, Dekel and Weinshall 2022), but a cluster is worth how much
    nearer its rows are to its centre than to a known row.
    """
    from sklearn.cluster import KMeans

    if not n_rows or n_rows >= len(candidates):
        return candidates[:n_rows]
    pool = candidates[: max(_MOST_CLUSTERED, 2 * n_rows)]
    known = known[:_MOST_CLUSTERED]
    n_clusters = min(n_rows + min(len(known), _MOST_KNOWN), len(pool))
    model = KMeans(n_clusters, random_state=int(rng.integers(2**31)))
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # of too many copies
        clusters = model.fit_predict(points[pool])
    distances = np.linalg.norm(points[pool] - model.cluster_centers_[clusters], axis=1)
    places = pd.Series(distances).groupby(clusters).rank(method="first").to_numpy()
    gains, is_covered = np.ones(len(pool)), np.zeros(len(pool), bool)
    if len(known):
        is_covered = np.isin(clusters, nearest(points[known], model.cluster_centers_, 1)[1])
        gains = nearest(points[pool], points[known], 1)[0][:, 0] - distances
    by_cluster = np.bincount(clusters, gains)
    return pool[np.lexsort((clusters, -by_cluster[clusters], is_covered, places))[:n_rows]]


def choose_likeliest(
    n_rows: int, candidates: Ints, analysis: Analysis, code: int, points: Floats
) -> Ints:
    """Take the likeliest rows of a class or, while it is the only one, the nearest to its rows.

    A handful of finds can mislead a method's weights, so a linear ranking has as much say.
    """
    from sklearn.linear_model import RidgeClassifier

    rows = analysis.rows
    known = points[rows.is_labelled]
    if not n_rows or not len(candidates):
        return candidates[:0]
    if not rows.can_learn:
        places = nearest(points[candidates], known, 1)[0][:, 0]
    else:
        linear = RidgeClassifier(class_weight="balanced")
        linear.fit(known, rows.codes[rows.is_labelled] == code)
        scores = (analysis.proba[candidates, code], linear.decision_function(points[candidates]))
        places = np.prod([rankdata(-score) for score in scores], axis=0)
    return candidates[np.argsort(places, kind="stable")[:n_rows]]


def draw_evenly(n_rows: int, candidates: Ints, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Draw a plain random sample. Return each row's chance too."""
    drawn = rng.permutation(candidates)[:n_rows]
    return drawn, np.full(len(drawn), len(drawn) / max(len(candidates), 1))


def draw_audit(
    n_rows: int, candidates: Ints, confidence: Floats, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Draw rows, the more often the less certain their outcome is. Return each one's chance too."""
    if n_rows >= len(candidates):
        return candidates, np.ones(len(candidates))
    if not n_rows:
        return candidates[:0], np.zeros(0)
    # In the order of confidence, evenly spaced draws cover its whole range.
    ranked = candidates[np.argsort(confidence[candidates], kind="stable")]
    spreads = np.sqrt(confidence[ranked] * (1 - confidence[ranked]).clip(min=0))
    sizes = _EVEN_PART * (spreads.mean() or 1) + (1 - _EVEN_PART) * spreads
    chances = _chances(sizes, n_rows)
    drawn = np.searchsorted(chances.cumsum(), rng.random() + np.arange(n_rows), "right")
    drawn = np.unique(drawn.clip(max=len(ranked) - 1))
    return ranked[drawn], chances[drawn]


def _chances(sizes: Floats, n_rows: int) -> Floats:
    """Return chances that sum to the number of rows, in proportion to the sizes but at most one."""
    is_certain = np.zeros(len(sizes), bool)
    while True:
        scale = (n_rows - is_certain.sum()) / sizes[~is_certain].sum()
        chances: Floats = np.where(is_certain, 1, scale * sizes)
        if (chances <= 1).all():
            return chances
        is_certain |= chances > 1
