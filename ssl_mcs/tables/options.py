"""What a user can say about a table, in a config or on the command line."""

from typing import Literal

from ssl_mcs.schema import Section

Kind = Literal[
    "numeric", "categorical", "boolean", "date", "date-dmy", "date-mdy", "text", "vector"
]
Scaling = bool | Literal["range"]
"""True gives numbers a mean of zero and a variance of one, and "range" runs them from 0 to 1."""

LAST_COLUMN = "-1"
"""As a target, the last of the user's own columns."""


class TableOptions(Section):
    """How to read a table. Each option settles something that the file may leave ambiguous."""

    target: str = "class"
    ignore: list[str] = []
    columns: dict[str, Kind] = {}
    blank: list[str] = []
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool = True
    sheet: str | None = None
    text_model: str | None = None

    def has_exact_classes(self, target: str) -> bool:
        """Tell whether the target is given the kind categorical, so that no spelling is a slip."""
        kinds = {" ".join(name.split()).casefold(): kind for name, kind in self.columns.items()}
        return kinds.get(target.casefold()) == "categorical"


class Source(TableOptions):
    """A data set in a config: a bundled one by name, or a file, and what to keep of it."""

    name: str | None = None
    file: str | None = None
    about: str | None = None
    features: list[str] | None = None
    drop_classes: list[str] = []
    merge_classes: dict[str, list[str]] = {}
    standardise: Scaling | None = None
