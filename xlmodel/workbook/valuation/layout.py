"""The whole valuation workbook: its blocks, the order of its sheets, and reading its inputs back."""

from collections.abc import Mapping, Sequence

from xlmodel.analysis.report import Case, Report
from xlmodel.finance.valuation import Forecast, months_for, outlook_years
from xlmodel.inputs.grid import Rows
from xlmodel.inputs.lean import lean
from xlmodel.inputs.setting import Settings
from xlmodel.workbook import committee
from xlmodel.workbook.book import Book
from xlmodel.workbook.draft import Draft
from xlmodel.workbook.evidence import backtest, ranges
from xlmodel.workbook.record import copy_of, draw_record
from xlmodel.workbook.settings_table import read_settings, settings_blocks
from xlmodel.workbook.valuation import (
    annual,
    assumptions,
    checks,
    cohorts,
    fit,
    levers,
    monthly,
    outlook,
    summary,
    tables,
    value,
)

INPUTS = (*checks.FIT_INPUTS, *checks.LIVE_INPUTS)
# The first refit moves a blank outlook to the forecast's years.
_BLANK_FIRST_YEAR = 2025
_SMALL = {"count": "MAX(fitted_ending)<2000", "money": "INDEX(revenue,1,1)<2000"}


def forecast_blocks(forecast: Forecast) -> dict[str, Rows]:
    """The blocks that depend on the fit alone."""
    return (
        tables.blocks(forecast.fit.history) | fit.blocks(forecast) | cohorts.blocks(forecast) | monthly.blocks(forecast)
    )


def report_blocks(report: Report, notes: Sequence[str] = ()) -> dict[str, Rows]:
    """The blocks that depend on live settings too. `notes` go before the report's own warnings."""
    return (
        checks.blocks(report, notes)
        | ranges.blocks(report.valuation, report.ranges, report.profiles)
        | committee.blocks(report.committee)
    )


@lean()
def new_workbook(report: Report, carried: Mapping[str, Rows] | None = None, notes: Sequence[str] = ()) -> Draft:
    """`carried` holds further blocks to write as they are, such as those of an older workbook."""
    forecast, settings = report.valuation.forecast, report.valuation.settings
    inputs = tables.input_blocks(forecast.fit.history) | _setting_blocks(settings, forecast.projection.first // 12)
    inputs |= carried or {}
    copies = {copy: rows for name in INPUTS for copy, rows in copy_of(name, inputs.get(name, ())).items()}
    return _draw(inputs | copies | forecast_blocks(forecast) | report_blocks(report, notes), forecast.months)


def blank_workbook(settings: Settings) -> Draft:
    return _draw(tables.BLANK_TABLES | _setting_blocks(settings, _BLANK_FIRST_YEAR), months_for(settings))


def read_case(book: Book) -> Case:
    filings, drivers, cohort_table = (tables.read(book, name) for name in tables.TABLES)
    given = [
        *read_settings(book, assumptions.SECTIONS),
        *outlook.read(book.read("outlook")),
        *levers.read(book.read("scenario_levers")),
    ]
    return Case(filings, drivers, cohort_table, given)


def _setting_blocks(settings: Settings, first_year: int) -> dict[str, Rows]:
    years = outlook_years(settings, first_year, months_for(settings))
    return (
        settings_blocks(assumptions.SECTIONS, settings)
        | outlook.input_blocks(settings, years)
        | levers.input_blocks(settings)
    )


def _draw(blocks: Mapping[str, Rows], months: int) -> Draft:
    draft = Draft(blocks, _SMALL)
    tables.draw(draft)
    assumptions.draw(draft)
    outlook.draw(draft)
    levers.draw(draft)
    fit.draw(draft)
    cohorts.draw(draft, months)
    monthly.draw(draft, months)
    annual.draw(draft, months)
    value.draw(draft)
    committee.draw(draft)
    ranges.draw(draft)
    backtest.draw(draft)
    checks.draw(draft, committee.CHECKS)
    draw_record(draft, INPUTS, tables.TABLES)
    summary.draw(draft)
    return draft
