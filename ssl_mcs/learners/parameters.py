"""Validation of an estimator's parameters against its constructor's annotations."""

from functools import cache
from typing import Annotated, Any, get_type_hints

import numpy as np
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from sklearn.utils import check_random_state

Count = Annotated[int, Field(ge=1)]
Folds = Annotated[int, Field(ge=2)]
Rounds = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Share = Annotated[float, Field(gt=0, le=1)]
Jobs = int | None
Seed = Annotated[int, Field(ge=0, lt=2**32)] | np.random.RandomState | None


class ParameterError(ValueError, TypeError):
    """An invalid parameter. Like scikit-learn's, it is both kinds of error."""


def check_parameters(estimator: Any) -> None:
    """Raise `ParameterError` unless each parameter fits its annotation."""
    for name, adapter in _adapters(type(estimator).__init__).items():
        value = getattr(estimator, name)
        try:
            adapter.validate_python(_plain(value))
        except ValidationError as error:
            causes = dict.fromkeys(
                e["msg"].removeprefix("Input should be ") for e in error.errors()
            )
            raise ParameterError(
                f"The {name!r} parameter of {type(estimator).__name__} must be "
                f"{' or '.join(causes)}. Got {value!r} instead."
            ) from None


def generator(random_state: Seed) -> np.random.Generator:
    """Turn scikit-learn's `random_state` into a generator."""
    return np.random.default_rng(draw_seed(random_state))


def draw_seed(random_state: Seed) -> int:
    """Turn scikit-learn's `random_state` into a number."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


@cache
def _adapters(constructor: Any) -> dict[str, TypeAdapter[Any]]:
    config = ConfigDict(strict=True, arbitrary_types_allowed=True)
    hints = get_type_hints(constructor, include_extras=True)
    return {
        name: TypeAdapter(hint, config=config)
        for name, hint in hints.items()
        if name != "return" and hint is not Any
    }


def _plain(value: Any) -> Any:
    """Unwrap the NumPy scalars that a parameter grid holds."""
    return value.item() if isinstance(value, np.generic) else value
