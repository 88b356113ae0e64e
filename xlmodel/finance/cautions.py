"""What to distrust in a value. Each is a condition on the lines, so the workbook raises and drops it live."""

from xlmodel.finance import cash_lines as cash
from xlmodel.finance import comparison_lines as compared
from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance import value_lines as value
from xlmodel.finance.evaluate import compute
from xlmodel.finance.formula import Expr, all_of, given, known, sum_if, sum_product
from xlmodel.finance.setting_lines import ready
from xlmodel.finance.valuation import Valuation


def _closing_margin() -> Expr:
    horizon = given("horizon_years")
    return sum_if(fitted.forecast_year, horizon, cash.ebitda) / sum_if(fitted.forecast_year, horizon, cash.revenue)


def _apart(first: Expr, second: Expr | int, percent: int) -> Expr:
    return (100 * (first - second)) ** 2 > percent**2


# A condition that cannot be worked out, because a figure is not available, is not met.
CAUTIONS: dict[str, Expr] = {
    "Operating assets are negative: on these assumptions the business never earns back what it spends.": (
        value.operating_assets * 1 < 0
    ),
    "Equity is negative: debt and other claims exceed the value of the business.": value.equity * 1 < 0,
    "The business still loses money in the horizon's last year, so it has no terminal value.": all_of(
        value.can_value, sum_product(cash.free_cash_flow, cash.closing_factor) < 0
    ),
    "Over half of operating assets is terminal value, which rests on one growth rate.": all_of(
        2 * value.terminal_value > value.operating_assets, value.operating_assets > 0
    ),
    "The EBITDA margin moves by over 20 points between the first year and the last. Check cost growth and SAC.": _apart(
        _closing_margin(), compared.ebitda / compared.revenue, 20
    ),
    "First-year revenue is over 30% from the last twelve months'. Check the scales and any other revenue.": _apart(
        compared.revenue_gap, 0, 30
    ),
    "First-year EBITDA is far from the last twelve months', even allowing for growth. Check the costs.": _apart(
        compared.ebitda_gap, compared.revenue_gap, 25
    ),
    "SAC is over ten years of ARPU. Check the scales: SAC and ARPU are in single currency units.": all_of(
        ready, given("sac") > 120 * sales.current_arpu
    ),
    "Fixed cost is over 20 times revenue, or under a thousandth of it. It must be on the filings' money scale.": all_of(
        given("fixed_cost") > 0,
        (given("fixed_cost") / compared.revenue > 20) + (compared.revenue / given("fixed_cost") > 1000),
    ),
    "Value per share is over five times the share price, or under a fifth of it. Check the scales.": all_of(
        value.per_share * 1 > 0, (value.per_share / given("price") > 5) + (given("price") / value.per_share > 5)
    ),
    "The share price is dated before the last filing. Update the price and its date.": all_of(
        known(given("price_date")), given("price_date") < fitted.filing_date
    ),
}


def cautions(valuation: Valuation) -> list[str]:
    return [text for text, condition in CAUTIONS.items() if compute(condition, valuation.values, {})[0]]


def waiting_for(valuation: Valuation) -> str | None:
    """What a missing value waits for, by the settings' names."""
    names = ["revenue in the filings (or arpu)" if key == "arpu" else key for key in valuation.missing]
    return f"Waiting for {', '.join(names)}" if names else None
