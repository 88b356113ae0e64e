"""Work that depends on the fit alone is done once, however many sets of assumptions are then valued with it."""

import weakref
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from xlmodel.finance.valuation import Forecast

Work = TypeVar("Work")


def kept_with_forecast(compute: Callable[[Forecast], Work]) -> Callable[[Forecast], Work]:
    """A cache by identity, since a forecast's arrays have no hash. An entry lives as long as its forecast."""
    kept: dict[int, Work] = {}

    @wraps(compute)
    def cached(forecast: Forecast) -> Work:
        if id(forecast) not in kept:
            kept[id(forecast)] = compute(forecast)
            weakref.finalize(forecast, kept.pop, id(forecast), None)
        return kept[id(forecast)]

    return cached
