"""The Checks sheet, whose first failure is the master check on every sheet, and the workbook's identity."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlmodel.inputs.problems import refusal
from xlmodel.workbook.area import Area
from xlmodel.workbook.book import Book
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft, Sheet
from xlmodel.workbook.style import GREEN, NOTE, RED, Style

FORMAT_VERSION = 1
REFIT_NEEDED, UP_TO_DATE = "Refit needed", "Up to date"
WARNINGS = 20
_COLUMNS = (
    Column("Check", width=66),
    Column("Fails", "whole", 7),
    Column("Result", width=18),
    Column("If it fails", width=80),
)


@dataclass(frozen=True)
class Check:
    """`holds` is a formula. An error in it counts as a failure."""

    label: str
    holds: str
    failure: str
    remedy: str


def close(first: str, second: str, size: str) -> str:
    """A formula for two figures that agree to rounding, on the scale of `size`."""
    return f"ABS({first}-({second}))<=tolerance*{size}"


def draw_checks(draft: Draft, kind: str, checks: Sequence[Check], advisory: Sequence[Check] = ()) -> tuple[Sheet, int]:
    """Names `master_check`, `identity`, `format_version` and `tolerance`. Returns the sheet and its next row."""
    sheet = draft.sheet("Checks", "The master check shows the first of these that fails.", "check")
    sheet.header(FIRST_ROW, 1, _COLUMNS)
    rows = _draw_rows(sheet, FIRST_ROW + 1, checks)
    row = rows.bottom + 1
    sheet.labels(row, 1, ["Master check", None, None, None], Style(total=True))
    first_failure = f'IFERROR(INDEX({rows.column(2).fixed},MATCH(1,{rows.column(1).fixed},0)),"OK")'
    draft.name("master_check", sheet.formula(row, 3, first_failure, Style("formula", total=True)))
    row += 2
    if advisory:
        sheet.heading(row, "For information: these leave the master check alone", len(_COLUMNS))
        row = _draw_rows(sheet, row + 1, advisory).bottom + 2

    sheet.heading(row, "This workbook", len(_COLUMNS))
    identity: dict[str, str | int] = {"Kind": kind, "Format version": FORMAT_VERSION}
    for offset, (label, value) in enumerate(identity.items(), row + 1):
        sheet.put(offset, 1, label)
        sheet.put(offset, 3, value, Style(align="left"))
    draft.name("identity", sheet.area(row + 1, 3, 2))
    draft.name("format_version", sheet.area(row + 2, 3))
    sheet.put(row + 3, 1, "Tolerance for rounding")
    draft.name("tolerance", sheet.put(row + 3, 3, 1e-9, Style("input", align="left")))
    return sheet, row + 4


def draw_warnings(sheet: Sheet, row: int) -> Area:
    sheet.heading(row, "Warnings from the last fit", len(_COLUMNS))
    return sheet.block("warnings", sheet.area(row + 1, 1, WARNINGS), [Style("fitted")])


def warning_rows(warnings: Sequence[str]) -> list[list[str]]:
    """One to a row, with any that do not fit joined in the last."""
    return [[text] for text in (*warnings[: WARNINGS - 1], " ".join(warnings[WARNINGS - 1 :])) if text]


def kind_of(book: Book) -> str | None:
    """`valuation` or `tenure`, or None for a workbook that is not ours. Refuses one from a later release."""
    if not book.has("identity"):
        return None
    grid = book.read("identity")
    kind, version = grid.rows[0][0], grid.rows[-1][0]
    if kind not in ("valuation", "tenure") or not isinstance(version, int | float):
        return None
    if version > FORMAT_VERSION:
        raise refusal(
            grid.place(1, 0),
            f"This workbook has format version {version:g}, and this xlmodel reads up to {FORMAT_VERSION}.",
            "Upgrade xlmodel.",
        )
    return str(kind)


def _draw_rows(sheet: Sheet, top: int, checks: Sequence[Check]) -> Area:
    for row, check in enumerate(checks, top):
        sheet.put(row, 1, check.label)
        sheet.formula(row, 2, f"IFERROR(IF({check.holds},0,1),1)", Style("formula", align="center"))
        sheet.formula(row, 3, f'IF(B{row}=0,"OK","{check.failure}")', Style("formula"))
        sheet.put(row, 4, check.remedy, NOTE)
    rows = sheet.area(top, 1, len(checks), len(_COLUMNS))
    sheet.colour_when(rows.column(2), f"$B{top}=0", GREEN)
    sheet.colour_when(rows.column(2), f"$B{top}<>0", RED)
    return rows
