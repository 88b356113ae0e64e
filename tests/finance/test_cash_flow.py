"""The declared lines against a DCF written out month by month."""

import numpy as np
import pytest

from tests import company
from xlmodel.finance import cash_lines as cash
from xlmodel.finance import comparison_lines as compared
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance import value_lines as value
from xlmodel.finance.cautions import cautions
from xlmodel.inputs.problems import InputError

COSTS = {
    key: company.EVERYTHING[key]
    for key in company.EVERYTHING
    if not key.endswith(("_by_year", "_change")) and not key.startswith(("own_", "scenario"))
}


def literal_flows(valuation):
    s, projection = valuation.settings, valuation.forecast.projection
    arpu, ends = valuation.series(sales.arpu), [projection.opening, *projection.end]
    average = [(ends[t] + ends[t + 1]) / 2 for t in range(600)]
    losses, flows, capitalised = s["tax_losses"], [], []
    held = None
    for t in range(600):
        inflation = (1 + s["cost_inflation"]) ** ((t + 1) / 12)
        progress = min(1, (t + 1) / (12 * s["target_years"]))
        rate = {k: s[k] + (s[f"{k}_target"] - s[k]) * progress for k in ("variable_cost", "capex", "depreciation")}
        subscriptions, hardware = average[t] * arpu[t], projection.add[t] * s["hardware_revenue"] * inflation
        other = average[t] * s["other_revenue"] * (1 + s["arpu_growth"]) ** ((t + 1) / 12)
        revenue = subscriptions + hardware + other
        fixed = s["fixed_cost"] / 12 * inflation
        if t >= 12 * s["overhead_years"]:
            fixed *= (average[t] / average[12 * s["overhead_years"] - 1]) ** s["overhead_elasticity"]
        margin = revenue - subscriptions * rate["variable_cost"] - hardware * s["hardware_cost"] - fixed
        margin -= other * s["other_cost"]
        sac = projection.add[t] * s["sac"] * inflation
        life = 12 * s["sac_life_years"]
        depreciation = revenue * rate["depreciation"] + sum(capitalised[-life:]) / life
        capitalised.append(sac * s["sac_capitalised"])
        ebit = margin - (sac - capitalised[-1]) - depreciation
        relief = min(losses, max(ebit, 0))
        losses += max(-ebit, 0) - relief
        tax = s["tax_rate"] * (max(ebit, 0) - relief)
        if held is None:
            run_rate = ends[0] * (valuation.figure(sales.current_arpu) + s["other_revenue"]) + hardware
            held = s["working_capital"] * 12 * run_rate
        increase, held = s["working_capital"] * 12 * revenue - held, s["working_capital"] * 12 * revenue
        flows.append(ebit - tax + depreciation - revenue * rate["capex"] - capitalised[-1] - increase)
    return np.array(flows)


@pytest.mark.parametrize("changes", [{}, {"sac": 700, "variable_cost": 0.7, "variable_cost_target": 0.3}])
def test_free_cash_flow_and_its_present_value(changes):
    valuation = company.report(**COSTS | changes, terminal_growth="none").valuation
    flows = literal_flows(valuation)
    assert valuation.series(cash.free_cash_flow) == pytest.approx(flows, rel=1e-9, abs=1e-6)
    present = sum(flow / 1.09 ** ((t + 1) / 12) for t, flow in enumerate(flows[:480]))
    assert valuation.figure(value.operating_assets) == pytest.approx(present, rel=1e-10)


def test_terminal_value_is_the_last_year_growing_for_ever():
    valuation = company.report(terminal_growth=0.015, horizon_years=20).valuation
    last = valuation.series(cash.free_cash_flow)[228:240]
    later = sum(
        flow * 1.015**year / 1.09 ** ((229 + month) / 12 + year)
        for year in range(1, 600)
        for month, flow in enumerate(last)
    )
    assert valuation.figure(value.terminal_value) == pytest.approx(later, rel=1e-10)


def test_default_terminal_growth_is_closing_growth_capped_at_arpu_growth():
    growing = company.report(horizon_years=3).valuation
    assert growing.figure(value.closing_growth) > 0.03
    assert growing.figure(value.terminal_growth) == pytest.approx(0.02)
    shrinking = company.report(adds_change=-1, horizon_years=10).valuation
    assert shrinking.figure(value.terminal_growth) == shrinking.figure(value.closing_growth) < 0


def test_losses_are_not_capitalised_and_earn_no_refund():
    valuation = company.report(variable_cost=0.99).valuation
    assert valuation.figure(value.terminal_value) == 0 > valuation.figure(value.operating_assets)
    assert not valuation.series(cash.tax).any()
    assert any("still loses money" in text for text in cautions(valuation))


@pytest.mark.parametrize(
    ("changes", "caution"), [({"sac": 200_000}, "SAC is over"), ({"fixed_cost": 150}, "Fixed cost is")]
)
def test_a_cost_on_the_wrong_scale_is_pointed_out(changes, caution):
    assert cautions(company.report().valuation) == []
    assert any(text.startswith(caution) for text in cautions(company.report(**changes).valuation))


def test_unused_tax_losses_do_not_last_for_ever():
    plain, sheltered = (company.report(horizon_years=5, tax_losses=losses).valuation for losses in (0, 1e9))
    assert sheltered.figure(value.horizon_value) > plain.figure(value.horizon_value)
    assert sheltered.figure(value.terminal_value) == pytest.approx(plain.figure(value.terminal_value))


@pytest.mark.parametrize("strike", [5, 500])
@pytest.mark.parametrize("convertible_shares", [1_000, 30_000])
def test_dilution_is_the_fixed_point_of_the_treasury_method(strike, convertible_shares):
    claims = {"options": 20_000, "option_strike": strike, "restricted_stock": 3_000, "leases": 1e5, "minorities": 5e4}
    valuation = company.report(**claims, convertible_debt=4e5, convertible_shares=convertible_shares).valuation
    pot, price = valuation.figure(value.operating_assets) + 100_000 - 900_000 - 1e5 - 5e4, 10.0
    for _ in range(200):
        converts = price * convertible_shares > 4e5
        shares = 103_000 + 20_000 * max(0, 1 - strike / price) + convertible_shares * converts
        price = (pot - 4e5 * (not converts)) / shares
    assert valuation.figure(value.per_share) == pytest.approx(price, rel=1e-12)
    assert converts == (convertible_shares == 30_000)


def test_value_rolls_forward_to_the_price_date_and_never_back():
    dates = "2024-06-30", "2025-09-30"
    before, after = (company.report(price_date=day, cost_of_debt=0.04).valuation for day in dates)
    assert before.figure(value.roll_forward) == 0
    assert after.figure(value.roll_forward) == pytest.approx(0.09 * after.figure(value.operating_assets) - 27_000)


def test_a_buyer_who_pays_our_value_gets_back_our_operating_assets():
    claims = {
        key: company.EVERYTHING[key] for key in ("options", "option_strike", "convertible_debt", "convertible_shares")
    }
    price = company.report(**claims).valuation.figure(value.per_share)
    valuation = company.report(**claims, entry_price=price, exit_multiple=9).valuation
    outlay = valuation.figure(value.operating_assets)
    flows = valuation.series(cash.free_cash_flow)[:60].reshape(5, 12).sum(axis=1)
    flows[-1] += 9 * valuation.series(cash.ebitda)[48:60].sum()
    rate = valuation.figure(compared.buyer_return)
    assert (flows / (1 + rate) ** np.arange(1, 6)).sum() == pytest.approx(outlay, rel=1e-10)


def test_wacc_and_net_debt_may_be_built_from_their_parts():
    parts = {"risk_free_rate": 0.04, "beta": 1.2, "equity_premium": 0.05, "cost_of_debt": 0.06, "debt_weight": 0.3}
    built = company.report(wacc=None, net_debt=None, debt=1e6, cash=1e5, **parts).valuation
    typed = company.report(wacc=0.7 * 0.10 + 0.3 * 0.06 * 0.75).valuation
    assert built.figure(value.per_share) == pytest.approx(typed.figure(value.per_share))


def test_a_blank_is_not_a_zero():
    valuation = company.report(capex=None, wacc=None, beta=1, options=5).valuation
    assert valuation.missing == ("wacc", "capex", "option_strike")
    assert valuation.figure(value.per_share) is None
    assert valuation.series(sales.revenue).min() > 0
    assert valuation.series(customers.ending).min() > 0


@pytest.mark.parametrize("changes", [{"terminal_growth": 0.09}, {"arpu_growth": 0.12}])
def test_growth_for_ever_must_be_below_wacc(changes):
    with pytest.raises(InputError, match="not below the WACC"):
        company.report(**changes)


def test_many_cases_at_once_equal_one_at_a_time():
    cases = {"wacc": [0.08, 0.1], "churn_change": [-0.1, 0.2], "scenario": ["bull", "own"], "sac_life_years": [2, 6]}
    together = company.report(**company.EVERYTHING).valuation.rerun(cases)[value.per_share.key]
    for case in (0, 1):
        alone = company.report(**company.EVERYTHING | {key: values[case] for key, values in cases.items()})
        assert together[case] == pytest.approx(alone.valuation.figure(value.per_share), rel=1e-12)
