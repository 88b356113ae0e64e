"""Calling a worksheet function as its VBA does, through xlwings."""

from datetime import date

from tests.udfs import windows
from xlmodel.inputs.grid import CellError, Percent, column_letters
from xlmodel.udfs.functions import FUNCTIONS
from xlmodel.workbook.xlsx.stored import FROM_1900

# As pywin32 delivers them.
COM_ERRORS = {"#N/A": -2146826246, "#DIV/0!": -2146826281, "#SPILL!": -2146826243}


def _through_com(cell):
    return COM_ERRORS[cell.code] if isinstance(cell, CellError) else FROM_1900.stored(cell)


def packed(argument):
    """Rows are a range that starts at Sheet1!A1. Anything else is typed into the formula."""
    if not isinstance(argument, list):
        return (_through_com(argument), "", "", 1, 1, False)
    width = max(map(len, argument))
    rows = [[*row, *[None] * (width - len(row))] for row in argument]
    formats = "".join(
        f"${column_letters(c)}${r} {'0.0%' if isinstance(cell, Percent) else 'm/d/yyyy'}\n"
        for r, row in enumerate(rows, 1)
        for c, cell in enumerate(row, 1)
        if isinstance(cell, Percent | date)
    )
    values = tuple(tuple(map(_through_com, row)) for row in rows)
    return (values if len(rows) * width > 1 else values[0][0], formats, "Sheet1", 1, 1, False)


def request(name, *arguments, **named):
    declared = [argument.name for argument in FUNCTIONS[name].arguments]
    assert named.keys() <= set(declared)
    given = dict(zip(declared, arguments, strict=False)) | named
    return name, tuple(packed(given.get(key)) for key in declared)


def send(arguments):
    return windows.com_server().CallUDF("xlmodel.udfs.server", "calculate", arguments)


def call(name, *arguments, **named):
    """The table, in which a blank is None and an error its number, as `#2015`."""
    reason, _, width, *cells = send(request(name, *arguments, **named))
    assert reason == ""
    cells = [cell.removeprefix("'") or None if isinstance(cell, str) else cell for cell in cells]
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def failure(name, *arguments, **named):
    """The error and the reason."""
    reason, *table = send(request(name, *arguments, **named))
    return {"#2015": "#VALUE!", "#2042": "#N/A", "#2036": "#NUM!"}[table[2]], reason
