"""How a table was read, in words."""

import numpy as np

from ssl_mcs.errors import listing
from ssl_mcs.tables import earlier
from ssl_mcs.tables.columns.reader import Feature
from ssl_mcs.tables.table import Table


def counted(number: int, noun: str) -> str:
    """Write a number with its noun."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def describe_table(table: Table) -> list[str]:
    """Say what in a table was not taken for data, and how its text was decoded if in doubt."""
    lines = []
    if not table.grid.encoding.lower().startswith(("utf", "ascii")):
        lines.append(f"Read as {table.grid.encoding}. If accents look wrong, give --encoding.")
    for why in dict.fromkeys(table.passed_over.values()):
        numbers = [line + 1 for line, reason in table.passed_over.items() if reason == why]
        lines.append(f"Passed over ({why}): row{'s' * (len(numbers) > 1)} {listing(numbers)}")
    for why in dict.fromkeys(table.set_aside.values()):
        names = (name for name, reason in table.set_aside.items() if reason == why)
        lines.append(f"Left out ({why}): {listing(names)}")
    if table.earlier and (n_predicted := int(table.earlier.is_predicted.sum())):
        lines.append(f"Took {counted(n_predicted, 'earlier prediction')} as blank again.")
        if earlier.SUGGESTION not in table.earlier.names:
            lines[-1] += f" To keep a corrected one, change its {earlier.SOURCE} to given."
    return lines


def describe_columns(features: list[Feature]) -> list[str]:
    """Say which columns are used, and how, and which are left out, and why."""
    groups: dict[str, list[str]] = {}
    for name, kind, values, *_ in features:
        n_gaps = 0 if values is None else int(np.isnan(values).sum())
        heading = f"Left out ({kind})" if values is None else f"Used as {kind}"
        groups.setdefault(heading, []).append(f"{name} ({n_gaps:,} missing)" if n_gaps else name)
    lines = [f"{heading}: {listing(names)}" for heading, names in groups.items()]
    if any("identifier" in heading for heading in groups):
        lines.append("To use such a column after all, give its kind: --column NAME=numeric.")
    return lines
