"""The analyst's own view, laid over the fit."""

import numpy as np
import pytest

from tests import company
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance import value_lines as value


def in_year(valuation, line, year):
    return valuation.series(line)[valuation.series(fitted.calendar_year) == year]


def test_with_nothing_typed_the_lines_repeat_the_fit():
    valuation = company.report().valuation
    projection = valuation.forecast.projection
    assert valuation.series(customers.churned) == pytest.approx(projection.loss[:600], rel=1e-10)
    assert valuation.series(customers.ending) == pytest.approx(projection.end[:600], rel=1e-10)


def test_what_is_typed_is_what_results():
    typed = {"adds_by_year": {2024: 1_500, 2026: 400}, "churn_by_year": {2026: 0.03}, "arpu_by_year": {2026: 40}}
    valuation = company.report(**typed).valuation
    reported = sum(row[1] for row in company.FILINGS[-4:-1])
    assert in_year(valuation, customers.gross_adds, 2024).sum() + reported == pytest.approx(1_500)
    assert in_year(valuation, customers.gross_adds, 2026).sum() == pytest.approx(400)
    assert (
        in_year(valuation, customers.churned, 2026) / in_year(valuation, customers.opening, 2026)
    ).mean() == pytest.approx(0.03)
    assert in_year(valuation, sales.arpu, 2026).mean() == pytest.approx(40)
    assert in_year(valuation, sales.arpu, 2027).mean() == pytest.approx(40 * 1.02)


def test_the_view_is_still_a_cohort_model():
    """Age each cohort on its own fitted curve, with the extra churn falling on all alike."""
    valuation = company.report(adds_by_year={2026: 3_000}, churn_by_year={2025: 0.04}, churn_change=0.1).valuation
    projection = valuation.forecast.projection
    past = len(projection.cohorts) - len(projection.add)
    spared = np.r_[1, valuation.series(customers.spared)]
    sizes = np.r_[np.ones(past), valuation.series(customers.gross_adds) / projection.add[:600] / spared[1:]]
    ending = spared[1:] * (sizes @ projection.cohorts[: past + 600, past : past + 600])
    assert valuation.series(customers.ending) == pytest.approx(ending, rel=0.002)


def test_with_no_adds_only_existing_customers_remain():
    valuation = company.report(adds_change=-1).valuation
    assert valuation.series(customers.ending) == pytest.approx(valuation.forecast.projection.existing[:600], rel=1e-9)


def test_a_scenario_begins_in_its_year():
    base, late = (company.report(scenario=name, bear_from=2030).valuation for name in ("base", "bear"))
    assert in_year(late, sales.revenue, 2029) == pytest.approx(in_year(base, sales.revenue, 2029))
    assert in_year(late, customers.gross_adds, 2030) == pytest.approx(0.95 * in_year(base, customers.gross_adds, 2030))
    values = [company.report(scenario=name).valuation.figure(value.per_share) for name in ("bear", "base", "bull")]
    assert values[0] < late.figure(value.per_share) < values[1] < values[2]


def test_a_view_outside_the_forecast_is_reported():
    assert any("2019 has no effect" in text for text in company.report(churn_by_year={2019: 0.02}).warnings)


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"adds_by_year": {2025: 900, 2026: 900_000}}, "adds_by_year for 2026 is over"),
        ({"arpu_by_year": {2026: 3.3}}, "arpu_by_year for 2026 is over"),
        ({"debt": 5}, "no use for debt"),
    ],
)
def test_a_likely_slip_is_pointed_out(changes, warning):
    assert any(warning in text for text in company.report(**changes).warnings)
