"""Members given as (name, estimator) pairs, whose parameters a search can reach."""

from collections.abc import Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator


class NamedMembers(BaseEstimator):
    """Makes ``name`` and ``name__parameter`` parameters of an estimator with such `estimators`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters and, if `deep`, the named members and their parameters too."""
        params: dict[str, Any] = super().get_params(deep)
        if not deep:
            return params
        for name, member in self._named_members().items():
            params[name] = member
            if isinstance(member, BaseEstimator):
                params |= {f"{name}__{key}": value for key, value in member.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A member's name replaces that member."""
        if "estimators" in params:
            super().set_params(estimators=params.pop("estimators"))
        replacements = {name: params.pop(name) for name in self._named_members() if name in params}
        if replacements:
            entries = [_replaced(entry, replacements) for entry in self._entries()]
            super().set_params(estimators=entries)
        super().set_params(**params)
        return self

    def _named_members(self) -> dict[str, Any]:
        return dict(filter(_is_pair, self._entries()))

    def _member_names(self) -> list[str | None]:
        """Return each member's name, and refuse names that parameters could not tell apart."""
        names = [entry[0] if _is_pair(entry) else None for entry in self._entries()]
        for name in filter(None, names):
            if names.count(name) > 1 or "__" in name or name in self.get_params(deep=False):
                raise ValueError(
                    f"A member cannot be called {name!r}: names must differ from each other and "
                    "from the parameters, and must not hold '__'."
                )
        return names

    def _entries(self) -> Sequence[Any]:
        entries = getattr(self, "estimators", None)
        return entries if isinstance(entries, list | tuple) else ()


def without_names(entries: Sequence[Any]) -> list[Any]:
    """Return the classifiers of a list that may hold (name, classifier) pairs."""
    return [entry[1] if _is_pair(entry) else entry for entry in entries]


def _replaced(entry: Any, replacements: dict[str, Any]) -> Any:
    if not _is_pair(entry):
        return entry
    name, member = entry
    return name, replacements.get(name, member)


def _is_pair(entry: Any) -> bool:
    return isinstance(entry, list | tuple) and len(entry) == 2 and isinstance(entry[0], str)
