"""Every form of cohort data gives the same survivors."""

from datetime import date

import numpy as np
import pytest

from tests.inputs.firm import grid, problems, read, turned
from xlmodel.inputs import limits
from xlmodel.inputs.months import month_label
from xlmodel.inputs.sources import read_grid

JANUARY = 12 * 2023
COUNTS = [[400, 300, 260], [500, 350, np.nan], [200, np.nan, np.nan]]
BY_AGE = "cohort,0,1,2\n2023-01,400,300,260\n2023-02,500,350,\n2023-03,200,,"
BY_MONTH = "acquired,Jan-23,Feb-23,Mar-23\nJan-23,400,300,260\nFeb-23,,500,350\nMar-23,-,-,200"
IN_COUNTS = {
    "by age": BY_AGE,
    "by age, turned": turned(grid(BY_AGE).rows),
    "columns in any order": "M2,M0,cohort,M1\n260,400,2023-01,300\n,500,2023-02,350\n,200,2023-03,",
    "by calendar month": BY_MONTH,
    "by calendar month, turned": turned(grid(BY_MONTH).rows),
    "pivot table": "Retention\n\nCohort,M0,M1,M2\n2023-03,200,0,0\n2023-02,500,350,0\n"
    "2023-01,400,300,260\nTotal,1100,650,260",
    "ages from one": "cohort,Month 1,Month 2,Month 3\n2023-01,400,300,260\n2023-02,500,350,\n2023-03,200,,",
    "size, then counts": "cohort,size,1,2\n2023-01,400,300,260\n2023-02,500,350,\n2023-03,200,,",
    "size, then percentages": "cohort,New customers,1,2\n2023-01,400,75%,65%\n2023-02,500,70%,\n2023-03,200,,",
    "size, then bare percentages": "cohort,size,0,1,2\n2023-01,400,100,75,65\n2023-02,500,100,70,\n2023-03,200,100,,",
    "size, then fractions": "cohort,size,1,2\n2023-01,400,.75,.65\n2023-02,500,.7,\n2023-03,200,,",
    "size at age zero": "cohort,0,1,2\n2023-01,400,75%,65%\n2023-02,500,70%,\n2023-03,200,,",
    "a row for each cell": "cohort_month,months_since_signup,active_customers\n"
    "2023-01,0,400\n2023-01,2,260\n2023-01,1,300\n"
    "2023-02,0,500\n2023-02,1,350\n2023-03,0,200",
    "records": "start_date,end_date,count\n2023-01-05,2023-01-20,40\n2023-01-31,2023-02-01,60\n"
    "2023-01-09,2023-03-15,40\n"
    "2023-01-10,,260\n"
    "2023-02-14,2023-03-31,150\n2023-02-14,9999-12-31,350\n2023-03-02,active,200",
}


def cohorts(rows, **settings):
    return read(cohorts=rows, **settings).cohorts


@pytest.mark.parametrize("form", IN_COUNTS)
def test_forms_that_give_counts(form):
    found = cohorts(IN_COUNTS[form])
    again = cohorts(found.table)
    for table in (found, again):
        assert (table.first.tolist(), table.ages.tolist(), table.counted) == (
            [JANUARY, JANUARY + 1, JANUARY + 2],
            [0, 1, 2],
            True,
        )
        np.testing.assert_array_equal(table.survivors, COUNTS)
    assert again.from_period_end == found.from_period_end


@pytest.mark.parametrize(
    "rows",
    [
        "cohort,Year 0,Year 1,Year 2\n2021,100%,75%,65%\n2022,100%,70%,",
        "cohort,Y1,Y2\n2021,75,65\n2022,70,",
        "cohort,0,1,2\n2021,1,0.75,0.65\n2022,1,0.7,",
        "cohort,0,12,24\n2021,100,75,65\n2022,100,70,",
    ],
)
def test_forms_that_give_shares(rows):
    for table in (cohorts(rows), cohorts(cohorts(rows).table)):
        assert (table.labels, table.ages.tolist(), table.counted) == (("2021", "2022"), [0, 12, 24], False)
        np.testing.assert_array_equal(table.survivors, [[1, 0.75, 0.65], [1, 0.7, np.nan]])


def test_quarterly_cohorts_by_calendar_quarter():
    table = cohorts("cohort,2023Q1,2023Q2,2023Q3\n2023Q1,380,300,260\n2023Q2,,470,350")
    assert (table.ages.tolist(), table.from_period_end, table.last[0]) == ([0, 3, 6], True, JANUARY + 2)


def test_published_survival_curves_have_no_dates(shared_data):
    history = read(cohorts=read_grid(shared_data / "records" / "cohort_survivors.csv", "cohorts"))
    table = history.cohorts
    assert (table.labels, table.first, table.ages[-1]) == (("regular", "high_end"), None, 144)
    assert cohorts(table.table).table == table.table
    assert history.until(JANUARY).cohorts is None


def test_records_agree_with_counting_by_hand():
    random = np.random.default_rng(5)
    start = JANUARY - random.integers(0, 300, 5000)
    end = start + random.geometric(0.03, 5000)
    rows = [
        [f"user {n}", month_label(s), month_label(e) if e <= JANUARY else None]
        for n, (s, e) in enumerate(zip(start, end, strict=True))
    ]
    table = cohorts([["id", "Signup date", "Cancelled on"], *rows])
    assert table.survivors.shape == (limits.COHORTS, limits.COHORT_AGES)
    for row in (0, 100, 230):
        month = table.first[row]
        by_hand = [
            ((start == month) & (end > month + age)).sum() if month + age <= JANUARY else np.nan for age in table.ages
        ]
        np.testing.assert_array_equal(table.survivors[row], by_hand)
    assert "user" not in str(table.table)


def test_a_month_that_the_records_only_begin_is_left_out():
    table = cohorts(IN_COUNTS["records"], as_of=date(2023, 3, 16))
    np.testing.assert_array_equal(table.survivors, [[400, 300], [500, np.nan]])


def test_prospects_among_the_records_are_left_out():
    history = read(cohorts=IN_COUNTS["records"] + "\n,,70")
    np.testing.assert_array_equal(history.cohorts.survivors, COUNTS)
    assert "no start date, left out: 1" in history.warnings[-1]


def test_cutting_hides_later_cells():
    np.testing.assert_array_equal(
        read(cohorts=BY_AGE).until(JANUARY + 1).cohorts.survivors, [[400, 300], [500, np.nan]]
    )


def test_a_small_rise_is_levelled_and_reported():
    history = read(cohorts="cohort,0,1,2\n2023-01,400,300,310")
    assert history.cohorts.survivors.tolist() == [[400, 300, 300]]
    assert "came back" in history.warnings[0]


def test_a_blank_block_means_none():
    assert cohorts([["cohort", "month 0", "month 1"], [None, None, None]]) is None


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("cohort,0,1,2\n2023-01,400,300,390", "cohorts!D2: Cohort 2023-01 rises"),
        ("cohort,0,1,2\n2023-01,400,-3,x", "cohorts!D2"),
        ("cohort,0,1\n2023-01,400,300\n2023-01,400,300", "twice"),
        ("cohort,week 0,week 1\n2023-01,400,300", "week"),
        ("segment,0,1\nretail,400,300", "months, quarters or years"),
        ("start_date,end_date\n2023-03-01,2023-01-01", "cohorts!B2: end_date is before"),
        ("start_date,end_date\n01/02/2023,03/04/2023", "either number"),
        ("start_date,end_date\n2023-03-01,", "more than one period"),
        ("id,start_date\n1,2023-03-01", "Head one column"),
        ("a,b\nc,d", "No cohort table"),
    ],
)
def test_mistakes(rows, expected):
    assert expected in problems(None, None, rows)[0]
