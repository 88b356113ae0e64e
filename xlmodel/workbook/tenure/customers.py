"""The Customers sheet: expected tenure (ET) and discounted expected value (DEV) by month of sign-up."""

import numpy as np

from xlmodel.inputs.grid import Rows, column_letters
from xlmodel.inputs.tenure_settings import MOST_CLASSES, TABLE_MONTHS
from xlmodel.tenure import tables
from xlmodel.tenure.fit import TenureFit
from xlmodel.tenure.worth import discounted_months
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft
from xlmodel.workbook.style import Style
from xlmodel.workbook.tenure.columns import Columns, rows_of

HEADER_ROW = FIRST_ROW + 1
_TENURES = {
    "expected_tenure": "Expected tenure",
    "expected_tenure_low": "Low",
    "expected_tenure_high": "High",
    "tenure_10_years": "Within ten years",
    "tenure_10_years_low": "Low",
    "tenure_10_years_high": "High",
}


def blocks(fit: TenureFit) -> dict[str, Rows]:
    table, rate = tables.by_signup_month(fit), fit.options.money.discount_rate
    months = np.maximum(discounted_months(fit.outlook, rate)[:TABLE_MONTHS], 1e-12)
    return {
        "tenures": rows_of(*(table[key] for key in _TENURES)),
        "class_shares": rows_of(*fit.outlook.classes[:, :TABLE_MONTHS]),
        "dev_ratios": rows_of(*fit.intervals.discounted_months / months) if fit.intervals else [],
        "interval_rate": [[rate]],
    }


def draw(draft: Draft) -> None:
    sheet = draft.sheet(
        "Customers",
        "Tenure counts the months after the first. DEV is discounted to the month in which the prospect was first "
        "seen. Low and High bound 95% intervals.",
        "output",
    )
    areas, table = draft.areas, Columns(sheet, HEADER_ROW, TABLE_MONTHS)
    table.constants("month", Column("Month of sign-up", "whole", 9), range(1, TABLE_MONTHS + 1))
    sheet.heading(FIRST_ROW, "Tenure, months", len(_TENURES) + 1)
    table.block("tenures", {key: Column(title, "price", 9.5) for key, title in _TENURES.items()})

    sheet.heading(FIRST_ROW, "Value of one customer", 4, table.next)
    for key, title, source in (("value", "At sign-up", "value_at_signup"), ("dev", "DEV", "signup_dev")):
        table.formulas(key, Column(title, "price", 12), 'IF(is_fitted,{source},"")', source=areas[source])
    # The ratios stand further right. Scaling by them keeps the limits live in the margin.
    ratios = sheet.area(HEADER_ROW + 1, table.next + 4 + MOST_CLASSES, TABLE_MONTHS, 2)
    first, second = (f"${column_letters(column)}{{row}}" for column in (ratios.left, ratios.right))
    for key, pick in (("Low", "MIN"), ("High", "MAX")):
        limit = f'IF(ISNUMBER({second}),{pick}({{dev}}*{first},{{dev}}*{second}),"")'
        table.formulas(f"dev_{key.lower()}", Column(key, "price", 12), limit)

    sheet.heading(FIRST_ROW, "", 2, table.next)
    sheet.formula(FIRST_ROW, table.next, "twin_label", Style("heading"))
    twin = 'IF({tenure}="","",{source})'
    for key, title in (("twin_tenure", "Expected tenure"), ("twin_dev", "DEV")):
        table.formulas(key, Column(title, "price", 12), twin, tenure=areas["twin_tenure"], source=areas[key])

    sheet.heading(FIRST_ROW, "Hidden group, given the month of sign-up", MOST_CLASSES, table.next)
    table.block(
        "class_shares", {f"class_{n}": Column(f"Group {n}", "percent", 8.5) for n in range(1, MOST_CLASSES + 1)}
    )
    sheet.heading(FIRST_ROW, "Limits over DEV", 2, table.next)
    table.block("dev_ratios", {key: Column(key, "factor", 8.5) for key in ("Low", "High")})
    for key in (*_TENURES, "dev", "dev_low", "dev_high"):
        draft.name(key, table.areas[key])
    draft.name("twin_dev_shown", table.areas["twin_dev"])
    sheet.status(4, 1, '"Intervals for DEV: "&interval_status', "interval_rate=discount_rate_used")
    sheet.freeze(HEADER_ROW + 1, 2)
    sheet.print_only(sheet.area(1, 1, ratios.bottom, ratios.left - 1), titles=HEADER_ROW)
