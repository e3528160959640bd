"""Data sets from OpenML, which scikit-learn downloads once and then keeps."""

import warnings
import zlib
from http.client import HTTPException
from json import JSONDecodeError
from urllib.error import HTTPError

from ssl_mcs.datasets.loading import Loaded, load_table
from ssl_mcs.errors import InputError, describe, naming
from ssl_mcs.tables.options import Source
from ssl_mcs.tables.table import read_table

_NO_SUCH_DATA = (404, 412)  # OpenML answers an unknown id with the second


def load_openml(data_id: int, source: Source, split_column: str | None) -> tuple[str, Loaded]:
    """Return a data set's name, and the data set with its default target or the given one."""
    from sklearn.datasets import fetch_openml

    try:
        # It warns before each new try, and the error says as much.
        with warnings.catch_warnings(action="ignore"):
            fetched = fetch_openml(data_id=data_id, as_frame=True, n_retries=1)
    except (OSError, HTTPException, EOFError, JSONDecodeError, zlib.error) as error:
        if isinstance(error, HTTPError) and error.code in _NO_SUCH_DATA:
            raise InputError(f"OpenML has no data set {data_id}.") from None
        raise InputError(
            f"OpenML cannot be reached, and its data set {data_id} is not in the cache "
            f"({describe(error)}). Run this once with a connection."
        ) from None
    except ValueError as error:
        raise InputError(f"OpenML's data set {data_id} cannot be used: {error}") from None
    if "target" not in source.model_fields_set:
        if len(fetched.target_names) != 1:
            raise InputError(f"OpenML names no one target for its data set {data_id}. Give target.")
        source = source.model_copy(update={"target": fetched.target_names[0]})
    with naming(f"OpenML's data set {data_id}"):
        table = read_table(fetched.frame, source)
        return fetched.details["name"], load_table(table, source, split_column)
