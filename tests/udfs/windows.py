"""Stands in for pywin32, so that xlwings' own COM server class, `call_udf` and converters run on any system."""

import ctypes
import importlib
import sys
import types
from datetime import datetime
from functools import cache
from unittest import mock

import xlwings

_MODULES = "pythoncom pywintypes win32api win32con win32event win32gui win32process win32timezone win32com"
_SUBMODULES = "client client.dynamic server server.dispatcher server.policy server.util"


@cache
def com_server():
    """The object that the VBA knows as XLPy."""
    if sys.platform != "win32":
        _pretend()
    return importlib.import_module("xlwings.com_server").XLPython()


def _pretend():
    fakes = {name: mock.MagicMock(__file__=None) for name in _MODULES.split()}
    for name in _SUBMODULES.split():
        parent, _, child = f"win32com.{name}".rpartition(".")
        fakes[f"{parent}.{child}"] = getattr(fakes[parent], child)
    fakes["pywintypes"].TimeType = datetime
    fakes["win32com.server.util"].unwrap.side_effect = ValueError
    sys.modules.update(fakes)
    with (
        mock.patch.multiple(ctypes, create=True, oledll=mock.DEFAULT, windll=mock.DEFAULT, PyDLL=mock.DEFAULT),
        mock.patch("atexit.register"),
    ):
        engine = importlib.import_module("xlwings._xlwindows").engine
        udfs = importlib.import_module("xlwings.udfs")
    xlwings.engines.add(xlwings.Engine(impl=engine))
    xlwings.func, xlwings.arg, xlwings.ret = udfs.xlfunc, udfs.xlarg, udfs.xlret
    sys.modules.pop("xlmodel.udfs.server", None)


def run_python(command, serve):
    """What RunPython does on Windows. `serve` is the macro XmServe, in whatever plays Excel."""
    server = com_server()
    excel = types.SimpleNamespace(Hwnd=1, Run=lambda macro, *arguments: {"XmServe": serve}[macro](*arguments))
    caller = types.SimpleNamespace(Application=excel)
    with mock.patch("xlwings._xlwindows.BOOK_CALLER", caller):
        server.Exec(command, {})
