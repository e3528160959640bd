"""The transformer from a table to numbers."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.encoding.column_encoders import fit_encoder
from ssl_mcs.errors import InputError, listing
from ssl_mcs.learners.parameters import check_parameters
from ssl_mcs.tables.columns.reader import Feature
from ssl_mcs.tables.formats.frames import as_frame, read_frame, read_frame_like
from ssl_mcs.tables.options import Kind, TableOptions

_MOST_COLUMNS, _MOST_CELLS, _LEAST_ROOM = 2000, 20_000_000, 3


class TableEncoder(TransformerMixin, BaseEstimator):
    """Turn a table of numbers, booleans, dates, categories and texts into finite numbers.

    Cells are read as ``ssl-mcs label`` reads them, so ``"1,5 kg"`` is a number and ``"3 May 2024"``
    a date. Empty columns and identifiers are left out. A later table is treated as the first was.

    - A number or a boolean is one column. A gap gets the median, and a flag.
    - A date is a count of days, with its weekday and its hour.
    - Up to 50 categories get an indicator each. One that was not seen in `fit` has none set.
    - A text, or one of more categories, is a vector of length one with up to 100 entries: the main
      directions of the TF-IDF of its words and character n-grams. Rescaling such entries one by
      one harms them, so put no scaler after this step.

    Where categories and texts would fill more than 2,000 columns or 20 million cells, those that
    need the most get shorter vectors.

    Parameters
    ----------
    columns : dict, default=None
        The kinds of some columns, by name: "numeric", "boolean", "date", "date-dmy", "date-mdy",
        "categorical" or "text". Such a column is never left out, and a cell that does not fit its
        kind is a gap. The other columns' kinds are inferred, and such a cell is an error.
    decimal : {".", ","}, default=None
        The decimal mark of numbers that are written as text, where they do not show it.
    standardise : bool, default=True
        Give numbers and dates a mean of zero and a variance of one. A few values that lie 50 times
        as far out as all others, as fill values do, are clipped first.
    text_model : str, default=None
        A sentence model, by its name on the Hugging Face Hub or its folder, whose embeddings join
        each text's vector. It needs the extra ``text``. Without one, nothing is downloaded.

    Attributes
    ----------
    kinds_ : dict
        Each input column's kind, by name; or "empty" or "identifier" if it is left out.
    origins_ : ndarray of shape (n_features_out,)
        For each output column, the position of the input column that it comes from.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if they all had one.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"weight": ["1.5 kg", "2.5 kg", "4 kg", None], "size": list("SMLM")})
    >>> TableEncoder(standardise=False).set_output(transform="pandas").fit_transform(table)
       weight  weight_missing  size_M  size_S  size_L
    0     1.5             0.0     0.0     1.0     0.0
    1     2.5             0.0     1.0     0.0     0.0
    2     4.0             0.0     0.0     0.0     1.0
    3     2.5             1.0     1.0     0.0     0.0
    """

    def __init__(
        self,
        *,
        columns: dict[str | int, Kind] | None = None,
        decimal: Literal[".", ","] | None = None,
        standardise: bool = True,
        text_model: str | None = None,
    ) -> None:
        self.columns = columns
        self.decimal = decimal
        self.standardise = standardise
        self.text_model = text_model

    def fit(self, X: Any, y: Any = None) -> Self:
        """Infer the columns' kinds, and learn their medians, scales, categories and words.

        Parameters
        ----------
        X : data frame or array of shape (n_samples, n_features)
            The table, with its unlabelled rows too.
        y : None
            Not used.

        Returns
        -------
        self : object
            The fitted encoder.
        """
        return self.fit_features(self._read_first(X))

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Do as `fit` and then `transform`, but read the table once."""
        features = self._read_first(X)
        return self.fit_features(features).transform_features(features)

    def transform(self, X: Any) -> Floats:
        """Return a table as numbers.

        Parameters
        ----------
        X : data frame or array of shape (n_samples, n_features)
            A table with the columns seen in `fit`.

        Returns
        -------
        X_out : ndarray of shape (n_samples, n_features_out)
            Finite numbers.
        """
        check_is_fitted(self)
        frame = as_frame(X)
        validate_data(self, frame, skip_check_array=True, reset=False)
        return self.transform_features(read_frame_like(frame, self._layout, self._options()))

    def fit_features(self, features: Sequence[Feature]) -> Self:
        """Do as `fit`, for columns that `ssl_mcs.tables.columns.reader` has read already."""
        used = {place: f for place, f in enumerate(features) if f.values is not None}
        if not used:
            reasons = listing(f"{feature.name} ({feature.kind})" for feature in features)
            raise InputError(f"The table has no column to learn from. Left out: {reasons}.")
        room = _room(list(used.values()))
        self._encoders = {
            f.name: fit_encoder(f, room, self.standardise, self.text_model) for f in used.values()
        }
        self._layout = [f.take(np.arange(0))._replace(levels=()) for f in features]
        self.kinds_ = {feature.name: feature.kind for feature in features}
        self.origins_ = np.repeat(list(used), [len(e.suffixes) for e in self._encoders.values()])
        return self

    def transform_features(self, features: Sequence[Feature]) -> Floats:
        """Do as `transform`, for columns that `ssl_mcs.tables.columns.reader` has read already."""
        used = [feature for feature in features if feature.values is not None]
        X, start = np.empty((len(used[0].numbers), len(self.origins_))), 0
        for feature in used:
            part = self._encoders[feature.name](feature)
            X[:, start : start + part.shape[1]] = part
            start += part.shape[1]
        return X

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the output columns' names, each of which starts with its input column's.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Names for the input columns, in place of those seen in `fit`.

        Returns
        -------
        names : ndarray of shape (n_features_out,)
            Distinct names.
        """
        check_is_fitted(self)
        inputs = list(self.kinds_ if input_features is None else input_features)
        suffixes = [suffix for encoder in self._encoders.values() for suffix in encoder.suffixes]
        names: dict[str, None] = {}
        for origin, suffix in zip(self.origins_, suffixes, strict=True):
            name = f"{inputs[origin]}{suffix}"
            while name in names:
                name += "_"
            names[name] = None
        return np.array(list(names), object)

    def _read_first(self, X: Any) -> list[Feature]:
        check_parameters(self)
        frame = as_frame(X)
        validate_data(self, frame, skip_check_array=True)
        return read_frame(frame, self._options())

    def _options(self) -> TableOptions:
        kinds = {str(name): kind for name, kind in (self.columns or {}).items()}
        return TableOptions(columns=kinds, decimal=self.decimal)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def _room(features: list[Feature]) -> int:
    """Return how many columns a category or a text may fill, so that all of them fit the budget."""
    budget = min(_MOST_COLUMNS, _MOST_CELLS // len(features[0].numbers))
    needs = sorted(len(np.unique(f.positions)) for f in features if f.levels)
    for place, need in enumerate(needs):
        share = budget // (len(needs) - place)
        if need > share:
            return max(share, _LEAST_ROOM)
        budget -= need
    return _MOST_COLUMNS
