"""The Assumptions and Margins sheets."""

from xlmodel.inputs.grid import Grid, Rows
from xlmodel.inputs.problems import InputError, Unreadable
from xlmodel.inputs.setting import Settings
from xlmodel.inputs.setting_values import parse_value
from xlmodel.inputs.settings import Given
from xlmodel.inputs.tenure_settings import FIT_SECTIONS, MARGIN, MONEY, TABLE_MONTHS
from xlmodel.workbook import settings_table
from xlmodel.workbook.book import Book
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft
from xlmodel.workbook.style import NOTE, Style

SECTIONS = {"assumptions": (MONEY,), "fit_settings": FIT_SECTIONS}


def input_blocks(settings: Settings, margin_steps: dict[int, float]) -> dict[str, Rows]:
    blocks = settings_table.settings_blocks(SECTIONS, settings)
    return blocks | {"margin_by_month": [[margin_steps.get(month)] for month in range(1, TABLE_MONTHS + 1)]}


def read(book: Book) -> list[Given]:
    return [*settings_table.read_settings(book, SECTIONS), margins_in(book.read("margin_by_month"))]


def margins_in(grid: Grid) -> Given:
    """From a column with a cell for each month of sign-up."""
    steps = {}
    for position, (cell, *_) in enumerate(grid.rows):
        try:
            if (margin := parse_value(MARGIN, cell)) is not None:
                steps[position + 1] = margin
        except Unreadable as fault:
            raise InputError([fault.at(grid.place(position, 0))]) from None
    return Given("margin_by_month", steps, grid.place(0, 0))


def draw(draft: Draft) -> None:
    """Names `settings_faults` and `margin_in_use`."""
    sheet = draft.sheet(
        "Assumptions", "Type in the blue cells. Values follow at once, except for the fit's settings below.", "input"
    )
    live, fit = settings_table.draw_settings(sheet, SECTIONS, {})
    sheet.widths(27, 32, 10, first=settings_table.KEY)
    sheet.put(fit.bottom + 2, 1, "Money settings that are not allowed")
    faults = sheet.formula(fit.bottom + 2, 3, f'SUMPRODUCT(--({live.fixed}<>""))', Style("formula", "whole"))
    draft.name("settings_faults", faults)
    sheet.print_only(sheet.area(1, 1, faults.bottom, settings_table.HELP), titles=FIRST_ROW)
    _draw_margins(draft)


def _draw_margins(draft: Draft) -> None:
    sheet = draft.sheet(
        "Margins",
        "Optional. Where the margin depends on how long the prospect waited, type it where it changes.",
        "input",
    )
    titles = ("Month of sign-up", "Margin a month, from here on", "Margin in use")
    sheet.header(FIRST_ROW, 1, [Column(title, "whole", 28) for title in titles])
    sheet.put(FIRST_ROW + 1, 1, "From Assumptions", Style("note", align="right"))
    sheet.formula(FIRST_ROW + 1, 3, settings_table.formula_name(MARGIN), Style("formula", "price"))
    steps = sheet.block("margin_by_month", sheet.area(FIRST_ROW + 2, 2, TABLE_MONTHS), [Style("input", "typed")])
    settings_table.validate(sheet, steps, MARGIN)
    for month, row in enumerate(range(steps.top, steps.bottom + 1), 1):
        sheet.put(row, 1, month, Style(unit="whole"))
        sheet.formula(row, 3, f"IF(ISNUMBER(B{row}),B{row},C{row - 1})", Style("formula", "price"))
    draft.name("margin_in_use", sheet.area(steps.top, 3, TABLE_MONTHS))
    sheet.put(steps.bottom + 1, 1, "Later sign-ups earn the last margin.", NOTE)
    sheet.freeze(FIRST_ROW + 1, 1)
    sheet.print_only(sheet.area(1, 1, steps.bottom + 1, 4), titles=FIRST_ROW)
