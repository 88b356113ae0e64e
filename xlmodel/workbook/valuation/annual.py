"""The Annual sheet: the monthly model by forecast year."""

from xlmodel.finance import cash_lines as cash
from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance.annual import ANNUAL, AnnualLine
from xlmodel.finance.line import Line
from xlmodel.inputs.grid import column_letters
from xlmodel.workbook.draft import FIRST_ROW, Draft
from xlmodel.workbook.style import HEADER, NOTE, Style
from xlmodel.workbook.valuation.figures import UNITS

PRINTED_YEARS = 10
_FIRST_YEAR, _NUMBER_ROW = 3, FIRST_ROW + 1
_GATHER = {
    "sum": f"SUMIF({fitted.forecast_year.key},{{year}},{{line}})",
    "mean": f"AVERAGEIF({fitted.forecast_year.key},{{year}},{{line}})",
    "first": "INDEX({line},1,12*({year}-1)+1)",
    "last": "INDEX({line},1,12*{year})",
}


def annual_name(line: Line) -> str:
    return f"annual_{line.key}"


def draw(draft: Draft, months: int) -> None:
    """Names each row `annual_<line>`, and the years' ends `annual_dates` and, as numbers of years, `annual_years`."""
    sheet = draft.sheet(
        "Annual", "The monthly model in years of twelve months, counted from the last filing.", "output"
    )
    columns = [column_letters(_FIRST_YEAR + year) for year in range(months // 12)]

    def gathered(item: AnnualLine) -> list[str]:
        template = _GATHER[item.gather]
        template = f"IFERROR({template},0)" if item.gather == "mean" else template
        return [template.format(year=f"{column}${_NUMBER_ROW}", line=item.line.key) for column in columns]

    sheet.labels(FIRST_ROW, 1, ["Year to", "Unit"], HEADER)
    dates = sheet.formulas(
        FIRST_ROW, _FIRST_YEAR, gathered(AnnualLine(fitted.month_ending, "last")), Style("header", "date")
    )
    draft.name("annual_dates", dates)
    sheet.labels(_NUMBER_ROW, 1, ["Forecast year", "number"], NOTE)
    draft.name(
        "annual_numbers", sheet.labels(_NUMBER_ROW, _FIRST_YEAR, range(1, len(columns) + 1), Style("note", "whole"))
    )
    sheet.labels(_NUMBER_ROW + 1, 1, ["Date as a year, for charts", "year"], NOTE)
    years = [f"YEAR({column}{FIRST_ROW})+MONTH({column}{FIRST_ROW})/12" for column in columns]
    years = [f"IF({column}{FIRST_ROW}>0,{year},0)" for column, year in zip(columns, years, strict=True)]
    draft.name("annual_years", sheet.formulas(_NUMBER_ROW + 1, _FIRST_YEAR, years, Style("note", "year")))

    row, width = _NUMBER_ROW + 2, _FIRST_YEAR - 1 + len(columns)
    for title, items in ANNUAL.items():
        sheet.heading(row, title, width)
        for item in items:
            row += 1
            line, total = item.line, item.line.total and not item.label
            sheet.put(row, 1, item.label or line.label, Style(total=total))
            sheet.put(row, 2, UNITS[line.unit], Style("note", total=total))
            style = Style("formula", line.unit, total=total)
            draft.name(annual_name(line), sheet.formulas(row, _FIRST_YEAR, gathered(item), style))
        row += 2

    sheet.heading(row, "Margins", width)
    revenue = draft.areas[annual_name(sales.revenue)].top
    for line in (cash.ebitdasac, cash.ebitda, cash.ebit, cash.free_cash_flow):
        row += 1
        above = draft.areas[annual_name(line)].top
        shares = [f"IF({column}{revenue}=0,0,{column}{above}/{column}{revenue})" for column in columns]
        sheet.put(row, 1, line.label)
        sheet.put(row, 2, "%", NOTE)
        draft.name(f"{annual_name(line)}_margin", sheet.formulas(row, _FIRST_YEAR, shares, Style("formula", "percent")))
    sheet.widths(36, 9)
    sheet.worksheet.sheet_format.defaultColWidth = 16
    sheet.freeze(FIRST_ROW + 1, _FIRST_YEAR)
    sheet.print_only(sheet.area(1, 1, row, _FIRST_YEAR - 1 + PRINTED_YEARS), one_page=True)
