"""The rows that the user is asked to label."""

import numpy as np

from ssl_mcs.arrays import Floats, Ints
from ssl_mcs.labelling.findings import Findings

_AUDIT_SHARE, _CANDIDATES_EACH, _GAP_DOUBT = 0.25, 3, 0.75


def choose_rows(
    n_rows: int, findings: Findings, points: Floats, blank: Ints, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Return the rows that would teach the most, and an audit drawn from the other blank rows."""
    n_rows = min(n_rows, len(blank))
    n_audit = int(np.ceil(_AUDIT_SHARE * n_rows)) if n_rows > 1 else 0
    instructive = blank[:0]
    if n_rows:
        instructive = _instructive(n_rows - n_audit, findings, points, rng.permutation(blank))
    return instructive, rng.permutation(np.setdiff1d(blank, instructive))[:n_audit]


def _instructive(n_rows: int, findings: Findings, points: Floats, blank: Ints) -> Ints:
    """Among the closest calls, take rows that lie far from those taken already."""
    runner_up, best = np.partition(findings.proba[blank], -2)[:, -2:].T
    # Where the labels miss a part of the table, the model does not know that it is in doubt.
    doubt = np.where(findings.has_gap & findings.is_unfamiliar[blank], _GAP_DOUBT, 0)
    doubt = np.maximum(doubt, 1 - (best - runner_up))
    ranked = np.argsort(-doubt, kind="stable")
    # A row's copies would teach nothing more, so they come last.
    firsts = np.unique(points[blank[ranked]].round(6), axis=0, return_index=True)[1]
    if len(firsts) < n_rows:
        is_copy = ~np.isin(np.arange(len(blank)), firsts)
        return blank[ranked[np.argsort(is_copy, kind="stable")[:n_rows]]]
    candidates = ranked[np.sort(firsts)[: _CANDIDATES_EACH * n_rows]]
    places, doubt = points[blank[candidates]], doubt[candidates] + 1e-9
    chosen, distances = [0], np.full(len(candidates), np.inf)
    while len(chosen) < n_rows:
        distances = np.minimum(distances, np.linalg.norm(places - places[chosen[-1]], axis=1))
        # The cap keeps outliers from winning by distance alone.
        novelty = distances.clip(max=np.median(distances[distances > 0]))
        chosen.append(int(np.argmax(doubt * novelty)))
    return blank[candidates[chosen]]
