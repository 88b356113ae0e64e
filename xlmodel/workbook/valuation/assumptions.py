"""The Assumptions sheet: every single setting, and what follows from them alone."""

from xlmodel.finance.fitted_lines import starting_arpu, starting_customers
from xlmodel.finance.setting_lines import DERIVED, NEEDED, settings_faults
from xlmodel.inputs.catalogue import FIT_SECTIONS, LIVE_SECTIONS
from xlmodel.inputs.grid import Rows
from xlmodel.inputs.setting import Settings
from xlmodel.inputs.settings import Given
from xlmodel.workbook import settings_table
from xlmodel.workbook.book import Book
from xlmodel.workbook.draft import FIRST_ROW, Draft
from xlmodel.workbook.style import NOTE, Style
from xlmodel.workbook.valuation.figures import draw_figures
from xlmodel.workbook.valuation.formulas import figure_formula

SECTIONS = {"assumptions": LIVE_SECTIONS, "fit_settings": FIT_SECTIONS}


def input_blocks(settings: Settings) -> dict[str, Rows]:
    return {name: settings_table.settings_rows(sections, settings) for name, sections in SECTIONS.items()}


def read(book: Book) -> list[Given]:
    return [one for name, sections in SECTIONS.items() for one in settings_table.read_settings(book, name, sections)]


def draw(draft: Draft) -> None:
    sheet = draft.sheet(
        "Assumptions",
        "Type in the blue cells. The value follows at once, except for the fit's settings below.",
        "input",
    )
    width = len(settings_table.COLUMNS)
    needed = {key: figure_formula(condition) for key, condition in NEEDED.items()}
    settings_table.draw_header(sheet, FIRST_ROW)
    live = settings_table.draw_settings(sheet, FIRST_ROW + 1, "assumptions", LIVE_SECTIONS, needed)
    sheet.labels(
        live.bottom + 2, 1, ["Settings of the fit: refit after a change", *[None] * (width - 1)], Style("header")
    )
    fit = settings_table.draw_settings(sheet, live.bottom + 3, "fit_settings", FIT_SECTIONS, needed)

    row = draw_figures(sheet, fit.bottom + 2, [DERIVED], width) - 1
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
