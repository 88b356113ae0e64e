"""From revenue to free cash flow (McCarthy, Fader and Hardie, equations 3 and 4), and its discounting.

Every flow is multiplied by `ready`, so that a blank input shows no cash flow and is never read as a zero cost.
"""

from xlmodel.finance import customer_lines as customers
from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance.formula import (
    Expr,
    all_of,
    as_expr,
    at,
    given,
    known,
    largest,
    or_zero,
    previous,
    smallest,
    where,
)
from xlmodel.finance.line import Line, Schedule
from xlmodel.finance.setting_lines import base_wacc, lever, money_per_unit, ready, typed_or

RATES = Schedule("Rates")
_progress = RATES.monthly(
    "target_progress",
    "Progress to the targets",
    "rate",
    smallest(1, fitted.month_number / (12 * given("target_years"))),
)


def _share_of_revenue(key: str, label: str, shift: Expr | None = None) -> Line:
    today, target = given(key), given(f"{key}_target")
    gap = RATES.figure(
        f"{key}_gap", f"{label}: target less today's level", "rate", where(known(target), target - today, 0)
    )
    share = typed_or(f"{key}_by_year", today + gap * _progress)
    return RATES.monthly(f"{key}_rate", f"{label}, of revenue", "rate", share if shift is None else share + shift)


variable_rate = _share_of_revenue("variable_cost", "Variable cost", given("variable_cost_change") - lever("margin"))
capex_rate = _share_of_revenue("capex", "Capex")
depreciation_rate = _share_of_revenue("depreciation", "Depreciation")
sac_per_add = RATES.monthly(
    "sac_per_add",
    "SAC per gross add",
    "price",
    typed_or("sac_by_year", given("sac") * sales.cost_index) * (1 + lever("sac")),
)
_held = 12 * given("overhead_years")
_overhead_base = RATES.figure(
    "overhead_base", "Customers when fixed cost starts to follow them", "count", at(customers.average, _held)
)
_overhead_scale = RATES.monthly(
    "overhead_scale",
    "Scale of fixed cost",
    "factor",
    where(
        all_of(fitted.month_number > _held, _overhead_base > 0, customers.average > 0),
        (customers.average / _overhead_base) ** given("overhead_elasticity"),
        1 * (fitted.month_number <= _held),
    ),
)

PROFIT = Schedule("Margin before acquiring customers")
revenue = PROFIT.monthly("valued_revenue", "Revenue", "money", ready * sales.revenue)
subscription_costs = PROFIT.monthly(
    "subscription_costs", "Less variable cost of subscriptions", "money", ready * sales.subscription * variable_rate
)
hardware_costs = PROFIT.monthly(
    "hardware_costs", "Less cost of hardware", "money", ready * sales.hardware * or_zero(given("hardware_cost"))
)
other_costs = PROFIT.monthly(
    "other_costs", "Less cost of other revenue", "money", ready * sales.other * or_zero(given("other_cost"))
)
fixed_costs = PROFIT.monthly(
    "fixed_costs",
    "Less fixed cost",
    "money",
    ready * typed_or("fixed_cost_by_year", given("fixed_cost") * sales.cost_index * _overhead_scale) / 12,
)
ebitdasac = PROFIT.monthly(
    "ebitdasac",
    "EBITDA before SAC",
    "money",
    revenue - subscription_costs - hardware_costs - other_costs - fixed_costs,
    total=True,
)

SAC = Schedule("Subscriber acquisition cost (SAC)")
sac_spent = SAC.monthly("sac_spent", "SAC spent", "money", ready * customers.gross_adds * sac_per_add * money_per_unit)
capitalised_sac = SAC.monthly("capitalised_sac", "Of which capitalised", "money", sac_spent * given("sac_capitalised"))
_sac_to_date = SAC.monthly(
    "sac_to_date", "Capitalised to date", "money", previous("sac_to_date") + capitalised_sac, opening=0
)
_life = SAC.figure("sac_life_months", "Life in months", "whole", 12 * given("sac_life_years"))
_expired = where(fitted.month_number > _life + 1, at(_sac_to_date, fitted.month_number - _life - 1), 0)

EARNINGS = Schedule("Earnings")
expensed_sac = EARNINGS.monthly("expensed_sac", "Less expensed SAC", "money", sac_spent - capitalised_sac)
ebitda = EARNINGS.monthly("ebitda", "EBITDA", "money", ebitdasac - expensed_sac, total=True)
depreciation = EARNINGS.monthly("asset_depreciation", "Less depreciation", "money", revenue * depreciation_rate)
sac_depreciation = EARNINGS.monthly(
    "sac_depreciation", "Less depreciation of capitalised SAC", "money", (previous("sac_to_date") - _expired) / _life
)
ebit = EARNINGS.monthly("ebit", "EBIT", "money", ebitda - depreciation - sac_depreciation, total=True)

BALANCES = Schedule("Balances")
BALANCES.monthly(
    "losses_carried",
    "Tax losses carried forward",
    "money",
    largest(0, previous("losses_carried") - ebit),
    opening=given("tax_losses"),
)
_run_rate = BALANCES.figure(
    "starting_revenue",
    "Monthly revenue at the last filing",
    "money",
    fitted.starting_customers * (sales.current_arpu + given("other_revenue")) * money_per_unit + at(sales.hardware, 1),
)
_working_capital = BALANCES.monthly(
    "working_capital_held",
    "Working capital",
    "money",
    given("working_capital") * 12 * revenue,
    opening=ready * given("working_capital") * 12 * _run_rate,
)

CASH = Schedule("Free cash flow")
tax = CASH.monthly("tax_paid", "Less tax", "money", given("tax_rate") * largest(0, ebit - previous("losses_carried")))
added_back = CASH.monthly("depreciation_added", "Plus depreciation", "money", depreciation + sac_depreciation)
capex = CASH.monthly("capex_spent", "Less capex", "money", revenue * capex_rate)
sac_invested = CASH.monthly("sac_invested", "Less capitalised SAC", "money", capitalised_sac)
working_capital_increase = CASH.monthly(
    "working_capital_increase",
    "Less increase in working capital",
    "money",
    _working_capital - previous("working_capital_held"),
)
free_cash_flow = CASH.monthly(
    "free_cash_flow",
    "Free cash flow",
    "money",
    ebit - tax + added_back - capex - sac_invested - working_capital_increase,
    total=True,
)

DISCOUNTING = Schedule("Discounting")
wacc = DISCOUNTING.monthly("scenario_wacc", "WACC", "rate", base_wacc + lever("wacc"))
discount_factor = DISCOUNTING.monthly(
    "discount_factor",
    "Discount factor, at the end of the month",
    "factor",
    previous("discount_factor") / (1 + wacc) ** (as_expr(1) / 12),
    opening=1,
)
horizon_factor = DISCOUNTING.monthly(
    "horizon_factor", "Up to the horizon", "factor", discount_factor * (fitted.forecast_year <= given("horizon_years"))
)
closing_factor = DISCOUNTING.monthly(
    "closing_factor",
    "In the horizon's last year",
    "factor",
    discount_factor * fitted.forecast_year.equals(given("horizon_years")),
)
present_value = DISCOUNTING.monthly(
    "present_value", "Present value of free cash flow", "money", free_cash_flow * horizon_factor, total=True
)

STATEMENT = (PROFIT, EARNINGS, CASH)
SCHEDULES = (RATES, PROFIT, SAC, EARNINGS, BALANCES, CASH, DISCOUNTING)
