"""The add-in's VBA project: the modules beside this file, and those written from the function declarations."""

import sys
from importlib.metadata import version
from importlib.resources import files

from xlmodel.udfs.addin.link import link_class, literal
from xlmodel.udfs.declaration import Function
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
    """The help that the Insert Function dialog shows. macOS has no such thing, and must not stop at it."""
    lines = ["Option Explicit", "Option Private Module", "", "Public Sub XmDescribe()", "    On Error Resume Next"]
    for function in (*FUNCTIONS.values(), WHY):
        arguments = ", _\n        ".join(literal(argument.help) for argument in function.arguments)
        lines += [
            f'    Application.MacroOptions Macro:="{function.name}", Category:="xlmodel", _',
            f"        Description:={literal(function.help)}, ArgumentDescriptions:=Array( _\n        {arguments})",
        ]
    return "\n".join([*lines, "End Sub\n"])
