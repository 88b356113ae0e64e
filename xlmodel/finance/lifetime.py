"""How long a customer stays and what that is worth (McCarthy, Fader and Hardie, section 5.3 and appendix).

The paper samples lifetimes. They are whole months, so here every one is listed with its chance.
"""

from dataclasses import dataclass

import numpy as np

from xlmodel.finance import cash_lines as cash
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance import source_lines
from xlmodel.finance.evaluate import compute
from xlmodel.finance.formula import known, ratio, where
from xlmodel.finance.setting_lines import money_per_unit, typed
from xlmodel.finance.valuation import Forecast, Valuation
from xlmodel.inputs.arrays import Floats, divide

# Equation A3's margin, except that hardware is sold with a gross add and so is set against SAC.
_MARGIN = ratio(source_lines.contribution - cash.fixed_costs, customers.average * money_per_unit)
_CONTRIBUTION = ratio(source_lines.contribution, customers.average * money_per_unit)


@dataclass(frozen=True)
class Distribution:
    """Every outcome with its chance. The outcomes need not be in order."""

    outcomes: Floats
    chances: Floats

    @property
    def mean(self) -> float:
        return float(self.outcomes @ self.chances)

    def quantiles(self, levels: Floats) -> Floats:
        order = np.argsort(self.outcomes)
        reached = np.searchsorted(np.cumsum(self.chances[order]), levels)
        return self.outcomes[order][np.minimum(reached, len(order) - 1)]

    def chance_below(self, limit: float) -> float:
        return float(self.chances[self.outcomes < limit].sum())


def customers_by_tenure(forecast: Forecast) -> Floats:
    """Equation 27's numerators: customers at the last filing who had then stayed 0, 1, 2 … months."""
    age = forecast.fit.last - forecast.fit.launch
    return forecast.projection.cohorts[age::-1, age]


def survival(valuation: Valuation, tenures: Floats) -> Floats:
    """[tenure, month]: the share still here 0, 1, 2 … months after the last filing, under the view and the scenario.

    A view takes the same churn off every cohort. Where that is more than a cohort has, nobody in it leaves.
    """
    months = valuation.forecast.months
    shares = valuation.fit.remaining(tenures, months) * np.append(1, valuation.series(customers.spared))
    retained = divide(shares[:, 1:], shares[:, :-1], 0)
    return np.insert(np.minimum(retained, 1), 0, 1, axis=1).cumprod(axis=1, dtype=float)


def residual_lifetime(shares: Floats) -> Distribution:
    """Equation A1, in months, for one row of `survival`. Those who outlast the forecast count as leaving at its end."""
    return Distribution(np.arange(1.0, len(shares)), -np.diff(shares[:-1], append=0))


def residual_value(shares: Floats, payments: Floats) -> Distribution:
    """Equation A3: the sum of `payments` up to each lifetime."""
    return Distribution(np.cumsum(payments), residual_lifetime(shares).chances)


def monthly_margin(valuation: Valuation, overheads: bool = True) -> Floats:
    """What an average customer earns in each month, before SAC and tax, in single currency units.

    NaN while the value waits for inputs.
    """
    margin = compute(_MARGIN if overheads else _CONTRIBUTION, valuation.values, {})[:, 0]
    return margin * np.nan if valuation.missing else margin


def discounted_margin(valuation: Valuation, overheads: bool = True) -> Floats:
    return monthly_margin(valuation, overheads) * valuation.series(cash.discount_factor)


def acquisition_cost(valuation: Valuation) -> float:
    """What a customer won at the last filing costs: SAC less the margin on hardware, before any inflation."""
    if valuation.missing:
        return np.nan
    sac = where(known(typed("sac_by_year")), cash.sac_per_add, ratio(cash.sac_per_add, sales.cost_index))
    settings = valuation.settings
    hardware = settings["hardware_revenue"] * (1 - (settings["hardware_cost"] or 0))
    return float(compute(sac, valuation.values, {})[0, 0] - hardware)
