"""From tables and settings to a valuation and all that is said about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from xlmodel.analysis.committee import Committee
from xlmodel.analysis.evidence.profiles import Point, profiles_of
from xlmodel.analysis.evidence.ranges import Ranges, ranges_of
from xlmodel.customers.fit import CustomerFit
from xlmodel.customers.logistic_fit import fit_chosen
from xlmodel.finance import value_lines
from xlmodel.finance.setting_warnings import setting_warnings
from xlmodel.finance.valuation import (
    Forecast,
    Valuation,
    growth_problem,
    growth_problems,
    make_forecast,
    months_for,
    value_forecast,
)
from xlmodel.inputs.catalogue import SECTIONS
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.history import read_history
from xlmodel.inputs.lean import lean
from xlmodel.inputs.problems import InputError, refusal, reporting
from xlmodel.inputs.setting import Settings
from xlmodel.inputs.settings import Given, resolve


@dataclass(frozen=True)
class Case:
    """One company's input, still as the user gave it. Of two values for a setting, the later counts."""

    filings: Grid
    drivers: Grid | None = None
    cohorts: Grid | None = None
    given: Sequence[Given] = ()

    @property
    def places(self) -> dict[str, str]:
        return {given.key: given.place for given in self.given}


@dataclass(frozen=True)
class Report:
    """The further analyses are computed when first asked for."""

    valuation: Valuation

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Those that only a refit can change. The cautions about the value itself are live."""
        fit = self.valuation.fit
        return (*fit.warnings, *fit.history.warnings, *setting_warnings(self.valuation))

    @cached_property
    def ranges(self) -> Ranges:
        return ranges_of(self.valuation)

    @cached_property
    def profiles(self) -> dict[str, list[Point]]:
        return profiles_of(self.valuation)

    @cached_property
    def committee(self) -> Committee:
        return Committee(self.valuation)


def fit_case(case: Case) -> CustomerFit:
    """Raises InputError with every problem in the tables and the settings."""
    settings, problems = resolve(case.given, SECTIONS)
    problems += growth_problems(settings)
    with reporting(problems, case.places):
        return fit_chosen(read_history(case.filings, case.drivers, settings, case.cohorts), settings)


@lean()
def appraise(case: Case, months: int = 0) -> Report:
    """For at least `months` months: the length of a workbook's axis, where there is one already."""
    fit = fit_case(case)
    with reporting([], case.places):
        return report_on(make_forecast(fit, max(months, months_for(fit.settings))), fit.settings)


def report_on(forecast: Forecast, settings: Settings) -> Report:
    """Value a forecast. The settings may differ from the fit's in any that are live."""
    check_horizon(settings, forecast.months)
    valuation = value_forecast(forecast, settings)
    growth, wacc = valuation.figure(value_lines.terminal_growth), valuation.figure(value_lines.closing_wacc)
    if growth is not None and wacc is not None and not valuation.figure(value_lines.can_value):
        raise InputError([growth_problem(growth, wacc)])
    return Report(valuation)


def check_horizon(settings: Settings, months: int) -> None:
    if 12 * settings["horizon_years"] > months:
        remedy = "Shorten the horizon, or move to a longer workbook with: xlmodel value OLD.xlsx -o NEW.xlsx"
        raise refusal("horizon_years", f"This workbook holds {months // 12} years.", remedy)
