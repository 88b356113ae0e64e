"""Worksheet functions for how far to trust the forecast."""

from dataclasses import astuple, fields, replace

from xlmodel.analysis.evidence.bootstrap import PROCESSES, RESAMPLES, Interval, run_bootstrap
from xlmodel.analysis.evidence.futures import LEVEL
from xlmodel.analysis.evidence.profiles import Point
from xlmodel.analysis.evidence.ranges import FAN_QUARTERS
from xlmodel.analysis.report import Case, Report
from xlmodel.api.backtesting import BacktestResult, backtest_study
from xlmodel.api.fitting import Fit
from xlmodel.api.ranges import ranges_dict
from xlmodel.api.studies import Study
from xlmodel.inputs.catalogue import FIT_SECTIONS
from xlmodel.inputs.finance_settings import REVENUE
from xlmodel.inputs.grid import Rows
from xlmodel.inputs.setting import Setting
from xlmodel.udfs import arguments
from xlmodel.udfs.functions.company import case_function, company_function, complete, report_of
from xlmodel.udfs.functions.tables import frame_rows
from xlmodel.udfs.memory import remembered

_MEASURE = arguments.single(
    Setting(
        "score",
        "Score",
        "choice",
        "",
        "mape, the average miss, or bias. Blank is mape.",
        "mape",
        words=("mape", "bias"),
    )
)
_START = arguments.single(
    Setting(
        "first_origin", "From", "text", "", "The first period to forecast from, such as 2010Q3. Blank is the earliest."
    ),
    '"2024Q2"',
)
_DRAWS = arguments.single(
    Setting(
        "draws", "Draws", "whole", "", f"Resamples of each process. Blank is {RESAMPLES}.", RESAMPLES, low=20, high=2000
    ),
    "20",
)
_LEVEL = arguments.single(
    Setting(
        "level",
        "Level",
        "rate",
        "",
        f"How often the range should hold. Blank is {LEVEL:.0%}.",
        LEVEL,
        low=0.01,
        high=0.99,
    )
)


@case_function(_MEASURE, _START)
def backtest(case: Case, score: str, start: str | None) -> Rows:
    """How far each method would have missed on the company's own past, in percent, from one to eight periods ahead.
    It refits at every past period, which takes some seconds."""
    given = arguments.canonical(report_of(case).valuation.settings, (*FIT_SECTIONS, REVENUE))
    header, *rows = frame_rows(getattr(_backtest(replace(case, given=given), start), score))
    return [[*header[:2], *(f"{periods} ahead" for periods in header[2:])], *rows]


@remembered(4)
def _backtest(case: Case, start: str | None) -> BacktestResult:
    # Workers would linger beside Excel, and on Windows each may open a console.
    return backtest_study(Study(case, None, None), start, progress=False, parallel=False)


@company_function(_LEVEL)
def ranges(report: Report, level: float) -> Rows:
    """Forecast gross adds, customers lost and ending customers by quarter, each with the range that should hold."""
    return frame_rows(Fit(report.valuation.fit).forecast(FAN_QUARTERS, level))


@company_function()
def value_range(report: Report) -> Rows:
    """The value per share and the operating assets over simulated futures. Low and high bound the 80% range."""
    found = ranges_dict(complete(report).valuation, report.ranges, {})["ranges"]
    figures = ("per_share", "operating_assets")
    return [["point", *figures], *([point, *(found[name][point] for name in figures)] for point in found["per_share"])]


@company_function()
def profiles(report: Report) -> Rows:
    """The value at other levels of what the filings cannot settle: saturation, the market's size, and assumed churn."""
    points = complete(report).profiles
    return [
        ["varied", *(f.name for f in fields(Point))],
        *([name, *astuple(p)] for name in points for p in points[name]),
    ]


@company_function(_DRAWS)
def bootstrap(report: Report, draws: int) -> Rows:
    """The interval for the value per share from the estimates of each process alone. It refits at each draw whenever
    an input changes, so the Bootstrap button is usually the better way."""
    intervals = run_bootstrap(complete(report).valuation, resamples=draws).intervals
    rows = ([PROCESSES[name], *astuple(interval)] for name, interval in intervals.items())
    return [["process", *(field.name for field in fields(Interval))], *rows]
