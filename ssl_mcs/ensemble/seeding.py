"""Seeds for whatever in a member the user left unseeded."""

from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator


def seeded_clone(estimator: Any, seed: int) -> Any:
    """Clone a classifier, and seed it, its parts and their cross-validation splitters."""
    # A meta-estimator may show `predict` only once it is fitted, and a wrapper only when asked.
    can_predict = hasattr(type(estimator), "predict") or hasattr(estimator, "predict")
    if isinstance(estimator, type) or not can_predict:
        raise TypeError(f"A member must be a classifier instance. Got {estimator!r}.")
    estimator = clone(estimator)
    _seed(estimator, seed)
    return estimator


def _seed(part: Any, seed: int) -> None:
    if isinstance(part, FrozenEstimator | type):
        return
    if hasattr(part, "get_params"):
        params = part.get_params(deep=False)
        if params.get("random_state", seed) is None:
            part.set_params(random_state=seed)
        _seed(params, seed)
    elif isinstance(part, dict | list | tuple):
        for item in part.values() if isinstance(part, dict) else part:
            _seed(item, seed)
    elif hasattr(part, "split") and getattr(part, "random_state", seed) is None:
        part.random_state = seed
