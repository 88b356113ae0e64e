"""The predictive distribution around a forecast: ranges of customers and revenue, and draws of the value."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from xlmodel.analysis.evidence.futures import Futures, bounds, draw_futures
from xlmodel.analysis.evidence.keeping import kept_with_forecast
from xlmodel.analysis.evidence.outcomes import by_period
from xlmodel.customers.fit import CustomerFit
from xlmodel.finance import customer_lines, revenue_lines, value_lines
from xlmodel.finance.valuation import Forecast, Valuation
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.lean import lean

FAN_QUARTERS = 40
PERCENTILES = (10, 25, 50, 75, 90)
# Months times draws in one pass through the cash-flow lines, each of which keeps an array of that size.
_CELLS_AT_ONCE = 70_000


@dataclass(frozen=True)
class DrawnValues:
    """A figure for each draw that could be valued. There are none while the value waits for inputs."""

    per_share: Floats = field(repr=False)
    operating_assets: Floats = field(repr=False)
    failed: int

    @property
    def draws(self) -> int:
        return len(self.per_share) + self.failed

    def percentiles(self, percents: Sequence[float]) -> Floats:
        """[per share or operating assets, percentile], all NaN if there is no draw."""
        if not len(self.per_share):
            return np.full((2, len(percents)), np.nan)
        return np.percentile([self.per_share, self.operating_assets], percents, axis=1).T

    def share_above(self, price: float | None) -> float | None:
        return float(np.mean(self.per_share > price)) if price and len(self.per_share) else None


@dataclass(frozen=True)
class Ranges:
    """`forecast` is [measure, quarter], and `fan` the same for each of PERCENTILES. Revenue is from subscriptions."""

    forecast: Floats = field(repr=False)
    fan: Floats = field(repr=False)
    values: DrawnValues


def quarterly_bounds(fit: CustomerFit, quarters: int, level: float) -> dict[str, Floats]:
    """add_low, add_high and the same for loss and end, by quarter after the last filing."""
    projection = fit.project(3 * quarters)
    drawn = draw_futures(fit, 3 * quarters).customers(projection.opening, projection.add, projection.loss)
    low, high = bounds(by_period(drawn, 3), level)
    return {
        f"{name}_{side}": limits[row]
        for row, name in enumerate(("add", "loss", "end"))
        for side, limits in (("low", low), ("high", high))
    }


def ranges_of(valuation: Valuation) -> Ranges:
    """Around the forecast as the analyst has it, with their view and scenario."""
    monthly, values = value_futures(valuation, _futures_of(valuation.forecast))
    lines = customer_lines.gross_adds, customer_lines.churned, customer_lines.ending, revenue_lines.subscription
    forecast = np.array([valuation.series(line)[: 3 * FAN_QUARTERS] for line in lines])
    return Ranges(by_period(forecast, 3), np.percentile(by_period(monthly, 3), PERCENTILES, axis=-1), values)


@lean()
def value_futures(valuation: Valuation, futures: Futures) -> tuple[Floats, DrawnValues]:
    """Each draw's first FAN_QUARTERS, as [measure, month, draw], and its value.

    Costs that follow ARPU in the base case follow it in a draw. Terminal growth stays as it is: that of a draw's last
    year would be noise.
    """
    base = valuation.values
    add, loss, end = futures.customers(
        valuation.forecast.projection.opening,
        valuation.series(customer_lines.gross_adds),
        valuation.series(customer_lines.churned),
    )
    overlay = [line for schedule in customer_lines.SCHEDULES for line in schedule.lines]
    kept = [line for line in overlay if line not in (customer_lines.opening, customer_lines.average)]
    fixed = {line.key: base[line.key] for line in (*kept, value_lines.terminal_growth)}
    near, revenue, figures = 3 * FAN_QUARTERS, [], []
    for part in np.array_split(np.arange(end.shape[1]), end.size // _CELLS_AT_ONCE + 1):
        drawn = {customer_lines.gross_adds: add, customer_lines.churned: loss, customer_lines.ending: end}
        prices = revenue_lines.price_index, revenue_lines.arpu
        changes = {line.key: paths[:, part] for line, paths in drawn.items()}
        changes |= {line.key: base[line.key] * futures.arpu[:, part] for line in prices}
        lines = valuation.rerun(fixed | changes)
        revenue.append(lines[revenue_lines.subscription.key][:near].copy())
        figures.append([lines[line.key] for line in (value_lines.per_share, value_lines.operating_assets)])
        del lines
    per_share, assets = np.hstack(figures)
    valued = np.isfinite(per_share)
    failed = 0 if valuation.figure(value_lines.per_share) is None else int(np.sum(~valued))
    monthly = np.array([add[:near], loss[:near], end[:near], np.hstack(revenue)])
    return monthly, DrawnValues(per_share[valued], assets[valued], failed)


@kept_with_forecast
def _futures_of(forecast: Forecast) -> Futures:
    return draw_futures(forecast.fit, forecast.months)
