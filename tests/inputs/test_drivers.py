"""Drivers at any frequency become monthly series by the stated rule."""

import numpy as np
import pytest

from tests.inputs.firm import problems, read, turned

JANUARY = 12 * 2020


def drivers(rows, **settings):
    return read(drivers=rows, **settings).drivers


@pytest.mark.parametrize(
    "rows", [[], [["month", "population"]], [["month", "population"], ["2020-01", None], [None, None]]]
)
def test_a_blank_block_means_none(rows):
    assert drivers(rows) is None


@pytest.mark.parametrize("across", [False, True])
def test_any_order_and_direction(across):
    rows = [
        ["Date", "Population (000s)", "GDP", "source"],
        ["Mar-20", "50,060", 21100, "survey"],
        ["Jan-20", "50,000", 21040, None],
        ["Feb-20", "50,030", 21070, None],
    ]
    found = drivers([["Market data, in thousands"], [], *(turned(rows) if across else rows)])
    assert (found.first, found.population.tolist()) == (JANUARY, [50_000, 50_030, 50_060])
    assert {name: values.tolist() for name, values in found.covariates.items()} == {"GDP": [21040, 21070, 21100]}


def test_quarters_with_a_gap():
    found = drivers("quarter,population,price,recession\n2020Q1,1000,10,1\n2020Q3,1210,18,0\n2020Q4,,20,0")
    np.testing.assert_allclose(found.population[[2, 5, 8]], [1000, 1100, 1210])
    assert np.isnan(found.population[9:]).all()
    assert found.covariates["price"].tolist() == [10, 10, 10, 12, 14, 16, 18, 18, 18, 20, 20, 20]
    assert found.covariates["recession"].tolist() == [1] * 6 + [0] * 6


@pytest.mark.parametrize("years", [(2020, 2021), ("2020-01-01", "2021-01-01"), ("2020-12-31", "2021-12-31")])
def test_years(years):
    found = drivers([["DATE", "population"], [years[0], 100], [years[1], 121]])
    assert (found.first, found.population[17]) == (JANUARY, pytest.approx(110))


def test_missing_months_are_not_taken_for_quarters():
    found = drivers("month,price\n2020-01,1\n2020-02,2\n2020-05,5\n2020-08,8\n2020-09,9")
    assert found.covariates["price"].tolist() == [1, 2, 3, 4, 5, 6, 7, 8, 9]


def test_an_event_marked_only_by_ones():
    assert drivers("month,promo\n2020-01,-\n2020-02,1\n2020-03,").covariates["promo"].tolist() == [0, 1, 0]


def test_a_flag_in_words():
    assert drivers("month,promo\n2020-01,FALSE\n2020-02,TRUE").covariates["promo"].tolist() == [0, 1]


def test_cutting_keeps_later_rows_out_of_a_gap():
    history = read(drivers="month,population\n2020-01,100\n2020-02,101\n2020-06,900")
    assert history.until(JANUARY + 3).drivers.population.tolist() == [100, 101]
    assert history.until(JANUARY - 1).drivers is None


def test_the_clean_table_reads_back():
    found = drivers("period,population,=cmd,2 for 1\n2019,90,,0\n2020Q1,100,2.5%,1\n2020-04,,3%,0\n2020-05,104,4%,0")
    again = drivers(found.table, fiscal_year_end=6)
    assert (again.table, list(again.covariates)) == (found.table, ["=cmd", "2 for 1"])


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("month,population\n2020-01,5\n2020-01,6", "drivers!A3: 2020-01 is already covered"),
        ("month,population\n2020-01,five\n2020-02,6", "drivers!B2"),
        ("month,populaton\n2020-01,5\n2020-02,6", "Did you mean population"),
        ("month,population\n2020-01,5\n2020-02,5\n2020-03,5000", "drivers!B4"),
        ("month,price,price\n2020-01,5,6\n2020-02,5,6", "second column"),
        ("month,price,\n2020-01,5,6\n2020-02,5,8", "no name"),
        ("month,price\n01/02/2020,5\n01/03/2020,6", "either number"),
        ("a,b\n1,2\n3,4", "No table of drivers"),
        ("2020-01,5\n2020-02,6\n2020-03,7", "No table of drivers"),
        ("month,price\n1901-01,5\n2150-02,6", "limit of 200 years"),
    ],
)
def test_mistakes(rows, expected):
    assert expected in problems(None, rows)[0]
