"""Figures that are not available, on their way into cells and out of them."""

import math

from xlmodel.inputs.grid import Cell, CellError, Rows


def or_word(cell: Cell, word: str = "n/a") -> Cell:
    """A word for NaN, where a blank would pass for zero."""
    return word if isinstance(cell, float) and math.isnan(cell) else cell


def number(cell: Cell) -> float:
    """NaN for a blank or a word."""
    return float(cell) if isinstance(cell, int | float) else math.nan


def without_errors(rows: Rows) -> list[list[Cell]]:
    """A blank in place of each error value."""
    return [[None if isinstance(cell, CellError) else cell for cell in row] for row in rows]
