"""The add-in's VBA in pyOpenVBA's interpreter and model of Excel. Only the class that starts Python is replaced."""

import re
from pathlib import Path

from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.interpreter._objects import VBAObject, method
from pyopenvba.interpreter._values import EMPTY, VBAArray, VBAErrorValue

from tests.udfs import windows
from xlmodel.udfs.addin.modules import modules

LINK = """
Public Python As Object
Public EnableCancelKey As Long
Public Date1904 As Boolean
Public ToolbarsOff As Boolean
Public Function XLPy()
    Set XLPy = Python
End Function
Public Sub RunPython(command)
    Python.Execute command
End Sub
Public Function Waits()
    Waits = True
End Function
Public Function DraftFolder()
    DraftFolder = Python.Folder()
End Function
Public Sub Tell(message)
    Python.Tell message
End Sub
"""
# Members that the model lacks. Its formulas cannot call VBA either, so tests call the functions from VBA.
GAPS = {
    r"[\w.]+\.(Date1904|EnableCancelKey)": r"XmLink.\1",
    r'Application.CommandBars\("Standard"\).Controls\(1\).Enabled': "(Not XmLink.ToolbarsOff)",
    r"Workbooks.Add": "Workbooks.Open",
    r"cell.Worksheet.Evaluate ": "XmLink.Python.Evaluate ",
}


def through_com(value):
    """A VBA value as pywin32 hands it to Python."""
    if isinstance(value, VBAArray):
        items = [through_com(item) for item in value.items]
        height = value.bounds[0][1] - value.bounds[0][0] + 1
        return tuple(items) if value.dimensions == 1 else tuple(tuple(items[row::height]) for row in range(height))
    if isinstance(value, VBAErrorValue):
        return (0x800A0000 | value.number) - (1 << 32)
    if isinstance(value, int) and not isinstance(value, bool):
        return int(value)
    return None if value is EMPTY else value


class Python(VBAObject):
    def __init__(self, application, folder):
        self.application, self.folder = application, folder
        self.messages, self.requests = [], []

    @method
    def CallUDF(self, module, function, arguments):
        reply = windows.com_server().CallUDF(module, function, through_com(arguments))
        return VBAArray([(0, len(reply) - 1)], items=list(reply))

    @method
    def Execute(self, command):
        windows.run_python(command, self.serve)

    @method
    def Evaluate(self, formula):
        """Of a formula whose arguments are names, numbers or text."""
        return self.application.evaluate(re.sub(r"(?<=[(,])([A-Za-z_][\w!:]*)(?=[,)])", r'Range("\1")', formula[1:]))

    @method
    def Folder(self):
        return f"{self.folder}/"

    @method
    def Tell(self, message):
        self.messages.append(message)

    def serve(self, verb, request):
        self.requests.append((verb, request))
        return self.application.run("XmServe", verb, request)


class Excel:
    def __init__(self, path):
        self.application = ExcelApplication.open(path)
        for file, source in (modules() | {"XlwingsLink.cls": LINK}).items():
            for pattern, replacement in GAPS.items():
                source = re.sub(pattern, replacement, source)
            if file != "ThisWorkbook.cls":
                self.application.add_module(
                    source, name=Path(file).stem, kind="class" if ".cls" in file else "standard"
                )
        self.python = Python(self.application, Path(path).parent)
        self.do("Set XmLink.Python = given", self.python)

    def do(self, statements, given=EMPTY):
        name = f"Step{len(self.application.interpreter.modules)}"
        self.application.add_module(f"Sub {name}Run(given)\n{statements}\nEnd Sub", name=name)
        self.application.run(name + "Run", given)

    def value(self, formula):
        return self.python.Evaluate("=" + formula)

    def press(self, button):
        """Returns the message that the user is shown."""
        self.python.messages.clear()
        self.do(f'XmButton.Run "{button}"')
        return "\n".join(self.python.messages)
