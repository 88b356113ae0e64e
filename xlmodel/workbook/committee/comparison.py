"""The workbook that compares a portfolio's companies."""

import math
from collections.abc import Sequence

from xlmodel.analysis.committee.portfolio import FAILED, NOT_WRITTEN, VALUED, Holding
from xlmodel.workbook.area import Area
from xlmodel.workbook.charts import Series, bar_chart
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft, Sheet
from xlmodel.workbook.style import NOTE, RED, Style

# By the fields of `Holding`.
COLUMNS = {
    "name": Column("Name", width=24),
    "company": Column("Company", width=26),
    "status": Column("Status", width=17),
    "last_filing": Column("Last filing", width=10),
    "per_share": Column("Value per share", "price", 13),
    "price": Column("Share price", "price", 13),
    "upside": Column("Above (below) price", "percent", 13),
    "bear": Column("Bear", "price", 13),
    "bull": Column("Bull", "price", 13),
    "implied_wacc": Column("WACC that the price implies", "percent", 13),
    "times_ebitda": Column("Operating assets over EBITDA", "multiple", 13),
    "customer_growth": Column("Customer growth, year 1", "percent", 13),
    "monthly_churn": Column("Monthly churn, year 1", "rate", 13),
    "arpu": Column("Monthly ARPU, year 1", "price", 13),
    "value_over_sac": Column("Lifetime value over SAC", "multiple", 13),
    "payback_month": Column("Payback month", "whole", 13),
    "existing_share": Column("Existing, of all customers' value", "percent", 15),
}
_NOTES = Column("Name", width=24), Column("Kind", width=10), Column("Note", width=140)
_LONGEST_NOTE = 2000


def comparison_workbook(holdings: Sequence[Holding]) -> Draft:
    rows = [[*(getattr(one, key) for key in COLUMNS), len(one.problems) + len(one.warnings)] for one in holdings]
    ranked = sorted((one for one in holdings if math.isfinite(one.upside)), key=lambda one: -one.upside)
    draft = Draft({"comparison": rows, "ranking": [(one.name, one.upside) for one in ranked]})
    description = "Each company as its report stood when the batch ran. The Notes sheet says what to mend or distrust."
    sheet = draft.sheet("Comparison", description, "output")
    table = sheet.table("comparison", FIRST_ROW, 1, [*COLUMNS.values(), Column("Notes", "whole", 8)], len(rows))
    sheet.height(FIRST_ROW, 42)
    sheet.freeze(FIRST_ROW + 1, 2)
    sheet.worksheet.auto_filter.ref = sheet.area(FIRST_ROW, 1, table.height + 1, table.width).local
    sheet.print_only(sheet.area(1, 1, table.bottom, table.right), titles=FIRST_ROW)
    status = table.column(list(COLUMNS).index("status"))
    sheet.colour_when(status, f'{status.cell(0).local}<>"{VALUED}"', RED)
    if ranked:
        _draw_ranking(draft, len(ranked))
    _draw_notes(draft.sheet("Notes", "Every problem and warning, by company.", "check"), holdings, status)
    return draft


def _draw_ranking(draft: Draft, count: int) -> None:
    sheet = draft.sheet("Ranking", "The companies that have both a value and a share price.", "output")
    ranking = sheet.table(
        "ranking", FIRST_ROW, 1, [COLUMNS["name"], Column("Above (below) price", "percent", 19)], count
    )
    box, series = sheet.area(FIRST_ROW, 4, max(count + 5, 12), 10), [Series("Above (below) price", ranking.column(1))]
    bar_chart(sheet, box, "Value above (below) the share price", ranking.column(0), series, "0%", horizontal=True)


def _draw_notes(sheet: Sheet, holdings: Sequence[Holding], status: Area) -> None:
    failed = "+".join(f'COUNTIF({status.ref},"{word}")' for word in (FAILED, NOT_WRITTEN))
    sheet.put(FIRST_ROW, 1, "Companies without a report")
    count = sheet.formula(FIRST_ROW, 2, failed, Style("formula", "whole")).local
    sheet.draft.name(
        "master_check", sheet.formula(FIRST_ROW, 3, f'IF({count}=0,"OK","Some companies have no report")', NOTE)
    )
    sheet.header(FIRST_ROW + 2, 1, _NOTES)
    notes = [(one.name, "Problem", text) for one in holdings for text in one.problems]
    notes += [(one.name, "Warning", text) for one in holdings for text in one.warnings]
    for row, (name, kind, text) in enumerate(notes, FIRST_ROW + 3):
        sheet.labels(row, 1, [name, kind, text[:_LONGEST_NOTE]], Style(wrap=True, top=True))
        sheet.height(row, 3 + 13 * math.ceil(len(text[:_LONGEST_NOTE]) / 150))
