"""The results half of the Scenarios sheet."""

from dataclasses import asdict

from openpyxl.chart.marker import DataPoint
from openpyxl.chart.shapes import GraphicalProperties

from xlmodel.analysis.committee import Committee
from xlmodel.analysis.committee.scenarios import YEAR
from xlmodel.inputs.finance_settings import SCENARIOS
from xlmodel.inputs.grid import Rows
from xlmodel.workbook.cells import or_word
from xlmodel.workbook.charts import Series, bar_chart
from xlmodel.workbook.draft import Column, Draft
from xlmodel.workbook.style import AMBER, NOTE, Style
from xlmodel.workbook.valuation.checks import flag_if_stale
from xlmodel.workbook.valuation.figures import UNITS
from xlmodel.workbook.valuation.levers import RESULTS_ROW

_BASE_COLUMN = 4


def _in_year(name: str) -> str:
    return f"INDEX(annual_{name},1,{YEAR})"


# Each field of `Scenario`: its label, its unit, and the formula that gives it for the scenario in use.
RESULTS = {
    "per_share": ("Value per share", "price", 'IF(can_value=1,value_per_share,"n/a")'),
    "against_base": (
        "Above (below) the base case",
        "price",
        'IFERROR(value_per_share-INDEX(scenario_results,1,1),"n/a")',
    ),
    "upside": ("Above (below) the share price", "rate", "upside"),
    "operating_assets": ("Operating assets", "money", "operating_assets"),
    "equity": ("Equity", "money", "equity_value"),
    "customers": (f"Ending customers, year {YEAR}", "count", _in_year("ending_customers")),
    "monthly_churn": (f"Monthly churn, year {YEAR}", "rate", _in_year("monthly_churn")),
    "revenue": (f"Revenue, year {YEAR}", "money", _in_year("revenue")),
    "ebitda": (f"EBITDA, year {YEAR}", "money", f'IF(inputs_complete=1,{_in_year("ebitda")},"n/a")'),
    "free_cash_flow": (
        f"Free cash flow, year {YEAR}",
        "money",
        f'IF(inputs_complete=1,{_in_year("free_cash_flow")},"n/a")',
    ),
}


def blocks(committee: Committee) -> dict[str, Rows]:
    columns = [asdict(scenario) for scenario in committee.scenarios]
    return {"scenario_results": [[or_word(column[key]) for column in columns] for key in RESULTS]}


def draw(draft: Draft) -> None:
    sheet, in_use = draft.sheets["Scenarios"], _BASE_COLUMN + len(SCENARIOS)
    flag_if_stale(sheet)
    names = [name.capitalize() for name in SCENARIOS]
    titles = (Column(title, "money") for title in (*names, "In use"))
    sheet.header(RESULTS_ROW, 1, [Column("Side by side"), Column("Unit"), Column(""), *titles])
    looks = [Style("fitted", unit, total=key == "per_share") for key, (_, unit, _) in RESULTS.items()]
    area = sheet.area(RESULTS_ROW + 1, _BASE_COLUMN, len(RESULTS), len(SCENARIOS))
    sheet.block("scenario_results", area, looks, by_row=True)
    for row, ((label, unit, formula), look) in enumerate(zip(RESULTS.values(), looks, strict=True), area.top):
        sheet.put(row, 1, label, Style(total=look.total))
        sheet.put(row, 2, UNITS[unit], NOTE)
        sheet.formula(row, in_use, formula, Style("formula", unit, total=look.total))

    box = sheet.area(area.bottom + 2, 1, 14, in_use)
    bars = {name: area.cell(0, position).local for position, name in enumerate(names)} | {"Share price": "price"}
    plotted = sheet.area(box.top + 1, in_use + 2, len(bars), 2)
    sheet.header(box.top, plotted.left, [Column("For the chart", width=14), Column("", width=12)])
    for row, (label, cell) in enumerate(bars.items(), plotted.top):
        sheet.put(row, plotted.left, label, NOTE)
        sheet.formula(row, plotted.right, f"N({cell})", Style("note", "price"))
    chart = bar_chart(sheet, box, "Value per share", plotted.column(0), [Series("Value per share", plotted.column(1))])
    chart.series[0].dPt = [DataPoint(len(names), False, spPr=GraphicalProperties(solidFill=AMBER))]
    sheet.print_only(sheet.area(1, 1, box.bottom, in_use), one_page=True)
