"""The buttons that hand Excel a new workbook, against a stand-in for the macro that opens it."""

import pytest

from tests import office
from xlmodel.udfs.buttons import press
from xlmodel.udfs.excel_book import Excel
from xlmodel.workbook.checks import kind_of
from xlmodel.workbook.xlsx import FileBook


def opened_by(button, folder):
    draft, opened = folder / "draft.xlsx", folder / "opened.xlsx"

    def serve(verb, request):
        if verb == "open":
            opened.write_bytes(draft.read_bytes())
        return f"+{draft}" if verb == "draft" else "+"

    press(button, Excel(serve))
    assert not draft.exists()
    return opened


@pytest.mark.parametrize("kind", ["valuation", "tenure"])
@pytest.mark.parametrize("live", ["", "live_"])
def test_new(tmp_path, kind, live):
    book = FileBook(opened_by(f"new_{live}{kind}", tmp_path).read_bytes(), "new")
    assert kind_of(book) == kind
    assert any(book.formulas("warnings")[0]) == bool(live)


def test_help_lists_the_buttons_and_the_functions(tmp_path):
    texts = [str(text) for text in office.values(opened_by("show_help", tmp_path)).values()]
    assert "Freeze for sharing" in texts
    assert any(text.startswith("XM_VALUE(") for text in texts)
