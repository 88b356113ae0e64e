"""Install, remove and doctor, on a home folder and a registry that stand in for Windows' and macOS's."""

import contextlib
import platform
import sys
import types
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.xlsx.books import saved, workbook
from xlmodel.cli import main
from xlmodel.udfs.addin import doctor, modules
from xlmodel.udfs.addin.build import build, with_macros
from xlmodel.udfs.addin.install import addin_path, install, script_path


@pytest.fixture
def windows(tmp_path, monkeypatch):
    """Returns the registry, as values by their full names."""
    values = {}

    def query(key, name):
        if f"{key}\\{name}" not in values:
            raise FileNotFoundError
        return values[f"{key}\\{name}"], 4

    registry = types.SimpleNamespace(
        HKEY_CURRENT_USER=1, QueryValueEx=query, OpenKey=lambda _, key: contextlib.nullcontext(key)
    )
    monkeypatch.setitem(sys.modules, "winreg", registry)
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    monkeypatch.setenv("APPDATA", str(tmp_path / "Zoë's data"))
    monkeypatch.setattr(doctor, "_python_starts", lambda: doctor.Finding("Python starts", True, ""))
    use_python(tmp_path / "my env" / "Scripts" / "python.exe", monkeypatch)
    return values


def use_python(path, monkeypatch):
    path.parent.mkdir(parents=True)
    (path.parents[1] / f"xlwings64-{version('xlwings')}.dll").touch()
    monkeypatch.setattr(sys, "executable", str(path))


def faults(book=None):
    return [f"{finding.subject}: {finding.remedy}" for finding in doctor.examine(book) if not finding.ok]


def sole_fault(book=None):
    [fault] = faults(book)
    return fault


def test_install_and_remove_on_windows(windows, tmp_path, capsys):
    assert main(["doctor"]) == 1
    assert "xlmodel addin install" in capsys.readouterr().out
    for _ in range(2):
        assert main(["addin", "install"]) == 0
    assert [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.xlam")] == [
        "Zoë's data/Microsoft/Excel/XLSTART/xlmodel.xlam"
    ]
    assert main(["doctor"]) == 0
    for _ in range(2):
        assert main(["addin", "remove"]) == 0
    assert list(addin_path().parent.iterdir()) == []


def test_install_on_a_mac(windows, tmp_path, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    assert install().is_relative_to(tmp_path / "Library/Group Containers")
    assert b"VbaHandler" in script_path().read_bytes()
    assert faults() == []
    script_path().unlink()
    assert "script" in sole_fault()


def test_without_excel_it_builds_but_does_not_install(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    assert main(["addin", "install"]) == 2
    assert "only on Windows and macOS" in capsys.readouterr().err
    path = str(tmp_path / "x.xlam")
    assert [main(["addin", "build", "-o", path, *force]) for force in ([], [], ["--force"])] == [0, 2, 0]
    assert main(["addin", "build", "-o", str(tmp_path / "x.xlsx")]) == 2
    assert main(["doctor"]) == 0


def test_doctor_finds_a_python_that_cannot_load_the_package(tmp_path, monkeypatch):
    monkeypatch.setattr(doctor, "_ENTRY_POINT", "absent_from_this_python")
    assert "No module named 'absent_from_this_python'" in faults()[0]


def test_doctor_finds_the_wrong_interpreter_and_a_damaged_file(windows):
    install().write_bytes(build("C:\\other\\python.exe"))
    assert "runs this Python" in sole_fault()
    addin_path().write_bytes(b"not a zip")
    assert "start-up folder" in sole_fault()


@pytest.mark.parametrize("package", ["xlwings", "xlmodel"])
def test_doctor_finds_vba_of_another_version(windows, package):
    old = {name: source.replace(version(package), "0.0.1") for name, source in modules.modules(sys.executable).items()}
    install().write_bytes(with_macros(old))
    assert f"{package} {version(package)}" in sole_fault()


@pytest.mark.parametrize(
    ("folder", "fault"), [("R&D", "command line"), ("用户", "command line"), ("OneDrive - Firm", "OneDrive")]
)
def test_doctor_finds_a_python_in_a_bad_place(windows, tmp_path, monkeypatch, folder, fault):
    use_python(tmp_path / folder / "Scripts" / "python.exe", monkeypatch)
    install()
    assert fault in sole_fault()


def test_doctor_finds_a_missing_library(windows, tmp_path):
    install()
    next(tmp_path.rglob("*.dll")).unlink()
    assert ".dll is beside Python" in sole_fault()


def test_doctor_finds_blocked_macros(windows):
    Path(f"{install()}:Zone.Identifier").touch()
    assert "marked as downloaded" in sole_fault()
    windows[r"Software\Policies\Microsoft\Office\16.0\Excel\Security\RequireAddinSig"] = 1
    assert "to be signed" in faults()[1]


def test_doctor_finds_functions_that_a_colleague_would_lack(windows, tmp_path):
    install()
    book = tmp_path / "book.xlsx"
    book.write_bytes(saved(workbook({"Model": {"A1": '="XM_FIT("'}})))
    assert faults(book) == []
    book.write_bytes(saved(workbook({"Model": {"A1": "=1+[1]!XM_VALUE(B1:C9)"}})))
    assert "Freeze for sharing" in sole_fault(book)
