"""Numbers, dates and periods are read as they were meant, or refused."""

from contextlib import suppress
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xlmodel.inputs.dates import is_day_first
from xlmodel.inputs.grid import UNCALCULATED, CellError, Percent
from xlmodel.inputs.months import month_end, month_label, month_of
from xlmodel.inputs.numbers import decimal_mark, parse_number
from xlmodel.inputs.periods import parse_day, parse_month, parse_period, period_label
from xlmodel.inputs.problems import Unreadable

NUMBERS = {
    "(1,234)": -1234, "$1,234.50": 1234.5, "$ (1,234)": -1234, "($1,234)": -1234, "-$12": -12, "−5": -5, "12-": -12,
    "1\u00a0234": 1234, "1\u202f234\u202f567": 1234567, "1'234.5": 1234.5, "12,34,567": 1234567, "+7": 7, ".5": 0.5,
    "1,234*": 1234, "1,234²": 1234, "1,234 (1)": 1234, "1,234(a)": 1234, "1,234 [2]": 1234, "(12)(1)": -12, "(1)": -1,
    "$ (3)": -3, "(134": -134, "13.8m": 13.8e6, "$3.6B": 3.6e9, "554k": 554e3, "1.2E+03": 1200, "USD 40": 40,
    "40 €": 40, "'123": 123, '="123"': 123, "１２３": 123, "~500": 500,
}  # fmt: skip


@pytest.mark.parametrize("text", NUMBERS)
def test_printed_figures(text):
    assert parse_number(text) == NUMBERS[text]


@pytest.mark.parametrize(
    "cell", [None, "", " ", "-", "–", "—", "$ -", "n/a", "N.A.", "NM", "#N/A N/A", CellError("#N/A")]
)
def test_undisclosed_is_not_zero(cell):
    assert parse_number(cell) is None


@pytest.mark.parametrize(
    "cell",
    [
        "abc", "1,23", "1.2.3", "12 34", "5-7", ">100", "12b", "inf", "1e999", float("inf"), 10**400, True,
        date(2020, 1, 1), "#REF!", CellError("#DIV/0!"), UNCALCULATED, "12)", "1O0",
    ],
    ids=lambda cell: str(cell)[:12],
)  # fmt: skip
def test_anything_else_is_refused(cell):
    with pytest.raises(Unreadable):
        parse_number(cell)


def test_a_percent_sign_is_remembered():
    assert [parse_number(text) for text in ("0.46%", "(1.5)%", "(1.5%)")] == [0.0046, -0.015, -0.015]
    assert isinstance(parse_number("0.46 %"), Percent)


@given(
    cents=st.integers(-(10**13), 10**13),
    marks=st.sampled_from([",.", ".,", " ,", "\u00a0,", "'.", "\u202f."]),
    currency=st.sampled_from(["", "$", "€ ", "US$"]),
    negative=st.sampled_from(["-{}", "({})", "−{}", "{}-"]),
    footnote=st.sampled_from(["", "*", " (1)", "†", "³"]),
)
def test_any_style_of_a_number_reads_back(cents, marks, currency, negative, footnote):
    digits = currency + f"{abs(cents) // 100:,}.{abs(cents) % 100:02d}".translate(str.maketrans(",.", marks))
    text = (negative.format(digits) if cents < 0 else digits) + footnote
    assert parse_number(text, decimal_mark([[text]], None)) == cents / 100


@given(st.text("0123456789.,-()%$ eEkmQHFY/'*–٣²", max_size=14) | st.text(max_size=20) | st.floats() | st.integers())
def test_no_cell_crashes_a_parser(cell):
    with suppress(Unreadable):
        assert abs(parse_number(cell) or 0) < 1e100
    with suppress(Unreadable):
        period = parse_period(cell)
        assert period is None or 12 * 1898 < period.first <= period.last < 12 * 2201


def test_the_decimal_mark_comes_from_the_whole_table():
    assert decimal_mark([["1.234"], ["0,5"]]) == ","
    assert decimal_mark([["1.234"], ["3.693.530"]]) == ","
    assert decimal_mark([["987", "1.034"]], None) == ","
    assert decimal_mark([["2732", "2880,176"]], None) == ","
    assert decimal_mark([["1,234", "1234"]]) == "."
    with pytest.raises(Unreadable, match="thousands or decimals"):
        decimal_mark([["34.240", "35.640"]], None)


@pytest.mark.parametrize(
    "label",
    [
        "2015Q1", "Q1 2015", "1Q15", "1Q2015", "FY15 Q1", "Q1'15", "Q1’15", "Q1-15", "2015-Q1", "2015 q1", "Q1 FY15",
        "Q1FY2015", "1QFY15", "F1Q15", "FQ1 2015", "CQ1 2015", "Q115", "15Q1", "1Q 15A", "Q1 2015 (1)", "Q1 2015*",
        "Qtr 1 2015", "Q1/2015", "First quarter 2015", "1st Qtr 2015", "Quarter 1, 2015", "Jan-Mar 2015",
        "2015-01 to 2015-03", "2015.Q1", "2015_Q1", "Three Months Ended March 31, 2015", "3 months ended 3/31/15",
        "13 weeks ended April 4, 2015", "Q1 2015 (unaudited)", "Quarter ended 31 March 2015",
        "2015-01-01 - 2015-03-31", "FY2015 Q1 2015-03-31", "3M 2015", "2015 1Q", "Q1 15",
    ],
)  # fmt: skip
def test_names_of_one_quarter(label):
    period = parse_period(label)
    assert (month_label(period.first), month_label(period.last)) == ("2015-01", "2015-03")


@pytest.mark.parametrize(
    "label",
    [
        "2015-03-31", "Mar-15", "March 2015", "Mar '15", "15-Mar", "2015-03", "2015/3", "03/2015", 201503,
        20150331, 42094, "42094", 42094.0, "31.03.2015", "3/31/2015", "31/03/15", "31-Mar-15", "Mar. 31, 2015",
        "31st March 2015", "2015-03-31 00:00:00", "2015-03-31T00:00:00.000Z", datetime(2015, 3, 31, 9), "Mrz 15",
        "As of March 28, 2015",
    ],
)  # fmt: skip
def test_a_date_or_month_leaves_the_length_open(label):
    period = parse_period(label)
    assert (month_label(period.last), period.months) == ("2015-03", None)


@pytest.mark.parametrize(
    ("label", "first", "last"),
    [
        ("FY15 Q1", "2014-07", "2014-09"),
        ("2015Q4", "2015-04", "2015-06"),
        ("CY15 Q1", "2015-01", "2015-03"),
        ("2H15", "2015-01", "2015-06"),
        ("9M 2015", "2014-07", "2015-03"),
        ("Q3 2015 YTD", "2014-07", "2015-03"),
        ("FY2015", "2014-07", "2015-06"),
        (2015, "2014-07", "2015-06"),
        ("2014/15", "2014-07", "2015-06"),
        ("Q2 2014-15", "2014-10", "2014-12"),
        ("FY11/12", "2011-07", "2012-06"),
        ("Year ended June 27, 2015", "2014-07", "2015-06"),
        ("53 weeks ended July 4, 2015", "2014-07", "2015-06"),
    ],
)
def test_a_year_that_ends_in_june(label, first, last):
    period = parse_period(label, year_end=6)
    assert (month_label(period.first), month_label(period.last)) == (first, last)


@pytest.mark.parametrize(
    "label",
    [
        "Q5 2015",
        "Q1",
        "H3 2015",
        "2015-13",
        "2015-02-30",
        "01/02/2015",
        "2014/15",
        "Total",
        7,
        15,
        "Q1 Q2 2015",
        "March 31,",
    ],
)
def test_what_is_no_period_or_could_be_two_is_refused(label):
    with pytest.raises(Unreadable):
        parse_period(label)


def test_estimates_are_marked():
    assert [parse_period(label).estimate for label in ("2026E", "1Q26E", "Q1 2026 Est", "2025A", "Q1 FY26")] == [
        *[True] * 3,
        *[False] * 2,
    ]


@given(st.integers(12 * 1950, 12 * 2100), st.integers(1, 12), st.integers(1, 12))
def test_every_span_has_a_label_that_reads_back(first, months, year_end):
    period = parse_period(period_label(first, first + months - 1, year_end), year_end)
    assert (period.first, period.last) == (first, first + months - 1)


@given(
    st.dates(date(1970, 1, 1), date(2068, 12, 31)),
    st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d", "%a, %d %b %Y"]
    ),
)
def test_any_style_of_a_date_reads_back(day, style):
    day_first = is_day_first([day.strftime(style), month_end(month_of(day)).strftime(style)])
    assert parse_day(day.strftime(style), day_first) == day
    assert parse_month((day - date(1899, 12, 30)).days) == month_of(day)
