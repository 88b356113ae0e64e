"""The two things that Excel calls through xlwings: a worksheet function, and a button."""

import sys
from collections.abc import Sequence
from typing import Any

import xlwings as xw

from xlmodel.inputs.grid import CellError, Rows
from xlmodel.inputs.lean import lean
from xlmodel.inputs.problems import InputError
from xlmodel.udfs import buttons
from xlmodel.udfs.cells import flattened, grid_of
from xlmodel.udfs.declaration import Waiting
from xlmodel.udfs.excel_book import Excel
from xlmodel.udfs.functions import FUNCTIONS
from xlmodel.udfs.memory import remembered

# Excel turns a whole array into #VALUE! if it holds longer text beside anything but text.
_LONGEST_TEXT = 255
_LONGEST_REASON = 8000


# The default converters read an error as a blank and write NaN as text.
@xw.func
@xw.arg("arguments", "raw")
@xw.ret("raw")
def calculate(name, arguments):  # type: ignore[no-untyped-def]  # xlwings takes a type hint for a converter.
    return [_reply(name, arguments)]


@remembered(256)
@lean()
def _reply(name: str, arguments: Sequence[Any]) -> list[float | str]:
    """The reason for a failure, or empty text; then the table."""
    try:
        function = FUNCTIONS[name]
        grids = [grid_of(packed, argument.name) for argument, packed in zip(function.arguments, arguments, strict=True)]
        return ["", *flattened(_within_limit(function(*grids)))]
    except InputError as error:
        code, reason = "#N/A" if isinstance(error, Waiting) else "#VALUE!", str(error)
    except Exception as error:
        code, reason = "#NUM!", f"xlmodel failed ({error!r}). If xlmodel doctor finds nothing, please report this."
    return [reason[:_LONGEST_REASON], *flattened([[CellError(code)]])]


def _within_limit(rows: Rows) -> Rows:
    if all(isinstance(cell, str | None) for row in rows for cell in row):
        return rows
    return [
        [c[: _LONGEST_TEXT - 1] + "…" if isinstance(c, str) and len(c) > _LONGEST_TEXT else c for c in row]
        for row in rows
    ]


@lean()
def press(button: str) -> None:
    # The caller is the add-in, which macOS does not list among the open books.
    application = next(iter(xw.apps)) if sys.platform == "darwin" else xw.Book.caller().app
    buttons.press(button, Excel(application.macro("XmServe")))
