"""What a workbook's value rested on at its last refit, read back from its Forecast and Record sheets."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from xlmodel.analysis.committee.changes import Position
from xlmodel.finance import fitted_lines as fitted
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.catalogue import SECTIONS, SETTINGS
from xlmodel.inputs.grid import Cell
from xlmodel.inputs.months import date_serial
from xlmodel.inputs.settings import resolve
from xlmodel.workbook.book import Book
from xlmodel.workbook.cells import number
from xlmodel.workbook.record import read_copy
from xlmodel.workbook.settings_table import settings_in
from xlmodel.workbook.valuation import assumptions, levers, outlook
from xlmodel.workbook.valuation.monthly import FORECAST_ROWS


def earlier_position(book: Book) -> Position | None:
    """None if the workbook has never been fitted, or its forecast has been cleared or reshaped."""
    fact_rows, month_rows = (book.read(name).rows for name in ("forecast_facts", "forecast_months"))
    if (len(fact_rows), len(fact_rows[0]), len(month_rows)) != (len(fitted.FACTS.lines), 1, len(FORECAST_ROWS)):
        return None
    facts, months = zip(fitted.FACTS.lines, fact_rows, strict=True), zip(FORECAST_ROWS, month_rows, strict=True)
    values = {line.key: _numbers(row) for line, row in facts} | {
        line.key: _numbers(row)[:, None] for line, row in months if line
    }
    if any(np.isnan(values[line.key]).any() for line in (*fitted.CALENDAR.lines, *fitted.CUSTOMERS.lines)):
        return None
    given = [
        *(one for name in assumptions.SECTIONS for one in settings_in(read_copy(book, name), SETTINGS)),
        *outlook.read(read_copy(book, "outlook")),
        *levers.read(read_copy(book, "scenario_levers")),
    ]
    return Position(values, resolve(given, SECTIONS)[0])


def _numbers(row: Sequence[Cell]) -> Floats:
    return np.array([date_serial(cell) if isinstance(cell, date) else number(cell) for cell in row])
