"""From a real spreadsheet program, through the add-in's VBA, to Python and back."""

import math

import pytest
from xlmodel.udfs.functions import FUNCTIONS
from xlmodel.udfs.self_test import self_test_workbook

import xlmodel
from tests import office
from tests.udfs import libreoffice
from xlmodel.api.books import template
from xlmodel.workbook.live import live_workbook


def differences(path, expected_path, ignore=()):
    ours, expected = office.values(path), office.values(expected_path)

    def agree(one, other):
        if isinstance(one, int | float) and isinstance(other, int | float):
            return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-9)
        return one == other or (other is None and one in ignore)

    return {at: (ours.get(at), expected.get(at)) for at in ours | expected if not agree(ours.get(at), expected.get(at))}


def with_changed_inputs(data, path):
    path.write_bytes(data)
    office.set_cells(
        path, {"wacc": 0.08, "market_size": 50_000, ("filings", 44, 4): 1.01 * office.named(path, "filings")[44][4]}
    )
    return path


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    """The example with other inputs, before and after `xlmodel refit`."""
    path = with_changed_inputs(template(example=True).to_bytes(), tmp_path_factory.mktemp("refit") / "book.xlsx")
    before = path.read_bytes()
    xlmodel.refit(path)
    return before, path


def test_the_self_test_passes_for_every_function(soffice, tmp_path):
    """Its last two rows are about errors, which a macro cannot return to LibreOffice."""
    result, _ = libreoffice.run(soffice[0], self_test_workbook(), tmp_path)
    assert office.named(result, "results")[: len(FUNCTIONS)] == [["pass"]] * len(FUNCTIONS)


def test_the_self_test_fails_without_the_addin(soffice, tmp_path):
    (path := tmp_path / "self-test.xlsx").write_bytes(self_test_workbook())
    assert not any(
        place.startswith("Self-test!D") and value != "Result" for place, value in office.values(path).items()
    )
    assert {row[0] for row in office.named(office.recalculate(soffice, path), "results")} == {"FAIL"}


def test_the_refit_button_gives_the_values_of_the_command(changed, soffice, tmp_path):
    before, refitted = changed
    result, messages = libreoffice.run(soffice[0], before, tmp_path, 'XmButton.Run "refit"')
    assert messages == ["Refitted. Master check: OK."]
    assert differences(result, refitted) == {}


def test_the_live_form_gives_them_with_no_refit(changed, soffice, tmp_path):
    live = with_changed_inputs(live_workbook(template(example=True)), tmp_path / "live.xlsx")
    result, _ = libreoffice.run(soffice[0], live.read_bytes(), tmp_path)
    assert differences(result, changed[1], ignore=("#N/A", "Error 2042")) == {}
