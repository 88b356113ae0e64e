"""Finding a named block, in a file or in a book that is open in Excel."""

from collections.abc import Mapping

from xlmodel.inputs.grid import Rows
from xlmodel.inputs.problems import refusal
from xlmodel.workbook.xlsx.references import Area, sole_area

# Definitions by (sheet, name), in lower case. The sheet of a name for the whole workbook is "".
Names = Mapping[tuple[str, str], str]


def definitions(names: Names, name: str) -> list[str]:
    """Copying a sheet gives the copy names of its own, and leaves the workbook's with the original."""
    key = name.lower()
    return [names["", key]] if ("", key) in names else [text for (_, known), text in names.items() if known == key]


def block_area(book: str, names: Names, name: str, rows: Rows = ()) -> Area:
    """Raises InputError if the block is gone, or too small for the rows."""
    found = definitions(names, name)
    area = sole_area(found[0]) if len(found) == 1 else None
    if area is None:
        fault = f"refers to {' and '.join(found)}, which is not one range of cells" if found else "has been deleted"
        remedy = "Point it at its cells again in Formulas > Name Manager, or go back to an earlier copy."
        raise refusal(book, f"The name {name} {fault}.", remedy)
    check_room(book, name, rows, area.height, area.width)
    return area


def check_room(book: str, name: str, rows: Rows, height: int, width: int) -> None:
    needed = max(map(len, rows), default=0)
    if len(rows) > height or needed > width:
        message = f"The block {name} is {height} by {width} cells, and {len(rows)} by {needed} are needed."
        raise refusal(book, message, "Move to a new workbook: xlmodel value OLD.xlsx -o NEW.xlsx.")


def padded(rows: Rows, height: int, width: int) -> Rows:
    """With blanks to the right and below."""
    return [[*row, *[None] * (width - len(row))] for row in (*rows, *[()] * (height - len(rows)))]
