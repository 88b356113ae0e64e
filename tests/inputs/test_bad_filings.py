"""Each mistake is named once, with its place and a remedy."""

import numpy as np
import pytest

from tests.inputs.firm import ADD, CHURN, END, LABELS, LOSS, OPENING, REVENUE, problems, read, table, turned
from xlmodel.inputs.grid import CellError

FROM_2022Q3 = np.arange(12) >= 6


def running(line):
    return line.reshape(3, 4).cumsum(axis=1).ravel()


def changed(line, row, value):
    return [value if at == row else figure for at, figure in enumerate(line.tolist())]


MISTAKES = {
    "break": (table(end=END + 500 * FROM_2022Q3), ["filings!D8", "2022Q3", "break of 500", "adjustment"]),
    "break across a gap": (table(end=changed(END + 500 * FROM_2022Q3, 6, None)), ["2022Q3 to 2022Q4", "500"]),
    "more growth than adds": (
        table("add", end=END + 3000 * FROM_2022Q3),
        ["2022Q3", "unexplained break", "adjustment"],
    ),
    "more decline than churn": (table("churn_pct", end=END - 3000 * FROM_2022Q3), ["2022Q3", "unexplained break"]),
    "restated opening": (
        table("add", end=END + 90 * FROM_2022Q3, opening=OPENING + 90 * FROM_2022Q3),
        ["2022Q3", "90"],
    ),
    "net adds": (table(net_add=changed(ADD - LOSS, 0, 300)), ["filings!F2", "541", "300"]),
    "negative": (table(add=changed(ADD, 2, -1467)), ["filings!B4", "negative"]),
    "mixed signs": (table(loss=changed(-LOSS, 2, 962)), ["filings!C4", "one sign"]),
    "text": (table(add=changed(ADD, 2, "14x7")), ["filings!B4", "14x7"]),
    "across": (turned(table(add=changed(ADD, 2, CellError("#REF!")))), ["filings!D2", "#REF!"]),
    "repeat": (table(periods=[*LABELS[:11], "2021Q1"]), ["filings!A13", "repeated", "filings!A2"]),
    "bad period": (table(periods=[*LABELS[:11], "2023Q5"]), ["filings!A13", "2023Q5"]),
    "no period": (table(periods=[*LABELS[:11], None]), ["filings!A13", "no period"]),
    "overlap": (table(periods=[*LABELS[:11], "2023-08 to 2023-10"]), ["overlaps 2023Q3"]),
    "misspelt label": (table("end", revenu=REVENUE), ["filings!C1", "Did you mean revenue"]),
    "revenue to date": (table(revenue=running(REVENUE)), ["revenue", "year-to-date"]),
    "adds to date": (table(add=running(ADD)), ["gross adds", "year-to-date"]),
    "losses to date": (table("end", loss=running(LOSS)), ["customers lost", "year-to-date"]),
    "net adds to date": (table("end", net_add=running(ADD - LOSS)), ["net adds", "year-to-date"]),
    "a year in a quarter": (table(revenue=changed(REVENUE, 11, int(REVENUE[8:].sum()))), ["filings!E13", "full-year"]),
    "revenue in millions": (table(revenue=REVENUE / 1000), ["different scales", "money_scale"]),
    "revenue in units": (table(revenue=REVENUE * 1000), ["different scales", "customer_scale"]),
    "revenue changes unit": (table(revenue=REVENUE / np.where(FROM_2022Q3, 1, 1000)), ["2022Q3", "units"]),
    "adds in units": (table("end", add=ADD * 1000), ["gross adds", "different scales"]),
    "losses in millions": (table("end", loss=LOSS / 1000), ["customers lost", "different scales"]),
    "counts change unit": (table("churn_pct", end=END * np.where(FROM_2022Q3, 1000, 1)), ["2022Q3", "one unit"]),
    "zero for blank": (table("end", end=changed(END, 11, 0)), ["filings!B13", "blank"]),
    "churn as a fraction": (table("end", churn_pct=CHURN / 100), ["fraction", "multiply"]),
    "one churn as a fraction": (table("end", churn_pct=changed(CHURN, 3, 0.0156)), ["filings!C5", "fraction"]),
    "churn on another basis": (
        table("end", add=[*ADD[:6].tolist(), *[None] * 6], churn_pct=3 * CHURN),
        ["churn_basis = quarterly_average"],
    ),
    "a century": (table("end", periods=["1921Q1", *LABELS[1:]]), ["limit of 50 years"]),
    "a mistyped last year": (table("end", periods=[*LABELS[:-1], "2032Q4"]), ["filings!A13", "108 months after"]),
    "no customers": (table("revenue"), ["no customer figures"]),
    "no table": ([["a", "b"], [1, 2]], ["No table of filings"]),
    "header alone": (table()[:1], ["filings!A2", "no filings under the header"]),
    "periods by number": (table(periods=range(1, 13)), ["filings!A2", "not a period"]),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_one_mistake_gives_one_problem(mistake):
    rows, expected = MISTAKES[mistake]
    (problem,) = problems(rows)
    assert [words for words in expected if words not in problem] == []


def test_every_problem_in_every_table_is_listed():
    rows = table(add=changed(ADD, 1, -5), end=END + 500 * FROM_2022Q3, revenue=changed(REVENUE, 3, "tbc?"))
    found = problems([*rows, rows[1]], "month,population\n2021-01,0", "cohort,month 0,month 1\n2021-01,50,90")
    places = {problem.partition(":")[0] for problem in found}
    assert places == {"filings!B3", "filings!E5", "filings!A14", "filings!D8", "drivers!B2", "cohorts!C2"}


def test_a_jump_in_ending_counts_alone_is_a_warning():
    (warning,) = read(table("end", end=END + 5000 * FROM_2022Q3)).warnings
    assert "2022Q3 (about 5,000 customers)" in warning
    assert read(table("end", end=END + 5000 * FROM_2022Q3, adjustment=changed(0 * END, 6, 5000))).warnings == ()


def test_seasonal_adds_that_add_up_are_not_taken_for_running_totals():
    add = np.tile([610, 1190, 1820, 2390], 3)
    assert read(table("loss", add=add, end=18_000 + np.cumsum(add - LOSS))).warnings == ()


def test_a_last_period_that_is_a_year_late_is_a_warning():
    (warning,) = read(table(periods=[*LABELS[:-1], "2024Q4"])).warnings
    assert "2024Q4, comes 12 months after 2023Q3" in warning


def test_an_unusual_price_can_be_confirmed():
    assert read(table(revenue=REVENUE * 1000), unusual_arpu=True).filings.revenue[0] == 1000 * REVENUE[0]


def test_a_high_price_on_stated_scales_is_only_a_warning():
    (warning,) = read(customer_scale=1e3, money_scale=1e6).warnings
    assert "21,4" in warning


def test_annual_churn_read_as_monthly_is_a_warning_unless_the_counts_confirm_it():
    (warning,) = read(table("end", churn_pct=[7.5] * 12)).warnings
    assert "61% of customers leave in a year" in warning
    assert read(table("end", churn_pct=[7.5] * 12), churn_basis="annual_average").warnings == ()
    assert read(table("end", loss=8 * LOSS, churn_pct=8 * CHURN)).warnings == ()


def test_years_that_do_not_match_their_quarters_point_to_the_fiscal_year():
    quarters = table(periods=[f"C{label[4:]} {label[:4]}" for label in LABELS])
    years = [
        [f"FY{2022 + at}", *(int(n) for n in (sum(ADD[part]), sum(LOSS[part]), END[part][-1], sum(REVENUE[part])))]
        for at, part in enumerate((slice(2, 6), slice(6, 10)))
    ]
    assert all("fiscal_year_end" in problem for problem in problems(quarters + years))
    assert len(read(quarters + years, fiscal_year_end=6).filings.labels) == 12


def test_a_slipped_decimal_point_in_churn_is_a_warning():
    for row in (5, 11):
        (warning,) = read(table("end", churn_pct=changed(CHURN, row, 16.1))).warnings
        assert f"Churn in {LABELS[row]} is far" in warning


def test_a_price_that_falls_fast_is_accepted():
    assert read(table(revenue=REVENUE * np.linspace(1, 0.05, 12))).filings.revenue[0] == REVENUE[0]
