"""The firms on which forecasts are measured: four real ones, and simulated ones with and without a break."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from xlmodel.customers.simulate import random_firm, simulate
from xlmodel.inputs.arrays import Floats, Ints
from xlmodel.inputs.catalogue import SECTIONS
from xlmodel.inputs.history import History, read_history
from xlmodel.inputs.months import month_label
from xlmodel.inputs.setting import Settings
from xlmodel.inputs.settings import from_keywords, from_toml, resolve
from xlmodel.inputs.sources import read_grid

# Netflix and Peloton come with no assumptions, so these are illustrative. Customers are in thousands.
REAL: dict[str, dict[str, Any]] = {
    "dish": {},
    "siriusxm": {},
    "netflix": {"launch": "2007-01", "market_size": 700_000, "churn": 0.035},
    "peloton": {"launch": "2014-01", "market_size": 20_000, "churn_net_of_reactivations": True},
}
BREAKS = ("none", "a competitor", "a price rise", "a pandemic")


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help=f"with a folder each for {', '.join(REAL)}")
    return parser.parse_args().data


def real_firm(data: Path, name: str, **changes: Any) -> tuple[History, Settings]:
    filings, drivers, assumptions = (data / name / file for file in ("filings.csv", "drivers.csv", "assumptions.toml"))
    given = [*(from_toml(assumptions) if assumptions.exists() else ()), *from_keywords(REAL[name] | changes)]
    settings, _ = resolve(given, SECTIONS)
    market = read_grid(drivers, "drivers") if drivers.exists() else None
    return read_history(read_grid(filings, "filings"), market, settings), settings


def simulated_firms(seeds: range, kind: str, years: int) -> Iterator[tuple[History, Settings, int]]:
    """Each firm's history and settings, and an origin after which it files for `years` more.

    Its break comes at any time from three years before the origin to a year after.
    """
    for seed in seeds:
        firm = random_firm(seed)
        origin, months = firm.last, firm.months + 12 * years
        since = np.arange(months + 1) - firm.months - np.random.default_rng([seed, 2]).integers(-36, 13)
        run = simulate(replace(firm, months=months), seed, ahead=0, shocks=_shocks(kind, since))
        market = {
            "launch": month_label(firm.launch),
            "market_size": firm.market_size,
            "market_growth": firm.market_growth,
        }
        yield run.history(), resolve(from_keywords(market), SECTIONS)[0], origin


def _shocks(kind: str, since: Ints) -> Floats:
    """To the log hazards of signing up and of leaving, by month `since` the break."""
    after, first_year = since >= 0, (since >= 0) & (since < 12)
    shocks = {
        "none": np.zeros((2, len(since))),
        "a competitor": np.outer([-0.35, 0.25], np.clip(since / 24, 0, 1)),
        "a price rise": [-0.15 * after, after * (0.1 + 0.4 * 0.5 ** (np.abs(since) / 4))],
        "a pandemic": [0.6 * first_year - 0.2 * ((since >= 12) & (since < 30)), -0.3 * first_year],
    }
    return np.array(shocks[kind], dtype=float)
