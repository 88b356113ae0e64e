"""The Unit economics sheet: a new customer against SAC, and today's customers by tenure."""

import math
from dataclasses import asdict, astuple

import numpy as np

from xlmodel.analysis.committee import Committee
from xlmodel.analysis.committee.sensitivity import CHURN_CUTS
from xlmodel.analysis.committee.unit_economics import BANDS, PAYBACK_MONTHS, PERCENTILES, TENURE_YEARS, NewCustomer
from xlmodel.inputs.grid import Cell, Rows
from xlmodel.workbook.cells import or_word
from xlmodel.workbook.charts import Series, xy_chart
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft, Sheet
from xlmodel.workbook.style import AMBER, GREY, NAVY, NOTE, TEAL, Style
from xlmodel.workbook.valuation.checks import flag_if_stale

# Each field of `NewCustomer`: its label, its unit and what it means.
NEW_CUSTOMER = {
    "monthly_margin": ("Monthly margin", "price", "Per average customer in the first year, before SAC and tax."),
    "sac": ("SAC", "price", "Less any margin on hardware."),
    "lifetime_value": ("Lifetime value", "price", "That margin for as long as they stay, discounted at WACC."),
    "net_value": ("Lifetime value less SAC", "price", ""),
    "value_over_sac": ("Lifetime value over SAC", "multiple", ""),
    "shortcut_value": (
        "The usual shortcut",
        "price",
        "ARPU times margin, over churn. It ignores discounting and tenure.",
    ),
    "shortcut_over_sac": ("The shortcut over SAC", "multiple", ""),
    "chance_of_loss": (
        "Chance of never repaying SAC",
        "percent",
        "They leave before their discounted margin covers it.",
    ),
    "break_even_months": ("Months to stay to repay SAC", "whole", "For one customer who does not leave."),
    "payback_month": ("Payback month", "whole", "For a whole cohort, after churn and discounting."),
}
BASES = {"After overheads": True, "Before overheads": False}
TENURES = (
    Column("By tenure"),
    *(
        Column(f"{what},\n{which}", unit)
        for what, unit in (("Years left", "decimal"), ("Value left", "price"))
        for which in ("expected", "1 in 10 under", "half under", "9 in 10 under")
    ),
)
TENURE_BANDS = (
    Column("Today's customers"),
    Column("Customers", "count"),
    Column("Share", "percent"),
    Column("Customer equity", "money"),
    Column("Share", "percent"),
    Column("Per customer", "price"),
)
CUTS = (
    Column("The value of less churn"),
    Column("Monthly churn then", "rate"),
    Column("Type as churn_change", "rate"),
    Column("Gain in operating assets", "money"),
    Column("Gain per share", "price"),
)
_PAYBACK = (Column("Month", "whole", 8), *(Column(title, "price", 12) for title in BASES))
_SPREAD = (Column("Percentile", "percent", 10), *(Column(title, "price", 12) for title in ("New", "Existing", "SAC")))
_CHARTS_LEFT, _CHARTS_WIDTH = len(TENURES) + 2, 6


def blocks(committee: Committee) -> dict[str, Rows]:
    units = committee.units
    new = [units.new_customer(overheads) for overheads in BASES.values()]
    payback = [units.payback(overheads)[PAYBACK_MONTHS] for overheads in BASES.values()]
    return {
        "new_customer": [*zip(*map(_cells, new), strict=True)],
        "value_by_tenure": [astuple(row) for row in units.by_tenure()],
        "tenure_bands": [astuple(row) for row in units.bands()],
        "churn_cuts": [[or_word(cell) for cell in astuple(row)] for row in committee.churn_cuts],
        "payback_curve": np.column_stack([PAYBACK_MONTHS, *payback]).tolist(),
        "lifetime_percentiles": np.column_stack(
            [PERCENTILES, *units.percentiles(), PERCENTILES * 0 + new[0].sac]
        ).tolist(),
    }


def draw(draft: Draft) -> None:
    description = "What one customer is worth, before tax, under your view and the scenario in use."
    sheet = draft.sheet("Unit economics", description, "output")
    flag_if_stale(sheet)
    sheet.widths(30, *[14] * (len(TENURES) - 1), 2, *[10] * _CHARTS_WIDTH, 2)
    blanks = [Column("")] * (len(TENURES) - 1 - len(BASES))
    sheet.header(FIRST_ROW, 1, [Column("A new customer"), *(Column(title, "price") for title in BASES), *blanks])
    for row, (label, _, meaning) in enumerate(NEW_CUSTOMER.values(), FIRST_ROW + 1):
        sheet.put(row, 1, label)
        sheet.put(row, 2 + len(BASES), meaning and f"  {meaning}", NOTE)
    looks = [Style("fitted", unit) for _, unit, _ in NEW_CUSTOMER.values()]
    area = sheet.block("new_customer", sheet.area(FIRST_ROW + 1, 2, len(looks), len(BASES)), looks, by_row=True)
    sheet.height(FIRST_ROW, 27)

    top = area.bottom + 2
    for name, columns, height, note in (
        (
            "value_by_tenure",
            TENURES,
            len(TENURE_YEARS) + 1,
            "Value is after overheads. Lives are cut off at the end of the monthly sheets.",
        ),
        (
            "tenure_bands",
            TENURE_BANDS,
            len(BANDS),
            "Customer equity is the sum of their value left. Value sources shows it before overheads.",
        ),
        (
            "churn_cuts",
            CUTS,
            len(CHURN_CUTS),
            "The cut is in the first year's churn. Later years fall in the same proportion.",
        ),
    ):
        area = sheet.table(name, top, 1, columns, height)
        sheet.height(top, 27)
        sheet.put(area.bottom + 1, 1, note, NOTE)
        top = area.bottom + 3
    _draw_charts(sheet, top - 2)
    sheet.print_only(sheet.area(1, 1, top - 2, _CHARTS_LEFT + _CHARTS_WIDTH - 1), one_page=True)


def _draw_charts(sheet: Sheet, bottom: int) -> None:
    payback = sheet.table("payback_curve", FIRST_ROW, _CHARTS_LEFT + _CHARTS_WIDTH + 1, _PAYBACK, len(PAYBACK_MONTHS))
    spread = sheet.table("lifetime_percentiles", FIRST_ROW, payback.right + 2, _SPREAD, len(PERCENTILES))
    sheet.put(FIRST_ROW - 1, payback.left, "For the charts", NOTE)
    height = (bottom - FIRST_ROW + 1) // 2
    series = [
        Series(title, payback.column(position), colour, payback.column(0))
        for position, (title, colour) in enumerate(zip(BASES, (NAVY, GREY), strict=True), 1)
    ]
    box = sheet.area(FIRST_ROW, _CHARTS_LEFT, height, _CHARTS_WIDTH)
    chart = xy_chart(sheet, box, "Payback: earned per customer won, less SAC", series, x_title="Months since joining")
    chart.x_axis.scaling.max, chart.x_axis.majorUnit = int(PAYBACK_MONTHS[-1]), 12
    series = [
        Series("New", spread.column(1), NAVY, spread.column(0)),
        Series("Existing", spread.column(2), TEAL, spread.column(0)),
        Series("SAC", spread.column(3), AMBER, spread.column(0), "dashed"),
    ]
    box = sheet.area(box.bottom + 1, _CHARTS_LEFT, bottom - box.bottom, _CHARTS_WIDTH)
    title = "The spread of lifetime value, after overheads"
    chart = xy_chart(sheet, box, title, series, x_format="0%", x_title="Share of customers who are worth less")
    chart.x_axis.scaling.max = 1


def _cells(customer: NewCustomer) -> list[Cell]:
    figures = asdict(customer)
    if math.isnan(customer.sac):
        return [None] * len(NEW_CUSTOMER)
    return [or_word(figures[key], "never" if unit == "whole" else "n/a") for key, (_, unit, _) in NEW_CUSTOMER.items()]
