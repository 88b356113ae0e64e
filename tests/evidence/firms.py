"""A small simulated company, in any of the forms that the interfaces take."""

import csv
from dataclasses import replace

from xlmodel.analysis.report import Case, appraise
from xlmodel.customers.simulate import FULL_DISCLOSURE, Firm, simulate
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.months import month_label
from xlmodel.inputs.settings import from_keywords

FIRM = replace(Firm(), months=72)
SETTINGS = {
    "launch": month_label(FIRM.launch),
    "market_size": FIRM.market_size,
    "market_growth": FIRM.market_growth,
    **{"wacc": 0.09, "tax_rate": 0.25, "variable_cost": 0.45, "fixed_cost": 50_000, "sac": 200, "capex": 0.05},
    **{"depreciation": 0.05, "non_operating_assets": 0, "net_debt": 100_000, "shares": 100_000, "price": 60},
}


def filings(columns=FULL_DISCLOSURE, span=3, firm=FIRM):
    return [list(row) for row in simulate(firm, seed=3).filings(columns, span)]


def valuation_of(rows=None, drivers=None, **changes):
    case = Case(
        Grid("filings", rows or filings()),
        drivers and Grid("drivers", drivers),
        given=from_keywords(SETTINGS | changes),
    )
    return appraise(case).valuation


def command_line(folder, rows=None, **changes):
    """The input and the settings, as arguments."""
    path = folder / "filings.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows or filings())
    return [str(path), *(f"--set={key}={value}" for key, value in (SETTINGS | changes).items() if value is not None)]
