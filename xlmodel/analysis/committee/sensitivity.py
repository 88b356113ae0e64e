"""How the value per share moves with one setting, with two at once, and with a point less churn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlmodel.analysis.committee.drivers import Driver, drivers, run, values_per_share
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import value_lines
from xlmodel.finance.valuation import Valuation
from xlmodel.inputs.arrays import Floats

STEPS = (-2, -1, 0, 1, 2)
# For each two-way table, the setting down its side and those for its top, of which the first that applies is used.
PAIRS = (
    ("wacc", ("churn_change",)),
    ("wacc", ("terminal_growth", "variable_cost_change")),
    ("adds_change", ("variable_cost_change",)),
    ("cost_inflation", ("arpu_growth", "arpu_change")),
)
CHURN_CUTS = {"One point less a year": 0.01 / 12, "One point less a month": 0.01}


@dataclass(frozen=True)
class Swing:
    """One bar of the tornado. `at_low` and `at_high` are the values per share with the setting at `low` and `high`."""

    driver: str
    setting: str
    now: float
    low: float
    high: float
    at_low: float
    at_high: float
    swing: float


@dataclass(frozen=True)
class TwoWay:
    """`per_share[i, j]` is the value with `down` at `rows[i]` and `across` at `columns[j]`."""

    down: Driver
    across: Driver
    rows: list[float]
    columns: list[float]
    per_share: Floats


@dataclass(frozen=True)
class ChurnCut:
    """What is gained by the `churn_change` that takes the first year's monthly churn to `monthly_churn`."""

    cut: str
    monthly_churn: float
    churn_change: float
    operating_assets: float
    per_share: float


def tornado(valuation: Valuation) -> list[Swing]:
    """Each driver a step down and a step up, the widest swing first."""
    chosen = list(drivers(valuation).values())
    cases = [{driver.setting: driver.moved(steps)} for driver in chosen for steps in (-1, 1)]
    base, swings = valuation.number(value_lines.per_share), []
    for one, ends in zip(chosen, values_per_share(valuation, cases).reshape(-1, 2).tolist(), strict=True):
        reached = [base, *ends]
        swing = float(np.nanmax(reached) - np.nanmin(reached))
        costs_follow = one.setting == "arpu_growth" and valuation.settings["cost_inflation"] is None
        label = f"{one.label}, costs following" if costs_follow else one.label
        swings.append(Swing(label, one.setting, one.now, one.moved(-1), one.moved(1), ends[0], ends[1], swing))
    return sorted(swings, key=lambda one: -one.swing)


def usual_pairs(valuation: Valuation) -> list[tuple[Driver, Driver]]:
    found = drivers(valuation)
    return [(found[down], next(found[key] for key in across if key in found)) for down, across in PAIRS]


def two_way_tables(valuation: Valuation, pairs: Sequence[tuple[Driver, Driver]]) -> list[TwoWay]:
    axes = [[[driver.moved(steps) for steps in STEPS] for driver in pair] for pair in pairs]
    cases = [
        {down.setting: row, across.setting: column}
        for (down, across), (rows, columns) in zip(pairs, axes, strict=True)
        for row in rows
        for column in columns
    ]
    tables = values_per_share(valuation, cases).reshape(len(pairs), len(STEPS), len(STEPS))
    return [
        TwoWay(*pair, rows, columns, table) for pair, (rows, columns), table in zip(pairs, axes, tables, strict=True)
    ]


def churn_cuts(valuation: Valuation) -> list[ChurnCut]:
    """Later years' churn falls in the same proportion. The figures are NaN where there is too little churn to cut."""
    driver = drivers(valuation)["churn_change"]
    churn = float(valuation.series(customers.churn)[:12].mean())
    changes = [(1 + driver.now) * (1 - cut / churn) - 1 if churn > 0 else -math.inf for cut in CHURN_CUTS.values()]
    values = run(valuation, [{driver.setting: max(change, driver.low)} for change in changes])
    gains = (
        values[line.key] - valuation.values[line.key] for line in (value_lines.operating_assets, value_lines.per_share)
    )
    figures = np.column_stack([values[customers.churn.key][:12].mean(axis=0), changes, *gains])
    figures[np.less(changes, driver.low)] = np.nan
    return [ChurnCut(label, *row) for label, row in zip(CHURN_CUTS, figures.tolist(), strict=True)]
