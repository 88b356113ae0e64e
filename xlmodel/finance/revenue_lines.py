"""ARPU and revenue (McCarthy, Fader and Hardie, equation 25)."""

from xlmodel.finance import customer_lines as customers
from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance.formula import given, group_mean, known, previous, ratio, where
from xlmodel.finance.line import Schedule
from xlmodel.finance.setting_lines import lever, money_per_unit, typed

_growth = 1 + fitted.arpu_grows * given("arpu_growth")

INDICES = Schedule("Prices, with the last filing as 1")
_trend = INDICES.monthly(
    "arpu_trend", "Fitted trend of ARPU", "factor", ratio(fitted.fitted_arpu, fitted.starting_arpu)
)
price_index = INDICES.monthly("price_index", "Base-case ARPU", "factor", _trend * _growth ** (fitted.month_number / 12))
cost_index = INDICES.monthly(
    "cost_index",
    "SAC and fixed cost",
    "factor",
    where(known(given("cost_inflation")), (1 + given("cost_inflation")) ** (fitted.month_number / 12), price_index),
)

ARPU = Schedule("Average revenue per customer (ARPU)")
current_arpu = ARPU.figure(
    "current_arpu",
    "At the last filing, seasonally adjusted",
    "price",
    fitted.starting_arpu * _growth ** (fitted.arpu_age / 12),
)
model_arpu = ARPU.monthly("model_arpu", "The model's own", "price", current_arpu * price_index * fitted.arpu_season)
_viewed = ARPU.monthly(
    "arpu_view",
    "Yours over the model's, carried forward",
    "factor",
    where(
        known(typed("arpu_by_year")) * (model_arpu > 0),
        typed("arpu_by_year") / group_mean(fitted.calendar_year, model_arpu),
        previous("arpu_view"),
    ),
    opening=1,
)
arpu = ARPU.monthly(
    "monthly_arpu",
    "ARPU after changes and the scenario",
    "price",
    model_arpu * _viewed * (1 + given("arpu_change")) * (1 + lever("arpu")),
    total=True,
)

REVENUE = Schedule("Revenue")
subscription = REVENUE.monthly(
    "subscription_sales", "Subscriptions", "money", customers.average * arpu * money_per_unit
)
hardware = REVENUE.monthly(
    "hardware_sales",
    "Hardware",
    "money",
    customers.gross_adds * given("hardware_revenue") * cost_index * money_per_unit,
)
other = REVENUE.monthly(
    "other_sales", "Other", "money", customers.average * given("other_revenue") * price_index * money_per_unit
)
revenue = REVENUE.monthly("revenue", "Revenue", "money", subscription + hardware + other, total=True)

SCHEDULES = (INDICES, ARPU, REVENUE)
