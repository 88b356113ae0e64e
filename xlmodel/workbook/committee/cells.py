"""Figures that are not available, as cells."""

import math

from xlmodel.inputs.grid import Cell


def or_word(cell: Cell, word: str = "n/a") -> Cell:
    """A word for NaN, where a blank would pass for zero."""
    return word if isinstance(cell, float) and math.isnan(cell) else cell


def number(cell: Cell) -> float:
    """NaN for a blank or a word."""
    return float(cell) if isinstance(cell, int | float) else math.nan
