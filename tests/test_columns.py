"""What a column means: its kind, its values, and whether it is left out."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ssl_mcs.errors import InputError
from ssl_mcs.tables.columns.column import make_column
from ssl_mcs.tables.columns.reader import join, read_columns, read_columns_like

RNG = np.random.default_rng(0)
WORDS = ["card", "lost", "refund", "late", "fee", "rate", "transfer", "declined"]


def column(cells, name="x"):
    return make_column(name, [str(cell) for cell in cells], np.arange(len(cells)))


def read(cells, name="x", kind=None):
    return read_columns([column(cells, name)], {name: kind} if kind else {}, None)[0]


def read_later(cells, earlier):
    return read_columns_like([(column(cells), earlier)], None)[0]


def days(*time):
    return (datetime(*time) - datetime(1970, 1, 1)).total_seconds() / 86400


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("n", range(1, 41), "identifier"),
        ("n", range(900, 100, -20), "identifier"),
        ("n", RNG.permutation(40), "identifier"),
        ("n", [*range(20), *range(20)], "identifier"),
        ("code", [f"INV-{n}" for n in range(40)], "identifier"),
        ("hash", [RNG.bytes(16).hex() for _ in range(40)], "identifier"),
        ("customer_id", RNG.integers(10**6, size=40), "identifier"),
        ("customer_id", [f"{n:05}" for n in RNG.permutation(999)[:40]], "identifier"),
        ("patient_id", np.arange(44) // 2, "identifier"),
        ("PatientNo", RNG.permutation(999)[:40], "identifier"),
        ("body mass index", RNG.integers(15, 99, size=40), "numeric"),
        ("income", np.sort(RNG.integers(10**6, size=40)), "numeric"),
        ("grid", np.linspace(0, 1, 40), "numeric"),
        ("height", [f"{n} cm" for n in range(150, 190)], "numeric"),
        ("doors", ["2", "3", "4", "5more"] * 10, "categorical"),
        ("class", ["1st", "2nd", "3rd", "4th", "5th", "6th"] * 5, "categorical"),
        ("seat", [f"{row}{seat}" for row in range(1, 30) for seat in "ABC"] * 3, "categorical"),
        ("resolution", ["720p", "1080p", "480p", "HD", "4K"] * 9, "categorical"),
        ("town", [f"Town {n}" for n in range(173)] * 3, "categorical"),
        ("note", [" ".join(RNG.choice(WORDS, 5)) for _ in range(40)], "text"),
        ("note", [" ".join(RNG.choice(WORDS, 5)) for _ in range(30)] * 9, "text"),
        ("payee", [f"{RNG.choice(WORDS).upper()}*{n}" for n in range(40)], "text"),
        ("note", [f"{chr(0x4E00 + n)}号の{n}件" for n in range(40)], "text"),
        ("note", [f"{'Refund' if n % 9 else 'Parcel'} of order {n}" for n in range(40)], "text"),
        ("phone", [f"+44 20 {n} {n + 7}" for n in range(7000, 7040)], "identifier"),
        ("note", [""] * 5, "empty"),
    ],
)
def test_kinds(name, cells, kind):
    feature = read(cells, name)
    assert feature.kind == kind
    assert (feature.values is None) == (kind in ("identifier", "empty"))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["10.2 cm", "9cm", "-1.5 cm", "NA"], [10.2, 9, -1.5, np.nan]),
        (["1,5 m²", "1.200,25 m²", "3 m²"], [1.5, 1200.25, 3]),
        (["-5 °C", "0", "+3 °C", "21 °C"], [-5, 0, 3, 21]),
        (["1 day", "2 days", "14 days"], [1, 2, 14]),
        (["30 km/h", "50 km/h", "30 km/h"], [30, 50, 30]),
        (["12 kg", "7 kg"] * 9, [12, 7] * 9),
        (["14:30", "0:15", "36:00:00"], [14.5, 0.25, 36]),
        (["EUR 1.50", "EUR 20"], [1.5, 20]),
        (["1e3", "2E-1", "3.5e+1"], [1000, 0.2, 35]),
    ],
)
def test_numbers_with_one_unit(cells, values):
    assert_array_equal(read(cells).values, values)


def test_another_unit_is_named_and_never_read_as_the_first():
    cells = [f"{n / 2} cm" for n in range(30)]
    with pytest.raises(InputError, match="'2 m' in row 31, but is otherwise numeric in cm"):
        read([*cells, "2 m"])
    with pytest.raises(InputError, match="'2 m' in row 1"):
        read_later(["2 m", "3 m", "4 m"], read(cells))


@pytest.mark.parametrize(
    ("cell", "kind", "time"),
    [
        ("01/02/76", "date-dmy", (1976, 2, 1)),
        ("01/02/68", "date-mdy", (2068, 1, 2)),
        ("01/02/69 14:30", "date-mdy", (1969, 1, 2, 14, 30)),
        ("13-Jan-70", "date", (1970, 1, 13)),
        ("Sat, 3 Feb 2024 2:15 PM", "date", (2024, 2, 3, 14, 15)),
        ("Mon 01/02/2021", "date-dmy", (2021, 2, 1)),
        ("March 3rd, 2024", "date", (2024, 3, 3)),
        ("2024-02-01", "date-dmy", (2024, 2, 1)),
        ("2024-02-01T23:30:00-05:00", "date", (2024, 2, 1, 23, 30)),
        ("1.2.2024", "date", (2024, 2, 1)),
    ],
)
def test_dates_follow_fixed_rules_and_their_own_clock(cell, kind, time):
    assert_allclose(read([cell], kind=kind).values, days(*time), rtol=0, atol=1e-6)


@pytest.mark.parametrize(("cell", "kind"), [("02/13/2024", "date-dmy"), ("13/02/24", "date-mdy")])
def test_a_date_against_the_given_order_is_an_error(cell, kind):
    with pytest.raises(InputError, match=f"'{cell}' in row 2, which is no date with the"):
        read(["01/02/2024", cell], kind=kind)


def test_a_later_table_is_read_as_the_first_where_it_is_ambiguous():
    assert read_later(["1.200"], read(["1,5", "2,25"])).values == [1200]
    assert read_later(["1.5"], read(["1,5", "2,25"])).values == [1.5]
    assert read_later(["01/02/2024"], read(["13/01/2024"])).values == [days(2024, 2, 1)]
    assert read_later(["01/02/2024"], read(["01/13/2024"])).values == [days(2024, 1, 2)]
    assert read_later(["7", "8"], read(["7", "b", "c"] * 3)).kind == "categorical"


def test_joined_tables_share_their_categories():
    first = read(["a", "b", "", "a"])
    joined = join(first, read_later(["c", "", "b"], first))
    cells = pd.Series([*joined.levels, ""])[joined.positions]
    assert cells.tolist() == ["a", "b", "", "a", "c", "", "b"]
    assert joined.values[1] == joined.values[6]
