"""The Workings and Twin sheets: who is still a customer, by month of sign-up and month after it, discounted live."""

from xlmodel.inputs.grid import Rows, column_letters
from xlmodel.inputs.tenure_settings import TABLE_MONTHS
from xlmodel.tenure.fit import TenureFit
from xlmodel.tenure.outlook import GRID, SIGNUP_MONTHS
from xlmodel.workbook.area import Area
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft, Sheet
from xlmodel.workbook.style import NOTE, Style
from xlmodel.workbook.tenure.columns import Columns, rows_of

HEADER_ROW = FIRST_ROW + 3
MONTHS_AFTER = len(GRID.elapsed) - 1
_SIGNUP = Column("Month of sign-up", "count", 11)
_TENURE = Column("Expected tenure, months", "price", 11)
_MONTHS = Column("Months of margin, discounted to sign-up", "factor", 17)
_DEV = Column("DEV: discounted to first seen", "price", 15)


def discount(months: str) -> str:
    """By EXP, because LibreOffice gives #NUM! for a power that underflows."""
    return f"EXP(-monthly_discount*{months})"


def blocks(fit: TenureFit) -> dict[str, Rows]:
    outlook, twin = fit.outlook, fit.twin_outlook
    return {
        "signups": rows_of(outlook.signup, outlook.expected_tenure),
        "retained": outlook.retained[:, 1:].tolist(),
        "twin_tenure": rows_of(twin.expected_tenure[:TABLE_MONTHS]) if twin else [],
        "twin_retained": twin.retained[:TABLE_MONTHS, 1:].tolist() if twin else [],
    }


def draw(draft: Draft) -> None:
    """Names a column for each step, and `new_customer_value`."""
    sheet = draft.sheet(
        "Workings",
        f"Past month {TABLE_MONTHS}, a row or column stands for many months, so that the sums run for ever.",
        "working",
    )
    table = Columns(sheet, HEADER_ROW, len(SIGNUP_MONTHS))
    left = 11
    draft.name("signup_month", table.constants("month", _SIGNUP, SIGNUP_MONTHS.tolist()))
    weights = table.constants("weight", Column("Months it stands for", "decimal", 11), GRID.weights.tolist())
    table.block("signups", {"chance": Column("Chance of signing up then", "rate", 11), "tenure": _TENURE})
    margin = "INDEX(margin_in_use,MIN({month},ROWS(margin_in_use)),1)"
    draft.name("signup_margin", table.formulas("margin", Column("Margin a month", "price", 11), margin))
    table.formulas("months", _MONTHS, _discounted_months(left))
    value = table.formulas("value", Column("Value at sign-up", "price", 12), "{margin}*{months}")
    draft.name("value_at_signup", value)
    draft.name("signup_dev", table.formulas("dev", _DEV, "{value}*" + discount("{month}")))
    brought = table.formulas("brought", Column("Brought by each prospect", "factor", 12), "{weight}*N({chance})*{dev}")
    draft.name("brought", brought)

    for row, label in enumerate(
        ("Months in a year", "Discount a month, continuous", "A new customer, on average"), FIRST_ROW
    ):
        sheet.put(row, 1, label)
    year = sheet.put(FIRST_ROW, 4, 12, Style(unit="whole"))
    monthly = sheet.formula(FIRST_ROW + 1, 4, f"LN(1+discount_rate_used)/{year.local}", Style("formula", "rate"))
    draft.name("monthly_discount", monthly)
    shares = f"{weights.fixed},{table.areas['chance'].fixed}"
    average = f'IF(is_fitted,SUMPRODUCT({shares},value_at_signup)/SUMPRODUCT({shares}),"n/a")'
    draft.name("new_customer_value", sheet.formula(FIRST_ROW + 2, 4, average, Style("formula", "price")))

    for row, label in enumerate(("Months it stands for", "Times the discount factor"), FIRST_ROW + 1):
        sheet.put(row, left - 1, label, Style("note", align="right"))
    spans = sheet.labels(FIRST_ROW + 1, left, GRID.weights[1:].tolist(), Style(unit="decimal"))
    after = _draw_retained(sheet, "retained", left, table.height)
    factors = [f"{spans.cell(0, at).local}*{discount(after.cell(0, at).local)}" for at in range(MONTHS_AFTER)]
    draft.name("discount_factors", sheet.formulas(FIRST_ROW + 2, left, factors, Style("formula", "factor")))
    _draw_twin(draft)


def _draw_twin(draft: Draft) -> None:
    sheet = draft.sheet("Twin", "", "working")
    sheet.formula(2, 1, '"The same workings for the chosen model\'s twin: "&twin_label', NOTE)
    table, left = Columns(sheet, HEADER_ROW, TABLE_MONTHS), 6
    table.constants("month", _SIGNUP, SIGNUP_MONTHS.tolist())
    table.block("twin_tenure", {"tenure": _TENURE})
    table.formulas("months", _MONTHS, _discounted_months(left))
    dev = "{margin}*{months}*" + discount("{month}")
    draft.name("twin_dev", table.formulas("dev", _DEV, dev, margin=draft.areas["signup_margin"]))
    _draw_retained(sheet, "twin_retained", left, TABLE_MONTHS)


def _discounted_months(left: int) -> str:
    first, last = column_letters(left), column_letters(left + MONTHS_AFTER - 1)
    return f"IF(discount_rate_used=0,{{tenure}},SUMPRODUCT(discount_factors,${first}{{row}}:${last}{{row}}))"


def _draw_retained(sheet: Sheet, name: str, left: int, height: int) -> Area:
    """Returns the header, which holds the months after sign-up."""
    sheet.heading(FIRST_ROW, "Chance of still being a customer after this many months", MONTHS_AFTER, left)
    after = sheet.labels(HEADER_ROW, left, GRID.elapsed[1:].tolist(), Style("header", "count"))
    sheet.block(name, sheet.area(HEADER_ROW + 1, left, height, MONTHS_AFTER), [Style("fitted", "percent")])
    sheet.widths(2, *[10.5] * MONTHS_AFTER, first=left - 1)
    sheet.freeze(HEADER_ROW + 1, 2)
    sheet.print_only(sheet.area(1, 1, HEADER_ROW + 60, left + 11), titles=HEADER_ROW)
    return after
