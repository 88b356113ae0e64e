"""A rectangle of raw cells that remembers where it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache


@dataclass(frozen=True)
class CellError:
    """An Excel error value, such as `#N/A`."""

    code: str


# Stands for a formula that was saved without its result, as programs that do not calculate leave them.
UNCALCULATED = CellError("#UNCALCULATED")


class Percent(float):
    """A number from a cell formatted as a percentage. It holds the fraction: 0.46% is 0.0046."""


Cell = str | float | int | bool | date | CellError | None
Rows = Sequence[Sequence[Cell]]


def padded(rows: Rows, height: int, width: int) -> list[list[Cell]]:
    """With blanks to the right and below."""
    return [[*row, *[None] * (width - len(row))] for row in (*rows, *[()] * (height - len(rows)))]


@cache
def column_letters(column: int) -> str:
    """`A` for column 1, `AA` for column 27."""
    before, letter = divmod(column - 1, 26)
    return (column_letters(before) if before else "") + chr(ord("A") + letter)


@dataclass(frozen=True)
class Grid:
    """`source` is a sheet or file name. On a sheet, `rows[0][0]` is at row `top` and column `left`, from 1."""

    source: str
    rows: Rows
    top: int = 1
    left: int = 1
    on_sheet: bool = False
    # A file with semicolons between its cells gives no reason to presume that its decimal mark is a point.
    semicolons: bool = False

    def place(self, row: int, column: int) -> str:
        """Where the user will find `rows[row][column]`."""
        if self.on_sheet:
            return f"{self.source}!{column_letters(self.left + column)}{self.top + row}"
        return f"{self.source}, row {self.top + row}, column {self.left + column}"
