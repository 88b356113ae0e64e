"""The Prospects sheet: what one who has not signed up yet is worth, and when to stop pursuing them."""

from xlmodel.inputs.grid import Rows
from xlmodel.inputs.tenure_settings import TABLE_MONTHS
from xlmodel.tenure import tables
from xlmodel.tenure.fit import TenureFit
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft
from xlmodel.workbook.style import NOTE, Style
from xlmodel.workbook.tenure.columns import Columns, rows_of
from xlmodel.workbook.tenure.workings import discount

HEADER_ROW = FIRST_ROW + 3
_WAITING = {
    "still_waiting": Column("Prospects still waiting", "percent", 18),
    "chance_of_ever_signing_up": Column("Their chance of ever signing up", "percent", 18),
}


def blocks(fit: TenureFit) -> dict[str, Rows]:
    table = tables.by_months_waited(fit)
    return {"waiting": rows_of(*(table[key] for key in _WAITING))}


def draw(draft: Draft) -> None:
    sheet = draft.sheet(
        "Prospects", "Values are for one prospect who is still waiting, discounted to that month.", "output"
    )
    brought, table = draft.areas["brought"], Columns(sheet, HEADER_ROW, TABLE_MONTHS)
    table.constants("waited", Column("Months waited", "whole", 12), range(TABLE_MONTHS))
    table.block("waiting", _WAITING)
    still_open = table.formulas(
        "open", Column("Still waiting, discounted", "factor", 16), "N({still_waiting})*" + discount("{waited}")
    )
    later = "SUM(INDEX(brought,{waited}+1,1):INDEX(brought,ROWS(brought),1))"
    for key, title, formula in (
        ("prospect_value", "Value: the most worth spending on one, in all", later),
        ("next_month_value", "The most worth spending in the next month", "{brought}"),
    ):
        shown = f'IF({{open}}>0,{formula}/{{open}},"")'
        draft.name(key, table.formulas(key, Column(title, "factor", 24), shown, brought=brought))
    so_far = (
        f"SUM(INDEX(brought,1,1):INDEX(brought,{{waited}}+1,1))-prospect_cost*SUM({still_open.cell(0).fixed}:{{open}})"
    )
    net = f'IF(AND(ISNUMBER(prospect_cost),ISNUMBER({{still_waiting}})),{so_far},"")'
    gains = table.formulas(
        "gain", Column("Gain per new prospect, if pursued until the next month's end", "factor", 24), net
    )
    draft.name("pursuit_gain", gains)

    sheet.labels(FIRST_ROW, 1, ["Months for which to pursue a prospect", None, None], Style(total=True))
    best = "IF(MAX(pursuit_gain)>0,MATCH(MAX(pursuit_gain),pursuit_gain,0),0)"
    draft.name(
        "stop_month",
        sheet.formula(FIRST_ROW, 4, f'IF(COUNT(pursuit_gain)>0,{best},"n/a")', Style("formula", "whole", total=True)),
    )
    note = (
        "It needs the cost of pursuit on Assumptions, and supposes that sign-ups stop when pursuit does. "
        f"{TABLE_MONTHS} means that or more."
    )
    sheet.put(FIRST_ROW + 1, 1, note, NOTE)
    sheet.freeze(HEADER_ROW + 1, 2)
    sheet.print_only(sheet.area(1, 1, gains.bottom, gains.right), titles=HEADER_ROW)
