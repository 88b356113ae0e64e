"""The bridge from one valuation to the next puts each change in its own step."""

from functools import cache

import numpy as np
import pytest

import xlmodel
from tests import company
from xlmodel.analysis.committee.rolling import rolled_on
from xlmodel.analysis.report import Case, appraise, report_on
from xlmodel.api.valuing import Result
from xlmodel.finance.valuation import run_lines
from xlmodel.inputs.catalogue import SECTIONS
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.settings import from_keywords, resolve

MOVES = ["Time passed", "Customers", "ARPU", "Assumptions"]
FILINGS = tuple(map(tuple, company.FILINGS))
VIEW = {key: company.EVERYTHING[key] for key in ("adds_by_year", "churn_by_year")}


@cache
def forecast_of(rows):
    return appraise(Case(Grid("filings", rows), given=from_keywords(company.MARKET))).valuation.forecast


def valued(rows=FILINGS, **changes):
    settings, _ = resolve(from_keywords(company.MARKET | company.ACCOUNTS | changes), SECTIONS)
    return Result(report_on(forecast_of(rows), settings))


def moved(old, new):
    steps = xlmodel.what_changed(old, new).bridge.per_share[MOVES]
    return list(steps.index[steps.abs() > 1e-9])


@pytest.mark.parametrize("quarters", [0, 1, 5, -2])
def test_the_bridge_adds_up(quarters):
    old = valued(FILINGS[: len(FILINGS) - max(quarters, 0)], **company.EVERYTHING)
    new = valued(FILINGS[: len(FILINGS) + min(quarters, 0)], wacc=0.1)
    bridge = xlmodel.what_changed(old, new).bridge
    assert bridge.per_share.iloc[[0, -1]].tolist() == pytest.approx([old.per_share, new.per_share], rel=1e-12)
    assert bridge.iloc[:-1].sum(skipna=False).tolist() == pytest.approx(bridge.iloc[-1].tolist(), rel=1e-9)


def test_each_kind_of_change_has_its_own_step():
    dearer = (*FILINGS[:-1], (*FILINGS[-1][:4], 1.05 * FILINGS[-1][4]))
    assert moved(valued(), valued()) == []
    assert moved(valued(), valued(wacc=0.08, net_debt=0)) == ["Assumptions"]
    assert moved(valued(), valued(dearer)) == ["ARPU"]
    assert moved(valued(FILINGS[:-1]), valued()) == ["Time passed", "Customers", "ARPU"]


@pytest.mark.parametrize("quarters", [1, 2, 6])
def test_with_time_alone_the_forecast_stays_on_its_path(quarters):
    view = VIEW | {"adds_by_year": {2023: 1000, 2024: 1100, 2026: 900}, "churn_change": 0.1}
    old, months = valued(FILINGS[: -quarters - 1], **view).valuation, 3 * quarters
    later = run_lines(rolled_on(old.forecast.values, old.values, forecast_of(FILINGS[:-1]).values), old.settings)
    for key in ("gross_adds", "ending_customers", "revenue"):
        assert later[key][:-months] == pytest.approx(old.values[key][months:], rel=1e-9)


def test_time_passed_is_the_return_at_wacc_less_the_cash_paid_out():
    # Costs are typed in the last filing's money, so only without inflation does time leave them as they were.
    steady = {"cost_inflation": 0, "overhead_elasticity": 0, "wacc": 0.12}
    old = valued(FILINGS[:-4], **steady)
    bridge = xlmodel.what_changed(old, valued(**steady)).bridge.operating_assets
    paid_out = old.months.fcf[:12] @ 1.12 ** (np.arange(11, -1, -1) / 12)
    assert bridge["Time passed"] == pytest.approx(0.12 * bridge["Earlier value"] - paid_out, rel=2e-3)


def test_reported_against_forecast():
    old = valued(FILINGS[:-2], **VIEW)
    table, months = xlmodel.what_changed(old, valued()).reported, old.months[:6]
    add, loss, _, revenue = np.sum([row[1:] for row in FILINGS[-2:]], axis=0)
    flows = table.loc[["Gross adds", "Customers lost", "Ending customers", "Subscription revenue"]]
    assert flows.reported.tolist() == [add, loss, FILINGS[-1][3], revenue]
    assert flows.forecast.tolist() == pytest.approx(
        [months["add"].sum(), months.loss.sum(), months.end.iloc[-1], months.revenue.sum()]
    )
    assert table.reported["Monthly ARPU"] == pytest.approx(revenue / 6 / FILINGS[-2][3], rel=0.01)
    assert table.reported["Monthly churn"] == pytest.approx(loss / 6 / FILINGS[-2][3], rel=0.01)


def test_after_a_gap_only_the_count_is_compared():
    table = xlmodel.what_changed(valued(FILINGS[:-2]), valued((*FILINGS[:-2], FILINGS[-1]))).reported
    assert list(table.dropna().index) == ["Ending customers"]


def test_a_value_that_was_waiting_has_no_bridge_but_its_forecast_is_judged():
    change = xlmodel.what_changed(valued(FILINGS[:-1], sac=None), valued())
    assert list(change.bridge.dropna().index) == ["New value"]
    assert "no earlier value" in repr(change) and len(change.reported.dropna()) == 6


def test_horizons_of_different_lengths_can_be_compared():
    given = from_keywords(company.MARKET | company.ACCOUNTS | {"horizon_years": 60})
    longer = Result(appraise(Case(Grid("filings", FILINGS), given=given)))
    assert moved(valued(), longer) == ["Assumptions"]
