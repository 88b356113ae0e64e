"""Moving from an older workbook to a new one."""

from xlmodel.analysis.report import Report
from xlmodel.inputs.grid import Rows
from xlmodel.workbook.book import Book
from xlmodel.workbook.committee import changes
from xlmodel.workbook.settings_table import read_sources
from xlmodel.workbook.valuation import assumptions
from xlmodel.workbook.valuation.overrides import overridden_cells


def carried_over(book: Book, report: Report) -> dict[str, Rows]:
    """The log of refits, and the user's notes of their sources, each beside its setting or period."""
    blocks = changes.moved_blocks(book, report.valuation) | read_sources(book, assumptions.SECTIONS)
    # Periods are relabelled and sorted as they are read, so the notes go with the filings as they were typed.
    filings = book.read("filings").rows
    used = max(position for position, row in enumerate(filings, 1) if any(cell is not None for cell in row))
    sources = book.read("filings_sources").rows if book.has("filings_sources") else []
    return blocks | {"filings": filings[:used], "filings_sources": sources[: used - 1]}


def left_behind(book: Book) -> list[str]:
    """What the user should know is not in the new workbook."""
    overrides = [f"In the old workbook: {text}" for text in overridden_cells(book, None, 0)]
    return [
        "This workbook has the old one's inputs, as values. Your own sheets and formulas stay in the old one.",
        *overrides,
    ]
