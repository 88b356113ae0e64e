"""Every method's forecast of the four measures from one date."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlmodel.analysis.evidence.futures import LEVEL, bounds, draw_futures
from xlmodel.analysis.evidence.outcomes import by_period
from xlmodel.analysis.evidence.time_series import damped_trend, seasonal_naive
from xlmodel.customers.fit import CustomerFit, fit_customers
from xlmodel.customers.logistic_fit import LOGISTIC_MODELS, fit_logistic
from xlmodel.customers.projection import Projection
from xlmodel.finance import revenue_lines
from xlmodel.finance.evaluate import evaluate
from xlmodel.finance.valuation import make_forecast
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.history import History
from xlmodel.inputs.problems import InputError
from xlmodel.inputs.setting import Settings

METHODS = {
    "default": "The default method",
    "paper": "McCarthy, Fader and Hardie, as published",
    **LOGISTIC_MODELS,
    "naive": "As a year earlier (seasonal naive)",
    "smoothing": "Damped-trend exponential smoothing",
}
_TIME_SERIES = {"naive": seasonal_naive, "smoothing": damped_trend}
_ARPU_LINES = (*revenue_lines.INDICES.lines, revenue_lines.current_arpu, revenue_lines.model_arpu)


@dataclass(frozen=True)
class Forecasts:
    """`points` has [measure, period] by method. `range` is the default's, [low or high, measure, period]."""

    points: dict[str, Floats]
    range: Floats


def forecasts_at(history: History, settings: Settings, methods: Sequence[str], periods: int, step: int) -> Forecasts:
    """Raises InputError where the history is not enough for a fit, which is the same for all the models."""
    months = periods * step
    fit = fit_customers(history, {**settings, "estimator": "default"})
    projection, takings = _customers_and_takings(fit, months)

    def forecast(method: str) -> Floats:
        if method in _TIME_SERIES:
            return _TIME_SERIES[method](fit, periods, step)
        if method == "paper":
            own = _customers_and_takings(fit_customers(history, {**settings, "estimator": method}), months)
        else:
            own = projection if method == "default" else fit_logistic(fit, method).project(months), takings
        return _measures(np.array([own[0].add, own[0].loss, own[0].end])[:, :months], own[1], step)

    futures = draw_futures(fit, months)
    drawn = futures.customers(projection.opening, projection.add[:months], projection.loss[:months])
    spread = bounds(_measures(drawn, takings[:, None] * futures.arpu, step), LEVEL)
    return Forecasts({method: forecast(method) for method in methods}, spread)


def _measures(customers: Floats, takings: Floats, step: int) -> Floats:
    add, loss, end = customers
    return by_period(np.array([add, loss, end, (end - (add - loss) / 2) * takings]), step)


def _customers_and_takings(fit: CustomerFit, months: int) -> tuple[Projection, Floats]:
    """The takings are each month's revenue for one unit of customers, on the scales of the filings."""
    settings = fit.settings
    try:
        forecast = make_forecast(fit, months)
    except InputError:
        # There are too few revenue figures as yet for a trend.
        forecast = make_forecast(replace(fit, settings={**settings, "arpu_model": "last"}), months)
    rates = {"arpu_growth": np.array([settings["arpu_growth"]]), "cost_inflation": np.array([np.nan])}
    arpu = evaluate(_ARPU_LINES, forecast.values | rates, months)[revenue_lines.model_arpu.key][:, 0]
    return forecast.projection, arpu * settings["customer_scale"] / settings["money_scale"]
