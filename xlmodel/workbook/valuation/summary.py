"""The Summary sheet: the value, what it rests on, how well the model fits, and what to distrust."""

from collections.abc import Sequence

from xlmodel.analysis.committee.implied import QUESTIONS
from xlmodel.analysis.evidence.ranges import PERCENTILES
from xlmodel.finance import cash_lines as cash
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import revenue_lines as sales
from xlmodel.workbook.area import Area
from xlmodel.workbook.charts import Series, bar_chart, xy_chart
from xlmodel.workbook.committee.sensitivity import tornado_chart
from xlmodel.workbook.committee.unit_economics import NEW_CUSTOMER
from xlmodel.workbook.dashboard import Figure, draw_distrust, draw_headline, draw_legend, draw_panels
from xlmodel.workbook.draft import FIRST_ROW, Draft, Sheet
from xlmodel.workbook.style import AMBER, NAVY, NOTE, RED, TEAL, Style
from xlmodel.workbook.valuation.annual import annual_name
from xlmodel.workbook.valuation.checks import flag_if_stale
from xlmodel.workbook.valuation.fit import QUALITY, flows_chart

CHART_YEARS = 15


def _if_complete(formula: str) -> str:
    return f'IF(inputs_complete=1,{formula},"n/a")'


_HEADLINE: tuple[Figure, ...] = (
    ("Value per share", 'IF(ISNUMBER(value_per_share),value_per_share,"n/a")', "price"),
    ("Share price", 'IF(ISNUMBER(price),price,"n/a")', "price"),
    ("Value above (below) price", "upside", "percent"),
)
_BRIDGE: tuple[Figure, ...] = (
    ("Cash flow up to the horizon", "horizon_value", "money"),
    ("Terminal value", "terminal_value", "money"),
    ("Operating assets", "operating_assets", "money"),
    ("Return up to the date of the price", "roll_forward", "money"),
    ("Non-operating assets", _if_complete("other_assets"), "money"),
    ("Net cash (debt)", _if_complete("-net_borrowing"), "money"),
    ("Leases, minorities, convertibles", "-lease_claims-minority_claims-N(convertible_claims)", "money"),
    ("Equity", "equity_value", "money"),
    ("Diluted shares", "diluted_shares", "shares"),
)
_TOTALS = ("operating_assets", "equity_value")
_RESTS_ON: tuple[Figure, ...] = (
    ("Scenario", 'IF(scenario="","base",scenario)', "whole"),
    ("Figures typed on Outlook", "COUNT(outlook_values)", "whole"),
    ("WACC", _if_complete("INDEX(scenario_wacc,1,1)"), "rate"),
    ("ARPU growth, first year", "INDEX(price_index,1,12)-1", "rate"),
    ("Growth of SAC and fixed cost", "INDEX(cost_index,1,12)-1", "rate"),
    ("Terminal growth", _if_complete('CHOOSE(1+has_terminal_value,"none",growth_for_ever)'), "rate"),
    ("Monthly churn, first year", "INDEX(annual_monthly_churn,1,1)", "rate"),
    ("EBITDA margin, first year", _if_complete("INDEX(annual_ebitda_margin,1,1)"), "percent"),
    ("EBITDA margin, tenth year", _if_complete("INDEX(annual_ebitda_margin,1,10)"), "percent"),
)
_EVIDENCE: tuple[Figure, ...] = (
    *((label, f"INDEX(fit_quality,{row},1)", unit) for row, (label, unit) in enumerate(QUALITY[:3], 1)),
    ("First-year revenue against reported", "revenue_tie_out", "change"),
    ("First-year EBITDA against reported", "ebitda_tie_out", "change"),
    ("First-year capex against reported", "capex_tie_out", "change"),
    ("Operating assets over EBITDA", "assets_per_ebitda", "multiple"),
    ("The market's multiple", "market_per_ebitda", "multiple"),
    ("A buyer's unlevered IRR", "buyer_irr", "percent"),
)
_PANELS = {"Value": _BRIDGE, "What it rests on": _RESTS_ON, "Evidence": _EVIDENCE}
_TORNADO_BARS = 8
_NOT_IMPLIED = 'CHOOSE(1+can_value*ISNUMBER(price),"n/a","none in range")'


def _found(block: str, row: int, column: int, otherwise: str = '"n/a"') -> str:
    cell = f"INDEX({block},{row},{column})"
    return f"IF(ISNUMBER({cell}),{cell},{otherwise})"


def _new_customer(key: str) -> Figure:
    label, unit, _ = NEW_CUSTOMER[key]
    return label, _found("new_customer", [*NEW_CUSTOMER].index(key) + 1, 1), unit


_PYTHON_PANELS: dict[str, Sequence[Figure]] = {
    "How sure it is": (
        ("80% range: low", _found("value_percentiles", 1, 1), "price"),
        ("80% range: high", _found("value_percentiles", 1, len(PERCENTILES)), "price"),
        ("Chance of being above the price", _found("value_draws", 1, 1), "percent"),
        ("Bear scenario", _found("scenario_results", 1, 3), "price"),
        ("Bull scenario", _found("scenario_results", 1, 2), "price"),
        ("Backtest: average miss on customers", _found("backtest_summary", 1, 3, '"not run"'), "percent"),
    ),
    "A new customer, after overheads": [
        *map(
            _new_customer,
            ("monthly_margin", "lifetime_value", "sac", "value_over_sac", "payback_month", "chance_of_loss"),
        )
    ],
    "What the price implies, one at a time": [
        (question.label, _found("implied_inputs", row, 2, _NOT_IMPLIED), question.unit)
        for row, question in enumerate(QUESTIONS, 1)
    ],
}


def draw(draft: Draft) -> None:
    sheet = draft.sheet("Summary", "", "output", position=0)
    sheet.formula(1, 1, 'IF(company="","Valuation",company)', Style("title"))
    start = "Fill in Filings and Assumptions, then press Refit or run: xlmodel refit BOOK.xlsx"
    month = 'YEAR(filing_date)&"-"&TEXT(MONTH(filing_date),"00")'
    dated = f'"Valued from its customers at the end of "&{month}&". "&units'
    sheet.formula(2, 1, f'IF(ISNUMBER(filing_date),{dated},"{start}")', NOTE)
    draw_headline(sheet, _HEADLINE)
    sheet.colour_when(sheet.formula(FIRST_ROW + 1, 1, "waiting_for"), 'waiting_for<>""', RED)
    top = draw_distrust(sheet, draw_panels(sheet, FIRST_ROW + 2, _PANELS, _TOTALS), ("cautions", "warnings"))
    _draw_charts(sheet, top)
    flag_if_stale(sheet, top + 17, label="The figures below")
    top = draw_panels(sheet, top + 18, _PYTHON_PANELS)
    _draw_spread(sheet, top)
    draw_legend(sheet, top + 17)


def _draw_spread(sheet: Sheet, top: int) -> None:
    bars, swings = sheet.draft.areas["value_histogram"], sheet.draft.areas["tornado"].part(height=_TORNADO_BARS)
    bar_chart(
        sheet,
        sheet.area(top, 1, 16, 2),
        "Value per share: share of draws",
        bars.column(0),
        [Series("Draws", bars.column(1))],
        "0%",
    )
    title = "What moves the value per share most (the steps are on Sensitivity)"
    tornado_chart(sheet, sheet.area(top, 4, 16, 5), title, swings)


def _draw_charts(sheet: Sheet, top: int) -> None:
    areas = sheet.draft.areas
    history = areas["fit_history"]

    def ahead(name: str) -> Area:
        return areas[name].part(width=CHART_YEARS)

    years = ahead("annual_years")
    base = [
        Series("Reported", history.column(6), NAVY, history.column(1), "points"),
        Series("Forecast", ahead(annual_name(customers.ending)), TEAL, years),
    ]
    xy_chart(sheet, sheet.area(top, 1, 16, 2), "Customers", base)
    flows_chart(sheet, sheet.area(top, 4, 16, 2), history)
    money = [
        Series(line.label, ahead(annual_name(line)), colour, years)
        for line, colour in ((sales.revenue, NAVY), (cash.ebitda, TEAL), (cash.free_cash_flow, AMBER))
    ]
    xy_chart(sheet, sheet.area(top, 7, 16, 2), "Revenue and cash flow, a year", money)
