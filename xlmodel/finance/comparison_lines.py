"""The value set against other evidence: reported accounts, multiples and a buyer's return."""

from xlmodel.finance import cash_lines as cash
from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance import value_lines as value
from xlmodel.finance.formula import Expr, all_of, given, internal_return, known, largest, or_zero, sum_if
from xlmodel.finance.line import Line, Schedule, Unit
from xlmodel.finance.setting_lines import money_per_unit, ready

HOLDING_YEARS = 5


def _in_year(year: int, line: Line) -> Expr:
    return sum_if(fitted.forecast_year, year, line)


TIE_OUT = Schedule("Tie-out: the first forecast year against the last twelve months")


def _tie_out(key: str, label: str, total: Expr) -> tuple[Line, Line]:
    reported = given(f"ltm_{key}")
    first = TIE_OUT.figure(f"first_year_{key}", f"{label}, first year", "money", total, when=ready)
    gap = TIE_OUT.figure(
        f"{key}_tie_out",
        f"{label}, above (below) reported",
        "rate",
        (first - reported) / largest(reported, -reported),
        when=all_of(ready, or_zero(reported) ** 2 > 0),
    )
    return first, gap


revenue, revenue_gap = _tie_out("revenue", "Revenue", _in_year(1, cash.revenue))
ebitda, ebitda_gap = _tie_out("ebitda", "EBITDA", _in_year(1, cash.ebitda))
_tie_out("capex", "Capex", _in_year(1, cash.capex) + _in_year(1, cash.sac_invested))


def _multiples(schedule: Schedule, name: str, worth: Line) -> dict[str, Line]:
    bases: dict[str, tuple[str, Unit, Expr]] = {
        "revenue": ("Times first-year revenue", "multiple", revenue),
        "ebitda": ("Times first-year EBITDA", "multiple", ebitda),
        "customer": ("Per customer", "price", fitted.starting_customers * money_per_unit),
    }
    return {
        key: schedule.figure(f"{name}_per_{key}", label, unit, worth / base, when=all_of(known(worth), base > 0))
        for key, (label, unit, base) in bases.items()
    }


MULTIPLES = Schedule("Operating assets as a multiple")
ASSETS_PER = _multiples(MULTIPLES, "assets", value.operating_assets)

MARKET = Schedule("The market's multiples")
_price = MARKET.figure("market_price", "Share price", "price", given("price"), when=all_of(ready, given("price") > 0))
_multiples(MARKET, "market", value.enterprise_value(MARKET, "market", _price))

BUYER = Schedule("A buyer's unlevered return, entering at the last filing")
_offer = or_zero(given("entry_price")) + or_zero(given("price")) * (1 - known(given("entry_price")))
_entry_price = BUYER.figure("buyer_price", "Entry price per share", "price", _offer, when=all_of(ready, _offer > 0))
_entry = value.enterprise_value(BUYER, "buyer", _entry_price)
_exit = BUYER.figure(
    "exit_value",
    f"Exit value after year {HOLDING_YEARS}",
    "money",
    given("exit_multiple") * largest(0, _in_year(HOLDING_YEARS, cash.ebitda)),
    when=all_of(known(_entry), known(given("exit_multiple"))),
)
_flows = [
    BUYER.figure(f"buyer_flow_{year}", label, "money", flow, when=known(_exit))
    for year, (label, flow) in enumerate(
        [
            ("Cash flow at entry", -_entry),
            *((f"Year {year}", _in_year(year, cash.free_cash_flow)) for year in range(1, HOLDING_YEARS)),
            (f"Year {HOLDING_YEARS}, with the exit", _in_year(HOLDING_YEARS, cash.free_cash_flow) + _exit),
        ]
    )
]
buyer_return = BUYER.figure(
    "buyer_irr",
    "Unlevered IRR",
    "rate",
    internal_return(*_flows),
    when=known(_exit),
    total=True,
    note="Year-end flows.",
)

SCHEDULES = (TIE_OUT, MULTIPLES, MARKET, BUYER)
