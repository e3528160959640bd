"""The rows that a person is asked to label: those that teach the most, and an audit."""

import numpy as np

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.labelling.analysis import Analysis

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
