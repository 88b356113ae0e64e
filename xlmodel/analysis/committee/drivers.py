"""The settings that a committee asks about, and running many changes to them through the lines at once."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from xlmodel.finance import cash_lines as cash
from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance import setting_lines, value_lines
from xlmodel.finance.evaluate import Values
from xlmodel.finance.valuation import Valuation
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.catalogue import SETTINGS

# New values for some settings, as the user could type them.
WhatIf = Mapping[str, float]
MOST_DRIVERS = 12


@dataclass(frozen=True)
class Driver:
    """`now` is the setting's value or, where it is blank, what stands in for it. `step` is a modest move."""

    setting: str
    label: str
    now: float
    step: float
    low: float
    high: float

    def moved(self, steps: float) -> float:
        """Kept within what may be typed."""
        return min(max(round(self.now + steps * self.step, 12), self.low), self.high)


def drivers(valuation: Valuation) -> dict[str, Driver]:
    """Those that have an effect on this valuation, by setting. It must have a value."""
    settings = valuation.settings
    capex = "capex" if settings["capex_target"] is None else "capex_target"
    steps = {
        "churn_change": ("Churn", 0.1),
        "adds_change": ("Gross adds", 0.1),
        "arpu_change": ("ARPU level", 0.02),
        "arpu_growth": ("ARPU growth", 0.005 * (valuation.figure(fitted.arpu_grows) or 0)),
        "variable_cost_change": ("Variable cost", 0.01),
        "sac": ("SAC", 0.1 * settings["sac"]),
        "fixed_cost": ("Fixed cost", 0.1 * settings["fixed_cost"]),
        "cost_inflation": ("Growth of SAC and fixed cost", 0.005),
        capex: ("Capex", 0.01),
        "tax_rate": ("Tax rate", 0.02),
        "wacc": ("WACC", 0.005),
        "terminal_growth": ("Terminal growth", 0.005 * (settings["terminal_growth"] != "none")),
    }
    for_blank = {
        "wacc": valuation.number(setting_lines.base_wacc),
        "terminal_growth": valuation.number(value_lines.terminal_growth),
        "cost_inflation": _steady_cost_growth(valuation),
    }
    found = {}
    for key, (label, step) in steps.items():
        if step:
            now, low, high = settings[key], SETTINGS[key].low, SETTINGS[key].high
            limits = -math.inf if low is None else low, math.inf if high is None else high
            found[key] = Driver(key, label, for_blank[key] if now is None else now, step, *limits)
    return found


def run(valuation: Valuation, cases: Sequence[WhatIf]) -> Values:
    """Every line up to the value per share, with one column for each case."""
    keys = {key for case in cases for key in case}
    return valuation.rerun({key: [case.get(key, valuation.values[key][0]) for case in cases] for key in keys})


def values_per_share(valuation: Valuation, cases: Sequence[WhatIf]) -> Floats:
    """NaN where a case has no value, as when WACC falls to terminal growth."""
    return np.broadcast_to(run(valuation, cases)[value_lines.per_share.key], len(cases))


def _steady_cost_growth(valuation: Valuation) -> float:
    """The constant rate that comes closest to the cost index in present value. Exact unless costs follow a trend."""
    index = valuation.series(sales.cost_index)
    weights = index * valuation.series(cash.discount_factor)
    if not np.all(index > 0):
        return 0.0
    return math.expm1(12 * (weights @ np.log(index)) / (weights @ valuation.series(fitted.month_number)))
