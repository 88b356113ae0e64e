"""The Summary sheet, and the Charts sheet that feeds its charts."""

from typing import Any

from openpyxl.chart.data_source import StrRef
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.series import SeriesLabel

from xlmodel.workbook.area import Area
from xlmodel.workbook.charts import Series, xy_chart
from xlmodel.workbook.dashboard import LEFTS, Figure, draw_distrust, draw_headline, draw_legend, draw_panels
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft, Sheet
from xlmodel.workbook.style import AMBER, GREY, NAVY, NOTE, TEAL, Style
from xlmodel.workbook.tenure.columns import Columns
from xlmodel.workbook.tenure.goodness import hazard_chart

CHART_MONTHS = 60
CHART_ROWS = 16


def _shown(formula: str) -> str:
    return f'IF({formula}="","n/a",{formula})'


_HEADLINE: tuple[Figure, ...] = (
    ("A new customer is worth", "new_customer_value", "price"),
    ("A new prospect is worth", _shown("INDEX(prospect_value,1,1)"), "price"),
    ("Months to pursue one", "stop_month", "whole"),
)
_PANELS: dict[str, tuple[Figure, ...]] = {
    "Customers": (
        ("Expected tenure, months", _shown("new_customer_tenure"), "decimal"),
        ("  within ten years", _shown("new_customer_tenure_10_years"), "decimal"),
        ("  if signed up in month 1", _shown("INDEX(expected_tenure,1,1)"), "decimal"),
        ("  if signed up in month 12", _shown("INDEX(expected_tenure,12,1)"), "decimal"),
        ("DEV if signed up in month 1", _shown("INDEX(dev,1,1)"), "price"),
        ("Highest DEV", 'IF(is_fitted,MAX(dev),"n/a")', "price"),
        ("  for sign-up in month", 'IF(is_fitted,MATCH(MAX(dev),dev,0),"n/a")', "whole"),
    ),
    "Prospects": (
        ("Signed up so far", _shown("share_signed_up"), "percent"),
        ("Will ever sign up", _shown("share_ever_signing_up"), "percent"),
        ("  95% interval, from", _shown("share_ever_signing_up_low"), "percent"),
        ("  to", _shown("share_ever_signing_up_high"), "percent"),
        ("Value of one who has waited 3 months", _shown("INDEX(prospect_value,4,1)"), "price"),
        ("  12 months", _shown("INDEX(prospect_value,13,1)"), "price"),
        ("  24 months", _shown("INDEX(prospect_value,25,1)"), "price"),
    ),
    "What it rests on": (
        ("Margin a month", "margin_used", "price"),
        ("Changes typed on Margins", "COUNT(margin_by_month)", "whole"),
        ("Discount rate", "discount_rate_used", "rate"),
        ("Cost of pursuit, a month", 'IF(prospect_cost="","not given",prospect_cost)', "typed"),
        ("Records fitted", _shown("records_fitted"), "count"),
        ("Customers who left", _shown("customers_left"), "count"),
        ("Longest tenure seen, months", _shown("longest_tenure"), "count"),
    ),
}


def draw(draft: Draft) -> None:
    plotted = _draw_chart_data(draft)
    sheet = draft.sheet("Summary", "", "output", position=0)
    sheet.formula(1, 1, 'IF(company="","Customer tenure and value",company)', Style("title"))
    start = "Fill in Data and Assumptions, then press Refit or run: xlmodel refit BOOK.xlsx"
    fitted = '"Tenure and value for "&tables_for&", with no campaign running. Model: "&chosen_model&"."'
    sheet.formula(2, 1, f'IF(is_fitted,{fitted},"{start}")', NOTE)
    draw_headline(sheet, _HEADLINE)
    top = draw_distrust(sheet, draw_panels(sheet, FIRST_ROW + 2, _PANELS), ["warnings"])

    boxes = [sheet.area(top + row * (CHART_ROWS + 1), left, CHART_ROWS, 2) for row in (0, 1) for left in LEFTS]
    tenure = _band_chart(sheet, boxes[0], "Expected tenure, months", plotted, "tenure")
    tenure.series[-1].tx = SeriesLabel(StrRef(draft.areas["tenure_plotted"].ref))
    _band_chart(sheet, boxes[1], "Discounted expected value (DEV)", plotted, "dev")
    value = [Series("Value", plotted["prospect"], TEAL, plotted["waited"])]
    xy_chart(sheet, boxes[2], "Value of a prospect who is still waiting", value, x_title="Months waited")
    hazard_chart(sheet, boxes[3], "acquisition")
    hazard_chart(sheet, boxes[4], "retention")
    retained = [
        Series(
            f"Signed up in month {month}",
            draft.areas["retained"].part(month - 1, 0, 1, CHART_MONTHS),
            colour,
            plotted["month"],
        )
        for month, colour in ((1, NAVY), (12, TEAL))
    ]
    xy_chart(sheet, boxes[5], "Still a customer", retained, y_format="0%", x_title="Months since sign-up")
    draw_legend(sheet, boxes[-1].bottom + 2)


def _band_chart(sheet: Sheet, box: Area, title: str, plotted: dict[str, Area], key: str) -> Any:
    months = plotted["month"]
    series = [
        Series("95% interval", plotted[f"{key}_low"], GREY, months, "dashed"),
        Series("High", plotted[f"{key}_high"], GREY, months, "dashed"),
        Series("Twin", plotted[f"{key}_twin"], AMBER, months, "dashed"),
        Series("Chosen model", plotted[key], NAVY, months),
    ]
    chart = xy_chart(sheet, box, title, series, x_title="Month of sign-up")
    chart.series[2].tx = SeriesLabel(StrRef(sheet.draft.areas["twin_label"].ref))
    chart.legend.legendEntry = [LegendEntry(1, delete=True)]
    return chart


def _draw_chart_data(draft: Draft) -> dict[str, Area]:
    sheet = draft.sheet(
        "Charts",
        "What the Summary plots. An infinite tenure is shown within ten years. A missing line follows the main one.",
        "working",
    )
    which = 'IF(COUNT(expected_tenure)>0,"Chosen model","Within ten years")'
    sheet.put(FIRST_ROW, 1, "Tenure plotted")
    draft.name("tenure_plotted", sheet.formula(FIRST_ROW, 3, which, Style("formula")))
    areas, table = draft.areas, Columns(sheet, FIRST_ROW + 1, CHART_MONTHS)
    table.constants("month", Column("Month", "whole", 9), range(1, CHART_MONTHS + 1))

    def plot(key: str, title: str, source: str, otherwise: str, **elsewhere: Area) -> None:
        formula = f"IF(ISNUMBER({{source}}),{{source}},{otherwise})"
        table.formulas(key, Column(title, "price", 13), formula, source=areas[source], **elsewhere)

    plot("tenure", "Expected tenure", "expected_tenure", "N({bounded})", bounded=areas["tenure_10_years"])
    plot("dev", "DEV", "dev", "0")
    for side in ("low", "high"):
        bounded = "IF(AND({tenure}={within},ISNUMBER({bounded})),{bounded},{tenure})"
        others = {"within": areas["tenure_10_years"], "bounded": areas[f"tenure_10_years_{side}"]}
        plot(f"tenure_{side}", f"Tenure, {side}", f"expected_tenure_{side}", bounded, **others)
        plot(f"dev_{side}", f"DEV, {side}", f"dev_{side}", "{dev}")
    twin = "IF(COUNT({own},{twin})=2,{twin},{tenure})"
    table.formulas(
        "tenure_twin",
        Column("Tenure, twin", "price", 13),
        twin,
        own=areas["expected_tenure"],
        twin=areas["twin_tenure"],
    )
    plot("dev_twin", "DEV, twin", "twin_dev_shown", "{dev}")
    table.constants("waited", Column("Months waited", "whole", 9), range(CHART_MONTHS))
    plot("prospect", "Value of a prospect", "prospect_value", "0")
    sheet.freeze(table.header + 1, 2)
    return table.areas
