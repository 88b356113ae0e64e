"""Tables that run down a sheet, a column at a time, and results as the rows of their blocks."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from xlmodel.inputs.grid import Cell, Rows, column_letters
from xlmodel.workbook.area import Area
from xlmodel.workbook.draft import Column, Sheet
from xlmodel.workbook.style import Style

INFINITE = "infinite"


def rows_of(*columns: Iterable[Any]) -> Rows:
    return [[_cell(value) for value in row] for row in zip(*columns, strict=True)]


def _cell(value: Any) -> Cell:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else INFINITE if value > 0 else None
    return value


class Columns:
    """Draws a table from left to right. In a formula, `{key}` is that column's cell in the same row."""

    def __init__(self, sheet: Sheet, header: int, height: int, left: int = 1) -> None:
        self.sheet, self.header, self.height, self.next = sheet, header, height, left
        self.areas: dict[str, Area] = {}
        sheet.height(header, 42)

    def constants(self, key: str, column: Column, values: Sequence[float]) -> Area:
        area = self._add({key: column})
        for row, value in enumerate(values[: self.height], area.top):
            self.sheet.put(row, area.left, value, Style(unit=column.unit))
        return area

    def block(self, name: str, columns: dict[str, Column]) -> Area:
        """Values that Python writes."""
        return self.sheet.block(name, self._add(columns), [Style("fitted", column.unit) for column in columns.values()])

    def formulas(self, key: str, column: Column, formula: str, **elsewhere: Area) -> Area:
        """`{row}` is the row's number, and each of `elsewhere` is a column on another sheet, read row for row."""
        area = self._add({key: column})
        for step in range(self.height):
            cells = {name: f"${column_letters(own.left)}{own.top + step}" for name, own in self.areas.items()}
            cells |= {name: other.prefix + other.cell(step).local for name, other in elsewhere.items()}
            row = area.top + step
            self.sheet.formula(row, area.left, formula.format(row=row, **cells), Style("formula", column.unit))
        return area

    def _add(self, columns: dict[str, Column]) -> Area:
        self.sheet.header(self.header, self.next, list(columns.values()))
        area = self.sheet.area(self.header + 1, self.next, self.height, len(columns))
        self.areas |= {key: area.column(position) for position, key in enumerate(columns)}
        self.next += len(columns)
        return area
