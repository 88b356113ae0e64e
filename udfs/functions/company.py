"""The arguments that describe one company, and the one fit that all formulas over them share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any

from xlmodel.analysis.report import Case, Report, fit_case, report_on
from xlmodel.finance.cautions import waiting_for
from xlmodel.finance.cohorts import SPANS
from xlmodel.finance.valuation import Forecast, growth_problems, make_forecast, months_for
from xlmodel.inputs.catalogue import FIT_SECTIONS, SECTIONS, SETTINGS
from xlmodel.inputs.grid import Grid, Rows
from xlmodel.inputs.problems import Problem
from xlmodel.inputs.setting import Setting, Settings
from xlmodel.inputs.settings import Given, resolve
from xlmodel.udfs import arguments
from xlmodel.udfs.declaration import Argument, Function, Waiting, declared
from xlmodel.udfs.memory import remembered

FILINGS = arguments.table(
    "filings",
    "filings",
    "The filings with their header: period, and any of add, loss, end, revenue, churn_pct and adjustment.",
    "filings",
    optional=False,
)
DRIVERS = arguments.table("drivers", "drivers", "A table of month, population and any other drivers, with its header.")
COHORT_TABLE = arguments.table("cohort_table", "cohorts", "The company's own table of survivors by cohort and age.")
_SETTINGS = arguments.settings(
    "settings",
    'Two columns, of names and values, or text such as "wacc=7.2%; launch=1996-01".',
    SETTINGS,
    "settings",
)
_CHANGES = arguments.settings("changes", 'More settings, which win over the first, such as "wacc="&B2.', SETTINGS)
PERIOD = arguments.single(
    Setting(
        "period",
        "Period",
        "choice",
        "",
        "month, quarter or year, counted from the last filing. Blank is year.",
        default="year",
        words=tuple(SPANS),
    ),
    '"year"',
)


def case_function(*own: Argument) -> Callable[[Callable[..., Rows]], Function]:
    """Declares a function of a `Case` and its own arguments, which come after the settings."""

    def declare(compute: Callable[..., Rows]) -> Function:
        def of_cells(filings: Grid, drivers: Grid | None, settings: Sequence[Given], *rest: Any) -> Rows:
            *values, changes, cohorts = rest
            return compute(Case(filings, drivers, cohorts, [*settings, *changes]), *values)

        return declared(compute, (FILINGS, DRIVERS, _SETTINGS, *own, _CHANGES, COHORT_TABLE), of_cells)

    return declare


def company_function(*own: Argument) -> Callable[[Callable[..., Rows]], Function]:
    """The same for a function of the case's `Report`."""
    return lambda compute: case_function(*own)(wraps(compute)(lambda case, *values: compute(report_of(case), *values)))


def report_of(case: Case, months: int | None = None) -> Report:
    """As `appraise`, but a change to any setting that the fit does not read leaves the fit alone."""
    settings, problems = resolve(case.given, SECTIONS)
    if problems or growth_problems(settings):
        fit_case(case)  # It raises these together with any faults in the tables.
    fitted = replace(case, given=arguments.canonical(settings, FIT_SECTIONS))
    return _report(fitted, months or months_for(settings), settings)


def complete(report: Report) -> Report:
    """Raises `Waiting` unless all that a value needs is given."""
    if waiting := waiting_for(report.valuation):
        raise Waiting([Problem("settings", f"{waiting}.", "Give each of them, even if it is zero.")])
    return report


@remembered(16)
def _report(fitted: Case, months: int, settings: Settings) -> Report:
    return report_on(_forecast(fitted, months), settings)


# A forecast holds the monthly C(·,·), of some 6 MB.
@remembered(16)
def _forecast(fitted: Case, months: int) -> Forecast:
    return make_forecast(fit_case(fitted), months)
