"""Worksheet functions for an investment committee's questions."""

from dataclasses import replace

from xlmodel.analysis.report import Case, Report
from xlmodel.api import committee
from xlmodel.api.valuing import Result
from xlmodel.inputs.catalogue import SETTINGS
from xlmodel.inputs.grid import Grid, Rows
from xlmodel.inputs.problems import Problem
from xlmodel.inputs.setting import Setting
from xlmodel.inputs.settings import Given
from xlmodel.udfs import arguments
from xlmodel.udfs.declaration import Waiting
from xlmodel.udfs.functions.company import case_function, company_function, complete, report_of
from xlmodel.udfs.functions.tables import frame_rows

_TENURE = arguments.single(
    Setting(
        "tenure_months", "Tenure", "whole", "", "The months that the customer has stayed so far. Blank is a new one.", 0
    )
)
_DOWN, _ACROSS = (
    arguments.single(
        Setting(key, key, "text", "", f"The setting that varies {way}, from XM_TORNADO. Blank is {usual}.", usual)
    )
    for key, way, usual in (("down", "by row", "wacc"), ("across", "by column", "churn_change"))
)
_EARLIER_FILINGS = arguments.table(
    "earlier_filings", "filings", "The filings of the earlier valuation, with their header.", "earlier_filings"
)
_EARLIER_SETTINGS = arguments.settings("earlier_settings", "The settings that were different then.", SETTINGS)


def _answers(report: Report) -> committee.Answers:
    return Result(complete(report)).committee


@company_function()
def unit_economics(report: Report) -> Rows:
    """A new customer against the cost of winning one: lifetime value, payback, and the chance of never repaying."""
    return frame_rows(_answers(report).unit_economics)


@company_function()
def by_tenure(report: Report) -> Rows:
    """The years and the value left in a customer, by how long they have stayed: mean, median and outer deciles."""
    return frame_rows(_answers(report).by_tenure)


@company_function()
def tenure_bands(report: Report) -> Rows:
    """Today's customers and their customer equity, by how long they have stayed."""
    return frame_rows(_answers(report).tenure_bands)


@company_function(_TENURE)
def lifetimes(report: Report, tenure_months: int) -> Rows:
    """The exact distribution for one customer: each number of months left, its chance, and its present value."""
    return frame_rows(_answers(report).lifetimes(tenure_months))


@company_function()
def less_churn(report: Report) -> Rows:
    """The gain in value from one point less churn, a year and a month."""
    return frame_rows(_answers(report).less_churn)


@company_function()
def sources(report: Report) -> Rows:
    """Where the value comes from: existing customers, future ones, overheads, tax and investment, and other assets."""
    return frame_rows(_answers(report).sources)


@company_function()
def by_cohort(report: Report) -> Rows:
    """What each group of cohorts is worth, before overheads, tax and investment."""
    return frame_rows(_answers(report).by_cohort)


@company_function()
def scenarios(report: Report) -> Rows:
    """The base, bull and bear cases and your own, side by side."""
    return frame_rows(_answers(report).scenarios)


@company_function()
def tornado(report: Report) -> Rows:
    """The value per share with each setting a step lower and a step higher, the widest swing first."""
    return frame_rows(_answers(report).tornado)


@company_function(_DOWN, _ACROSS)
def two_way(report: Report, down: str, across: str) -> Rows:
    """The value per share over two settings at once."""
    (_, *columns), *rows = frame_rows(_answers(report).two_way(down, across))
    return [[f"{down} by {across}", *columns], *rows]


@company_function()
def implied(report: Report) -> Rows:
    """The churn, adds, ARPU growth, margin or WACC that would justify the share price."""
    if report.valuation.settings["price"] is None:
        raise Waiting([Problem("settings", "Waiting for price.", "Give the share price.")])
    return frame_rows(_answers(report).implied)


@case_function(_EARLIER_FILINGS, _EARLIER_SETTINGS)
def what_changed(case: Case, filings: Grid | None, settings: list[Given]) -> Rows:
    """The bridge from an earlier valuation to this one, by time passed, customers, ARPU and assumptions."""
    earlier = replace(case, filings=filings or case.filings, given=[*case.given, *settings])
    return frame_rows(committee.what_changed(*(Result(complete(report_of(one))) for one in (earlier, case))).bridge)
