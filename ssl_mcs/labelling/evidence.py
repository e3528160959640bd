"""Which labelled rows speak for the blank ones, and with what weight.

First labels do if they could be a random sample. An audit does for the rows that it was drawn from.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.labelling.checks import resemblance
from ssl_mcs.labelling.checks.base import Check, Comparison, Finding
from ssl_mcs.labelling.fitting import Fit
from ssl_mcs.labelling.rows import Rows
from ssl_mcs.tables.records.history import Origin

# Each fold learns from the others, so first labels vary more than independent rows would. They
# lose this much of their worth if they are all that the model learns from.
_FOLD_LOSS = 0.3
# Rows are asked about by their confidence. Its quartiles among them part it into enough bands.
_BAND_EDGES = (0.25, 0.5, 0.75)
# Later rows always have later dates. That matters only if the model leans this much on a date.
_LEAST_IMPORTANCE = 0.1


class Sample(NamedTuple):
    """Rows that stand for others. Each weight is what the row is worth in plain random rows."""

    rows: Ints
    weights: Floats
    table: int
    audit_round: int = 0
    """0 for first labels."""
    worth: float = 1
    """What a row of it is worth beside an independent one."""


class Difference(NamedTuple):
    """Why a table's labels do not speak for the blank rows, or for those that were added later."""

    finding: Finding
    table: int
    is_of_later_rows: bool


class Evidence(NamedTuple):
    """What is known of the `covered` blank rows is a weighted sum over the rows of some samples."""

    covered: Ints
    weights: Floats
    """By row. An audit row that has no label was skipped."""
    taken_out: Floats
    """By row, the weight of one that a person picked from among the rows that a sample is of."""
    worths: Floats
    """By row, what it is worth beside an independent one."""
    samples: list[Sample]
    is_audited: bool
    """Whether an audit of this table was drawn from among every covered row's kind."""
    differences: list[Difference]
    n_lost: int = 0
    """How many rows the samples lack, because a person changed or removed a disputed label."""

    @property
    def lost_share(self) -> float:
        """The part of the samples that is lost, and so may have had any outcome."""
        return self.n_lost / max(self.n_lost + int(np.count_nonzero(self.weights)), 1)


class _Part(NamedTuple):
    """Rows of the table that came together: before the last audit, or after it."""

    is_member: Array
    is_later: bool


def gather_evidence(rows: Rows, fit: Fit, rng: np.random.Generator) -> Evidence:
    """Find the samples that speak for each part of the blank rows, and weigh them together."""
    finder = _SampleFinder(rows, fit, rng)
    weights, taken_out, worths = np.zeros((3, len(rows.codes)))
    is_covered = np.zeros(len(rows.codes), bool)
    is_audited = bool(len(rows.blank))
    used: list[Sample] = []
    for part in _parts(rows):
        samples = [_without_asked(sample, part, rows, fit) for sample in finder.samples_for(part)]
        if not samples:
            continue
        n_blank = max(int(np.sum(part.is_member & rows.is_blank)), 1)
        total = sum(sample.weights.sum() for sample in samples)
        for sample in samples:
            # A sample is of the blank rows and of those picked since, whose outcomes are known.
            is_picked = _picked_since(sample, rows) & part.is_member
            share = sample.weights.sum() / total
            weights[sample.rows] += sample.weights / total * (n_blank + is_picked.sum())
            taken_out[is_picked] += share
            worths[sample.rows] = sample.worth
        is_covered |= part.is_member & rows.is_blank
        is_audited &= any(s.audit_round and rows.is_own[s.rows[0]] for s in samples)
        used += samples
    covered = np.flatnonzero(is_covered)
    is_audited &= bool(used)
    n_lost = sum(rows.n_lost[table] for table in {sample.table for sample in used})
    return Evidence(
        covered, weights, taken_out, worths, used, is_audited, finder.differences, n_lost
    )


def _without_asked(sample: Sample, part: _Part, rows: Rows, fit: Fit) -> Sample:
    """Weigh each row of a sample by the share of rows as confident that were not asked about.

    Asking takes the hard rows away, so a sample's hard rows stand for fewer than they did.
    """
    history = rows.history
    is_asked = part.is_member & history.is_of(Origin.ANSWERED) & ~history.is_drawn
    is_own_audit = sample.audit_round and rows.is_own[sample.rows[0]]
    if is_own_audit or not is_asked.any() or not len(rows.blank):
        return sample
    confidence = fit.proba.max(axis=1)
    edges = np.quantile(confidence[is_asked], _BAND_EDGES)
    bands = np.searchsorted(edges, confidence)
    n_asked = np.bincount(bands[is_asked], minlength=len(edges) + 1)
    # Half a row keeps the weight of a band that has no blank row left above zero.
    n_left = np.bincount(bands[part.is_member & rows.is_blank], minlength=len(edges) + 1) + 0.5
    share_left = n_left / (n_left + n_asked)
    return sample._replace(weights=sample.weights * share_left[bands[sample.rows]])


def _picked_since(sample: Sample, rows: Rows) -> Array:
    if not len(rows.blank):
        return np.zeros(len(rows.codes), bool)
    is_picked: Array = rows.history.is_picked & rows.is_labelled
    if sample.audit_round and rows.is_own[sample.rows[0]]:
        is_picked &= rows.history.rounds > sample.audit_round
    return is_picked


def _parts(rows: Rows) -> list[_Part]:
    if not len(rows.blank):
        return [_Part(rows.is_own, is_later=False)]
    history = rows.history
    answered_rounds = history.rounds[rows.is_own & history.is_drawn & rows.is_labelled]
    last_round = max(history.births[rows.is_own].min(), answered_rounds.max(initial=0))
    is_later = history.births > last_round
    parts = [_Part(rows.is_own & ~is_later, False), _Part(rows.is_own & is_later, True)]
    return [part for part in parts if (part.is_member & rows.is_blank).any()]


class _SampleFinder:
    def __init__(self, rows: Rows, fit: Fit, rng: np.random.Generator) -> None:
        self._rows = rows
        self._fit = fit
        self._rng = rng
        self._own_table = int(rows.table_numbers[rows.own[0]])
        self._is_first = rows.history.is_of(Origin.GIVEN) & rows.is_labelled
        self.differences: list[Difference] = []

    def samples_for(self, part: _Part) -> list[Sample]:
        """Return the samples that speak for a part's blank rows."""
        rows = self._rows
        if not len(rows.blank):  # then the figure is of the labels themselves
            is_typical = self._is_first if self._is_first.any() else rows.is_labelled
            return list(self._as_sample(is_typical, self._own_table))
        others = np.flatnonzero(part.is_member & ~self._is_first)
        audits = [] if part.is_later else _audits(rows, self._own_table)
        samples = [*audits, *self._own_first_labels(part, others)]
        for table in range(self._own_table):
            is_in_table = rows.table_numbers == table
            if self._is_like(np.flatnonzero(is_in_table), others, table, resemblance.OF_ROWS, True):
                # Labels that were unlike their own table's rows are no news of this one's.
                samples += self._if_random(self._is_first & is_in_table, others, table, True)
                samples += [] if audits else _audits(rows, table)
        return list(self._without_repeats(samples))

    def _without_repeats(self, samples: list[Sample]) -> Iterator[Sample]:
        """Count a labelled row once, however many tables have it."""
        groups = self._fit.groups
        for place, sample in enumerate(samples):
            earlier = [groups[s.rows] for s in samples[:place] if s.table != sample.table]
            is_repeat = np.isin(groups[sample.rows], np.concatenate([groups[:0], *earlier]))
            is_kept = ~is_repeat | ~self._rows.is_labelled[sample.rows]
            if is_kept.any():
                yield sample._replace(rows=sample.rows[is_kept], weights=sample.weights[is_kept])

    def _own_first_labels(self, part: _Part, others: Ints) -> Iterator[Sample]:
        births = self._rows.history.births
        is_own_first = self._is_first & self._rows.is_own
        oldest = births[self._rows.is_own].min()
        has_later_rows = bool((births[others] > oldest).any())
        yield from self._if_random(
            is_own_first & (births == oldest), others, self._own_table, has_later_rows
        )
        if part.is_later:
            yield from self._if_random(
                is_own_first & part.is_member, others, self._own_table, False
            )

    def _if_random(
        self, is_sampled: Array, others: Ints, table: int, are_later: bool
    ) -> Iterator[Sample]:
        for sample in self._as_sample(is_sampled, table):
            if self._is_like(sample.rows, others, table, resemblance.OF_LABELS, are_later):
                yield sample

    def _as_sample(self, is_sampled: Array, table: int) -> Iterator[Sample]:
        """Yield these first labels, if any could be held out. A row's copies count once."""
        sampled = np.flatnonzero(is_sampled)
        _, firsts = np.unique(self._fit.groups[sampled], return_index=True)
        worth = 1 - _FOLD_LOSS * len(sampled) / self._rows.is_labelled.sum()
        if self._fit.is_held_out[sampled].any():
            yield Sample(sampled[np.sort(firsts)], np.full(len(firsts), worth), table, worth=worth)

    def _is_like(
        self, sample: Ints, others: Ints, table: int, checks: list[Check], are_later: bool
    ) -> bool:
        features = [
            feature
            for feature, importance in zip(self._rows.features, self._fit.importances, strict=True)
            if not (are_later and feature.kind == "date" and importance < _LEAST_IMPORTANCE)
        ]
        comparison = Comparison(self._rows, self._fit, features, sample, others, self._rng)
        findings = resemblance.differences(comparison, checks)
        self.differences += [Difference(finding, table, are_later) for finding in findings]
        return not findings


def _audits(rows: Rows, table: int) -> list[Sample]:
    """Return a table's audits. One of which no row was answered is as if it had not been drawn."""
    history = rows.history
    is_in_table = rows.table_numbers == table
    is_drawn = is_in_table & history.is_drawn
    rounds = np.unique(history.rounds[is_drawn & rows.is_labelled]).tolist()
    drawn = {number: np.flatnonzero(is_drawn & (history.rounds == number)) for number in rounds}
    # Rows that came late could be drawn for fewer audits, so each of them stands for more.
    density = np.zeros(len(rows.codes))
    for number, members in drawn.items():
        could_be_drawn = is_in_table & (history.births <= number)
        density[could_be_drawn] += len(members) / could_be_drawn.sum()
    samples = []
    for number, members in drawn.items():
        weights = 1 / history.chances[members]
        n_effective = weights.sum() ** 2 / np.square(weights).sum()
        weights *= n_effective / weights.sum()
        weights *= density[is_drawn].max() / density[members].clip(min=density[density > 0].min())
        samples.append(Sample(members, weights, table, number))
    return samples
