"""Put the add-in in the user's own start-up folder, from which Excel loads it and whose macros it trusts."""

import os
import platform
import sys
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from xlmodel.inputs.problems import refusal
from xlmodel.udfs.addin.build import build
from xlmodel.workbook.xlsx import save


def has_excel() -> bool:
    """Whether Excel exists for this system at all."""
    return platform.system() in ("Windows", "Darwin")


def addin_path() -> Path:
    if not has_excel():
        remedy = "Use xlmodel value and xlmodel refit, which need no Excel."
        raise refusal("Add-in", "Excel runs only on Windows and macOS.", remedy)
    if platform.system() == "Darwin":
        office = Path.home() / "Library/Group Containers/UBF8T346G9.Office"
        return office / "User Content.localized/Startup.localized/Excel/xlmodel.xlam"
    return Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART", "xlmodel.xlam")


def script_path() -> Path:
    """On macOS, the AppleScript through which xlwings leaves Excel's sandbox."""
    return Path.home() / f"Library/Application Scripts/com.microsoft.Excel/xlwings-{version('xlwings')}.applescript"


def install() -> Path:
    """Returns where the add-in now is."""
    wanted = {addin_path(): build(sys.executable)}
    if platform.system() == "Darwin":
        wanted[script_path()] = files("xlwings").joinpath(script_path().name).read_bytes()
    for path, content in wanted.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"The folder could not be made ({error.strerror})."
            raise refusal(str(path.parent), message, "Allow the terminal access to it, and try again.") from error
        save(path, content, replace=True)
    return addin_path()


def remove() -> bool:
    """Returns whether there was an add-in. xlwings' script stays, as other add-ins may use it."""
    path = addin_path()
    try:
        path.unlink()
    except FileNotFoundError:
        return False
    except OSError as error:
        message = f"The add-in could not be removed ({error.strerror})."
        raise refusal(str(path), message, "Close Excel and try again.") from error
    return True
