"""The Valuation sheet: from discounted cash flow to value per share, and what to hold it against."""

from xlmodel.finance import comparison_lines, value_lines
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft
from xlmodel.workbook.valuation.figures import draw_figures

_COLUMNS = (Column("Line", width=60), Column("Unit", width=10), Column("Value", "money", 20), Column("", width=84))


def draw(draft: Draft) -> None:
    sheet = draft.sheet("Valuation", "From discounted cash flow to value per share.", "output")
    sheet.header(FIRST_ROW, 1, _COLUMNS)
    end = draw_figures(sheet, FIRST_ROW + 1, (*value_lines.SCHEDULES, *comparison_lines.SCHEDULES), len(_COLUMNS))
    sheet.freeze(FIRST_ROW + 1, 1)
    sheet.print_only(sheet.area(1, 1, end, len(_COLUMNS)), titles=FIRST_ROW)
