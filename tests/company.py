"""A small simulated company for tests of the valuation."""

import csv
from functools import cache

from xlmodel.analysis.report import Case, appraise, report_on
from xlmodel.api.example import example_case
from xlmodel.inputs.catalogue import SECTIONS
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.settings import from_keywords, resolve

FILINGS = example_case().filings.rows
MARKET = {"launch": "2012-01", "market_size": 40_000, "market_growth": 0.01}
ACCOUNTS = {
    "wacc": 0.09,
    "tax_rate": 0.25,
    "variable_cost": 0.5,
    "fixed_cost": 150_000,
    "sac": 200,
    "capex": 0.06,
    "depreciation": 0.05,
    "non_operating_assets": 100_000,
    "net_debt": 900_000,
    "shares": 100_000,
}
# Every live setting away from its default, so that each formula has something to do.
EVERYTHING = {
    "price": 30,
    "price_date": "2025-01-20",
    "cost_of_debt": 0.06,
    "tax_losses": 700_000,
    "horizon_years": 40,
    "arpu_growth": 0.03,
    "hardware_revenue": 60,
    "hardware_cost": 1.1,
    "other_revenue": 1.5,
    "other_cost": 0.3,
    "overhead_elasticity": 0.7,
    "overhead_years": 3,
    "sac_capitalised": 0.4,
    "sac_life_years": 3,
    "cost_inflation": 0.025,
    "working_capital": -0.05,
    "variable_cost_target": 0.46,
    "capex_target": 0.05,
    "depreciation_target": 0.048,
    "target_years": 4,
    "leases": 50_000,
    "minorities": 20_000,
    "restricted_stock": 2_000,
    "options": 8_000,
    "option_strike": 15,
    "convertible_debt": 100_000,
    "convertible_shares": 5_000,
    "ltm_revenue": 1_300_000,
    "ltm_ebitda": 300_000,
    "ltm_capex": 150_000,
    "exit_multiple": 11,
    "churn_change": 0.03,
    "adds_change": -0.02,
    "arpu_change": 0.01,
    "variable_cost_change": 0.005,
    "adds_by_year": {2024: 1_100, 2026: 900},
    "churn_by_year": {2025: 0.025, 2027: 0.015},
    "arpu_by_year": {2026: 36},
    "variable_cost_by_year": {2025: 0.55},
    "fixed_cost_by_year": {2027: 190_000},
    "sac_by_year": {2025: 260},
    "capex_by_year": {2026: 0.09},
    "depreciation_by_year": {2026: 0},
    "scenario": "own",
    "own_from": 2028,
    "own_churn": 0.1,
    "own_adds": 0.05,
    "own_arpu": -0.02,
    "own_margin": 0.01,
    "own_sac": 0.1,
    "own_wacc": 0.005,
}


@cache
def _forecast():
    # Ending in a third quarter leaves part of a calendar year reported and part forecast.
    return appraise(Case(Grid("filings", FILINGS[:-1]), given=from_keywords(MARKET))).valuation.forecast


def report(**changes):
    """The company, with filings to 2024Q3, under the plain accounts and these changes to live settings."""
    settings, problems = resolve(from_keywords(MARKET | ACCOUNTS | changes), SECTIONS)
    assert not problems
    return report_on(_forecast(), settings)


def write_csv(path, rows=FILINGS):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def options(**changes):
    """The settings as `--set` options."""
    return [f"--set={key}={value}" for key, value in (MARKET | ACCOUNTS | changes).items()]
