"""xlwings' own VBA, which starts Python, made into a class that no workbook can steer.

As shipped, it takes the interpreter and the import path from the active workbook and its folder, pastes that
workbook's name into a command line, and lets any cell call RunPython.
"""

import re
import shlex
from importlib.metadata import version
from importlib.resources import files

from xlmodel.inputs.problems import refusal

_PROCEDURE = re.compile(r"^(?:Public |Private )?(Sub|Function) (\w+)\(.*?^End \1\n", re.MULTILINE | re.DOTALL)
_ENTRY_POINTS = ("RunPython", "XLPy", "CleanUp")
_CHANGES = (
    ("ActiveWorkbook", "ThisWorkbook"),
    # Without -P, Python imports from the current folder, which Excel sets to that of the last file opened.
    (" -B -c ", " -B -P -c "),
    # And this puts that folder back, even when it is given no path.
    ("xlwings.utils.prepare_sys_path(", "str("),
    # Windows, too, looks for a bare cmd.exe in the current folder first.
    ('"cmd.exe ', 'Environ("ComSpec") & " '),
    # The interpreter is given quoted for the shell, so that its path may hold spaces.
    ("ToPosixPath(PYTHON_MAC)", "PYTHON_MAC"),
    ("Private Sub CleanUp", "Public Sub CleanUp"),
    # A class may have no public constant or declaration.
    ("Public Const ", "Private Const "),
    ("  Declare ", "  Private Declare "),
)


def link_class(interpreter: str) -> str:
    """The source of the class XlwingsLink. It names xlwings' DLL by version, so it is made at install time."""
    source = files("xlwings").joinpath("xlwings_custom_addin.bas").read_text(encoding="utf-8")
    first = _PROCEDURE.search(source)
    declarations = source[: first.start() if first else 0].replace('Attribute VB_Name = "xlwings"\n', "")
    procedures = {match[2]: match[0] for match in _PROCEDURE.finditer(source) if match[2] != "GetConfig"}
    needed = list(_ENTRY_POINTS)
    for name in needed:
        code = re.sub(r'"[^"\n]*"|\'.*', "", procedures.get(name, ""))
        needed += [
            word for word in dict.fromkeys(re.findall(r"\w+", code)) if word in procedures and word not in needed
        ]
    source = declarations + "\n".join(procedures.get(name, "") for name in needed)
    for old, new in _CHANGES:
        if old not in source:
            message = "The add-in cannot be made safe with this version of xlwings."
            raise refusal(f"xlwings {version('xlwings')}", message, "Install xlmodel again to get the right one.")
        source = source.replace(old, new)
    own = files(__package__).joinpath("XlwingsLink.cls").read_text(encoding="utf-8")
    return source + "\n" + own.format(windows=literal(interpreter), mac=literal(shlex.quote(interpreter)))


def literal(text: str) -> str:
    """Text as a VBA expression in ASCII, since a module is stored in the code page of the machine that reads it."""
    units = memoryview(text.replace('"', '""').encode("utf-16-le")).cast("H")
    return '"' + "".join(chr(unit) if 32 <= unit < 127 else f'" & ChrW({unit}) & "' for unit in units) + '"'
