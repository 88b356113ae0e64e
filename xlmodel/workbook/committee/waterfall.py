"""A waterfall chart made of stacked bars. Excel's own kind is drawn by no other program."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlmodel.workbook.area import Area
from xlmodel.workbook.charts import Series, bar_chart
from xlmodel.workbook.draft import FIRST_ROW, Column, Sheet
from xlmodel.workbook.style import AMBER, NAVY, NOTE, TEAL, Style

# A bar that crosses zero is two pieces, since stacked bars grow from zero on either side.
_PIECES = {
    "Gap": (None, "(1-{total})*(MAX(0,MIN({start},{end}))+MIN(0,MAX({start},{end})))"),
    "Rise above zero": (TEAL, "MAX(0,MAX(0,{end})-MAX(0,{start}))"),
    "Rise below zero": (TEAL, "MIN(0,MIN(0,{start})-MIN(0,{end}))"),
    "Fall above zero": (AMBER, "MAX(0,MAX(0,{start})-MAX(0,{end}))"),
    "Fall below zero": (AMBER, "MIN(0,MIN(0,{end})-MIN(0,{start}))"),
    "Total": (NAVY, "{total}*{end}"),
}


@dataclass(frozen=True)
class Bar:
    """`amount` is a formula. A total, which has none, shows the sum of the bars before it."""

    label: str
    amount: str | None = None


def waterfall(sheet: Sheet, box: Area, title: str, bars: Sequence[Bar], y_format: str) -> None:
    """Its workings stand to the right of the box."""
    left, figure = box.right + 2, Style("note", "price")
    titles = ("Is a total", "From", "To", *_PIECES)
    header = sheet.header(
        FIRST_ROW, left, [Column("For the chart", width=26), *(Column(one, "price", 14) for one in titles)]
    )
    rows = sheet.area(FIRST_ROW + 1, left, len(bars), header.width)
    for position, bar in enumerate(bars):
        row = rows.top + position
        total, start, end = (rows.cell(position, column).local for column in (1, 2, 3))
        sheet.put(row, left, bar.label, NOTE)
        sheet.put(row, left + 1, int(bar.amount is None), Style("note", "whole"))
        ends = f"N({sheet.area(row - 1, left + 3).local})", f"{start}+N({bar.amount})" if bar.amount else start
        pieces = (formula.format(start=start, end=end, total=total) for _, formula in _PIECES.values())
        sheet.formulas(row, left + 2, [*ends, *pieces], figure)
    series = [
        Series(name, rows.column(column), colour) for column, (name, (colour, _)) in enumerate(_PIECES.items(), 4)
    ]
    bar_chart(sheet, box, title, rows.column(0), series, y_format, stacked=True)
