"""Lines that only combine settings: what is still needed, a built WACC, the chosen scenario and the typed outlook."""

from functools import reduce
from operator import add

from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance.formula import (
    Expr,
    Ref,
    Term,
    all_of,
    at,
    blank,
    given,
    known,
    or_else,
    or_zero,
    position_in,
    says,
    where,
)
from xlmodel.finance.line import Line, Schedule
from xlmodel.inputs.catalogue import SETTINGS
from xlmodel.inputs.finance_settings import LEVERS, SCENARIOS

WACC_PARTS = ("risk_free_rate", "beta", "equity_premium", "cost_of_debt", "debt_weight")


def _all_known(*keys: str) -> Expr:
    return all_of(*(known(given(key)) for key in keys))


# When a blank setting holds up the value: a required one always, unless its parts stand in for it.
NEEDED: dict[str, Expr] = {key: blank(given(key)) for key, setting in SETTINGS.items() if setting.required} | {
    key: blank(given(key)) * condition
    for key, condition in {
        "wacc": 1 - _all_known(*WACC_PARTS),
        "net_debt": 1 - _all_known("debt", "cash"),
        "option_strike": given("options") > 0,
        "hardware_cost": given("hardware_revenue") > 0,
        "other_cost": given("other_revenue") > 0,
    }.items()
}

# How many settings are needed or unusable. The Assumptions sheet counts them; in Python they are known beforehand.
settings_faults = Ref("settings_faults")
outlook_years = Ref("outlook_years")

DERIVED = Schedule("Worked out from the above")
ready = DERIVED.figure(
    "inputs_complete",
    "All that a value needs is here (1) or not (0)",
    "whole",
    settings_faults.equals(0) * known(fitted.starting_arpu),
)
_equity_cost = DERIVED.figure(
    "cost_of_equity",
    "Cost of equity",
    "rate",
    given("risk_free_rate") + given("beta") * given("equity_premium"),
    when=_all_known(*WACC_PARTS),
)
_built_wacc = DERIVED.figure(
    "built_wacc",
    "WACC from its parts",
    "rate",
    (1 - given("debt_weight")) * _equity_cost + given("debt_weight") * given("cost_of_debt") * (1 - given("tax_rate")),
    when=known(_equity_cost),
)
base_wacc = DERIVED.figure(
    "base_wacc",
    "WACC in use",
    "rate",
    where(blank(given("wacc")) * known(_built_wacc), _built_wacc, or_zero(given("wacc"))),
)
money_per_unit = DERIVED.figure(
    "money_per_unit",
    "Money from one currency unit on one unit of customers",
    "factor",
    given("customer_scale") / given("money_scale"),
)

SCENARIO = Schedule("The chosen scenario's levers")


def _chosen(lever: str) -> Line:
    picks = (says("scenario", name) * or_zero(given(f"{name}_{lever}")) for name in SCENARIOS[1:])
    return SCENARIO.figure(
        f"lever_{lever}", LEVERS[lever][0], "whole" if lever == "from" else "rate", reduce(add, picks)
    )


_levers = {lever: _chosen(lever) for lever in LEVERS}

TIMING = Schedule("Timing")
_outlook_column = TIMING.monthly(
    "outlook_column",
    "This year's place on the Outlook sheet",
    "whole",
    position_in(outlook_years, fitted.calendar_year),
)
_scenario_on = TIMING.monthly(
    "scenario_on", "The scenario has begun (1) or not (0)", "whole", 1 * (fitted.calendar_year >= _levers["from"])
)


def lever(name: str) -> Expr:
    """The chosen scenario's change in this month."""
    return _scenario_on * _levers[name]


def typed(key: str) -> Expr:
    """What the analyst typed for this month's calendar year."""
    return at(Ref(key), _outlook_column)


def typed_or(key: str, otherwise: Term) -> Expr:
    return or_else(typed(key), otherwise)
