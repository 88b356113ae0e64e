"""C(·,·) by month, quarter or year: the customers of each cohort who remain at each date."""

from dataclasses import dataclass

import numpy as np

from xlmodel.finance.valuation import Forecast
from xlmodel.inputs.arrays import Floats, Ints

SPANS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class Cohorts:
    """`customers[i, j]` joined in the period that ends in month `ends[i]` and remain at the end of month `ends[j]`."""

    ends: Ints
    customers: Floats


def cohort_table(forecast: Forecast, span: int) -> Cohorts:
    """The fit's cohorts, before the analyst's view, in periods of `span` months counted from the last filing."""
    launch, last = forecast.fit.launch, forecast.fit.last
    ends = np.arange(launch + (last - launch) % span, last + forecast.months + 1, span)
    monthly = forecast.projection.cohorts[: ends[-1] - launch + 1, ends - launch]
    return Cohorts(ends, np.add.reduceat(monthly, np.maximum(ends - launch - span + 1, 0)))
