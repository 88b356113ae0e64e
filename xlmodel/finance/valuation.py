"""A customer fit and a set of assumptions, run through the declared lines."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from xlmodel.customers.fit import CustomerFit
from xlmodel.customers.projection import Projection
from xlmodel.finance import (
    cash_lines,
    comparison_lines,
    customer_lines,
    fitted_lines,
    revenue_lines,
    setting_lines,
    source_lines,
    value_lines,
)
from xlmodel.finance.arpu import ArpuForecast, forecast_arpu
from xlmodel.finance.evaluate import Values, compute, evaluate, word_key
from xlmodel.finance.line import Line
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.catalogue import SETTINGS
from xlmodel.inputs.finance_settings import OUTLOOK
from xlmodel.inputs.months import date_serial
from xlmodel.inputs.problems import Problem
from xlmodel.inputs.setting import Settings

SCHEDULES = (
    fitted_lines.FACTS,
    *fitted_lines.MONTHLY,
    setting_lines.DERIVED,
    setting_lines.SCENARIO,
    setting_lines.TIMING,
    *customer_lines.SCHEDULES,
    *revenue_lines.SCHEDULES,
    *cash_lines.SCHEDULES,
    *value_lines.SCHEDULES,
    *comparison_lines.SCHEDULES,
    *source_lines.SCHEDULES,
)
LINES = tuple(line for schedule in SCHEDULES for line in schedule.lines)
STANDARD_YEARS = 50
# Calendar years of the outlook beyond the forecast, so that later refits still find theirs.
SPARE_OUTLOOK_YEARS = 10


@dataclass(frozen=True)
class Forecast:
    """All that the fit gives the formulas, for `months` months. No live setting changes it."""

    fit: CustomerFit
    months: int
    projection: Projection = field(repr=False)
    arpu: ArpuForecast
    values: Values = field(repr=False)


@dataclass(frozen=True)
class Valuation:
    """`values` holds every line and setting by key. `missing` names the settings that the value waits for."""

    forecast: Forecast
    settings: Settings = field(repr=False)
    values: Values = field(repr=False)
    missing: tuple[str, ...]

    @property
    def fit(self) -> CustomerFit:
        return self.forecast.fit

    def series(self, line: Line) -> Floats:
        """A monthly line, for all of the forecast's months."""
        return self.values[line.key][:, 0]

    def number(self, line: Line) -> float:
        """A single figure. NaN where it is not available."""
        return float(self.values[line.key][0])

    def figure(self, line: Line) -> float | None:
        """The same, with None where it is not available."""
        value = self.number(line)
        return value if math.isfinite(value) else None

    def rerun(self, changes: Mapping[str, ArrayLike], through: Line = value_lines.per_share) -> Values:
        """Many cases at once, as far as the line `through`.

        A setting or a figure takes one value for each case, a monthly line an array of (months, cases).
        """
        inputs = _inputs(self.forecast.values, self.settings)
        for key, change in changes.items():
            cases = np.atleast_1d(change)
            inputs[word_key(key) if cases.dtype.kind == "U" else key] = cases
        return evaluate(LINES[: LINES.index(through) + 1], inputs, self.forecast.months)


def months_for(settings: Settings) -> int:
    """The length of the monthly axis. It does not shrink with the horizon, so that the horizon can stay live."""
    return 12 * max(STANDARD_YEARS, settings["horizon_years"])


def make_forecast(fit: CustomerFit, months: int) -> Forecast:
    projection, arpu = fit.project(months + 12), forecast_arpu(fit)
    values = fitted_lines.fitted_values(projection, _year_to_date_adds(fit), arpu, months)
    return Forecast(fit, months, projection, arpu, values)


def run_lines(fitted: Values, settings: Settings) -> Values:
    """Every line, from the values of `fitted_lines`, whether of a fit or read from a workbook."""
    return evaluate(LINES, _inputs(fitted, settings), len(fitted[fitted_lines.calendar_year.key]))


def value_forecast(forecast: Forecast, settings: Settings) -> Valuation:
    values = run_lines(forecast.values, settings)
    no_arpu = ("arpu",) if math.isnan(forecast.arpu.level) else ()
    return Valuation(forecast, settings, values, (*_needed(values), *no_arpu))


def growth_problems(settings: Settings) -> list[Problem]:
    """A typed terminal growth that the WACC does not exceed, which is known without a fit."""
    lines = (*setting_lines.DERIVED.lines, *setting_lines.SCENARIO.lines)
    values = evaluate(lines, _setting_values(settings) | {setting_lines.ready.key: np.ones(1)}, 0)
    wacc = float(values[setting_lines.base_wacc.key][0] + values["lever_wacc"][0])
    growth = float(values["terminal_growth"][0])
    return [growth_problem(growth, wacc)] if "wacc" not in _needed(values) and growth >= wacc else []


def growth_problem(growth: float, wacc: float) -> Problem:
    return Problem(
        "terminal_growth",
        f"Terminal growth of {growth:.2%} is not below the WACC of {wacc:.2%}, so the value would be infinite.",
        "Set terminal_growth below the WACC, or to none to end at the horizon.",
    )


def outlook_years(settings: Settings, first_year: int, months: int) -> list[int]:
    """Every calendar year that the forecast touches or the analyst has typed, and some to spare."""
    typed = {year for setting in OUTLOOK.settings for year in settings[setting.key] or {}}
    return sorted(typed | set(range(first_year, first_year + months // 12 + 1 + SPARE_OUTLOOK_YEARS)))


def _year_to_date_adds(fit: CustomerFit) -> float:
    """Reported where they are, else fitted. A period that straddles New Year is shared by its months."""
    filings, january = fit.history.filings, (fit.last + 1) // 12 * 12
    inside = np.clip((filings.last + 1 - january) / (filings.last + 1 - filings.first), 0, 1)
    return float(inside @ np.where(np.isnan(filings.add), fit.fitted.add, filings.add))


def _number(value: Any) -> float:
    if isinstance(value, date):
        return date_serial(value)
    return math.nan if value is None or isinstance(value, str | dict) else float(value)


def _setting_values(settings: Settings) -> Values:
    numbers = {key: np.array([_number(value)]) for key, value in settings.items()}
    return numbers | {word_key(key): np.array([str(settings[key])]) for key in SETTINGS if SETTINGS[key].words}


def _needed(values: Values) -> list[str]:
    return [key for key, condition in setting_lines.NEEDED.items() if compute(condition, values, {})[0]]


def _inputs(fitted: Values, settings: Settings) -> Values:
    inputs = _setting_values(settings)
    inputs[setting_lines.settings_faults.key] = np.array([float(len(_needed(inputs)))])
    calendar = fitted[fitted_lines.calendar_year.key]
    years = outlook_years(settings, int(calendar[0, 0]), len(calendar))
    inputs[setting_lines.outlook_years.key] = np.array(years, dtype=float)[:, None]
    for setting in OUTLOOK.settings:
        inputs[setting.key] = np.array([[(settings[setting.key] or {}).get(year, math.nan)] for year in years])
    return inputs | fitted
