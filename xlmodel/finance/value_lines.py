"""From discounted cash flow to value per share (McCarthy, Fader and Hardie, equations 1 and 2)."""

from xlmodel.finance import cash_lines as cash
from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance.formula import (
    Expr,
    all_of,
    at,
    given,
    known,
    largest,
    or_else,
    or_zero,
    says,
    smallest,
    sum_if,
    sum_product,
    where,
)
from xlmodel.finance.line import Line, Schedule
from xlmodel.finance.setting_lines import base_wacc, ready

_horizon = given("horizon_years")

TERMINAL = Schedule("Terminal value")
closing_growth = TERMINAL.figure(
    "closing_growth",
    "Growth of revenue in the horizon's last year",
    "rate",
    sum_if(fitted.forecast_year, _horizon, sales.revenue) / sum_if(fitted.forecast_year, _horizon - 1, sales.revenue)
    - 1,
    when=all_of(ready, sum_if(fitted.forecast_year, _horizon - 1, sales.revenue) > 0),
)
_closing_arpu_growth = TERMINAL.figure(
    "closing_arpu_growth",
    "Growth of base-case ARPU in that year",
    "rate",
    at(sales.price_index, 12 * _horizon) / at(sales.price_index, 12 * (_horizon - 1)) - 1,
    when=known(closing_growth),
)
_default_growth = TERMINAL.figure(
    "default_growth",
    "The lower of the two",
    "rate",
    where(known(closing_growth), smallest(closing_growth, _closing_arpu_growth), 0),
)
terminal_growth = TERMINAL.figure(
    "growth_for_ever", "Terminal growth in use", "rate", or_else(given("terminal_growth"), _default_growth)
)
closing_wacc = TERMINAL.figure("closing_wacc", "WACC at the horizon", "rate", at(cash.wacc, 12 * _horizon), when=ready)
_goes_on = TERMINAL.figure(
    "has_terminal_value", "There is a terminal value (1) or none (0)", "whole", 1 - says("terminal_growth", "none")
)
can_value = TERMINAL.figure(
    "can_value",
    "Inputs are complete and growth is below WACC (1) or not (0)",
    "whole",
    ready * largest(1 - _goes_on, 1 * (terminal_growth < closing_wacc)),
)
_closing_flow = TERMINAL.figure(
    "closing_flow",
    "Present value of the last year's cash flow, fully taxed",
    "money",
    sum_product(cash.free_cash_flow, cash.closing_factor)
    + sum_product(cash.tax, cash.closing_factor)
    - given("tax_rate") * largest(0, sum_product(cash.ebit, cash.closing_factor)),
    note="Tax losses do not last for ever.",
)
terminal_multiple = TERMINAL.figure(
    "terminal_multiple",
    "All later years, as a multiple of that",
    "multiple",
    where(all_of(can_value, _goes_on, _closing_flow > 0), (1 + terminal_growth) / (closing_wacc - terminal_growth), 0),
    note="Zero if the last year loses money: losses are not capitalised.",
)

OPERATING = Schedule("Operating assets")
horizon_value = OPERATING.figure(
    "horizon_value", "Cash flow up to the horizon", "money", sum_product(cash.present_value), when=can_value
)
terminal_value = OPERATING.figure(
    "terminal_value", "Terminal value", "money", _closing_flow * terminal_multiple, when=can_value
)
operating_assets = OPERATING.figure(
    "operating_assets",
    "Operating assets at the last filing",
    "money",
    horizon_value + terminal_value,
    when=can_value,
    total=True,
)

BRIDGE = Schedule("Bridge to equity")
_years_on = BRIDGE.figure(
    "years_to_price",
    "Years from the last filing to the share price",
    "factor",
    largest(0, or_zero(given("price_date")) - fitted.filing_date) / 365,
)
net_debt = BRIDGE.figure(
    "net_borrowing", "Less net debt", "money", or_else(given("net_debt"), given("debt") - given("cash"))
)
roll_forward = BRIDGE.figure(
    "roll_forward",
    "Plus return up to the date of the share price",
    "money",
    operating_assets * ((1 + base_wacc) ** _years_on - 1)
    - net_debt * or_zero(given("cost_of_debt")) * (1 - given("tax_rate")) * _years_on,
    when=can_value,
    note="Operating assets earn WACC; net debt costs its interest after tax, if given.",
)
non_operating = BRIDGE.figure("other_assets", "Plus non-operating assets", "money", given("non_operating_assets"))
leases = BRIDGE.figure("lease_claims", "Less leases", "money", given("leases"))
minorities = BRIDGE.figure("minority_claims", "Less minorities", "money", given("minorities"))
_claimable = BRIDGE.figure(
    "before_convertibles",
    "For shareholders and convertibles",
    "money",
    operating_assets + roll_forward + non_operating - net_debt - leases - minorities,
    when=can_value,
    total=True,
)

DILUTION = Schedule("Dilution")
per_share_unit = DILUTION.figure(
    "per_share_unit",
    "Value per share from one unit of money on one unit of shares",
    "factor",
    given("money_scale") / given("share_scale"),
)
_basic = DILUTION.figure(
    "basic_shares", "Shares and restricted stock", "shares", given("shares") + given("restricted_stock")
)
_strike = or_zero(given("option_strike"))


def _after_options(money: Expr, shares: Expr) -> Expr:
    # The treasury method at the value that results is circular. Options are exercised exactly when that lowers the
    # value per share, so the answer is the lower of the values with and without exercise. Likewise for convertibles.
    pot = money * per_share_unit
    return smallest(pot / shares, (pot + given("options") * _strike) / (shares + given("options")))


_if_repaid = DILUTION.figure(
    "value_if_repaid",
    "Value per share if convertibles are repaid",
    "price",
    _after_options(_claimable - given("convertible_debt"), _basic),
    when=can_value,
    note="The lower of the values with options exercised and unexercised: the treasury method, without a loop.",
)
_if_converted = DILUTION.figure(
    "value_if_converted",
    "Value per share if they convert",
    "price",
    _after_options(_claimable, _basic + given("convertible_shares")),
    when=can_value,
    note="Holders take what is better for them, which is the lower value here.",
)
_converts = _if_converted < _if_repaid


def _diluted(schedule: Schedule, name: str, price: Line, converts: Expr) -> Line:
    from_options = schedule.figure(
        f"{name}_option_shares",
        "New shares from options, by the treasury method",
        "shares",
        where(all_of(known(price), price > _strike), given("options") * (1 - _strike / price), 0),
    )
    shares = _basic + from_options + given("convertible_shares") * converts
    return schedule.figure(f"{name}_shares", "Diluted shares", "shares", shares, when=known(price))


_lower = DILUTION.figure(
    "lower_value", "The lower of the two", "price", smallest(_if_repaid, _if_converted), when=can_value
)
diluted_shares = _diluted(DILUTION, "diluted", _lower, _converts)

EQUITY = Schedule("Value per share")
convertibles = EQUITY.figure(
    "convertible_claims",
    "Less convertibles that are repaid",
    "money",
    given("convertible_debt") * (1 - _converts),
    when=can_value,
)
equity = EQUITY.figure("equity_value", "Equity", "money", _claimable - convertibles, when=can_value, total=True)
per_share = EQUITY.figure(
    "value_per_share", "Value per share", "price", equity * per_share_unit / diluted_shares, when=can_value, total=True
)
upside = EQUITY.figure(
    "upside",
    "Above (below) the share price",
    "rate",
    per_share / given("price") - 1,
    when=all_of(can_value, given("price") > 0, per_share > 0),
)

SCHEDULES = (TERMINAL, OPERATING, BRIDGE, DILUTION, EQUITY)


def worth(*lines: Line) -> Expr:
    """The present value of the product of monthly lines, terminal value included."""
    return sum_product(*lines, cash.horizon_factor) + terminal_multiple * sum_product(*lines, cash.closing_factor)


def enterprise_value(schedule: Schedule, name: str, price: Line) -> Line:
    """Declare the bridge run backwards from a share price."""
    converts = price * given("convertible_shares") > given("convertible_debt") * per_share_unit
    shares = _diluted(schedule, name, price, converts)
    claims = given("convertible_debt") * (1 - converts) + net_debt + leases + minorities - non_operating
    return schedule.figure(
        f"{name}_value",
        "Enterprise value at that price",
        "money",
        price * shares / per_share_unit + claims,
        when=known(price),
    )
