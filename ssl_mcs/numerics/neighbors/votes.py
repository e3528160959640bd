"""Class probabilities from shortlists, for members that each hold some of the references.

`counts` says how often each member holds each reference. Where a member holds too few of a
shortlist's entries, a scan of all its references keeps the result exact.
"""

from typing import Literal

import numpy as np

from ssl_mcs.arrays import Array, Floats, Ints
from ssl_mcs.numerics.compilation import compiled
from ssl_mcs.numerics.neighbors.shortlists import EMPTY, References, Shortlists, squared_distance
from ssl_mcs.numerics.probabilities import normalize

Weighting = Literal["laplace", "uniform", "distance"]

# Added to a squared distance, this lets an identical row outweigh all others without a branch.
TOUCHING = 1e-300
_BYTE = 8  # bits, one for each of the members that are served together
_LOW_BITS = np.uint64(0x0101010101010101)  # the lowest bit of each byte
# Multiplying one of those bits by this leaves the position of its byte in the top byte.
_BYTE_POSITIONS = np.uint64(0x0001020304050607)
_TOP_BYTE = np.uint64(56)  # the shift that leaves only that byte


def class_distances(
    lists: Shortlists, queries: Floats, references: References, counts: Array
) -> Floats:
    """Return squared distances to each class's nearest row: members × rows × classes.

    The references are grouped by class, and the lists are at most eight deep.
    """
    n_classes = lists.squares.shape[1]
    by_class = np.argsort(references.groups.astype(np.uint16), kind="stable")
    starts = np.searchsorted(references.groups[by_class], np.arange(n_classes + 1))
    result = np.empty((len(counts), len(queries), n_classes))
    for first in range(0, len(counts), _BYTE):
        members = slice(first, first + _BYTE)
        _class_distances(
            result[members], *lists, queries, references.points, counts[members], by_class, starts
        )
    return result


def votes(
    lists: Shortlists,
    queries: Floats,
    references: References,
    codes: Ints,
    counts: Array,
    k: int,
    weighting: Weighting,
) -> Floats:
    """Return one member's shares of the `k` nearest rows' votes, as rows × classes."""
    head_start = 1.0 if weighting == "laplace" else 0.0
    tally = np.full((len(queries), codes.max() + 1), head_start)
    k = min(k, int(counts.sum()))
    by_distance = weighting == "distance"
    missed = _tally(tally, *lists, np.arange(len(queries)), codes, counts, k, by_distance)
    if len(missed):
        held = np.flatnonzero(counts)
        own = References._make(field[held] for field in references)
        rescan = Shortlists.empty(len(missed), 1, k)
        rescan.absorb(queries[missed], np.arange(len(missed)), own)
        _tally(tally, *rescan, missed, codes[held], counts[held], k, by_distance)
    return normalize(tally)


@compiled
def _class_distances(
    result: Floats,
    squares: Floats,
    entries: Array,
    queries: Floats,
    points: Floats,
    counts: Array,
    by_class: Ints,
    starts: Ints,
) -> None:
    n_members, n_queries, n_classes = result.shape
    # A bit for each member that holds the entry. The spare last item serves EMPTY.
    holders = np.zeros(len(points) + 1, np.uint8)
    for member in range(n_members):
        for entry in range(len(points)):
            holders[entry] |= (counts[member, entry] > 0) << member
    words = np.empty(n_classes, np.uint64)
    for query in range(n_queries):
        # A list's holders, a byte per place, so that a member's first place needs no branch.
        for code in range(n_classes):
            word = np.uint64(0)
            for place in range(entries.shape[2]):
                word |= np.uint64(holders[entries[query, code, place]]) << np.uint64(_BYTE * place)
            words[code] = word
        for member in range(n_members):
            for code in range(n_classes):
                held = (words[code] >> np.uint64(member)) & _LOW_BITS
                if held:
                    lowest = held & (~held + np.uint64(1))
                    first_place = (lowest * _BYTE_POSITIONS) >> _TOP_BYTE
                    square = squares[query, code, first_place]
                else:
                    square = np.inf
                    for position in range(starts[code], starts[code + 1]):
                        entry = by_class[position]
                        if counts[member, entry]:
                            square = min(square, squared_distance(queries, query, points, entry))
                result[member, query, code] = square


@compiled
def _tally(
    tally: Floats,
    squares: Floats,
    entries: Array,
    rows: Ints,
    codes: Ints,
    counts: Array,
    k: int,
    by_distance: bool,
) -> Ints:
    """Add each list's votes to its row of `tally`. Return the rows whose list is too short."""
    missed = np.zeros(len(rows), np.bool_)
    for query in range(len(rows)):
        available = 0
        for place in range(entries.shape[2]):
            if entries[query, 0, place] != EMPTY:
                available += counts[entries[query, 0, place]]
        if available < k:
            missed[query] = True
            continue
        wanted = k
        place = 0
        while wanted:
            entry = entries[query, 0, place]
            taken = min(counts[entry], wanted)
            weight = 1 / np.sqrt(squares[query, 0, place] + TOUCHING) if by_distance else 1.0
            tally[rows[query], codes[entry]] += taken * weight
            wanted -= taken
            place += 1
    return rows[missed]
