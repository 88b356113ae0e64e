"""Lifetimes and their values against the paper's figures, its sampling, and the monthly lines."""

import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.committee_figures import at_published_value
from tests import company
from tests.customers.test_published import table_2  # noqa: F401
from xlmodel.api.valuing import Result
from xlmodel.finance import customer_lines, lifetime
from xlmodel.finance.valuation import make_forecast
from xlmodel.inputs.problems import InputError


@pytest.fixture(scope="module")
def dish(table_2):  # noqa: F811
    """At the estimates of the paper's Table 2, with its WACC."""
    settings = {**company.report(wacc=0.072).valuation.settings, **table_2.settings, "arpu": 88.5}
    fit = replace(table_2, settings=settings)
    return at_published_value(make_forecast(fit, 600), settings).units


def test_published_lifetimes(dish):
    years = {one.tenure: one.years for one in dish.by_tenure()}
    assert [years["New"], years["10 years"]] == pytest.approx([5.51, 8.93], abs=0.011)


def test_published_shares_by_tenure(dish):
    assert [100 * one.customer_share for one in dish.bands()] == pytest.approx([31.4, 31.3, 25.1, 12.2], abs=0.05)
    assert [100 * one.equity_share for one in dish.bands()] == pytest.approx([28, 29, 27, 16], abs=2)


def test_published_chance_of_not_repaying(dish):
    new = dish.new_customer()
    assert (new.lifetime_value, new.sac) == pytest.approx((1426, 854))
    assert new.chance_of_loss == pytest.approx(0.414, abs=0.0005)


def test_exact_figures_match_customers_followed_month_by_month():
    report = company.report(**company.EVERYTHING)
    values = {key: line[:, 0] for key, line in report.valuation.values.items() if line.ndim == 2}
    hardware = values["hardware_sales"] - values["hardware_costs"]
    paid = (values["ebitdasac"] - hardware) / values["average_customers"] * values["discount_factor"]
    curve = report.valuation.fit.remaining(np.zeros(1), 600)[0] * np.append(1, values["spared"])
    random, size = np.random.default_rng(0), 100_000
    here, months, worth, by_month = np.ones(size, bool), np.zeros(size), np.zeros(size), []
    for month in range(600):
        months += here
        worth += here * paid[month]
        by_month.append(worth.mean())
        here[here] = random.random(here.sum()) < curve[month + 1] / curve[month]

    units = report.committee.units
    new, row = units.new_customer(), units.by_tenure()[1]
    assert new.sac == pytest.approx(200 + 60 * 0.1)
    assert (row.years, new.lifetime_value) == pytest.approx((months.mean() / 12, worth.mean()), rel=0.01)
    assert new.chance_of_loss == pytest.approx(np.mean(worth < new.sac), abs=0.005)
    assert new.break_even_months == months[worth >= new.sac].min()
    assert new.payback_month == 1 + np.argmax(np.array(by_month) >= new.sac)
    assert [row.value_low, row.value_median, row.value_high] == pytest.approx(
        np.percentile(worth, [10, 50, 90]), abs=15
    )


def test_todays_customers_run_off_as_the_lines_do_under_a_view():
    valuation = company.report(churn_by_year={2025: 0.03}, scenario="bear").valuation
    sizes = lifetime.customers_by_tenure(valuation.forecast)
    left = sizes @ lifetime.survival(valuation, np.arange(len(sizes)))
    assert left[1:] == pytest.approx(valuation.series(customer_lines.existing), rel=1e-9)


def test_chances_stay_chances_when_churn_is_cut_below_a_cohorts_own():
    table = Result(company.report(churn_change=-0.9)).committee.lifetimes(120)
    assert table.chance.min() == 0 and table.chance.sum() == pytest.approx(1)


def test_the_shortcut_is_arpu_times_margin_over_churn():
    result = Result(company.report())
    year = result.years.iloc[0]
    shortcut = result.committee.unit_economics.before_overheads["shortcut_value"]
    assert shortcut == pytest.approx(year.monthly_arpu * 0.5 / year.monthly_churn)


def test_a_customer_who_loses_money_never_repays():
    units = company.report(variable_cost=1.1).committee.units
    new = units.new_customer()
    assert new.chance_of_loss == pytest.approx(1) and new.lifetime_value < 0
    assert math.isnan(new.payback_month) and math.isnan(new.break_even_months)
    assert all(math.isnan(band.equity_share) for band in units.bands())


def test_without_sac_there_is_nothing_to_repay():
    new = company.report(sac=0).committee.units.new_customer()
    assert (new.chance_of_loss, new.payback_month) == (0, 0) and math.isnan(new.value_over_sac)


def test_a_point_less_churn_can_be_typed_back():
    before = Result(company.report(churn_change=0.1))
    for (_, cut), points in zip(before.committee.less_churn.iterrows(), (0.01 / 12, 0.01), strict=True):
        after = Result(company.report(churn_change=cut.churn_change))
        assert after.per_share - before.per_share == pytest.approx(cut.per_share)
        assert before.years.monthly_churn.iloc[0] - after.years.monthly_churn.iloc[0] == pytest.approx(points, rel=0.02)


def test_a_point_cannot_be_cut_from_less_than_a_point():
    assert Result(company.report(churn_change=-0.6)).committee.less_churn.per_share.isna().tolist() == [False, True]


def test_a_tenure_must_be_whole_months():
    with pytest.raises(InputError, match="not a tenure"):
        Result(company.report()).committee.lifetimes(-1)
