"""The workbook's formulas against NumPy, in two spreadsheet engines, and the checks that they drive."""

import re

import numpy as np
import openpyxl
import pytest

from tests import company, office
from xlmodel.finance.cautions import cautions
from xlmodel.finance.valuation import LINES
from xlmodel.inputs.catalogue import SETTINGS
from xlmodel.workbook.valuation.overrides import as_shown, overridden_cells
from xlmodel.workbook.xlsx import FileBook


def opened(path):
    return FileBook(path.read_bytes(), path.name)


def assert_shows(path, valuation):
    lines = [line for line in LINES if line.unit != "date"]
    shown = as_shown(opened(path), valuation, lines)
    for line in lines:
        expected = valuation.values[line.key]
        size = np.abs(np.nan_to_num(expected)).max()
        assert shown.values[line.key] == pytest.approx(expected, rel=1e-9, abs=1e-12 * size, nan_ok=True), line.key


def test_saved_results_are_pythons_numbers(original, busy_report):
    assert_shows(original, busy_report.valuation)
    book = opened(original)
    assert book.read("master_check").rows == [["OK"]]
    assert book.read("analysis_status").rows == [["Up to date"]]
    assert [row[0] for row in book.read("cautions").rows if row[0]] == cautions(busy_report.valuation)


def test_libreoffice_agrees_on_every_cell(soffice, book):
    assert office.disagreements(soffice, book) == {}


def test_libreoffice_follows_changed_cells(soffice, book):
    changes = {"wacc": 0.11, "variable_cost": 0.44, "capex": 0.08, "scenario": "bear", "arpu_growth": None}
    office.set_cells(book, changes)
    recalculated = office.recalculate(soffice, book)
    assert_shows(recalculated, company.report(**company.EVERYTHING | changes).valuation)
    assert office.named(recalculated, "master_check") == "OK"
    assert office.named(recalculated, "analysis_status") == "Stale until you refit"


def test_the_file_is_valid(validate_ooxml, original):
    validate_ooxml(original)


@pytest.mark.parametrize(
    ("entries", "verdict"),
    [
        ({("filings", 5, 1): 123}, "Refit needed"),
        ({("filings", 1, 2): 0}, "Refit needed"),
        ({("drivers", 1, 0): "=1/0"}, "Refit needed"),
        ({"market_size": 50_000}, "Refit needed"),
        ({"wacc": None}, "Inputs needed"),
        ({"tax_rate": "a quarter"}, "Inputs needed"),
        ({"terminal_growth": 0.2}, "Check inputs"),
        ({("churn_by_year", 0, 9): "two"}, "Check inputs"),
        ({("free_cash_flow", 0, 7): "=1/0"}, "Error"),
        ({("cohorts", 3, 20): 5_000}, "Error"),
        ({("filings_below", 2, 0): "2090Q1"}, "Rows outside a table"),
    ],
)
def test_the_master_check_turns(book, entries, verdict):
    office.set_cells(book, entries)
    assert office.named(book, "master_check") == verdict


def test_the_value_says_what_it_waits_for(book):
    office.set_cells(book, {"wacc": None, "shares": None})
    changed = opened(book)
    assert changed.read("value_per_share").rows == [["Waiting for wacc, shares"]]
    assert not any(changed.read("free_cash_flow").rows[0])
    assert all(changed.read("revenue").rows[0])


def test_an_auditor_would_accept_it(original):
    workbook = openpyxl.load_workbook(original)
    assert {"value_per_share", "master_check", "filings", *SETTINGS} <= set(workbook.defined_names)
    assert overridden_cells(opened(original), None, 0) == []
    for sheet in workbook:
        assert sheet.sheet_state == "visible"
        assert sheet.freeze_panes
        assert "master_check" in sheet["A3"].value
        formulas = {
            re.sub(r"[A-Z]+\$?\d+", "", c.value) for row in sheet.iter_rows() for c in row if c.data_type == "f"
        }
        for formula in formulas:
            assert not re.search(r"\b(NPV|OFFSET|INDIRECT)\(", formula), formula
            assert not nests_if(formula), formula
    company_cell = workbook["Assumptions"][workbook.defined_names["company"].value.partition("!")[2].replace("$", "")]
    assert (company_cell.data_type, company_cell.value) == ("s", "=1+1 & Sons")


def nests_if(formula):
    open_calls = []
    for token in re.findall(r"[A-Z]*\(|\)", re.sub(r'"[^"]*"', "", formula)):
        if token == "IF(" and token in open_calls:
            return True
        open_calls.pop() if token == ")" else open_calls.append(token)
    return False
