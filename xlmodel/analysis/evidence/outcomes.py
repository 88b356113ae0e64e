"""The four measures by which forecasts are judged, over periods of equal length."""

import numpy as np

from xlmodel.inputs.arrays import Floats, Ints
from xlmodel.inputs.filings import Filings

MEASURES = {"add": "Gross adds", "loss": "Customers lost", "end": "Ending customers", "revenue": "Revenue"}
ADD, LOSS, END, REVENUE = range(len(MEASURES))


def by_period(monthly: Floats, step: int) -> Floats:
    """[measure, month, ...] to [measure, period of `step` months, ...]. Flows add up, and the count is the last."""
    months = monthly.reshape(len(monthly), -1, step, *monthly.shape[2:])
    periods = months.sum(axis=2)
    periods[END] = months[END, :, -1]
    return periods


def reported(filings: Filings, ends: Ints, step: int) -> Floats:
    """[measure, period]: what the filings show for the `step` months to each of `ends`, or NaN if not all of them."""
    inside = (filings.first > ends[:, None] - step) & (filings.last <= ends[:, None])
    figures = np.array([filings.add, filings.loss, filings.end, filings.revenue])
    totals = np.where(inside @ filings.months == step, np.where(inside, figures[:, None], 0).sum(axis=2), np.nan)
    nearest = np.minimum(np.searchsorted(filings.last, ends), len(filings.last) - 1)
    totals[END] = np.where(filings.last[nearest] == ends, filings.end[nearest], np.nan)
    return totals


def outcomes(filings: Filings, origin: int, periods: int, step: int) -> Floats:
    """[measure, period] after month `origin`, without the customers since bought or sold, whom nobody forecast."""
    ends = origin + step * np.arange(1, periods + 1)
    counted = np.where(np.isnan(filings.end), filings.opening + filings.adjustment, filings.end)
    organic = np.nan_to_num(1 - filings.adjustment / np.where(counted > 0, counted, np.nan), nan=1)
    shares = np.append(1, np.cumprod(np.where(filings.last > origin, organic, 1)))
    opening, closing = (shares[np.searchsorted(filings.last, month, side="right")] for month in (ends - step, ends))
    return reported(filings, ends, step) * np.array([opening, opening, closing, opening])


def inside_range(ranges: Floats, actual: Floats) -> Floats:
    """1 where the outcome is between `ranges`, a low and a high, 0 where it is not, and NaN where either is unknown."""
    low, high = ranges
    return np.where(np.isnan(actual + low), np.nan, (low <= actual) & (actual <= high))
