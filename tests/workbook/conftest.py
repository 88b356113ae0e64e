import shutil

import pytest

from tests import company
from xlmodel.api.valuing import Result


@pytest.fixture(scope="package")
def busy_report():
    return company.report(**company.EVERYTHING, company="=1+1 & Sons")


@pytest.fixture(scope="package")
def original(tmp_path_factory, busy_report):
    """A workbook in which every live setting is in use. Tests must not change it."""
    path = tmp_path_factory.mktemp("workbook") / "original.xlsx"
    Result(busy_report).to_excel(path)
    return path


@pytest.fixture
def book(original, tmp_path):
    return shutil.copyfile(original, tmp_path / "book.xlsx")
