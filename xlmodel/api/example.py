"""The worked example: a simulated company, with made-up accounts."""

from xlmodel.analysis.report import Case
from xlmodel.customers.simulate import Firm, simulate
from xlmodel.inputs.grid import Cell, Grid
from xlmodel.inputs.months import month_label
from xlmodel.inputs.periods import period_label
from xlmodel.inputs.settings import from_keywords

_UNDISCLOSED_MONTHS = 24
_ACCOUNTS = {
    "company": "Example Co. (simulated data)",
    "units": "Customers, dollars and shares in thousands.",
    "price": 30,
    "wacc": 0.09,
    "tax_rate": 0.25,
    "variable_cost": 0.48,
    "fixed_cost": 170_000,
    "sac": 220,
    "sac_capitalised": 0.2,
    "capex": 0.06,
    "depreciation": 0.06,
    "working_capital": -0.04,
    "non_operating_assets": 150_000,
    "net_debt": 1_100_000,
    "shares": 120_000,
    "options": 9_000,
    "option_strike": 21,
    "ltm_ebitda": 385_000,
    "ltm_capex": 116_000,
    "exit_multiple": 10,
}


def example_case() -> Case:
    """Customers, money and shares are in thousands. Like many firms, it disclosed nothing in its first two years."""
    firm = Firm()
    header, *quarters = simulate(firm, seed=1).filings(since=_UNDISCLOSED_MONTHS)
    rows: list[list[Cell]] = [list(header)]
    for position, quarter in enumerate(quarters):
        first = firm.launch + _UNDISCLOSED_MONTHS + 3 * position
        add, _, end, revenue = (round(figure) for figure in quarter[1:] if isinstance(figure, float))
        opening = rows[-1][3]
        loss = opening + add - end if isinstance(opening, int) else None
        rows.append([period_label(first, first + 2, 12), add, loss, end, revenue])
    market = {"launch": month_label(firm.launch), "market_size": firm.market_size, "market_growth": firm.market_growth}
    reported = {"ltm_revenue": sum(row[4] for row in rows[-4:] if isinstance(row[4], int))}
    return Case(Grid("the example", rows), given=from_keywords(_ACCOUNTS | market | reported))
