"""What a column means: its kind, its values, and whether it is left out."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from ssl_mcs.errors import InputError
from ssl_mcs.tables.columns.column import Column, as_cells
from ssl_mcs.tables.columns.reader import ColumnReader

RNG = np.random.default_rng(0)
WORDS = ["card", "lost", "refund", "late", "fee", "rate", "transfer", "declined"]


def column(cells, name="x"):
    """Return a series as it is typed, and anything else as text."""
    if not isinstance(cells, pd.Series):
        cells = as_cells([str(cell) for cell in cells])
    return Column(name, cells, np.arange(len(cells)))


def read(cells, name="x", kind=None, decimal=None):
    return ColumnReader([column(cells, name)], decimal).read({name: kind} if kind else {})[0]


def read_later(cells, earlier):
    return ColumnReader([column(cells)], None).read_like([earlier])[0]


def days(*time):
    return (datetime(*time) - datetime(1970, 1, 1)).total_seconds() / 86400


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("n", range(1, 41), "identifier"),
        ("n", [*range(10), *range(15, 50), 20], "identifier"),
        ("dose", range(900, 100, -20), "numeric"),
        ("dose", range(0, 120, 2), "numeric"),
        ("year", range(1960, 2020), "numeric"),
        ("hour", np.arange(240) % 24, "numeric"),
        ("visits", RNG.integers(30, size=40), "numeric"),
        ("size", [*range(15), *range(100, 115)], "numeric"),
        ("NO", RNG.integers(60, size=400), "numeric"),
        ("Column 2", RNG.permutation(999)[:40], "numeric"),
        ("Unnamed: 0", RNG.permutation(999)[:40], "identifier"),
        ("ticket", [f"SR-{n:04}" for n in range(40)], "identifier"),
        ("room", [f"RM{n}" for n in range(100, 140)], "identifier"),
        ("pressure", [f"{90 + n}/{60 + n % 30}" for n in range(40)], "text"),
        ("weight", [f"{n}.5 {'kg' if n % 2 else 'lb'}" for n in range(40)], "text"),
        ("version", [f"1.{n % 5}.{n % 9}" for n in range(400)], "categorical"),
        ("range", ["3-4", "5-9", "10-14"] * 9, "categorical"),
        ("region", ["1. North", "2. North"] * 9, "categorical"),
        ("tenor", ["1D", "1W", "1M", "3M", "6M"] * 9, "categorical"),
        ("place", ["1st", "2nd", "3rd", *(f"{n}th" for n in range(4, 21))] * 3, "categorical"),
        ("band", ["(0, 10]", "(10, inf]"] * 9, "categorical"),
        ("postcode", [f"{'NSEW'[n % 4]}{n} {n % 7}{'AB'[n % 2]}X" for n in range(40)], "text"),
        ("month", ["May", "June", "July"] * 9, "categorical"),
        ("age", ["18", "19", "65+"] * 9, "categorical"),
        ("tags", ["[1, 2]", "[3]", "[]"] * 9, "categorical"),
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
        (["224,69-", "597,06", "1.200,00-"], [-224.69, 597.06, -1200]),
        (["12.00 DR", "3.50 CR", "1,200.00Dr"], [-12, 3.5, -1200]),
        (["₹1,23,456.00", "Rs. 1,23,45,678", "₹5"], [123456, 12345678, 5]),
        (["R$ 1.234,56", "-R$ 5,00", "R$ -7,10"], [1234.56, -5, -7.1]),
        (["1 234,56 zł", "0,125 zł", "12 zł"], [1234.56, 0.125, 12]),
        (["CAD 12.00", "7.25 CAD", "CAD3.50", "US$4"], [12, 7.25, 3.5, 4]),
        (["($1,200.50)", "$(3.00)", "$.50", "CHF 1'234.50"], [-1200.5, -3, 0.5, 1234.5]),
        (["－１２．５", "￥３", "4"], [-12.5, 3, 4]),
        (["1 234,5 zł", "2 Kč", "3 €"], [1234.5, 2, 3]),
        (["988,50+", "642,50-", "792,-", "CHF 630.-"], [988.5, -642.5, 792, 630]),
        (["Rs.987/-", "USD658", "dr 64.50", "893.50(Cr)"], [987, 658, -64.5, 893.5]),
        (["968.50 D", "12.00 C"], [-968.5, 12]),
        (["968,50 S", "12,00 H"], [-968.5, 12]),
        (["495.50 CR", "982.50"], [495.5, -982.5]),
        (["434", "1.5K", "63.1M", "2B"], [434, 1500, 63.1e6, 2e9]),
        (["42:30", "1:15:00"], [42.5 / 60, 1.25]),
        (["1:30", "2:55.5"], [90 / 3600, 175.5 / 3600]),
        (["11 AM", "2 PM", "3pm"], [11, 14, 15]),
        (["5%", "−2.5 %", "'7"], [5, -2.5, 7]),
        (["1,5", "2.25", "3,75"], [1.5, 2.25, 3.75]),
        (["12h 5m", "30m", "2d 3h", "0"], [12 + 5 / 60, 0.5, 51, 0]),
        (["2 days 04:30:00", "1 day, 2:00:00", "-1 days +23:00:00"], [52.5, 26, -1]),
        (["PT1H30M", "P1DT2H", "100:30"], [1.5, 26, 100.5]),
        (["2:30 PM", "12:15 a.m.", "9:00AM"], [14.5, 0.25, 9]),
        (["5 m", "7 m", "12 m"], [5, 7, 12]),
        (["1e3", "2E-1", "3.5e+1", "4.", "5.e1"], [1000, 0.2, 35, 4, 50]),
    ],
)
def test_amounts_and_durations(cells, values):
    assert_allclose(read(cells).values, values, rtol=1e-15)


def test_another_unit_is_named_and_never_read_as_the_first():
    cells = [f"{n / 2} cm" for n in range(30)]
    feature = read([*cells, "2 m"])
    assert (feature.strays, feature.is_gap.nonzero()[0]) == ((1, "'2 m' in row 31"), 30)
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
        ("07/Nov/23 3:42 AM", "date", (2023, 11, 7, 3, 42)),
        ("Wed Oct 10 20:19:24 +0000 2018", "date", (2018, 10, 10, 20, 19, 24)),
        ("November 9, 2023 at 2:34 PM", "date", (2023, 11, 9, 14, 34)),
        ("2023年11月9日 14:34", "date", (2023, 11, 9, 14, 34)),
        ("14:30:15 3 May 2024", "date", (2024, 5, 3, 14, 30, 15)),
        ("2024-02-01 23:30:01.999999 UTC", "date", (2024, 2, 1, 23, 30, 1)),
        ("26. Mär 2023", "date", (2023, 3, 26)),
        ("3 de diciembre de 2023", "date", (2023, 12, 3)),
        ("2000-02", "date", (2000, 2, 1)),
        ("2023:01:02 03:04:05", "date", (2023, 1, 2, 3, 4, 5)),
        ("02Jan2023:03:04:05", "date", (2023, 1, 2, 3, 4, 5)),
        ("10/Oct/2000:13:55:36 -0700", "date", (2000, 10, 10, 13, 55, 36)),
        ("2023年01月02日 03時04分", "date", (2023, 1, 2, 3, 4)),
        ("2023-01-02 03:04:05 Europe/Berlin", "date", (2023, 1, 2, 3, 4, 5)),
        ("Mon Jan 02 2023 03:04:05 GMT+0100 (Central Time)", "date", (2023, 1, 2, 3, 4, 5)),
        ("1066-10-14", "date", (1066, 10, 14)),
    ],
)
def test_dates_follow_fixed_rules_and_their_own_clock(cell, kind, time):
    for option in {kind, None if kind == "date" else kind}:
        assert_allclose(read([cell], kind=option).values, days(*time), rtol=0, atol=1e-6)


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
    joined = first.followed_by(read_later(["c", "", "b"], first))
    cells = pd.Series([*joined.levels, ""])[joined.positions]
    assert cells.tolist() == ["a", "b", "", "a", "c", "", "b"]
    assert joined.values[1] == joined.values[6]


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (pd.Series(["10115", "80331", "10115"], dtype="category"), "categorical", [0, 1, 0]),
        (pd.Series([5, 7, 5], dtype="category"), "categorical", [0, 1, 0]),
        (pd.Series(pd.to_timedelta(["90min", None])), "numeric", [1.5, np.nan]),
        (pd.Series([timedelta(days=2), time(6, 30)], dtype=object), "numeric", [48, 6.5]),
        (pd.Series([date(1970, 1, 3), None]), "date", [2, np.nan]),
        (pd.Series([Decimal("1.234"), None]), "numeric", [1.234, np.nan]),
        (pd.Series([1.234, "2,5", "n/a"]), "numeric", [1.234, 2.5, np.nan]),
        (pd.Series([True, None]), "boolean", [1, np.nan]),
    ],
)
def test_a_type_is_believed_and_only_text_is_parsed(cells, kind, values):
    feature = read(cells, decimal=",")
    assert feature.kind == kind
    assert_array_equal(feature.values, values)


@pytest.mark.parametrize(
    "form",
    [
        list,
        tuple,
        lambda v: np.array(v, np.float32),
        lambda v: np.array(v).reshape(2, 2),
        str,
        lambda v: str(np.array(v)),
    ],
)
def test_a_list_in_each_cell_is_a_vector(form):
    first, second = [0.5, -1.0, 2.0, 0.125], [1.0, 0.0, 3.0, 4.0]
    feature = read(as_cells([form(first), None, form(second), []]))
    assert feature.kind == "vector"
    assert_array_equal(feature.values, [first, [np.nan] * 4, second, [np.nan] * 4])


def test_a_vector_of_another_length_or_cut_short_is_refused():
    vectors = [[0.5, 1.5], [2.5, 3.5]]
    with pytest.raises(InputError, match="in row 3, with 3 entries, but the vectors have 2"):
        read(as_cells([*vectors, [1, 2, 3]]))
    with pytest.raises(InputError, match="with 1 entries, but the vectors have 2"):
        read_later(as_cells([[0.5]]), read(as_cells(vectors)))
    with pytest.raises(InputError, match="cut short when it was printed"):
        read([np.arange(2000) / 7, np.arange(2000) / 3])


def test_a_later_table_may_have_strays_but_not_another_kind():
    first = read(["1.5", "2.5", "3.5"])
    assert read_later(["4.5", "soon", "5.5"], first).strays == (1, "'soon' in row 2")
    with pytest.raises(InputError, match="'soon' in row 1, but is otherwise numeric"):
        read_later(["soon"], first)
    assert read_later(["soon"], read(["1.5", "2.5", "3.5", "late"])).is_gap.all()
    with pytest.raises(InputError, match="otherwise numeric"):
        read_later(["soon"] * 30, read(["1.5", "2.5", "3.5", "late"]))


@pytest.mark.parametrize("cells", [["1.5", "inf"], ["1.5", "-1e200"], pd.Series([1.5, np.inf])])
def test_a_huge_number_is_refused_unless_the_kind_is_given(cells):
    with pytest.raises(InputError, match=r"in row 2\. Mend that cell"):
        read(cells)
    assert_array_equal(read(cells, kind="numeric").values, [1.5, np.nan])


@given(st.lists(st.text("0123456789.,:-/ eE$(hT[]", max_size=9), min_size=1, max_size=6))
@settings(max_examples=300)
def test_the_order_of_rows_decides_neither_kind_nor_value(cells):
    try:
        forwards, backwards = read(cells), read(cells[::-1])
    except InputError:
        assume(False)
    assert forwards.kind == backwards.kind
    if forwards.is_used and not forwards.levels:
        assert_array_equal(forwards.values, backwards.values[::-1])
