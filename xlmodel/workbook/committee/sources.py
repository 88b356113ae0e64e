"""The Value sources sheet: where the value comes from, by kind in live formulas and by cohort."""

from dataclasses import astuple

from xlmodel.analysis.committee import Committee
from xlmodel.analysis.committee.sources import MOST_GROUPS, SHARED
from xlmodel.finance import source_lines, value_lines
from xlmodel.inputs.grid import Rows
from xlmodel.workbook.charts import AMOUNTS, Series, bar_chart
from xlmodel.workbook.checks import Check, close
from xlmodel.workbook.committee.waterfall import Bar, waterfall
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft, Sheet
from xlmodel.workbook.style import NOTE, TEAL, Style
from xlmodel.workbook.valuation.checks import flag_if_stale
from xlmodel.workbook.valuation.figures import draw_figure
from xlmodel.workbook.valuation.formulas import figure_formula

COHORTS = (
    Column("By cohort"),
    Column("Customers", "count"),
    Column("They earn", "money"),
    Column("SAC", "money"),
    Column("Value", "money"),
)
_CHARTS_LEFT, _CHARTS_WIDTH = len(COHORTS) + 2, 8
_BY_MONTH = value_lines.operating_assets.key
_SIZE = "({})".format("+".join(f"ABS({line.key})" for line in (source_lines.existing, source_lines.future, *SHARED)))
_COHORTS_AGREE = close("value_by_cohort", _BY_MONTH, _SIZE)

CHECKS = (
    Check(
        "The sources of value sum to operating assets",
        f"IFERROR({close(source_lines.operating.key, _BY_MONTH, _SIZE)},can_value=0)",
        "Overridden",
        "A subtotal on FCF or Valuation has been typed over, and Value sources leaves that out.",
    ),
    Check(
        "Value summed by cohort equals cash flow summed by month",
        f"IFERROR({_COHORTS_AGREE},can_value=0)",
        "Differs",
        "Refit. The cohorts never include formulas that you have overridden.",
    ),
)


def blocks(committee: Committee) -> dict[str, Rows]:
    return {"cohort_values": [astuple(group) for group in committee.cohorts]}


def draw(draft: Draft) -> None:
    sheet = draft.sheet(
        "Value sources",
        "Where the value comes from: today's customers, tomorrow's, and what both must carry.",
        "output",
    )
    flag_if_stale(sheet)
    sheet.widths(34, 15, 17, 17, 17, 2, *[11] * _CHARTS_WIDTH)
    top = _draw_kinds(sheet) + 1
    bottom = _draw_cohorts(sheet, top)
    bars = [Bar(line.label, None if line.total else line.key) for line in source_lines.SOURCES.lines]
    box = sheet.area(FIRST_ROW, _CHARTS_LEFT, top - FIRST_ROW - 1, _CHARTS_WIDTH)
    waterfall(sheet, box, "From customers to equity", bars, AMOUNTS)
    groups, box = draft.areas["cohort_values"], sheet.area(top, _CHARTS_LEFT, bottom - top + 1, _CHARTS_WIDTH)
    series = [Series("Value", groups.column(len(COHORTS) - 1), TEAL)]
    bar_chart(
        sheet, box, "Value by cohort, before overheads, tax and investment", groups.column(0), series, horizontal=True
    )
    sheet.print_only(sheet.area(1, 1, bottom, box.right), one_page=True)


def _draw_kinds(sheet: Sheet) -> int:
    """Returns the next free row."""
    row = FIRST_ROW
    for schedule in (source_lines.SOURCES, source_lines.FUTURE):
        title, share = ("By kind", "Share of the two") if row == FIRST_ROW else (schedule.title, "")
        figures = Column("Value", "money"), Column("Per share", "price"), Column(share, "percent")
        sheet.header(row, 1, [Column(title), Column("Unit"), *figures])
        for line in schedule.lines:
            row += 1
            draw_figure(sheet, row, line)
            per_share = figure_formula(line * value_lines.per_share_unit / value_lines.diluted_shares)
            sheet.formula(row, 4, f'IF(can_value=1,{per_share},"n/a")', Style("formula", "price", total=line.total))
            sheet.put(row, 5, None, Style(total=line.total))
        row += 2
    both = source_lines.existing, source_lines.future
    for line in both:
        positive = ",".join(f"N({one.key})>0" for one in both)
        share = f'IF(AND({positive}),{figure_formula(line / (both[0] + both[1]))},"n/a")'
        sheet.formula(sheet.draft.areas[line.key].top, 5, share, Style("formula", "percent"))
    sheet.put(row - 1, 1, "Present values with the terminal value. Customers earn revenue less variable cost.", NOTE)
    return row


def _draw_cohorts(sheet: Sheet, top: int) -> int:
    """Returns its last row."""
    groups = sheet.table("cohort_values", top, 1, COHORTS, MOST_GROUPS)
    row = groups.bottom + 1
    sums = (
        ("All cohorts", f'SUMIF({groups.column(4).local},"<>#N/A")', True),
        ("Overheads, tax and investment", "+".join(line.key for line in SHARED), False),
        ("Operating assets, by cohort", f"E{row}+E{row + 1}", True),
        ("Operating assets, by month", _BY_MONTH, False),
    )
    for offset, (label, formula, total) in enumerate(sums, row):
        sheet.labels(offset, 1, [label, None, None, None], Style(total=total))
        sheet.formula(offset, 5, f'IF(can_value=1,{formula},"n/a")', Style("formula", "money", total=total))
    sheet.draft.name("value_by_cohort", sheet.area(row + 2, 5))
    verdict = f'IFERROR(IF({_COHORTS_AGREE},"the two agree","the two differ, so refit"),"there is no value yet")'
    sheet.status(row + 4, 1, f'"Check: "&{verdict}', _COHORTS_AGREE)
    sheet.put(row + 5, 1, "Customers are those here at the last filing or, for future cohorts, gross adds.", NOTE)
    return row + 5
