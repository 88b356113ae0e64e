"""What is generated from the code is current. To mend a failure: python -m scripts.generate"""

import re
import zipfile

import pytest

import xlmodel
from scripts.generate import ROOT, TEMPLATES, texts
from tests import office


def test_examples_and_the_reference_pages():
    assert [name for name, text in texts().items() if (ROOT / name).read_text(encoding="utf-8") != text] == []


def structure(path):
    """Every part of the file but its dates and the cells' numbers, whose last digits differ between machines."""
    with zipfile.ZipFile(path) as package:
        names = [name for name in package.namelist() if name.startswith("xl/")]
        return {name: re.sub(rb"<(c:)?v>[^<]*</(c:)?v>|(?<=\d\.\d{3})\d+%", b"", package.read(name)) for name in names}


@pytest.mark.slow
@pytest.mark.parametrize("name", TEMPLATES)
def test_templates(tmp_path, name, validate_ooxml):
    shipped, fresh, kind = ROOT / name, tmp_path / "fresh.xlsx", TEMPLATES[name]
    xlmodel.new(fresh, **kind)
    ours, theirs = structure(fresh), structure(shipped)
    assert [part for part in ours | theirs if ours.get(part) != theirs.get(part)] == []
    validate_ooxml(shipped)
    if kind["example"]:
        summaries = [
            {at: cell for at, cell in office.values(path).items() if at.startswith("Summary!")}
            for path in (fresh, shipped)
        ]
        for place, cell in summaries[0].items():
            assert summaries[1][place] == (pytest.approx(cell, rel=1e-3, abs=1e-6) if isinstance(cell, float) else cell)
        assert office.named(shipped, "master_check") == "OK"
