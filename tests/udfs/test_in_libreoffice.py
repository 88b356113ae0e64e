"""From a real spreadsheet program, through the add-in's VBA, to Python and back."""

import pytest

import xlmodel
from tests import office
from tests.udfs import libreoffice
from xlmodel.api.books import template
from xlmodel.udfs.functions import FUNCTIONS
from xlmodel.udfs.self_test import self_test_workbook


@pytest.fixture(scope="module")
def self_test():
    return self_test_workbook()


def test_the_self_test_passes_for_every_function(self_test, soffice, tmp_path):
    """Its last two rows are about errors, which a macro cannot return to LibreOffice."""
    result, _ = libreoffice.run(soffice[0], self_test, tmp_path)
    assert office.named(result, "results")[: len(FUNCTIONS)] == [["pass"]] * len(FUNCTIONS)


def test_the_self_test_fails_without_the_addin(self_test, soffice, tmp_path):
    (path := tmp_path / "self-test.xlsx").write_bytes(self_test)
    assert not any(
        place.startswith("Self-test!D") and value != "Result" for place, value in office.values(path).items()
    )
    assert {row[0] for row in office.named(office.recalculate(soffice, path), "results")} == {"FAIL"}


def test_the_refit_button_gives_the_values_of_the_command(soffice, tmp_path):
    (path := tmp_path / "example.xlsx").write_bytes(template(example=True).to_bytes())
    office.set_cells(path, {"wacc": 0.08, "market_size": 50_000, ("filings", 44, 4): 350_000})
    result, messages = libreoffice.run(soffice[0], path.read_bytes(), tmp_path, 'XmButton.Run "refit"')
    assert messages == ["Refitted. Master check: OK."]
    xlmodel.refit(path)
    assert office.differences(office.values(result), office.values(path)) == {}
