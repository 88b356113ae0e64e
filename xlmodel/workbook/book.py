"""What a refit needs from a workbook. A file on disk and a book open in Excel are the two adapters."""

from collections.abc import Mapping
from typing import Protocol

from xlmodel.inputs.grid import Grid, Rows


class Book(Protocol):
    """Blocks are addressed by defined name, so users may move them or insert rows."""

    def has(self, name: str) -> bool:
        """Whether the name is there and still has its cells."""
        ...

    def read(self, name: str) -> Grid:
        """The values that the block shows."""
        ...

    def formulas(self, name: str) -> list[list[str | None]]:
        """The block's formulas in relative form, so that copies of one formula are equal. None is a constant."""
        ...

    def write(self, blocks: Mapping[str, Rows]) -> None:
        """Replace each block's values, blanking what the rows do not reach, then recalculate.

        Formats stay, and so does a cell that holds a formula. Text is written as text.
        """
        ...
