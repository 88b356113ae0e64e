"""The built add-in: valid, and not to be steered by a workbook."""

import json
import re
import subprocess
import sys
from importlib.metadata import version

import pytest
from lxml import etree
from pyopenvba import ExcelFile
from pyopenvba.apps.excel import ExcelApplication

from tests.xlsx.books import parts, saved, workbook
from xlmodel.udfs.addin.build import build
from xlmodel.udfs.addin.link import link_class, literal
from xlmodel.udfs.addin.modules import modules
from xlmodel.udfs.buttons import BUTTONS
from xlmodel.udfs.functions import FUNCTIONS, WHY

PYTHON = "C:\\Users\\Zoë O'Neil\\py 3\\python.exe"


@pytest.fixture(scope="module")
def addin(tmp_path_factory):
    path = tmp_path_factory.mktemp("addin") / "xlmodel.xlam"
    path.write_bytes(build(PYTHON))
    return path


def test_it_passes_the_schema_validator(addin, validate_ooxml):
    validate_ooxml(addin)


def test_its_vba_passes_an_independent_linter(addin):
    """Ours has no finding of any kind. xlwings' own part has unused variables, but no error."""
    ours = [f"--only={name.partition('.')[0]}" for name in modules() if name != "XlwingsLink.cls"]
    for options in (ours, ["--fail-level=error"]):
        run = subprocess.run([sys.executable, "-m", "pyvbaanalysis", addin, *options], capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr


def test_it_holds_every_module_and_button(addin):
    with ExcelFile(addin) as file:
        for name, source in modules(PYTHON).items():
            assert source.isascii()
            assert max(map(len, source.splitlines())) <= 1023
            assert source.strip().replace("\n", "\r\n") in file.get_module(name.partition(".")[0])
    ribbon = etree.fromstring(parts(addin.read_bytes())["customUI/customUI.xml"])
    assert [(b.get("id"), b.get("onAction")) for b in ribbon.iter("{*}button")] == [(id, "XmPress") for id in BUTTONS]


def test_a_cell_can_call_nothing_but_the_worksheet_functions():
    callable_from_cells = {
        name
        for file, source in modules().items()
        if file.endswith(".bas")
        for name in re.findall(r"^\s*(?:\w+ )*Function (\w+)", source, re.MULTILINE)
    }
    assert callable_from_cells == {*FUNCTIONS, WHY.name, "XmServe"}


def test_text_survives_as_a_vba_literal():
    text = PYTHON + ' "😀" 用户'
    assert ExcelApplication().evaluate(literal(text)).encode("utf-16", "surrogatepass").decode("utf-16") == text


def test_a_workbook_cannot_choose_the_interpreter_or_the_import_path(tmp_path):
    """xlwings' code for the command line is run, with a workbook that asks for both in every way that xlwings reads."""
    folder = tmp_path / "a;b;c;d;e;f;theirs"
    folder.mkdir()
    settings = {"INTERPRETER_WIN": "theirs.exe", "PYTHONPATH": "theirs", "ADD_WORKBOOK_TO_PYTHONPATH": "true"}
    cells = {
        f"{column}{row}": text
        for row, pair in enumerate(settings.items(), 1)
        for column, text in zip("AB", pair, strict=True)
    }
    (folder / "theirs.xlsx").write_bytes(
        saved(workbook({"xlwings.conf": cells, "myaddin.conf": cells, "theirs.py": {}}))
    )
    for name in ("xlwings.conf", "myaddin.conf"):
        (folder / name).write_text("\n".join(f'"{key}","{value}"' for key, value in settings.items()))
    (folder / "xlwings.py").write_text("raise SystemExit('The folder was imported from')")
    (tmp_path / "xlmodel.xlsx").write_bytes(saved(workbook({"Sheet1": {}})))

    excel = ExcelApplication.open(tmp_path / "xlmodel.xlsx")
    # The interpreter has no environment, and cannot read a comment after a directive.
    source = re.sub("(#Const .*)'.*", r"\1", link_class(PYTHON)).replace('Environ("ComSpec")', r'"C:\Windows\cmd.exe"')
    excel.add_module(source, name="XlwingsLink", kind="class")
    excel.add_module(
        "Function Start()\nDim link As New XlwingsLink\nStart = link.XLPyCommand()\nEnd Function", name="Test"
    )
    excel.activate_workbook(excel.open_workbook(folder / "theirs.xlsx"))
    command = excel.run("Start")
    assert "theirs" not in command
    found = re.fullmatch(r'C:\\Windows\\cmd.exe +/K ""(.*?)" (.*) -c "(.*);import xlwings; xlwings.serve.*', command)
    assert found[1] == PYTHON

    # The same options and start-up code, from the workbook's folder.
    def import_path(code, **where):
        line = [sys.executable, *found[2].split(), "-c", f"{code}; import json; print(json.dumps(sys.path))"]
        return json.loads(subprocess.run(line, capture_output=True, check=True, **where).stdout)

    assert import_path(found[3].replace('\\"', '"'), cwd=folder) == import_path("import sys")
    assert "ActiveWorkbook" not in link_class(PYTHON)
    assert f"xlwings64-{version('xlwings')}.dll" in link_class(PYTHON)
