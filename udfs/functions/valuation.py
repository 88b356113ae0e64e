"""Worksheet functions for revenue, cash flow and value."""

from xlmodel.analysis.report import Report
from xlmodel.api.valuing import FIGURES, Result
from xlmodel.finance import revenue_lines
from xlmodel.finance.annual import ANNUAL
from xlmodel.inputs.grid import CellError, Rows
from xlmodel.inputs.problems import Problem
from xlmodel.inputs.setting import Setting
from xlmodel.udfs import arguments
from xlmodel.udfs.declaration import Waiting
from xlmodel.udfs.functions.company import PERIOD, company_function, complete
from xlmodel.udfs.functions.tables import by_period

_FIGURE = arguments.single(
    Setting(
        "figure",
        "Figure",
        "choice",
        "",
        f"One of {', '.join(FIGURES)}. Blank is per_share.",
        "per_share",
        words=(*FIGURES,),
    )
)


@company_function(PERIOD)
def arpu(report: Report, period: str) -> Rows:
    """Forecast monthly revenue per customer, to the horizon."""
    lines = [item for item in ANNUAL["Customers"] if item.line is revenue_lines.arpu]
    return by_period(_with_revenue(report), lines, period)


@company_function(PERIOD)
def revenue(report: Report, period: str) -> Rows:
    """Forecast revenue, to the horizon."""
    return by_period(_with_revenue(report), ANNUAL["Revenue"], period)


@company_function(PERIOD)
def fcf(report: Report, period: str) -> Rows:
    """Forecast costs, earnings, tax, investment and free cash flow, to the horizon."""
    return by_period(complete(report), (*ANNUAL["Earnings"], *ANNUAL["Cash flow"]), period)


@company_function()
def valuation(report: Report) -> Rows:
    """The value of the operating assets, the equity and one share, and the figures behind them."""
    figures = ((line.label, complete(report).valuation.figure(line)) for line in FIGURES.values())
    return [[label, CellError("#N/A") if figure is None else figure] for label, figure in figures]


@company_function(_FIGURE)
def value(report: Report, figure: str) -> Rows:
    """The value per share, or one other figure of the valuation. Changing WACC or a margin refits nothing."""
    number = complete(report).valuation.figure(FIGURES[figure])
    if number is None:
        raise Waiting([Problem("figure", f"These settings give no {figure}.", "Give the setting that it rests on.")])
    return [[number]]


@company_function()
def warnings(report: Report) -> Rows:
    """What to distrust in the fit and the value, one sentence to a row."""
    return [[text] for text in Result(report).warnings or ("No warnings.",)]


def _with_revenue(report: Report) -> Report:
    return complete(report) if "arpu" in report.valuation.missing else report
