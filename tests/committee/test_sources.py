"""The value by kind and by cohort adds up to the value by month."""

import pytest

from tests import company
from xlmodel.analysis.committee.sources import cohort_gap
from xlmodel.api.valuing import Result
from xlmodel.finance import customer_lines
from xlmodel.finance.cohort_values import cohorts_in_use

CASES = {
    "plain": {},
    "everything": company.EVERYTHING,
    "mostly terminal value": company.EVERYTHING | {"horizon_years": 3, "terminal_growth": 0.03},
    "no terminal value": {"horizon_years": 8, "terminal_growth": "none", "scenario": "bull"},
    "losing money": {"variable_cost": 0.95},
    "run-off": {"adds_change": -1},
}


@pytest.mark.parametrize("settings", CASES.values(), ids=CASES)
def test_both_sums_equal_the_dcf(settings):
    report = company.report(**settings)
    valuation, answers = report.valuation, Result(report).committee
    sources, cohorts = answers.sources.value, answers.by_cohort.value
    assets = valuation.values["operating_assets"][0]
    assert sources["operating"] == pytest.approx(assets, rel=1e-9)
    assert sources["equity"] == pytest.approx(valuation.values["equity_value"][0], rel=1e-9)
    assert cohorts.sum() + sources[["overheads", "tax", "investment"]].sum() == pytest.approx(assets, rel=1e-9)
    assert cohorts.filter(like="Existing").sum() == pytest.approx(sources["existing"], rel=1e-9)
    assert cohorts_in_use(valuation).sum(axis=0)[1:] == pytest.approx(valuation.series(customer_lines.ending), rel=1e-9)


def test_the_gap_shows_a_missing_cohort():
    report = company.report()
    first, *rest = report.committee.cohorts
    assert cohort_gap(report.valuation, rest) == pytest.approx(-first.value)


def test_existing_customers_are_worth_what_a_run_off_earns():
    bare = {"fixed_cost": 0, "capex": 0, "tax_rate": 0, "terminal_growth": "none"}
    run_off = company.report(**bare, adds_change=-1).valuation.values["operating_assets"][0]
    assert Result(company.report(**bare)).committee.sources.value["existing"] == pytest.approx(run_off, rel=1e-9)


def test_a_short_horizon_does_not_keep_existing_customers_for_ever():
    short, long = (Result(company.report(horizon_years=years)).committee.sources.value for years in (3, 50))
    assert short["existing"] == pytest.approx(long["existing"], rel=1e-9)
