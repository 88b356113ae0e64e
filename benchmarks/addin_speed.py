"""Python's share of the add-in's work, in a warm process: worksheet functions, and the Refit button.

Excel's own share cannot be measured without Excel. The button is pressed once in LibreOffice, through the real VBA,
and those answers are then replayed.
"""

import argparse
import tempfile
from itertools import count
from pathlib import Path
from unittest import mock

import xlmodel
from benchmarks.fit_speed import timed
from tests.udfs import calls, libreoffice, windows
from xlmodel.udfs.excel_book import Excel
from xlmodel.workbook.xlsx import FileBook

_PRESS = "import xlmodel.udfs.server; xlmodel.udfs.server.press('refit')"


def workbook(data: Path | None, path: Path) -> bytes:
    """DISH, or the simulated example."""
    if data:
        filings, drivers, assumptions = (
            data / "dish" / name for name in ("filings.csv", "drivers.csv", "assumptions.toml")
        )
        xlmodel.value(filings, drivers, assumptions=assumptions).to_excel(path)
    else:
        xlmodel.new(path, example=True)
    return path.read_bytes()


def function_times(book: FileBook) -> dict[str, float]:
    filings, drivers, assumptions, of_fit = (
        book.read(name).rows for name in ("filings", "drivers", "assumptions", "fit_settings")
    )

    def request(name: str, changes: str = "") -> object:
        return calls.request(name, filings, drivers, [*assumptions, *of_fit], changes=changes)

    def seconds(requests: list[object]) -> float:
        replies = iter(requests)
        reply, taken = timed(lambda: calls.send(next(replies)), len(requests))
        assert reply[0] == "", reply[0]
        return taken

    seconds([request("XM_VALUE"), request("XM_FCF")])
    return {
        "XM_VALUE, with a new fit": seconds([request("XM_VALUE", f"market_growth=0.0{n}") for n in range(15, 20)]),
        "XM_VALUE, another WACC": seconds([request("XM_VALUE", f"wacc=0.08{n}") for n in range(20)]),
        "XM_VALUE, cached": seconds([request("XM_VALUE")] * 200),
        "XM_FCF, cached": seconds([request("XM_FCF")] * 200),
    }


def recorded_refit(data: bytes, folder: Path) -> list[str]:
    """Excel's reply to each of Python's calls."""
    replies = []
    ask = Excel.ask

    def recording(excel: Excel, verb: str, request: str = "") -> str:
        replies.append("+" + ask(excel, verb, request))
        return replies[-1][1:]

    with mock.patch.object(Excel, "ask", recording):
        _, messages = libreoffice.run("soffice", data, folder, 'XmButton.Run "refit"')
    assert messages[0].startswith("Refitted"), messages
    return replies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="with a folder dish; without it the firm is simulated")
    with tempfile.TemporaryDirectory() as folder:
        data = workbook(parser.parse_args().data, Path(folder, "company.xlsx"))
        times = function_times(FileBook(data, "company.xlsx"))
        replies = recorded_refit(data, Path(folder))

    def refit() -> None:
        turn = count()
        windows.run_python(_PRESS, lambda verb, request: replies[next(turn)])

    times["Refit button"] = timed(refit, 5)[1]
    for label, seconds in times.items():
        print(f"{label:<34}{1000 * seconds:>9.1f} ms")
    print(f"{'Calls into Excel for a refit':<34}{len(replies):>9}")


if __name__ == "__main__":
    main()
