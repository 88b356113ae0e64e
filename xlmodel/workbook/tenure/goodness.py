"""The Fit sheet: hazards in each half of the records against the model, the joint table, and how rows were counted."""

import math

import numpy as np

from xlmodel.inputs.grid import Rows
from xlmodel.tenure import tables
from xlmodel.tenure.fit import TenureFit
from xlmodel.workbook.area import Area
from xlmodel.workbook.charts import Series, xy_chart
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft, Sheet
from xlmodel.workbook.style import AMBER, GREY, NAVY, Style
from xlmodel.workbook.tenure.columns import rows_of

HAZARD_ROWS = 60
# A hazard among fewer than this is mostly noise, and would set the charts' scale.
FEWEST_CHARTED = 30
_TALLY_ROWS = 16
_JOINT = (Column("Wait"), Column("Tenure"), Column("Observed", "percent"), Column("Predicted", "percent"))
_HAZARDS = (
    Column("To month", "whole", 9),
    Column("At risk", "count", 12),
    *(Column(title, "rate", 12) for title in ("Calibration", "Holdout", "Model")),
)
_PROCESSES = {
    "acquisition": ("Prospects who sign up, each month", "Months since first seen"),
    "retention": ("Customers who leave, each month", "Months since sign-up"),
}


def blocks(fit: TenureFit) -> dict[str, Rows]:
    found = {"joint_table": rows_of(*tables.joint(fit).values()), "tally": tally_rows(fit)}
    return found | {f"{process}_hazards": _pooled(table) for process, table in tables.hazards(fit).items()}


def _pooled(table: tables.Table) -> Rows:
    """Monthly hazards averaged over as many months as make them fit, each month weighted by those at risk."""
    at_risk = np.array(table["at_risk"])
    months = int((at_risk >= min(FEWEST_CHARTED, at_risk.max(initial=0) / 4)).sum())
    if not months:
        return []
    starts = np.arange(0, months, math.ceil(months / HAZARD_ROWS))
    hazards = np.array([table[key] for key in ("calibration", "holdout", "modelled")])[:, :months]
    weights = np.where(np.isnan(hazards), 0, at_risk[:months])
    exposure, events = (np.add.reduceat(terms, starts, axis=1) for terms in (weights, weights * np.nan_to_num(hazards)))
    pooled = events / np.where(exposure > 0, exposure, np.nan)
    return rows_of([*starts[1:].tolist(), months], at_risk[starts], *pooled)


def tally_rows(fit: TenureFit) -> Rows:
    return [[label, None, count] for label, count in fit.records.tally.items() if count] if fit.records else []


def draw(draft: Draft) -> None:
    sheet = draft.sheet(
        "Fit",
        "For the hazards, the model is refitted to a random half of the records. The other half is the holdout. "
        "Long histories are pooled over several months.",
        "output",
    )
    sheet.widths(27, 27, 12, 12, 2)
    joint = sheet.table("joint_table", FIRST_ROW, 1, _JOINT, 12)
    sheet.heading(joint.bottom + 2, "How the rows were counted at the last fit", len(_JOINT))
    tally = sheet.block(
        "tally", sheet.area(joint.bottom + 3, 1, _TALLY_ROWS, 3), [Style("fitted"), None, Style("fitted", "count")]
    )
    if source := draft.blocks.get("source_tally"):
        sheet.heading(tally.bottom + 1, "How the rows of the original file were counted", len(_JOINT))
        for row, cells in enumerate(source, tally.bottom + 2):
            sheet.put(row, 1, cells[0])
            sheet.put(row, 3, cells[2], Style(unit="count"))

    left = joint.right + 2
    for process in _PROCESSES:
        table = sheet.table(f"{process}_hazards", FIRST_ROW + 17, left, _HAZARDS, HAZARD_ROWS)
        hazard_chart(sheet, sheet.area(FIRST_ROW, left, 16, len(_HAZARDS)), process)
        sheet.widths(2, first=table.right + 1)
        left = table.right + 2
    sheet.print_only(sheet.area(1, 1, table.top + 35, table.right), one_page=True)


def hazard_chart(sheet: Sheet, box: Area, process: str) -> None:
    table, (title, axis) = sheet.draft.areas[f"{process}_hazards"], _PROCESSES[process]
    months = table.column(0)
    series = [
        Series("Calibration half", table.column(2), GREY, months, "points"),
        Series("Holdout half", table.column(3), AMBER, months, "points"),
        Series("Model", table.column(4), NAVY, months),
    ]
    xy_chart(sheet, box, title, series, y_format="0.0%", x_title=axis)
