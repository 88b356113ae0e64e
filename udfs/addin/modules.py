"""The add-in's VBA project: the modules beside this file, and those written from the function declarations."""

import sys
from importlib.metadata import version
from importlib.resources import files

from xlmodel.udfs.addin.link import link_class, literal
from xlmodel.udfs.declaration import Declared, Function
from xlmodel.udfs.functions import FUNCTIONS, WHY

_WRITTEN_BY_HAND = ("Buttons.bas", "ButtonPress.cls", "CellCodec.cls", "FormulaCall.cls", "ThisWorkbook.cls")


def modules(interpreter: str = sys.executable) -> dict[str, str]:
    """Source by file name: `.bas` is a standard module, `.cls` a class."""
    return {
        **{name: files(__package__).joinpath(name).read_text(encoding="utf-8") for name in _WRITTEN_BY_HAND},
        "XlwingsLink.cls": link_class(interpreter),
        "Functions.bas": _functions(),
        "Descriptions.bas": _descriptions(),
    }


def _functions() -> str:
    header = f"' Written by xlmodel {version('xlmodel')}.\nOption Explicit\n"
    why = (
        f"Public Function {WHY.name}(ByVal cell As Range) As String\n    {WHY.name} = XmCall.Why(cell)\nEnd Function\n"
    )
    return "\n".join([header, *map(_wrapper, FUNCTIONS.values()), why])


def _wrapper(function: Function) -> str:
    declared = ", ".join(f"{'Optional ' * a.optional}{a.name} As Variant" for a in function.arguments)
    packed = ", ".join(f"XmCodec.Packed({argument.name})" for argument in function.arguments)
    return (
        f"Public Function {function.name}({declared}) As Variant\n"
        f'    {function.name} = XmCall.Result("{function.name}", Array({packed}))\n'
        "End Function\n"
    )


def _descriptions() -> str:
    """The help that the Insert Function dialog shows. VBA limits a procedure's size, so each function has its own."""
    declared = (*FUNCTIONS.values(), WHY)
    calls = "".join(f"    Describe{function.name}\n" for function in declared)
    # macOS takes no help text, and must not stop at it.
    main = f"Public Sub XmDescribe()\n    On Error Resume Next\n{calls}End Sub\n"
    return "\n".join(["Option Explicit\nOption Private Module\n", main, *map(_description, declared)])


def _description(function: Declared) -> str:
    arguments = ", _\n        ".join(literal(argument.help) for argument in function.arguments)
    return (
        f"Private Sub Describe{function.name}()\n"
        f"""    Application.MacroOptions Macro:="'" & ThisWorkbook.Name & "'!{function.name}", _\n"""
        '        Category:="xlmodel", _\n'
        f"        Description:={literal(function.help)}, ArgumentDescriptions:=Array( _\n        {arguments})\n"
        "End Sub\n"
    )
