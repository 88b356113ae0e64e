"""A workbook saved by any release opens, whole, in this one. The files in tests/released are never regenerated."""

import shutil
from pathlib import Path

import openpyxl
import pytest

import xlmodel
from tests import office
from xlmodel.workbook.checks import FORMAT_VERSION

FOLDER = Path(__file__).parents[1] / "released"
HEADLINE = "Summary!B5"


def formulas(path):
    sheets = openpyxl.load_workbook(path, read_only=True)
    cells = ((sheet.title, cell) for sheet in sheets for row in sheet.iter_rows() for cell in row)
    return {(title, cell.coordinate): cell.value for title, cell in cells if cell.data_type == "f"}


@pytest.mark.slow
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("kind", ["valuation", "tenure"])
def test_it_refits_and_keeps_its_formulas(tmp_path, version, kind):
    released = FOLDER / f"{kind}-{version}.xlsx"
    book = shutil.copyfile(released, tmp_path / released.name)
    xlmodel.refit(book)
    assert office.named(book, "master_check") == "OK"
    # A later estimator may move the answer, but not far on firms simulated from the model itself.
    assert office.values(book)[HEADLINE] == pytest.approx(office.values(released)[HEADLINE], rel=0.1)
    assert formulas(book) == formulas(released)
