"""Worksheet functions for the customer model."""

from xlmodel.analysis.report import Report
from xlmodel.api.fitting import Fit
from xlmodel.api.valuing import Result
from xlmodel.finance.annual import ANNUAL
from xlmodel.finance.revenue_lines import arpu
from xlmodel.inputs.grid import Rows
from xlmodel.udfs.functions.company import PERIOD, company_function
from xlmodel.udfs.functions.tables import by_period, frame_rows
from xlmodel.workbook.valuation import fit as fit_sheet


@company_function()
def fit(report: Report) -> Rows:
    """How well the customer model matches the filings: its average misses, its sum of squared errors and its method."""
    figures = fit_sheet.blocks(report.valuation.forecast)["fit_quality"]
    return [[label, *figure] for (label, _), figure in zip(fit_sheet.QUALITY, figures, strict=True)]


@company_function()
def parameters(report: Report) -> Rows:
    """The estimates for sign-ups and churn, with their standard errors. A note marks one that is on a boundary,
    assumed or not determined."""
    return frame_rows(Fit(report.valuation.fit).parameters)


@company_function()
def fitted(report: Report) -> Rows:
    """Gross adds, customers lost and ending customers in each period of the filings, as reported and as fitted."""
    return frame_rows(Fit(report.valuation.fit).fitted)


@company_function(PERIOD)
def customers(report: Report, period: str) -> Rows:
    """Forecast gross adds, customers lost, ending customers and churn, to the horizon."""
    return by_period(report, [item for item in ANNUAL["Customers"] if item.line is not arpu], period)


@company_function(PERIOD)
def cohorts(report: Report, period: str) -> Rows:
    """Customers by when they joined (down) and when they are counted (across), from launch to the horizon. This is
    the fit, before your own view. By month it is over half a million cells."""
    return frame_rows(Result(report).cohorts(period))


@company_function()
def survival(report: Report) -> Rows:
    """The share of new customers who are still there after each number of months, with the seasons averaged out."""
    forecast = report.valuation.forecast
    return [["months", "surviving"], *enumerate(forecast.projection.survival[: forecast.months + 1].tolist())]
