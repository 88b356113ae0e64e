"""Python's share of the add-in's work, through xlwings' call path. Excel's own share cannot be measured without it."""

import csv
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.routes import RECORD_SETTINGS, Row
from benchmarks.timing import Timing, timed
from tests.udfs import calls, libreoffice, windows
from xlmodel.inputs.grid import Rows
from xlmodel.udfs.excel_book import Excel
from xlmodel.workbook.live import VALUATION
from xlmodel.workbook.xlsx import FileBook

_PRESS = "import xlmodel.udfs.server; xlmodel.udfs.server.press('refit')"
_WACCS = 0.081, 0.082, 0.083, 0.084, 0.085
_DRAWS = 100


def input_blocks(path: Path) -> list[Rows]:
    book = FileBook(path.read_bytes(), path.name)
    return [book.read(name).rows for name in VALUATION.inputs]


def company_functions(inputs: Sequence[Rows], start: str | None) -> Iterator[Row]:
    blocks = dict(zip(VALUATION.inputs, inputs, strict=True))
    settings = [*blocks["assumptions"], *blocks["fit_settings"]]

    def request(name: str, changes: str = "", **own: object) -> object:
        return calls.request(name, blocks["filings"], blocks["drivers"], settings, changes=changes, **own)

    def block(wacc: float) -> object:
        typed = [[row[0], wacc, *row[2:]] if row[0] == "wacc" else row for row in blocks["assumptions"]]
        return calls.request("XM_BLOCK", "tornado", 100, 20, False, **blocks | {"assumptions": typed})

    yield Row("XM_VALUE, first call", _sent([request("XM_VALUE")]))
    yield Row("XM_VALUE, cached", _sent([request("XM_VALUE")] * 200))
    yield Row("XM_VALUE, changed WACC", _sent([request("XM_VALUE", f"wacc={wacc}") for wacc in _WACCS]))
    yield Row("XM_VALUE, a new fit", _sent([request("XM_VALUE", "seasonality=no")]))
    yield Row("XM_RANGES, first call", _sent([request("XM_RANGES")]))
    yield Row("live workbook, first call", _sent([block(0.09)]))
    yield Row("live workbook, cached block", _sent([block(0.09)] * 50))
    yield Row("live workbook, changed WACC", _sent([block(wacc + 0.01) for wacc in _WACCS]))
    yield Row(
        "XM_BACKTEST, first call", _sent([request("XM_BACKTEST", first_origin=start)]), f"from {start}" if start else ""
    )
    yield Row("XM_BOOTSTRAP, first call", _sent([request("XM_BOOTSTRAP", draws=_DRAWS)]), f"{_DRAWS} draws a process")


def record_functions(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8") as file:
        rows = [[cell or None for cell in row] for row in csv.reader(file)]
    request = partial(calls.request, "XM_DEV", rows, list(map(list, RECORD_SETTINGS.items())))
    yield Row("XM_DEV, first call", _sent([request()]))
    yield Row("XM_DEV, cached", _sent([request()] * 20))
    yield Row("XM_DEV, changed discount rate", _sent([request(changes=f"discount_rate={rate}") for rate in _WACCS[:3]]))


def recorded_refit(path: Path) -> list[str]:
    """Excel's reply to each of Python's calls, from one press of the button in LibreOffice, through the real VBA."""
    replies = []
    ask = Excel.ask

    def recording(excel: Excel, verb: str, request: str = "") -> str:
        replies.append("+" + ask(excel, verb, request))
        return replies[-1][1:]

    with mock.patch.object(Excel, "ask", recording), tempfile.TemporaryDirectory() as folder:
        _, messages = libreoffice.run("soffice", path.read_bytes(), Path(folder), 'XmButton.Run "refit"')
    if not messages[0].startswith("Refitted"):
        raise RuntimeError(messages)
    return replies


def refit_button(replies: Sequence[str]) -> Iterator[Row]:
    def press() -> None:
        waiting = iter(replies)
        windows.run_python(_PRESS, lambda verb, request: next(waiting))

    yield Row("Refit, first press", timed(press)[1])
    yield Row("Refit", timed(press, 3)[1], f"{len(replies)} calls into Excel")


def _sent(requests: Sequence[object]) -> Timing:
    waiting = iter(requests)

    def send() -> None:
        if reason := calls.send(next(waiting))[0]:
            raise RuntimeError(reason)

    return timed(send, len(requests))[1]
