"""What happened to a table, in words."""

from typing import TYPE_CHECKING

import numpy as np

from ssl_mcs.arrays import UNLABELED
from ssl_mcs.errors import listing
from ssl_mcs.tables.columns import Feature

if TYPE_CHECKING:  # these load scikit-learn, which `init` does not need
    from ssl_mcs.labelling.assessment import Assessment
    from ssl_mcs.labelling.labeller import Labelling

_VERDICTS = {
    "helped": "The unlabelled rows helped",
    "hurt": "The unlabelled rows hurt",
    "inconclusive": "The effect of the unlabelled rows is inconclusive",
}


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


def describe(labelling: "Labelling") -> list[str]:
    """Give the counts, the columns and the expected accuracy."""
    dataset, table, features = labelling.loaded
    given = np.bincount(dataset.codes[dataset.codes != UNLABELED])
    predicted = np.bincount(labelling.predicted, minlength=len(given))
    counts = (
        f"{name} {g:,} + {p:,}"
        for name, g, p in zip(dataset.classes, given, predicted, strict=True)
    )
    return [
        f"Filled {predicted.sum():,} blank labels from {given.sum():,} given, and added the "
        f"columns {listing(labelling.added_columns)}.",
        f"Classes (given + predicted): {listing(counts)}",
        *_describe_encoding(table.grid.encoding),
        *describe_columns(features),
        *_describe_accuracy(labelling.assessment),
    ]


def _describe_encoding(encoding: str) -> list[str]:
    if encoding.lower().startswith("utf"):
        return []
    return [f"Read as {encoding}. If accents look wrong, give --encoding."]


def _describe_accuracy(assessment: "Assessment | None") -> list[str]:
    if assessment is None:
        return [
            "Expected accuracy: unknown, and the evidence inconclusive. Label two rows of each "
            "class."
        ]
    (low, high), (mended, spoilt) = assessment.interval, assessment.changes
    return [
        f"Expected accuracy: {assessment.is_right.mean():.1%} (95% interval {low:.1%} to "
        f"{high:.1%}), by cross-validation, if the labelled rows are typical of the blank ones.",
        f"{_VERDICTS[assessment.verdict]}: they put {mended} held-out rows right and {spoilt} "
        f"wrong, from {assessment.is_right_at_start.mean():.1%} without them.",
    ]
