"""What happened to a table, in words."""

import numpy as np

from ssl_mcs.errors import counted, listing
from ssl_mcs.labelling.outcome import Outcome
from ssl_mcs.labelling.sources import Rows
from ssl_mcs.tables.added_columns import (
    ASKED,
    AUDIT,
    DOUBTFUL,
    GIVEN,
    PREDICTED,
    SOURCES,
    UNFAMILIAR,
    UNSURE,
)
from ssl_mcs.tables.description import describe_columns, describe_strays, describe_table

_VERDICTS = {
    "helped": "The unlabelled rows helped",
    "hurt": "The unlabelled rows hurt",
    "inconclusive": "The effect of the unlabelled rows is inconclusive",
}
_MOST_CLASSES, _MOST_COLUMNS = 40, 5


def describe(result: Outcome, rows: Rows, added: list[str], precision: float | None) -> str:
    """Give the counts, the columns, the expected accuracy and the rows to look at."""
    leading = result.importances[result.importances >= 0.005][:_MOST_COLUMNS]
    mattered = listing(f"{name} {share:.0%}" for name, share in leading.items())
    mended, spoilt = result.effect
    paragraphs = [
        [
            *_describe_counts(result, added, precision),
            *_describe_reading(rows),
            *[f"Mattered most: {mattered}"] * (len(result.importances) > 1 and len(leading) > 0),
        ],
        _describe_classes(result),
        [
            *_describe_accuracy(result),
            *[
                f"{_VERDICTS[result.effect.verdict]}: they put {counted(mended, 'held-out row')} "
                f"right and {spoilt:,} wrong."
            ]
            * bool(len(rows.blank)),
        ],
        _describe_work(result.counts, added),
    ]
    return "\n\n".join("\n".join(paragraph) for paragraph in paragraphs if paragraph)


def _describe_reading(rows: Rows) -> list[str]:
    *others, table = rows.tables
    lines = []
    for other in others:
        remarks = [*describe_table(other), *describe_strays(rows.features)]
        lines += [f"{other.path or 'learn_from'}: {remark}" for remark in remarks]
    lines += describe_table(table)
    lines += describe_columns(rows.features)
    lines += describe_strays(rows.own_features)
    return lines


def _describe_counts(result: Outcome, added: list[str], precision: float | None) -> list[str]:
    counts, n_given = result.counts, result.classes["given"].sum()
    if not any(counts[source] for source in SOURCES if source != GIVEN):
        return [
            f"Found no blank rows, so checked {counted(counts[GIVEN], 'given label')}, and "
            f"added the columns {listing(added)}.",
            "If a mark such as ? or -1 stands for a blank, name it with --blank.",
        ]
    lines = [
        f"Filled {counted(counts[PREDICTED], 'blank label')} from {n_given:,} given, and "
        f"added the columns {listing(added)}."
    ]
    if precision is not None:
        goal, left = f"{100 * precision:g}%", counted(counts[UNSURE], "unsure row")
        if result.accuracy is None:
            lines.append(f"Left {left} blank: with no known accuracy, nothing can promise {goal}.")
        elif counts[PREDICTED]:
            lines.append(
                f"Those are sure enough for {goal} of them to be right. Left {left} blank."
            )
        else:
            lines.append(f"Left {left} blank: these labels cannot show any to be {goal} right.")
    return lines


def _describe_classes(result: Outcome) -> list[str]:
    classes = result.classes if result.accuracy is not None else result.classes.iloc[:, :2]
    shown = classes.nlargest(_MOST_CLASSES, "given").reindex(classes.index).dropna(how="all")
    cells = [["Class", *shown.columns]]
    for name, *values in shown.itertuples():
        shares = ("-" if np.isnan(share) else f"{share:.0%}" for share in values[3:])
        printable = "".join(filter(str.isprintable, name))
        cells.append([printable, *(f"{count:,.0f}" for count in values[:3]), *shares])
    width = max(len(row[0]) for row in cells)
    lines = [name.ljust(width) + "".join(cell.rjust(11) for cell in rest) for name, *rest in cells]
    return lines + [f"and {len(classes) - len(shown):,} rarer classes"] * (
        len(classes) > len(shown)
    )


def _describe_accuracy(result: Outcome) -> list[str]:
    corrected = ["The predictions are corrected for the blank rows' class shares."]
    if result.interval is None and not result.differences:
        return ["Expected accuracy: unknown, since no class has a label to spare. Label more rows."]
    if result.interval is None:
        return [
            "Expected accuracy: unknown, since the labelled rows are not like the blank ones:",
            *(f"  - {difference}" for difference in result.differences),
            *corrected * result.is_corrected,
            "For a figure, use --ask 40, fill the rows that it leaves blank, and label that file.",
        ]
    (low, high), n_tested = result.interval, result.classes["tested"].sum()
    basis = (
        f"by {counted(n_tested, 'audit row')}"
        if result.is_audited
        else f"by cross-validation of {counted(n_tested, 'label')}"
    )
    scope = ", if every blank row were filled" * bool(result.counts[UNSURE])
    return [
        f"Expected accuracy: {result.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}), "
        f"{basis}{scope}.",
        f"Always guessing the commonest class would score {result.baseline:.1%} on those.",
        *corrected * result.is_corrected,
    ]


def _describe_work(counts: dict[str, int], added: list[str]) -> list[str]:
    _, source, _, review = added
    lines = []
    if n_doubtful := counts[DOUBTFUL]:
        lines.append(f"To check: {counted(n_doubtful, 'given label')} ({review}: doubtful).")
    if n_unfamiliar := counts[UNFAMILIAR]:
        lines.append(
            f"To check: {counted(n_unfamiliar, 'row')} unlike every labelled row "
            f"({review}: unfamiliar)."
        )
    if n_left := counts[ASKED] + counts[AUDIT]:
        lines.append(
            f"To fill: {counted(n_left, 'blank row')} ({source}: {counts[ASKED]:,} asked, "
            f"{counts[AUDIT]:,} audit). Then label that table again."
        )
    return lines
