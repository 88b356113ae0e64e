"""How much a two-year forecast of customers loses when a simulated firm discloses less, and what size costs."""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from xlmodel.customers.fit import fit_customers
from xlmodel.customers.simulate import Firm, Simulation, random_firm, simulate
from xlmodel.inputs.grid import Grid, Rows
from xlmodel.inputs.history import read_history


def with_gaps(run: Simulation) -> Rows:
    """Two figures in five are blank, but for the last row."""
    header, *rows, last = run.filings(("add", "loss", "end", "churn_pct"))
    random = np.random.default_rng(run.firm.months)
    return [header, *([row[0], *(None if random.random() < 0.4 else cell for cell in row[1:])] for row in rows), last]


def rounded(run: Simulation) -> Rows:
    """To about a hundredth of the peak count."""
    header, *rows = run.filings(("add", "loss", "end"))
    digits = 2 - round(float(np.log10(run.end.max())))
    return [header, *([row[0], *(round(float(str(cell)), digits) for cell in row[1:])] for row in rows)]


def annual_then_quarterly(run: Simulation) -> Rows:
    header, *years = run.filings(span=12)
    return [header, *years[:-2], *run.filings()[-8:]]


def counts_then_flows(run: Simulation) -> Rows:
    header, *rows = run.filings(("end", "add", "loss"))
    half = len(rows) // 2
    return [header, *(row[:2] for row in rows[:half]), *rows[half:]]


def flows_and_last_count(run: Simulation) -> Rows:
    header, *rows, last = run.filings(("add", "loss", "end"), since=run.firm.months // 3)
    return [header, *(row[:3] for row in rows), last]


PATTERNS: dict[str, Callable[[Simulation], Rows]] = {
    "adds and counts": lambda run: run.filings(("add", "end")),
    "losses and counts": lambda run: run.filings(("loss", "end")),
    "churn rate and counts": lambda run: run.filings(("churn_pct", "end")),
    "churn rate and adds": lambda run: run.filings(("churn_pct", "add")),
    "churn rate and net adds": lambda run: run.filings(("churn_pct", "net_add")),
    "counts only, churn assumed": lambda run: run.filings(("end",)),
    "counts first, flows later": counts_then_flows,
    "flows and the last count": flows_and_last_count,
    "later half only": lambda run: run.filings(since=run.firm.months // 2),
    "gaps anywhere": with_gaps,
    "rounded": rounded,
    "monthly": lambda run: run.filings(span=1),
    "half-yearly": lambda run: run.filings(span=6),
    "annual": lambda run: run.filings(span=12),
    "annual, then quarterly": annual_then_quarterly,
}


def forecast(run: Simulation, filings: Rows) -> float:
    """Customers in two years. An analyst who must assume churn is taken to know last year's."""
    last_year = slice(run.firm.months - 11, run.firm.months + 1)
    settings = run.settings(churn=float(run.loss[last_year].sum() / run.end[last_year].sum()))
    return fit_customers(read_history(Grid("filings", filings), None, settings), settings).project(24).end[-1]


def gaps_from_full_disclosure(firms: int) -> dict[str, list[float]]:
    """Firms of under four years are left out, as they have too few annual figures to fit."""
    runs = [simulate(firm, seed) for seed in range(firms) if (firm := random_firm(seed)).months >= 48]
    full = [forecast(run, run.filings()) for run in runs]
    return {
        name: [abs(forecast(run, pattern(run)) / end - 1) for run, end in zip(runs, full, strict=True)]
        for name, pattern in PATTERNS.items()
    }


def cost(months: int, span: int) -> tuple[float, float]:
    """CPU seconds and peak megabytes to fit a firm and project it fifty years."""
    firm = Firm(launch=12 * 2025 - months, months=months)
    slower = firm.acquisition | {"alpha": firm.acquisition["alpha"] * (months / 156) ** firm.acquisition["c"]}
    run = simulate(replace(firm, acquisition=slower), seed=0)
    history, settings = run.history(span=span, since=max(months - 600, 0)), run.settings()
    tracemalloc.start()
    started = time.process_time()
    fit_customers(history, settings).project(600)
    seconds, (_, peak) = time.process_time() - started, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--firms", type=int, default=40)
    print(f"{'gap from full disclosure':30}{'median':>8}{'90th pct':>10}")
    for name, gaps in gaps_from_full_disclosure(parser.parse_args().firms).items():
        print(f"{name:30}{np.median(gaps):8.2%}{np.quantile(gaps, 0.9):10.2%}")
    print(f"\n{'history':30}{'seconds':>8}{'MB':>10}")
    for months, span in (60, 3), (240, 3), (600, 3), (600, 1), (1200, 3):
        seconds, megabytes = cost(months, span)
        print(f"{f'{months // 12} years, {min(months, 600) // span} periods':30}{seconds:8.2f}{megabytes:10.0f}")


if __name__ == "__main__":
    main()
