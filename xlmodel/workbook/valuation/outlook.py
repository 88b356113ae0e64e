"""The Outlook sheet: the analyst's own view by calendar year, against the model's."""

from xlmodel.finance import cash_lines as cash
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance.line import Line
from xlmodel.finance.setting_lines import outlook_years
from xlmodel.inputs.finance_settings import OUTLOOK
from xlmodel.inputs.grid import Cell, Grid, Rows
from xlmodel.inputs.problems import refusal
from xlmodel.inputs.setting import Settings
from xlmodel.inputs.settings import Given
from xlmodel.workbook.area import Area
from xlmodel.workbook.charts import AMOUNTS, Series, xy_chart
from xlmodel.workbook.draft import FIRST_ROW, Draft, Sheet
from xlmodel.workbook.settings_table import input_style, validate
from xlmodel.workbook.style import AMBER, HEADER, NAVY, NOTE, Style

_KEY_COLUMN, _FIRST_YEAR = 3, 4
_SHOWN_YEARS = 11
# What is compared: a title, the model's own line, the line in use, and the chart's number format.
_COMPARED = (
    ("Gross adds", fitted.fitted_adds, customers.gross_adds, AMOUNTS),
    ("Monthly churn", fitted.fitted_churn, customers.churn, "0.00%"),
    ("ARPU", sales.model_arpu, sales.arpu, "General"),
)
_ALSO_IN_USE = (cash.variable_rate, cash.fixed_costs, cash.sac_per_add, cash.capex_rate, cash.depreciation_rate)


def input_blocks(settings: Settings, years: list[int]) -> dict[str, Rows]:
    typed = ([one.key, *map((settings[one.key] or {}).get, years)] for one in OUTLOOK.settings)
    return {"outlook": [["Name", *years], *typed]}


def read(grid: Grid) -> list[Given]:
    """From the block `outlook`: a header of years over rows that start with a setting's name."""
    keys, years = {setting.key for setting in OUTLOOK.settings}, grid.rows[0]
    for column, year in enumerate(years[1:], 1):
        if year is not None and (isinstance(year, str) or year in years[1:column]):
            raise refusal(
                grid.place(0, column), "This year is repeated, or is text.", "Type each year once, as a number."
            )
    return [
        Given(str(row[0]), {years[column]: cell}, grid.place(position, column))
        for position, row in enumerate(grid.rows)
        if row[0] in keys
        for column, cell in enumerate(row[1:], 1)
        if cell is not None
    ]


def moved_to(grid: Grid, first_year: int) -> Rows:
    """The block with its years starting at `first_year`, unless something is typed under them that would then move."""
    header: list[Cell] = [grid.rows[0][0], *range(first_year, first_year + len(grid.rows[0]) - 1)]
    return grid.rows if read(grid) else [header, *grid.rows[1:]]


def draw(draft: Draft) -> None:
    sheet = draft.sheet(
        "Outlook", "Your own view, by calendar year. A blank leaves the model's. The value follows at once.", "input"
    )
    settings, count = OUTLOOK.settings, len(draft.blocks["outlook"][0]) - 1
    sheet.labels(FIRST_ROW, 1, ["Your view", "Unit"], HEADER)
    area = sheet.area(FIRST_ROW, _KEY_COLUMN, 1 + len(settings), 1 + count)
    sheet.block("outlook", area, [Style("header", "whole"), *map(input_style, settings)], by_row=True)
    sheet.put(FIRST_ROW, _KEY_COLUMN, "Name", HEADER)
    years = draft.name(outlook_years.key, area.row(0).part(column=1))
    draft.name("outlook_values", area.part(1, 1))
    for position, setting in enumerate(settings, 1):
        typed = draft.name(setting.key, area.row(position).part(column=1))
        sheet.put(typed.top, 1, setting.label)
        sheet.labels(typed.top, 2, [setting.unit, setting.key], NOTE)
        validate(sheet, typed, setting)

    own, used = area.bottom + 2, area.bottom + len(_COMPARED) + 4
    sheet.heading(own, "The model's own forecast", area.right)
    sheet.heading(used, "In use, after your view, the changes and the scenario", area.right)
    charts = used + len(_COMPARED) + len(_ALSO_IN_USE) + 2
    for position, (title, model, in_use, look) in enumerate(_COMPARED):
        rows = (
            _by_year(sheet, own + 1 + position, title, model, years),
            _by_year(sheet, used + 1 + position, title, in_use, years),
        )
        shown = [one.part(width=_SHOWN_YEARS) for one in (years, *rows)]
        series = [
            Series("In use", shown[2], AMBER, shown[0], "points"),
            Series("The model's own", shown[1], NAVY, shown[0]),
        ]
        box = sheet.area(charts, (1, 4, 9)[position], 16, (3, 5, 5)[position])
        xy_chart(sheet, box, title, series, look, "0")
    for position, (setting, line) in enumerate(zip(settings[len(_COMPARED) :], _ALSO_IN_USE, strict=True)):
        _by_year(sheet, used + 1 + len(_COMPARED) + position, setting.label, line, years)
    for row, setting in enumerate(settings[: len(_COMPARED)], charts + 17):
        sheet.put(row, 1, f"{setting.label}: {setting.help}", NOTE)
    sheet.put(row + 1, 1, "Fixed cost in use covers the forecast months only, so a part year shows less.", NOTE)
    sheet.widths(20, 19, 20)
    sheet.worksheet.sheet_format.defaultColWidth = 13
    sheet.freeze(FIRST_ROW + 1, 2)
    sheet.print_only(sheet.area(1, 1, row + 1, _KEY_COLUMN + _SHOWN_YEARS - 1), one_page=True)


def _by_year(sheet: Sheet, row: int, label: str, line: Line, years: Area) -> Area:
    calendar, formulas = fitted.calendar_year.key, []
    for position in range(years.width):
        year = years.cell(0, position).fixed[1:]
        if line.unit == "count":
            so_far = f"{fitted.year_to_date_adds.key}*({year}=INDEX({calendar},1,1))"
            formulas.append(f"SUMIF({calendar},{year},{line.key})+{so_far}")
        elif line.unit == "money":
            formulas.append(f"SUMIF({calendar},{year},{line.key})")
        else:
            formulas.append(f'IFERROR(AVERAGEIF({calendar},{year},{line.key}),"")')
    sheet.put(row, 1, label)
    sheet.put(row, 2, "the year's total" if line.unit in ("count", "money") else "monthly average", NOTE)
    return sheet.formulas(row, _FIRST_YEAR, formulas, Style("formula", line.unit))
