"""The Assumptions sheet: every single setting, and what follows from them alone."""

from xlmodel.finance.fitted_lines import starting_arpu, starting_customers
from xlmodel.finance.setting_lines import DERIVED, NEEDED, settings_faults
from xlmodel.inputs.catalogue import FIT_SECTIONS, LIVE_SECTIONS
from xlmodel.workbook import settings_table
from xlmodel.workbook.draft import FIRST_ROW, Draft
from xlmodel.workbook.style import NOTE, Style
from xlmodel.workbook.valuation.figures import draw_figures
from xlmodel.workbook.valuation.formulas import figure_formula

SECTIONS = {"assumptions": LIVE_SECTIONS, "fit_settings": FIT_SECTIONS}


def draw(draft: Draft) -> None:
    sheet = draft.sheet(
        "Assumptions",
        "Type in the blue cells. The value follows at once, except for the fit's settings below.",
        "input",
    )
    needed = {key: figure_formula(condition) for key, condition in NEEDED.items()}
    live, fit = settings_table.draw_settings(sheet, SECTIONS, needed)

    row = draw_figures(sheet, fit.bottom + 2, [DERIVED], len(settings_table.COLUMNS)) - 1
    sheet.put(row, 1, "Settings that are needed or not allowed")
    faults = f'SUMPRODUCT(--({live.fixed}<>""))'
    draft.name(settings_faults.key, sheet.formula(row, 3, faults, Style("formula", "whole")))
    waits = [
        f'IF(ISNUMBER({starting_customers.key}),"",", a refit")',
        f'IF(ISNUMBER({starting_customers.key})>ISNUMBER({starting_arpu.key}),", revenue in the filings (or arpu)","")',
        *(f'IF({draft.areas[key].part(column=2, width=1).local}="Needed",", {key}","")' for key in needed),
        f'IF(COUNTIF({live.fixed},"Not*")>0,", a setting marked on Assumptions","")',
        'IF(inputs_complete>can_value,", terminal growth below WACC","")',
    ]
    sheet.put(row + 1, 1, "What the value waits for")
    listed = sheet.formula(row + 2, 3, "&".join(waits), NOTE)
    draft.name(
        "waiting_for",
        sheet.formula(row + 1, 3, f'IF({listed.local}="","","Waiting for"&MID({listed.local},2,LEN({listed.local})))'),
    )
    sheet.print_only(sheet.area(1, 1, row + 1, settings_table.HELP), titles=FIRST_ROW)
