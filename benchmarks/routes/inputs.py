"""Simulated inputs, written as the files that a user would have."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.routes import FILES
from tests.tenure.samples import dated, durations
from xlmodel.customers.simulate import Firm, random_firm, simulate
from xlmodel.inputs.grid import Rows
from xlmodel.inputs.months import month_label

_RECESSION_EFFECTS = -0.2, 0.1
_RECORDS_AT_ONCE = 500_000


def write_named_company(folder: Path, name: str, seed: int) -> None:
    """`name` is a count of quarters or months. The 77 quarters come with a population and a recession, as DISH's do."""
    count, unit = name.split()
    span = 3 if unit == "quarters" else 1
    firm, months = random_firm(seed), int(count) * span
    # The market fills at the same pace, as a share of the history.
    alpha = firm.acquisition["alpha"] * (months / firm.months) ** firm.acquisition["c"]
    firm = replace(firm, launch=firm.last + 1 - months, months=months, acquisition=firm.acquisition | {"alpha": alpha})
    _write_company(folder, firm, seed, span, with_drivers=count == "77")


def write_portfolio(folder: Path, size: int, seed: int) -> None:
    """Companies of 3 to 20 years."""
    for own in range(seed * size, (seed + 1) * size):
        _write_company(folder / f"firm {own}", random_firm(own), own)


def write_records(path: Path, size: int, seed: int) -> None:
    """As a billing system exports them, with dates."""
    random = np.random.default_rng(seed)
    for part, first in enumerate(range(0, size, _RECORDS_AT_ONCE)):
        frame = dated(durations(size=min(_RECORDS_AT_ONCE, size - first), seed=random), seed=random)
        frame["customer_id"] = f"{part}-" + frame["customer_id"]
        frame.to_csv(path, mode="a" if first else "w", header=not first, index=False)


def _write_company(folder: Path, firm: Firm, seed: int, span: int = 3, with_drivers: bool = False) -> None:
    filings, drivers, assumptions = (folder / file for file in FILES)
    recession = with_drivers * (np.abs(np.arange(firm.months + 1) - 0.6 * firm.months) < 9)
    run = simulate(firm, seed, ahead=0, shocks=np.outer(_RECESSION_EFFECTS, recession))
    revenue = 12 * float(run.revenue[-1])
    shares = {"wacc": 0.09, "tax_rate": 0.25, "variable_cost": 0.45, "capex": 0.04, "depreciation": 0.04}
    amounts = {"fixed_cost": 0.15 * revenue, "sac": 5 * firm.arpu, "net_debt": revenue / 2, "non_operating_assets": 0}
    settings = shares | amounts | {"launch": month_label(firm.launch), "shares": revenue / 10, "price": 30}
    folder.mkdir(parents=True)
    _write_rows(filings, run.filings(span=span))
    if with_drivers:
        months = map(month_label, range(firm.launch - 1, firm.last + 1))
        rows = zip(months, np.cumsum(run.model.newcomers).tolist(), recession.astype(int).tolist(), strict=True)
        _write_rows(drivers, [["month", "population", "recession"], *rows])
    else:
        settings |= {"market_size": firm.market_size, "market_growth": firm.market_growth}
    assumptions.write_text("".join(f"{key} = {value!r}\n" for key, value in settings.items()), "utf-8")


def _write_rows(path: Path, rows: Rows) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
