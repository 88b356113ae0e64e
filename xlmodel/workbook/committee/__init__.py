"""The sheets that answer an investment committee."""

from xlmodel.analysis.committee import Committee
from xlmodel.inputs.grid import Rows
from xlmodel.workbook.committee import changes, scenarios, sensitivity, sources, unit_economics
from xlmodel.workbook.draft import Draft

CHECKS = sources.CHECKS


def blocks(committee: Committee) -> dict[str, Rows]:
    """All but those of the Changes sheet, which need the workbook as it was: see `changes.refit_blocks`."""
    sheets = sources, unit_economics, scenarios, sensitivity
    return {name: rows for sheet in sheets for name, rows in sheet.blocks(committee).items()}


def draw(draft: Draft) -> None:
    """After the Scenarios sheet's levers."""
    for sheet in (sources, unit_economics, scenarios, sensitivity, changes):
        sheet.draw(draft)
