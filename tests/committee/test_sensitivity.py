"""Each figure of a scenario, a sensitivity or an implied input is what typing it in gives."""

import json

import pytest

from tests import company
from xlmodel.analysis.committee.drivers import MOST_DRIVERS
from xlmodel.analysis.committee.implied import NONE_IN_RANGE
from xlmodel.analysis.report import Case, appraise
from xlmodel.api.valuing import Result
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.problems import InputError
from xlmodel.inputs.settings import from_keywords

BUILT_WACC = {"wacc": None, "risk_free_rate": 0.04, "beta": 1.1, "equity_premium": 0.05, "cost_of_debt": 0.06}
BUILT_WACC |= {"debt_weight": 0.2, "price": 22}
BOTH = pytest.mark.parametrize("settings", [company.EVERYTHING, BUILT_WACC], ids=["everything", "blanks"])


def per_share(settings, **changes):
    return Result(company.report(**settings | changes)).per_share


def answers(**settings):
    return Result(company.report(**settings)).committee


def test_each_scenario_is_the_model_with_it_selected():
    for name, row in answers(**company.EVERYTHING).scenarios.iterrows():
        chosen = Result(company.report(**company.EVERYTHING | {"scenario": name}))
        year = chosen.years.iloc[4]
        assert [row.per_share, row.customers, row.revenue, row.free_cash_flow] == pytest.approx(
            [chosen.per_share, year.ending_customers, year.revenue, year.free_cash_flow], rel=1e-9
        )


@BOTH
def test_the_tornado_can_be_typed_back(settings):
    tornado = answers(**settings).tornado
    assert len(tornado) == MOST_DRIVERS and "cost_inflation" in set(tornado.setting)
    assert tornado.swing.is_monotonic_decreasing and tornado.swing.min() > 0
    for _, bar in tornado.iterrows():
        assert per_share(settings, **{bar.setting: bar.high}) == pytest.approx(bar.at_high, rel=1e-9)


@BOTH
def test_two_way_tables_are_centred_on_the_value_and_can_be_typed_back(settings):
    report = company.report(**settings)
    for table in report.committee.two_way:
        corner = {table.down.setting: table.rows[0], table.across.setting: table.columns[3]}
        assert table.per_share[0, 3] == pytest.approx(per_share(settings, **corner), rel=1e-9)
        assert table.per_share[2, 2] == pytest.approx(Result(report).per_share, rel=1e-9)


def test_there_is_no_value_where_wacc_falls_to_terminal_growth():
    table = answers(wacc=0.05, terminal_growth=0.042).two_way("wacc", "sac")
    assert table.isna().all(axis=1).tolist() == [True, False, False, False, False]


def test_a_setting_without_effect_is_left_out():
    found = answers(terminal_growth="none", sac=0)
    assert not {"terminal_growth", "sac"} & set(found.tornado.setting)
    with pytest.raises(InputError, match="Choose two of"):
        found.two_way("wacc", "terminal_growth")


@BOTH
def test_an_implied_input_typed_back_gives_the_price(settings):
    implied = answers(**settings).implied
    assert len(implied.dropna()) == 6
    for _, one in implied.iterrows():
        assert per_share(settings, **{one.setting: one.value}) == pytest.approx(settings["price"], rel=1e-9)


def test_an_implied_wacc_is_found_just_above_terminal_growth():
    settings = {"terminal_growth": 0.04}
    price = per_share(settings, wacc=0.044)
    assert answers(**settings, price=price).implied.value["WACC"] == pytest.approx(0.044)


def test_a_price_at_the_value_implies_no_change():
    implied = answers(price=per_share({})).implied
    assert implied.implied.tolist() == pytest.approx(implied.now.tolist())


def test_a_price_out_of_reach_or_missing_is_said_to_be():
    assert set(answers(price=5000).implied.note) == {NONE_IN_RANGE}
    assert set(answers().implied.note) == {"Needs a share price"}


def test_a_negative_value_can_still_imply_a_margin():
    settings = {"variable_cost": 0.72, "price": 5}
    assert per_share(settings) < 0
    margin = answers(**settings).implied.loc["EBITDA margin, first year"]
    assert per_share(settings, variable_cost_change=margin.value) == pytest.approx(5)


def test_under_a_trend_in_arpu_cost_growth_straddles_the_value():
    given = from_keywords(company.MARKET | company.ACCOUNTS | {"arpu_model": "drift", "price": 20})
    result = Result(appraise(Case(Grid("filings", company.FILINGS), given=given)))
    bar = result.committee.tornado.set_index("setting").loc["cost_inflation"]
    assert (bar.at_low + bar.at_high) / 2 == pytest.approx(result.per_share, rel=0.02)
    assert "ARPU model" in result.committee.implied.note["ARPU growth a year"]


def test_while_the_value_waits_only_customers_and_revenue_are_given():
    found = answers(variable_cost=None, price=20)
    assert found.tornado.empty and found.implied.empty and found.by_cohort.empty and found.two_way().empty
    assert found.unit_economics.isna().all(axis=None) and found.sources.value.isna().all()
    assert set(found.scenarios.dropna(axis=1)) == {"customers", "monthly_churn", "revenue"}
    assert found.by_tenure.years.gt(0).all() and found.by_tenure.value.isna().all()
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["sources"]["existing"] is None
