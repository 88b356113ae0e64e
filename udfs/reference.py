"""Help, written from the declarations: the reference page, and the workbook that the Help button opens."""

import math
from collections.abc import Sequence

from xlmodel.udfs.declaration import Declared
from xlmodel.udfs.functions import GROUPS, WHY
from xlmodel.workbook.draft import Draft, Sheet
from xlmodel.workbook.style import NOTE, Style

_ABOUT = (
    "These need the add-in and Excel for Windows. Each returns a number or a labelled table that spills; before "
    "Excel 2021, select the cells and enter it with Ctrl+Shift+Enter. Arguments in brackets may be left out."
)
_ERRORS = (
    ("#VALUE!", "An input cannot be used. XM_WHY lists every problem."),
    ("#N/A", "A required setting is still blank, or Python could not be reached."),
    ("#NUM!", "xlmodel itself failed."),
    ("#NAME?", "The add-in is not loaded."),
)
_GROUPS: dict[str, Sequence[Declared]] = {**GROUPS, "Errors": (WHY,)}
_TEXT_WIDTH = 110


def reference_page() -> str:
    lines = ["# Worksheet functions", "", _ABOUT, ""]
    lines += ["See [the add-in](excel-addin.md). This page is written by `python -m scripts.generate`.", ""]
    for title, functions in _GROUPS.items():
        lines += [f"## {title}", ""]
        for function in functions:
            lines += [f"`{function.signature}`", "", function.help, ""]
        arguments = dict.fromkeys((one.name, one.help) for function in functions for one in function.arguments)
        lines += ["| Argument | What it is |", "|---|---|", *(f"| `{name}` | {text} |" for name, text in arguments), ""]
    lines += ["| Error | What it means |", "|---|---|", *(f"| `{code}` | {text} |" for code, text in _ERRORS), ""]
    return "\n".join(lines)


def reference_workbook(buttons: Sequence[tuple[str, str]]) -> bytes:
    """`buttons` are labels, each with its help."""
    sections = {"Buttons": buttons, "Worksheet functions": [("", _ABOUT)], "What an error means": _ERRORS}
    for function in (function for functions in _GROUPS.values() for function in functions):
        sections[function.signature] = [("", function.help), *((one.name, one.help) for one in function.arguments)]
    draft = Draft({})
    sheet, row = plain_sheet(draft, "Help", "The buttons of the xlmodel tab, and its worksheet functions."), 4
    sheet.widths(22, _TEXT_WIDTH)
    for heading, entries in sections.items():
        sheet.heading(row, heading, 2)
        for label, text in entries:
            row += 1
            sheet.put(row, 1, label, NOTE)
            _paragraph(sheet, row, 2, text)
        row += 2
    return draft.to_bytes()


def message_workbook(title: str, sentences: Sequence[str]) -> bytes:
    """For more than a message box holds."""
    draft = Draft({})
    sheet = plain_sheet(draft, title, "Close this workbook when you have read it.")
    sheet.widths(_TEXT_WIDTH)
    for row, text in enumerate(sentences, 4):
        _paragraph(sheet, row, 1, text)
    return draft.to_bytes()


def plain_sheet(draft: Draft, title: str, description: str) -> Sheet:
    """One without the master check."""
    sheet = draft.sheet(title, description, "output")
    sheet.worksheet["A3"] = None
    del sheet.worksheet.conditional_formatting["A3"]
    return sheet


def _paragraph(sheet: Sheet, row: int, column: int, text: str) -> None:
    sheet.put(row, column, text, Style(wrap=True))
    sheet.height(row, 2 + 13 * math.ceil(len(text) / _TEXT_WIDTH))
