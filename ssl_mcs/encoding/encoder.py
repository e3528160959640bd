"""The transformer from a table to numbers."""

import re
import warnings
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from ssl_mcs.arrays import Array, Floats
from ssl_mcs.encoding.column_encoders import ENCODERS, Settings
from ssl_mcs.errors import InputError, listing, unknown
from ssl_mcs.learners.parameters import check_parameters
from ssl_mcs.tables.columns.column import Column
from ssl_mcs.tables.columns.feature import Feature, refuse_if_none_is_used
from ssl_mcs.tables.columns.reader import ColumnReader
from ssl_mcs.tables.description import describe_strays
from ssl_mcs.tables.formats.frames import as_pandas, plain_cells
from ssl_mcs.tables.options import Kind, Scaling

# The budget of all categories and texts. The first bounds a fit's time, and the second is 160 MB.
_MOST_COLUMNS = 2000
_MOST_CELLS = 20_000_000
# In fewer dimensions, random vectors would not keep even a few dozen categories apart.
_LEAST_ROOM = 3


class TableEncoder(TransformerMixin, BaseEstimator):
    """Turn a table of numbers, booleans, dates, categories, texts and vectors into finite numbers.

    Columns are read as ``ssl-mcs label`` reads them. A type is believed, and text is parsed, so
    ``"1,5 kg"`` is a number and ``"3 May 2024"`` a date. Empty columns and identifiers are left
    out, and a cell that does not fit its column's kind is a gap. A warning names any identifier
    and any such cell. A later table is treated as the first was.

    - A number, a duration in hours or a boolean is one column. A gap gets the median, and a flag.
    - A date is a count of days, with its weekday and its hour.
    - Up to 50 categories get an indicator each. One that was not seen in `fit` has none set.
    - A text, or one of more categories, is a vector of length one with up to 100 entries: the main
      directions of the TF-IDF of its words and character n-grams. Rescaling such entries one by
      one harms them, so put no scaler after this step.
    - A list or an array of numbers in each cell, such as an embedding, is a vector too.

    Where categories and texts would fill more than 2,000 columns or 20 million cells, those that
    need the most get shorter vectors.

    Parameters
    ----------
    columns : dict, default=None
        The kinds of some columns, by name: "numeric", "boolean", "date", "date-dmy", "date-mdy",
        "categorical", "text" or "vector". Such a column is never left out.
    decimal : {".", ","}, default=None
        The decimal mark of numbers that are written as text, where they do not show it.
    standardise : bool or "range", default=True
        Give numbers and dates a mean of zero and a variance of one. A few values that lie 50 times
        as far out as all others, as fill values do, are clipped first. Vectors are centred and
        scaled as a whole, unless they have length one. With "range", numbers and dates run from 0
        to 1 in the fitted rows instead.
    text_model : str, default=None
        A sentence model, by its name on the Hugging Face Hub or its folder, whose embeddings join
        each text's vector. It needs the extra ``text``. Without one, nothing is downloaded.

    Attributes
    ----------
    kinds_ : dict
        Each input column's kind, by name; or "empty" or "identifier" if it is left out.
    origins_ : ndarray of shape (n_features_out,)
        For each output column, the position of the input column that it comes from.
    vectors_ : list of (int, int)
        The start and stop of each run of output columns that forms a vector, as
        `AutoEnsembleClassifier` takes them.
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
        standardise: Scaling = True,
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
        columns = self._columns(X, reset=False)
        used = [place for place, feature in enumerate(self._layout) if feature.is_used]
        reader = ColumnReader([columns[place] for place in used], self.decimal)
        features = reader.read_like([self._layout[place] for place in used])
        _warn_of_losses(features)
        return self.transform_features(features)

    def fit_features(self, features: Sequence[Feature]) -> Self:
        """Do as `fit`, for columns that a `ColumnReader` has read already."""
        refuse_if_none_is_used(features)
        used = {place: feature for place, feature in enumerate(features) if feature.is_used}
        settings = Settings(_room(list(used.values())), self.standardise, self.text_model)
        self._encoders = [ENCODERS[feature.kind](feature, settings) for feature in used.values()]
        no_rows = np.arange(0)
        self._layout = [feature.take(no_rows)._replace(levels=()) for feature in features]
        self.kinds_ = {feature.name: feature.kind for feature in features}
        self.origins_ = np.repeat(list(used), [len(e.suffixes) for e in self._encoders])
        starts = self.origins_.searchsorted(list(used)).tolist()
        self.vectors_ = [
            (start, start + encoder.vector_width)
            for start, encoder in zip(starts, self._encoders, strict=True)
            if encoder.vector_width
        ]
        return self

    def transform_features(self, features: Sequence[Feature]) -> Floats:
        """Do as `transform`, for columns that a `ColumnReader` has read already."""
        used = [feature for feature in features if feature.is_used]
        X = np.empty((len(used[0].numbers), len(self.origins_)))
        start = 0
        for feature, encoder in zip(used, self._encoders, strict=True):
            stop = start + len(encoder.suffixes)
            X[:, start:stop] = encoder(feature)
            start = stop
        return X

    def transform_names(self, names: Sequence[Any]) -> Floats:
        """Encode the names of classes as texts, for `AutoEnsembleClassifier`'s `prototypes`.

        Parameters
        ----------
        names : list
            The classes. One such as ``lost_card`` or ``LostCard`` is read as its words.

        Returns
        -------
        prototypes : ndarray of shape (n_names, n_features_out)
            Each name's vector in every column of text. The other columns are NaN, and so is a name
            that has no word or of which nothing is known.
        """
        check_is_fitted(self)
        phrases = [_as_phrase(str(name)) for name in names]
        as_texts = Feature("", "text", np.arange(len(phrases), dtype=float), tuple(phrases))
        prototypes = np.full((len(phrases), len(self.origins_)), np.nan)
        used = [place for place, feature in enumerate(self._layout) if feature.is_used]
        for place, encoder in zip(used, self._encoders, strict=True):
            if self._layout[place].kind == "text":
                prototypes[:, self.origins_ == place] = encoder(as_texts)
        has_word = np.array([any(map(str.isalpha, phrase)) for phrase in phrases], bool)
        prototypes[~has_word | ~np.nan_to_num(prototypes).any(axis=1)] = np.nan
        return prototypes

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the output columns' names, each of which starts with its input column's.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Names for the input columns. If those had names in `fit`, these must be the same.

        Returns
        -------
        names : ndarray of shape (n_features_out,)
            Distinct names.
        """
        check_is_fitted(self)
        inputs = self._input_names(input_features)
        suffixes = [suffix for encoder in self._encoders for suffix in encoder.suffixes]
        names: dict[str, None] = {}
        for origin, suffix in zip(self.origins_, suffixes, strict=True):
            name = f"{inputs[origin]}{suffix}"
            while name in names:
                name += "_"
            names[name] = None
        return np.array(list(names), object)

    def _input_names(self, input_features: Any) -> list[str]:
        # The messages are those that scikit-learn's checks ask for.
        if input_features is None:
            return list(self.kinds_)
        names = list(input_features)
        if names != list(getattr(self, "feature_names_in_", names)):
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(names) != len(self.kinds_):
            raise ValueError(
                "input_features should have length equal to number of features "
                f"({len(self.kinds_)}), got {len(names)}"
            )
        return names

    def _read_first(self, X: Any) -> list[Feature]:
        check_parameters(self)
        columns = self._columns(X, reset=True)
        names = [column.name for column in columns]
        given = {str(name): kind for name, kind in (self.columns or {}).items()}
        for name in given.keys() - names:
            raise InputError(unknown("column", name, names))
        features = ColumnReader(columns, self.decimal).read(given)
        refuse_if_none_is_used(features)
        _warn_of_losses(features)
        return features

    def _columns(self, X: Any, *, reset: bool) -> list[Column]:
        frame = _as_frame(X)
        validate_data(self, frame, skip_check_array=True, reset=reset)
        names = pd.Index([str(name) for name in frame.columns])
        if names.has_duplicates:
            raise InputError(
                f"The table has more than one column {names[names.duplicated()][0]!r}."
            )
        if not len(frame):
            raise InputError("The table has no rows.")
        lines = np.arange(len(frame))
        return [Column(str(name), plain_cells(cells), lines) for name, cells in frame.items()]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def _as_frame(X: Any) -> pd.DataFrame:
    """Return a data frame of any library, a series or an array as a pandas frame."""
    if isinstance(X, pd.Series):
        return X.to_frame()
    if hasattr(X, "columns"):
        return as_pandas(X)
    if isinstance(X, list | tuple):
        X = np.array(X, object)  # or NumPy would make text of the numbers beside a word
    return pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False)).infer_objects()


def _warn_of_losses(features: list[Feature]) -> None:
    """Say what the commands say in their account. A kind that the user gave is no surprise."""
    losses = list(describe_strays([f for f in features if not f.notation.is_given]))
    if identifiers := [feature.name for feature in features if feature.kind == "identifier"]:
        losses.append(f"Left out (identifier): {listing(identifiers)}")
    if losses:
        advice = "To read a column in another way, give its kind in `columns`."
        warnings.warn(". ".join([*losses, advice]), stacklevel=2)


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


def _as_phrase(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.split(r"[\s_/.-]+", spaced)).strip()
