"""How a table was read, in words."""

from collections.abc import Iterator, Mapping, Sequence

from ssl_mcs.errors import counted, listing, shorten
from ssl_mcs.tables.added_columns import RECORD, SOURCE, SUGGESTION
from ssl_mcs.tables.classes import joined_labels
from ssl_mcs.tables.columns.feature import Feature
from ssl_mcs.tables.table import Table


def describe_table(table: Table) -> Iterator[str]:
    """Say what in a table was not taken for data, and what else a user may not expect."""
    contents = table.contents
    if not contents.encoding.lower().startswith(("utf", "ascii")):
        yield f"Read as {contents.encoding}. If accents look wrong, give --encoding."
    for why, lines in _by_reason(contents.passed_over).items():
        noun = "row" if len(lines) == 1 else "rows"
        yield f"Passed over ({why}): {noun} {listing(line + 1 for line in lines)}"
    for why, names in _by_reason(table.set_aside).items():
        yield f"Left out ({why}): {listing(names)}"
    yield from contents.remarks
    if joined := joined_labels(table.labels):
        yield (
            f"Some cells seem to hold several labels, such as {shorten(joined[0])}. A row gets "
            "only one class, so each combination counts as a class of its own."
        )
    yield from describe_edits(table)


def describe_edits(table: Table) -> Iterator[str]:
    """Say what was made of an earlier output's labels."""
    edits = table.edits
    if edits and edits.is_prediction.any():
        line = (
            f"Took {counted(int(edits.is_prediction.sum()), 'earlier prediction')} as blank again."
        )
        if not table.earlier_names.keys() & {SUGGESTION, RECORD}:
            line += f" To keep a corrected one, change its {SOURCE} to given."
        yield line
    if edits and (edits.n_corrected or edits.n_confirmed):
        corrected = counted(edits.n_corrected, "prediction")
        yield f"Took {corrected} as corrected by you, and {edits.n_confirmed:,} as confirmed."
    if table.matches:
        pairs = (f"{shorten(typed)} as {shorten(name)}" for typed, name in table.matches.items())
        yield f"Read typed labels as their classes: {listing(sorted(pairs))}."


def describe_columns(features: Sequence[Feature]) -> Iterator[str]:
    """Say which columns are used, and how, and which are left out, and why."""
    headings = {}
    for feature in features:
        if not feature.is_used:
            headings[feature.name] = f"Left out ({feature.kind})"
        elif n_gaps := int(feature.is_gap.sum()):
            headings[f"{feature.name} ({n_gaps:,} missing)"] = f"Used as {feature.kind}"
        else:
            headings[feature.name] = f"Used as {feature.kind}"
    for heading, names in _by_reason(headings).items():
        yield f"{heading}: {listing(names)}"
    if with_commas := [feature.name for feature in features if feature.notation.decimal == ","]:
        yield f"Read with a decimal comma: {listing(with_commas)}"
    if any(feature.kind == "identifier" for feature in features):
        yield "To use such a column after all, give its kind: --column NAME=numeric, or =text."


def describe_strays(features: Sequence[Feature]) -> Iterator[str]:
    """Name the cells that did not fit their column's kind."""
    for feature in features:
        if feature.strays:
            n_cells, first = feature.strays
            kind = {"numeric": "number"}.get(feature.kind, feature.kind)
            if feature.notation.unit:
                kind += f" in {feature.notation.unit}"
            example = first if n_cells == 1 else f"such as {first}"
            cells = counted(n_cells, "cell")
            yield f"Read as missing (no {kind}): {cells} of {feature.name}, {example}"


def _by_reason[Key](reasons: Mapping[Key, str]) -> dict[str, list[Key]]:
    groups: dict[str, list[Key]] = {}
    for key, reason in reasons.items():
        groups.setdefault(reason, []).append(key)
    return groups
