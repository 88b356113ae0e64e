"""The Cohorts sheet: C(·,·) by year."""

from openpyxl.formatting.rule import ColorScale, FormatObject, Rule
from openpyxl.styles import Color

from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance.cohorts import cohort_table
from xlmodel.finance.valuation import Forecast
from xlmodel.inputs.grid import Rows
from xlmodel.inputs.months import month_end
from xlmodel.workbook.draft import FIRST_ROW, Draft
from xlmodel.workbook.style import NOTE, Style

LEAST_PAST_YEARS, SPARE_YEARS = 35, 10
_SHADES = [Color("FFFFFFFF"), Color("FFB7E1DB")]


def blocks(forecast: Forecast) -> dict[str, Rows]:
    table = cohort_table(forecast, 12)
    ends = [month_end(month) for month in table.ends]
    rows = ([end, *[None] * born, *table.customers[born, born:].tolist()] for born, end in enumerate(ends))
    return {"cohorts": [["Joined in the year to", *ends], *rows]}


def draw(draft: Draft, months: int) -> None:
    sheet = draft.sheet(
        "Cohorts",
        "Customers remaining at each date, by when they joined. This is the fit, before your own view.",
        "working",
    )
    years = max(LEAST_PAST_YEARS + months // 12, len(draft.blocks.get("cohorts", ())) + SPARE_YEARS)
    area = sheet.area(FIRST_ROW + 3, 1, years + 1, years + 1)
    sheet.block("cohorts", area, [Style("fitted", "date", align="left"), Style("fitted", "count")])
    dates = area.row(0)
    for column in range(1, dates.right + 1):
        draft.style(
            sheet.worksheet.cell(dates.top, column), Style("header", "date", align="left" if column == 1 else None)
        )
    columns = [area.column(position) for position in range(1, area.width)]
    sheet.put(FIRST_ROW, 1, "All customers", Style(total=True))
    totals = [f"SUM({column.part(row=1).local})" for column in columns]
    sums = sheet.formulas(FIRST_ROW, 2, totals, Style("formula", "count", total=True))
    sheet.put(FIRST_ROW + 1, 1, "Gap to the forecast", NOTE)
    gaps = [
        f"IFERROR(ABS({sums.cell(0, position).local}-INDEX({fitted.fitted_ending.key},1,"
        f"MATCH({column.cell(0).local},{fitted.month_ending.key},0))),0)"
        for position, column in enumerate(columns)
    ]
    draft.name("cohort_gaps", sheet.formulas(FIRST_ROW + 1, 2, gaps, Style("note", "count")))
    draft.name("cohort_totals", sums)
    shades = Rule("colorScale", colorScale=ColorScale([FormatObject("min"), FormatObject("max")], _SHADES))
    sheet.worksheet.conditional_formatting.add(area.part(1, 1).local, shades)
    sheet.widths(20)
    sheet.worksheet.sheet_format.defaultColWidth = 12
    sheet.freeze(area.top + 1, 2)
    sheet.print_only(sheet.area(1, 1, area.top + 25, 26), one_page=True)
