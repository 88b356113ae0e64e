"""Declared figures as rows of a sheet, each a named cell."""

from collections.abc import Sequence

from xlmodel.finance.line import Line, Schedule
from xlmodel.finance.value_lines import per_share
from xlmodel.workbook.draft import Sheet
from xlmodel.workbook.style import NOTE, Style
from xlmodel.workbook.valuation.formulas import figure_formula

UNITS = {
    "count": "customers",
    "money": "money",
    "price": "currency",
    "shares": "shares",
    "rate": "%",
    "factor": "number",
    "multiple": "times",
    "whole": "number",
    "date": "date",
}


def draw_label(sheet: Sheet, row: int, line: Line) -> None:
    sheet.put(row, 1, line.label, Style(total=line.total))
    sheet.put(row, 2, UNITS[line.unit], Style("note", total=line.total))


def draw_figure(sheet: Sheet, row: int, line: Line) -> None:
    """The label, unit and figure in the first three columns, and any note beside them."""
    assert line.formula is not None
    formula = figure_formula(line.formula)
    if line.when is not None:
        otherwise = "waiting_for" if line is per_share else '"n/a"'
        formula = f"IF({figure_formula(line.when)},{formula},{otherwise})"
    draw_label(sheet, row, line)
    sheet.draft.name(line.key, sheet.formula(row, 3, formula, Style("formula", line.unit, total=line.total)))
    if line.note:
        sheet.put(row, 4, f"  {line.note}", NOTE)


def draw_figures(sheet: Sheet, top: int, schedules: Sequence[Schedule], width: int) -> int:
    """Returns the next free row."""
    for schedule in schedules:
        sheet.heading(top, schedule.title, width)
        for row, line in enumerate(schedule.lines, top + 1):
            draw_figure(sheet, row, line)
        top += len(schedule.lines) + 2
    return top
