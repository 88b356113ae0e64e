"""Look for what most often keeps an xlwings add-in from working, and say how to mend it."""

import os
import platform
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from pyopenvba import ExcelFile
from pyopenvba.exceptions import PyOpenVBAError

from xlmodel.inputs.sources import read_bytes
from xlmodel.udfs.addin.install import addin_path, has_excel, script_path
from xlmodel.udfs.addin.link import literal
from xlmodel.udfs.addin.modules import modules
from xlmodel.workbook.freeze import addin_formulas
from xlmodel.workbook.xlsx import FileBook

_ENTRY_POINT = "xlmodel.udfs.server"
_REINSTALL = "Close Excel and run: xlmodel addin install"
_MOVE_PYTHON = r"Make a virtual environment in a plain local folder, such as C:\xlmodel, and install from there."
# Under Excel's Security key: each value that stops the add-in, and the box in the Trust Center that sets it.
_BLOCKS = (
    ("", "DisableAllAddins", "Add-ins > Disable all Application Add-ins"),
    ("", "RequireAddinSig", "Add-ins > Require Application Add-ins to be signed"),
    (r"\Trusted Locations", "AllLocationsDisabled", "Trusted Locations > Disable all Trusted Locations"),
)


@dataclass(frozen=True)
class Finding:
    """`subject` says what ought to be true."""

    subject: str
    ok: bool
    remedy: str


def examine(book: Path | None = None) -> Iterator[Finding]:
    yield _python_starts()
    if has_excel():
        yield from _installed(addin_path())
        yield from _on_windows() if platform.system() == "Windows" else _on_mac()
    if book:
        yield from _workbook(book)


def _python_starts() -> Finding:
    """As Excel starts it: with no environment activated, and nothing imported from the current folder."""
    needed = _ENTRY_POINT + (", xlwings.com_server" if sys.platform == "win32" else "")
    plain = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}
    command = [sys.executable, "-P", "-c", f"import {needed}"]
    run = subprocess.run(command, env=plain, capture_output=True, text=True, errors="replace", check=False)
    remedy = f"{run.stderr.strip().rpartition(chr(10))[2]}. Install xlmodel again with pip, using this Python."
    return Finding(f"{sys.executable} can load xlmodel and xlwings", run.returncode == 0, remedy)


def _installed(path: Path) -> Iterator[Finding]:
    try:
        with ExcelFile(path) as addin:
            found = {name: addin.get_module(name).replace("\r\n", "\n") for name in addin.module_names()}
    except (OSError, zipfile.BadZipFile, PyOpenVBAError):
        found = {}
    yield Finding(f"The add-in is in Excel's start-up folder, {path.parent}", bool(found), _REINSTALL)
    if not found:
        return
    link = found.get("XlwingsLink", "")
    same_python, same_xlwings = literal(sys.executable) in link, f'"{version("xlwings")}"' in link
    yield Finding("The add-in runs this Python", same_python, _REINSTALL)
    yield Finding(f"Its VBA is for xlwings {version('xlwings')}, which is installed", same_xlwings, _REINSTALL)
    ours = {Path(file).stem: source for file, source in modules().items() if file != "XlwingsLink.cls"}
    current = all(source.strip() in found.get(name, "") for name, source in ours.items())
    yield Finding(f"Its VBA is that of xlmodel {version('xlmodel')}, which is installed", current, _REINSTALL)
    yield Finding("It is not marked as downloaded, which blocks its macros", not _downloaded(path), _REINSTALL)


def _on_windows() -> Iterator[Finding]:
    python = Path(sys.executable)
    library = f"xlwings64-{version('xlwings')}.dll"
    found = any((folder / library).exists() for folder in python.parents[:2])
    yield Finding(f"{library} is beside Python, as it is not after pip install --user", found, _MOVE_PYTHON)
    # xlwings passes the path through cmd.exe in the system's code page. Spaces are quoted.
    encoding = "mbcs" if sys.platform == "win32" else "ascii"
    survives = str(python).encode(encoding, "replace").decode(encoding) == str(python)
    passes = survives and not set("&%^") & set(str(python))
    yield Finding("Python's path has no character that is lost on a command line", passes, _MOVE_PYTHON)
    local = "onedrive" not in str(python).lower()
    yield Finding("Python is not in OneDrive, which may leave its files in the cloud", local, _MOVE_PYTHON)
    boxes = [box for key, name, box in _BLOCKS if _is_set(key, name)]
    remedy = f"In File > Options > Trust Center clear {' and '.join(boxes)}. If it is greyed out, ask your IT team."
    yield Finding("Excel's Trust Center lets add-ins run", not boxes, remedy)


def _is_set(key: str, name: str) -> bool:
    """A policy overrides the user's own choice."""
    registry = import_module("winreg")
    for root in (r"Software\Policies", "Software"):
        try:
            path = rf"{root}\Microsoft\Office\16.0\Excel\Security{key}"
            with registry.OpenKey(registry.HKEY_CURRENT_USER, path) as opened:
                return registry.QueryValueEx(opened, name)[0] == 1
        except OSError:
            continue
    return False


def _on_mac() -> Iterator[Finding]:
    yield Finding("The script through which Excel starts Python is in place", script_path().exists(), _REINSTALL)


def _workbook(path: Path) -> Iterator[Finding]:
    live = addin_formulas(FileBook(read_bytes(path), path.name))
    remedy = "Where the add-in works, press Freeze for sharing and send that copy."
    yield Finding(f"{path.name} has no XM_ function, which shows #NAME? without the add-in", not live, remedy)
    remedy = "If you trust it, tick Unblock in the file's Properties, or press Enable Editing in Excel."
    yield Finding(f"{path.name} is not marked as downloaded, which stops recalculation", not _downloaded(path), remedy)


def _downloaded(path: Path) -> bool:
    """Windows keeps the mark of the web in a second stream of the file."""
    return Path(f"{path}:Zone.Identifier").exists()
