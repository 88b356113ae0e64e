"""The Sensitivity sheet: what the price implies, the tornado, and the two-way tables."""

from xlmodel.analysis.committee import Committee
from xlmodel.analysis.committee.drivers import MOST_DRIVERS, Driver
from xlmodel.analysis.committee.implied import NONE_IN_RANGE, QUESTIONS, Implied
from xlmodel.analysis.committee.sensitivity import PAIRS, STEPS, Swing, TwoWay
from xlmodel.finance import value_lines
from xlmodel.inputs.catalogue import SETTINGS
from xlmodel.inputs.grid import Cell, Rows
from xlmodel.workbook.area import Area
from xlmodel.workbook.cells import or_word
from xlmodel.workbook.charts import Series, bar_chart
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft, Sheet
from xlmodel.workbook.style import AMBER, NAVY, NOTE, RED, Style
from xlmodel.workbook.valuation.checks import flag_if_stale

TORNADO = (
    Column("What moves the value per share"),
    *(Column(title, "whole") for title in ("Set lower", "Set higher")),
    *(Column(title, "price") for title in ("Value if lower", "Value if higher", "Change if lower", "Change if higher")),
)
IMPLIED = (
    Column("What the share price implies"),
    Column("In the model", "price"),
    Column("Implied", "price"),
    Column("  To get the price, type on Assumptions"),
)
# The two-way tables stand in pairs. The second of each, and the chart, start in this column.
_RIGHT = len(TORNADO) + 2


def blocks(committee: Committee) -> dict[str, Rows]:
    base = committee.valuation.number(value_lines.per_share)
    found: dict[str, Rows] = {
        "implied_inputs": [[or_word(one.now), or_word(one.implied), _to_type(one)] for one in committee.implied],
        "tornado": [_swing_cells(one, base) for one in committee.tornado],
    }
    tables = [_table_cells(table) for table in committee.two_way] or [[]] * len(PAIRS)
    return found | {f"two_way_{number}": rows for number, rows in enumerate(tables, 1)}


def draw(draft: Draft) -> None:
    description = "What the price implies and what moves the value, each with all else as it stands."
    sheet = draft.sheet("Sensitivity", description, "output")
    flag_if_stale(sheet)
    sheet.widths(32, *[14] * (len(TORNADO) - 1), 2, 32, *[13] * len(STEPS))
    top = _draw_implied(sheet) + 2
    swings = sheet.table("tornado", top, 1, TORNADO, MOST_DRIVERS)
    sheet.height(top, 27)
    note = "Churn, adds and the ARPU level move in proportion. Variable cost moves in points of revenue."
    sheet.put(swings.bottom + 1, 1, note, NOTE)
    box = sheet.area(FIRST_ROW, _RIGHT, swings.bottom - FIRST_ROW + 2, 1 + len(STEPS))
    tornado_chart(sheet, box, "Change in value per share", swings)

    for position in range(len(PAIRS)):
        down, across = divmod(position, 2)
        area = sheet.area(box.bottom + 2 + down * (len(STEPS) + 3), (1, _RIGHT)[across], len(STEPS) + 2, len(STEPS) + 1)
        _draw_two_way(sheet, f"two_way_{position + 1}", area)
    sheet.put(
        area.bottom + 1,
        1,
        "Value per share. Red is below the share price. n/a: WACC is not above terminal growth.",
        NOTE,
    )
    sheet.print_only(sheet.area(1, 1, area.bottom + 1, box.right), one_page=True)


def tornado_chart(sheet: Sheet, box: Area, title: str, swings: Area) -> None:
    """`swings` is rows of the block `tornado`."""
    series = [Series("Set lower", swings.column(5), AMBER), Series("Set higher", swings.column(6), NAVY)]
    bar_chart(sheet, box, title, swings.column(0), series, "General", horizontal=True).overlap = 100


def _draw_implied(sheet: Sheet) -> int:
    """Returns its last row."""
    sheet.header(FIRST_ROW, 1, [*IMPLIED, *[Column("")] * (len(TORNADO) - len(IMPLIED))])
    sheet.worksheet.merge_cells(sheet.area(FIRST_ROW, len(IMPLIED), 1, len(TORNADO) - len(IMPLIED) + 1).local)
    sheet.put(FIRST_ROW + 1, 1, "Value per share, and the price", Style(total=True))
    headline = ['IF(can_value=1,value_per_share,"n/a")', 'IF(ISNUMBER(price),price,"n/a")']
    sheet.formulas(FIRST_ROW + 1, 2, headline, Style("formula", "price", total=True))
    area = sheet.area(FIRST_ROW + 2, 2, len(QUESTIONS), len(IMPLIED) - 1)
    sheet.block("implied_inputs", area, [Style("fitted", one.unit) for one in QUESTIONS], by_row=True)
    for row, question in enumerate(QUESTIONS, area.top):
        sheet.put(row, 1, question.label)
        sheet.draft.style(sheet.worksheet.cell(row, area.right), Style("fitted"))
    return area.bottom


def _draw_two_way(sheet: Sheet, name: str, area: Area) -> None:
    looks = [Style("header"), Style("heading", "rate"), Style("fitted", "price")]
    sheet.block(name, area, looks, by_row=True)
    body = area.part(2, 1)
    for row in range(body.top, body.bottom + 1):
        sheet.draft.style(sheet.worksheet.cell(row, area.left), Style("heading", "rate"))
    sheet.draft.style(sheet.worksheet.cell(area.top, area.left + 1), Style("header", align="left"))
    middle = len(STEPS) // 2
    sheet.draft.style(sheet.worksheet.cell(body.top + middle, body.left + middle), Style("heading", "price"))
    first = body.cell(0).local
    sheet.colour_when(body, f"AND(ISNUMBER({first}),ISNUMBER(price),{first}<price)", RED)


def _to_type(answer: Implied) -> str:
    if answer.note == NONE_IN_RANGE:
        return f"  {answer.note}: {answer.setting} {answer.low:.0%} to {answer.high:.0%}"
    return f"  {answer.note}" if answer.note else f"  {answer.setting} = {answer.value:.8%}"


def _swing_cells(one: Swing, base: float) -> list[Cell]:
    """The settings are text, since rows change places in a refit and their number formats cannot follow."""
    sign = "+" if one.setting.endswith("_change") else ""
    look = f"{{:{sign}.1%}}" if SETTINGS[one.setting].kind == "rate" else "{:,.0f}" if one.now >= 1000 else "{:,.2f}"
    ends = one.at_low, one.at_high
    return [
        one.driver,
        *map(look.format, (one.low, one.high)),
        *map(or_word, ends),
        *(round(end - base, 9) for end in ends),
    ]


def _table_cells(table: TwoWay) -> Rows:
    body = ([row, *map(or_word, values)] for row, values in zip(table.rows, table.per_share.tolist(), strict=True))
    return [[f"{_axis(table.down)} (down)", f"{_axis(table.across)} (across)"], [None, *table.columns], *body]


def _axis(driver: Driver) -> str:
    return f"{driver.label}, change" if driver.setting.endswith("_change") else driver.label
