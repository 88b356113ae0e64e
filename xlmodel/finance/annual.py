"""The monthly lines gathered into forecast years, each of twelve months counted from the last filing."""

from dataclasses import dataclass
from typing import Literal

from xlmodel.finance import cash_lines as cash
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance.line import Line
from xlmodel.inputs.arrays import Floats

Gather = Literal["sum", "mean", "first", "last"]


@dataclass(frozen=True)
class AnnualLine:
    line: Line
    gather: Gather = "sum"
    label: str = ""

    def of(self, months: Floats, span: int = 12) -> Floats:
        periods = months.reshape(-1, span)
        return {
            "sum": periods.sum(axis=1),
            "mean": periods.mean(axis=1),
            "first": periods[:, 0],
            "last": periods[:, -1],
        }[self.gather]


ANNUAL = {
    "Customers": (
        AnnualLine(customers.opening, "first"),
        AnnualLine(customers.gross_adds),
        AnnualLine(customers.churned),
        AnnualLine(customers.ending, "last"),
        AnnualLine(customers.churn, "mean", "Monthly churn"),
        AnnualLine(sales.arpu, "mean", "Monthly ARPU"),
    ),
    "Revenue": tuple(map(AnnualLine, sales.REVENUE.lines)),
    "Earnings": tuple(map(AnnualLine, (*cash.PROFIT.lines[1:], *cash.EARNINGS.lines))),
    "Cash flow": tuple(map(AnnualLine, (*cash.CASH.lines, cash.present_value))),
}
