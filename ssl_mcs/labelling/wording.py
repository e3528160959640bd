"""What happened to a table, in words: the verdict, what to do next, and then the details."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from ssl_mcs.errors import counted, listing, shorten
from ssl_mcs.labelling.checks.class_shares import ClassLacking, ShareDiffers, ShareUnseen
from ssl_mcs.labelling.checks.clustering import Clustered
from ssl_mcs.labelling.checks.confidence import ConfidenceDiffers
from ssl_mcs.labelling.checks.coverage import Gap
from ssl_mcs.labelling.checks.distributions import LevelDiffers, QuantityDiffers
from ssl_mcs.labelling.checks.repeats import Repeated
from ssl_mcs.labelling.estimates.recall import GOAL
from ssl_mcs.labelling.evidence import Difference
from ssl_mcs.labelling.outcome import Outcome
from ssl_mcs.labelling.sources import Sources
from ssl_mcs.tables import added_columns as added
from ssl_mcs.tables.description import describe_columns, describe_strays, describe_table

RECALL_AND_PRECISION = (
    "Recall is how much of a class is found; precision, how often its label is right."
)

_EFFECTS = {
    "helped": "The unlabelled rows helped",
    "hurt": "The unlabelled rows hurt",
    "inconclusive": "The effect of the unlabelled rows is inconclusive",
}
# As much as a person takes in at a glance.
_MOST_CLASSES = 40
_MOST_COLUMNS = 5
_MOST_CONFUSIONS = 3
_BRIEF = 200  # characters
# Less than this would be printed as 0%.
_LEAST_IMPORTANCE = 0.005
# Enough answers for a first figure that means something.
_FIRST_AUDIT = 40


def describe(outcome: Outcome) -> str:
    """Return the whole account."""
    steps = [f"  - {step}" for step in _next_steps(outcome)]
    paragraphs = [
        [*verdict(outcome), *what_was_filled(outcome), *basis(outcome)],
        ["Next:", *steps] if steps else [],
        [*_class_table(outcome), *_confusions(outcome)],
        [*reading(outcome.output.sources), *_details(outcome)],
    ]
    return "\n\n".join("\n".join(paragraph) for paragraph in paragraphs if paragraph)


def describe_differences(outcome: Outcome) -> list[str]:
    """Say how labelled rows differ from the blank ones that they would speak for."""
    sources = outcome.output.sources
    found = outcome.output.analysis.evidence.differences
    return list(dict.fromkeys(_difference(difference, sources) for difference in found))


def verdict(outcome: Outcome) -> Iterator[str]:
    """Say how far the labels can be trusted, or how much of a class has been found."""
    classes = outcome.output.analysis.rows.classes
    if outcome.find is not None:
        yield _recall(outcome)
    elif len(classes) < 2:
        so_far = (
            f"The only class so far is {shorten(classes[0])}" if classes else "No row has a label"
        )
        yield f"{so_far}, so nothing is predicted yet."
    else:
        yield from _accuracy(outcome)


def _recall(outcome: Outcome) -> str:
    assert outcome.n_found is not None and outcome.recall is not None
    found = f"Found {counted(outcome.n_found, 'row')} of {shorten(outcome.find)}"
    if not outcome.n_found:
        return f"{found}."
    least = np.floor(1000 * outcome.recall + 1e-9) / 1000  # a bound is never rounded up
    return f"{found}. With 95% confidence, that is at least {least:.1%} of all that the table has."


def _accuracy(outcome: Outcome) -> Iterator[str]:
    differences = [f"  - {difference}" for difference in describe_differences(outcome)]
    if outcome.interval is None:
        if differences:
            yield "Expected accuracy: unknown, since labelled rows may be unlike the blank ones:"
            yield from differences
        else:
            yield "Expected accuracy: unknown, since too few labels can be tested."
        return
    low, high = outcome.interval
    scope = ""
    if outcome.is_for_known_classes:
        scope += ", on rows of the classes that are labelled"
    if outcome.counts[added.UNSURE]:
        scope += ", if every blank row were filled"
    interval = f"95% interval {low:.1%} to {high:.1%}"
    yield f"Expected accuracy: {outcome.accuracy:.1%} ({interval}){scope}."


def what_was_filled(outcome: Outcome) -> Iterator[str]:
    """Say how many labels were predicted, and how many of them may be wrong."""
    counts, n_filled = outcome.counts, outcome.counts[added.PREDICTED]
    if not outcome.output.analysis.rows.can_learn:
        return
    if not len(outcome.output.analysis.rows.blank):
        yield f"Found no blank rows, so checked {counted(counts[added.GIVEN], 'given label')}."
        yield "If a mark such as ? or -1 stands for a blank, name it with --blank."
        return
    line = (
        f"Filled {counted(n_filled, 'blank label')} from {outcome.classes['given'].sum():,} given."
    )
    if outcome.precision is None:
        if outcome.accuracy is not None and outcome.interval and n_filled:
            n_wrong = round(n_filled * (1 - outcome.accuracy))
            n_most = round(n_filled * (1 - outcome.interval[0]))
            line += f" Expect about {n_wrong:,} of them to be wrong, and perhaps {n_most:,}."
        yield line
        return
    yield line
    goal = f"{100 * outcome.precision:g}%"
    left = counted(counts[added.UNSURE], "unsure row")
    if n_filled:
        yield f"Those are sure enough for {goal} of them to be right. Left {left} blank."
    elif outcome.accuracy is None:
        yield f"Left {left} blank: with no known accuracy, nothing can promise {goal}."
    else:
        yield f"Left {left} blank: these labels cannot show any to be {goal} right."


def basis(outcome: Outcome) -> Iterator[str]:
    """Say which rows the figure rests on, and which it leaves out."""
    if outcome.accuracy is None:
        return
    analysis, sources = outcome.output.analysis, outcome.output.sources
    rows, evidence = analysis.rows, analysis.evidence
    is_tested = (evidence.weights > 0) & rows.is_labelled
    parts = []
    for table in reversed(range(len(sources.tables))):
        of_table = "" if table == len(sources.tables) - 1 else f" of {_name(table, sources)}"
        is_in_table = is_tested & (rows.table_numbers == table)
        if n_audit := int(np.sum(is_in_table & rows.history.is_drawn)):
            parts.append(counted(n_audit, "audit row") + of_table)
        if n_first := int(np.sum(is_in_table & ~rows.history.is_drawn)):
            parts.append(f"cross-validation of {counted(n_first, 'label')}{of_table}")
    yield f"The figure is by {' and '.join(parts)}."
    if not (is_tested & rows.is_own).any():
        yield "No row of this table has been checked, so the figure misses any class that is new."
    if n_uncovered := len(rows.blank) - len(evidence.covered):
        yield f"Nothing is known of {counted(n_uncovered, 'blank row')}, which widens the interval."
    if evidence.n_lost:
        yield (
            f"You changed or removed {counted(evidence.n_lost, 'tested label')} that the model had "
            "disputed. It may have been right or wrong about those, which widens the interval."
        )
    if differences := describe_differences(outcome):
        yield "Other labels do not count, since they may be unlike the blank rows:"
        yield from (f"  - {difference}" for difference in differences)
    yield f"Always guessing the commonest class would score {outcome.baseline:.1%}."


def _next_steps(outcome: Outcome) -> Iterator[str]:
    counts, sources = outcome.counts, outcome.output.sources
    names = sources.table.added_names
    again = "label that table again"
    if len(sources.tables) > 1:
        again += " with the same --learn-from"
    if n_left := counts[added.ASKED] + counts[added.AUDIT]:
        yield (
            f"Fill {counted(n_left, 'blank row')} ({names[added.SOURCE]}: {counts[added.ASKED]:,} "
            f"asked, {counts[added.AUDIT]:,} audit). Then {again}."
        )
    review = names[added.REVIEW]
    yield from _misspelt(outcome)
    if n_doubtful := counts[added.DOUBTFUL]:
        yield f"Check {counted(n_doubtful, 'given label')} that may be wrong ({review}: doubtful)."
    if n_unfamiliar := counts[added.UNFAMILIAR]:
        unfamiliar = counted(n_unfamiliar, "row")
        yield f"Look at {unfamiliar} unlike every labelled row ({review}: unfamiliar)."
    if n_skipped := counts[added.SKIPPED]:
        yield (
            f"Check {counted(n_skipped, 'skipped audit row')} ({review}: skipped), to narrow the "
            f"interval. Correct its label or, if that is right, set {names[added.SOURCE]} to given."
        )
    if counts[added.AUDIT] or not len(outcome.output.analysis.rows.blank):
        return
    if outcome.find is not None:
        yield from _next_in_search(outcome)
    elif not outcome.output.analysis.rows.can_learn:
        return
    elif outcome.accuracy is None:
        yield f"For a figure, use --audit {_FIRST_AUDIT} or --ask 40, fill those rows, and {again}."
    elif outcome.sure and outcome.sure.n_audit:
        _, n_audit, n_sure = outcome.sure
        yield (
            f"For about {n_sure:,} rows to be sure enough, label {n_audit} more random rows: "
            f"--audit {n_audit}."
        )
    elif n_more := outcome.audit_to_halve:
        yield f"To halve the interval, label {n_more:,} more random rows: --audit {n_more}."
    elif outcome.is_for_known_classes:
        yield f"To check for classes that have no label yet, use --audit {_FIRST_AUDIT}."
    else:
        yield "Halving the interval would take more than half of the blank rows."


def _next_in_search(outcome: Outcome) -> Iterator[str]:
    n_more = outcome.audit_to_finish
    if n_more == 0:
        yield f"You may stop, if {GOAL:.0%} of them is enough."
        return
    if not outcome.counts[added.ASKED]:
        yield "To find more, use --ask 40."
    if n_more:
        yield (
            f"Once the rows that are asked about have no more, {counted(n_more, 'random row')} "
            f"without a find would show {GOAL:.0%}: --audit {n_more}."
        )


def _misspelt(outcome: Outcome) -> Iterator[str]:
    rows = outcome.output.analysis.rows
    slips = {(outcome.output.texts[row], rows.classes[code]) for row, code in rows.misspelt.items()}
    target = outcome.output.sources.table.target
    for typed, meant in sorted(slips):
        yield (
            f"Mend the label {shorten(typed)}, which is not learnt from. Is it {shorten(meant)}? "
            f"If it is a class of its own, give --column {target}=categorical."
        )


def in_brief(cells: Mapping[str, str], text_columns: Collection[str]) -> str:
    """Return the start of a row, to stand for it in a list. Its texts come first."""
    texts = [cell for name, cell in cells.items() if name in text_columns]
    values = [f"{name}: {cell}" for name, cell in cells.items() if name not in text_columns]
    whole = " · ".join(filter(None, texts + values))
    return whole if len(whole) <= _BRIEF else whole[: _BRIEF - 1] + "…"


def class_columns(outcome: Outcome, names: Collection[str]) -> dict[str, list[str]]:
    """Return the figures of some classes as text, by their headings."""
    classes = outcome.classes.join(outcome.shares)
    shown = classes.loc[classes.index.isin(names)]
    columns = {
        "Class": [printable(name) for name in shown.index],
        "given": shown["given"].map("{:,}".format),
        "predicted": shown["predicted"].map("{:,}".format),
    }
    if outcome.accuracy is not None:
        columns["tested"] = shown["tested"].map("{:,}".format)
        columns["recall"] = shown["recall"].map(_percent)
        columns["precision"] = shown["precision"].map(_percent)
        shares = zip(shown["share"], shown["low"], shown["high"], strict=True)
        columns["share of all rows"] = [
            f"{s:.1%} ({low:.1%} to {high:.1%})" for s, low, high in shares
        ]
    return {title: list(values) for title, values in columns.items()}


def _class_table(outcome: Outcome) -> Iterator[str]:
    classes = outcome.classes
    if classes.empty:
        return
    shown = classes.nlargest(_MOST_CLASSES, "given").index
    columns = class_columns(outcome, shown)
    cells = [[title, *values] for title, values in columns.items()]
    widths = [max(map(len, column)) for column in cells]
    for name, *figures in zip(*cells, strict=True):
        padded = (cell.rjust(width) for cell, width in zip(figures, widths[1:], strict=True))
        yield "  ".join([name.ljust(widths[0]), *padded])
    if len(classes) > len(shown):
        yield f"and {counted(len(classes) - len(shown), 'rarer class', 'rarer classes')}"
    if outcome.accuracy is not None:
        yield RECALL_AND_PRECISION


def _confusions(outcome: Outcome) -> Iterator[str]:
    recurring = outcome.confusions[outcome.confusions["rows"] > 1][:_MOST_CONFUSIONS]
    pairs = [
        f"{printable(first)} with {printable(second)} ({n_rows:,} rows)"
        for first, second, n_rows in recurring.itertuples(index=False)
    ]
    if pairs:
        yield f"Most confused: {listing(pairs, '; ')}"


def reading(sources: Sources) -> Iterator[str]:
    """Say how the tables and their columns were read."""
    for number, table in enumerate(sources.tables[:-1]):
        remarks = [*describe_table(table), *describe_strays(sources.readings[number])]
        if table.earlier and table.earlier.n_learnt_from >= len(sources.tables) - 1:
            remarks.append("It was labelled from other tables. Give those with --learn-from too.")
        yield from (f"{_name(number, sources)}: {remark}" for remark in remarks)
    yield from describe_table(sources.table)
    yield from describe_columns(sources.columns)
    yield from describe_strays(sources.readings[-1])


def _details(outcome: Outcome) -> Iterator[str]:
    leading = outcome.importances[outcome.importances >= _LEAST_IMPORTANCE][:_MOST_COLUMNS]
    if len(outcome.importances) > 1 and len(leading):
        yield f"Mattered most: {listing(f'{name} {share:.0%}' for name, share in leading.items())}"
    if outcome.is_corrected:
        yield "The predictions are corrected for the blank rows' class shares."
    rows, table = outcome.output.analysis.rows, outcome.output.sources.table
    if len(rows.blank) and rows.can_learn:
        mended, spoilt = outcome.effect
        yield (
            f"{_EFFECTS[outcome.effect.verdict]}: they put {counted(mended, 'held-out row')} right "
            f"and {spoilt:,} wrong."
        )
    target = [] if table.target in table.places else [table.target]
    yield f"Added the columns {listing([*target, *table.added_names.values()])}."


def _difference(difference: Difference, sources: Sources) -> str:
    is_own = difference.table == len(sources.tables) - 1
    if not difference.is_of_later_rows:
        ours, theirs = "labelled rows", "blank rows"
    elif is_own:
        ours, theirs = "earlier rows", "added rows"
    else:
        ours, theirs = f"rows of {_name(difference.table, sources)}", "this table's rows"
    unseen = ", so rows of an unseen kind seem to have come" if difference.is_of_later_rows else ""

    def in_shares(shares: tuple[float, float]) -> str:
        return f"in {shares[0]:.0%} of {ours} and {shares[1]:.0%} of {theirs}"

    match difference.finding.reason:
        case LevelDiffers(column, level, shares):
            return f"{column} is {shorten(level) if level else 'missing'} {in_shares(shares)}"
        case QuantityDiffers(column, "date", bound, shares):
            return (
                f"{column} is {np.datetime64(int(bound // 1), 'D')} or earlier {in_shares(shares)}"
            )
        case QuantityDiffers(column, _, bound, shares):
            return f"{column} is at most {bound:.10g} {in_shares(shares)}"
        case Clustered():
            return f"{ours} lie closer to one another than to {theirs}{unseen}"
        case Gap(share):
            return f"{share:.0%} of {theirs} are unlike all {ours}{unseen}"
        case ConfidenceDiffers(is_easier=True):
            return f"{theirs} are harder to classify than {ours}{unseen}"
        case ConfidenceDiffers():
            return f"{ours} are harder to classify than {theirs}"
        case ShareDiffers(name, share, is_oversampled):
            side = "less" if is_oversampled else "more"
            return f"{shorten(name)} is {share:.0%} of {ours}, and evidently {side} of {theirs}"
        case ShareUnseen(name, share):
            return (
                f"{shorten(name)} is {share:.0%} of {ours}, and the columns cannot show whether "
                f"it is as common in {theirs}"
            )
        case Repeated():
            return f"{ours} seem to have been entered more than once"
        case ClassLacking(name, share):
            return f"{shorten(name)} is about {share:.0%} of {theirs}, but none of the first labels"
    raise AssertionError(difference)


def _name(table: int, sources: Sources) -> str:
    return str(sources.tables[table].path or f"earlier table {table + 1}")


def _percent(share: float) -> str:
    return "-" if np.isnan(share) else f"{share:.0%}"


def printable(name: str) -> str:
    """Return a name without the characters that could move a terminal's cursor."""
    return "".join(filter(str.isprintable, name))
