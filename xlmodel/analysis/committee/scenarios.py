"""The scenarios side by side, whichever of them is in use."""

from dataclasses import dataclass

import numpy as np

from xlmodel.finance import cash_lines as cash
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance import value_lines as value
from xlmodel.finance.line import Line
from xlmodel.finance.valuation import Valuation
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.finance_settings import SCENARIO, SCENARIOS

YEAR = 5


@dataclass(frozen=True)
class Scenario:
    """The figures from `customers` on are for forecast year `YEAR`. Each is NaN while it waits for inputs."""

    scenario: str
    per_share: float
    against_base: float
    upside: float
    operating_assets: float
    equity: float
    customers: float
    monthly_churn: float
    revenue: float
    ebitda: float
    free_cash_flow: float


def side_by_side(valuation: Valuation) -> list[Scenario]:
    values = valuation.rerun({SCENARIO.key: SCENARIOS}, through=value.upside)

    def in_year(line: Line) -> Floats:
        return values[line.key][12 * (YEAR - 1) : 12 * YEAR]

    per_share, waiting = values[value.per_share.key], np.nan if valuation.missing else 0
    columns = (
        per_share,
        per_share - per_share[0],
        *(values[line.key] for line in (value.upside, value.operating_assets, value.equity)),
        in_year(customers.ending)[-1],
        in_year(customers.churn).mean(axis=0),
        in_year(sales.revenue).sum(axis=0),
        *(in_year(line).sum(axis=0) + waiting for line in (cash.ebitda, cash.free_cash_flow)),
    )
    return [Scenario(name, *row) for name, row in zip(SCENARIOS, np.column_stack(columns).tolist(), strict=True)]
