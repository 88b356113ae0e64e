"""What one customer is worth: a new one against SAC, and today's by how long they have stayed.

Amounts for one customer are in single currency units, before tax, and NaN while the value waits for inputs.
"""

import math
from dataclasses import dataclass

import numpy as np

from xlmodel.finance import customer_lines as customers
from xlmodel.finance import lifetime
from xlmodel.finance.setting_lines import money_per_unit
from xlmodel.finance.valuation import Valuation
from xlmodel.inputs.arrays import Floats

TENURE_YEARS = (0, 1, 2, 3, 5, 10, 15, 20)
# The bands of McCarthy, Fader and Hardie's Table 8, in months.
BANDS = {
    "Under 2 years": (0, 24),
    "2 to 5 years": (24, 60),
    "5 to 10 years": (60, 120),
    "10 years or more": (120, None),
}
PERCENTILES = np.arange(2, 100, 2) / 100
PAYBACK_MONTHS = np.arange(0, 121, 3)
_SPREAD = np.array([0.1, 0.5, 0.9])


@dataclass(frozen=True)
class NewCustomer:
    """One who joins at the last filing. A month is NaN if it never comes, and a ratio if there is no SAC."""

    monthly_margin: float
    sac: float
    lifetime_value: float
    net_value: float
    value_over_sac: float
    shortcut_value: float
    shortcut_over_sac: float
    chance_of_loss: float
    break_even_months: float
    payback_month: float


@dataclass(frozen=True)
class Tenure:
    """The years that a customer has still to stay, and their residual value. Low and high are the outer deciles."""

    tenure: str
    years: float
    years_low: float
    years_median: float
    years_high: float
    value: float
    value_low: float
    value_median: float
    value_high: float


@dataclass(frozen=True)
class Band:
    """Equations 27 and 28. `customer_equity` is on the filings' money scale."""

    tenure: str
    customers: float
    customer_share: float
    customer_equity: float
    equity_share: float
    value_per_customer: float


@dataclass(frozen=True)
class UnitEconomics:
    """`curves[i]` is the survival of the `sizes[i]` customers who had stayed i months at the last filing."""

    valuation: Valuation
    sizes: Floats
    curves: Floats

    def new_customer(self, overheads: bool = True) -> NewCustomer:
        valuation = self.valuation
        sac, payments = lifetime.acquisition_cost(valuation), lifetime.discounted_margin(valuation, overheads)
        worth = lifetime.residual_value(self.curves[0], payments)
        margin = float(lifetime.monthly_margin(valuation, overheads)[:12].mean())
        shortcut = _over(margin, float(valuation.series(customers.churn)[:12].mean()))
        return NewCustomer(
            monthly_margin=margin,
            sac=sac,
            lifetime_value=worth.mean,
            net_value=worth.mean - sac,
            value_over_sac=_over(worth.mean, sac),
            shortcut_value=shortcut,
            shortcut_over_sac=_over(shortcut, sac),
            chance_of_loss=math.nan if valuation.missing else worth.chance_below(sac),
            break_even_months=_month_repaid(np.append(0, worth.outcomes) - sac),
            payback_month=_month_repaid(self.payback(overheads)),
        )

    def payback(self, overheads: bool = True) -> Floats:
        """What a new cohort has earned for each customer won, discounted and net of SAC, after 0, 1, 2 … months."""
        earned = self.curves[0, :-1] * lifetime.discounted_margin(self.valuation, overheads)
        return np.cumsum(np.append(-lifetime.acquisition_cost(self.valuation), earned))

    def by_tenure(self) -> list[Tenure]:
        """All of today's customers together, then each tenure that the company is old enough to have."""
        curves = {"All existing": self._existing} | {
            {0: "New", 1: "1 year"}.get(years, f"{years} years"): self.curves[12 * years]
            for years in TENURE_YEARS
            if 12 * years < len(self.curves)
        }
        payments, rows = lifetime.discounted_margin(self.valuation), []
        for label, curve in curves.items():
            life, worth = lifetime.residual_lifetime(curve), lifetime.residual_value(curve, payments)
            years = life.mean / 12, *(life.quantiles(_SPREAD) / 12).tolist()
            values = worth.mean, *worth.quantiles(_SPREAD).tolist()
            rows.append(Tenure(label, *years, *values))
        return rows

    def bands(self) -> list[Band]:
        """Each band that the company is old enough to have. Equity has shares only if none of it is negative."""
        unit = self.valuation.number(money_per_unit)
        equity = self.sizes * (self.curves[:, :-1] @ lifetime.discounted_margin(self.valuation)) * unit
        spans = {label: slice(*months) for label, months in BANDS.items() if months[0] < len(self.sizes)}
        totals = {label: (float(self.sizes[span].sum()), float(equity[span].sum())) for label, span in spans.items()}
        whole = math.nan if any(worth < 0 for _, worth in totals.values()) else float(equity.sum())
        return [
            Band(label, size, _over(size, self.sizes.sum()), worth, _over(worth, whole), _over(worth / unit, size))
            for label, (size, worth) in totals.items()
        ]

    def percentiles(self) -> tuple[Floats, Floats]:
        """Residual value at each of `PERCENTILES`, of a new customer and of one of today's picked at random."""
        payments = lifetime.discounted_margin(self.valuation)
        new, existing = (lifetime.residual_value(curve, payments) for curve in (self.curves[0], self._existing))
        return new.quantiles(PERCENTILES), existing.quantiles(PERCENTILES)

    @property
    def _existing(self) -> Floats:
        return self.sizes @ self.curves * _over(1, self.sizes.sum())


def unit_economics(valuation: Valuation) -> UnitEconomics:
    sizes = lifetime.customers_by_tenure(valuation.forecast)
    return UnitEconomics(valuation, sizes, lifetime.survival(valuation, np.arange(len(sizes), dtype=float)))


def _over(top: float, bottom: float) -> float:
    return float(top / bottom) if bottom > 0 else math.nan


def _month_repaid(balance: Floats) -> float:
    """The first month from which the balance stays at zero or above."""
    owing = np.flatnonzero(~(balance >= 0))
    month = owing[-1] + 1 if len(owing) else 0
    return float(month) if month < len(balance) else math.nan
