"""The ribbon's buttons. Each is declared once, here, and returns what the user is then told."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from xlmodel.api.books import template
from xlmodel.inputs.problems import InputError, refusal
from xlmodel.inputs.sources import read_bytes
from xlmodel.udfs.declaration import help_of
from xlmodel.udfs.excel_book import Excel, ExcelBook
from xlmodel.udfs.reference import message_workbook, reference_workbook
from xlmodel.udfs.self_test import self_test_workbook
from xlmodel.workbook.checks import kind_of
from xlmodel.workbook.evidence.filling import fill_backtest, fill_bootstrap
from xlmodel.workbook.freeze import freeze
from xlmodel.workbook.live import live_workbook
from xlmodel.workbook.tenure.refit import refit as refit_tenure
from xlmodel.workbook.valuation.refit import refit as refit_valuation
from xlmodel.workbook.xlsx.package import Package

# A message box cuts its text at about this many characters.
_LONGEST_MESSAGE = 1000


@dataclass(frozen=True)
class Button:
    """`icon` is one of Office's own, by its imageMso name."""

    id: str
    group: str
    label: str
    icon: str
    help: str
    run: Callable[[Excel], str]


BUTTONS: dict[str, Button] = {}


def _button(group: str, label: str, icon: str) -> Callable[[Callable[[Excel], str]], Button]:
    def declare(run: Callable[[Excel], str]) -> Button:
        BUTTONS[run.__name__] = Button(run.__name__, group, label, icon, help_of(run), run)
        return BUTTONS[run.__name__]

    return declare


def press(button: str, excel: Excel) -> None:
    excel.ask("progress", BUTTONS[button].label)
    try:
        message = BUTTONS[button].run(excel)
    except InputError as error:
        message = f"Nothing was changed.\n{error}"
    if len(message) > _LONGEST_MESSAGE:
        _open(excel, message_workbook(BUTTONS[button].label, message.splitlines()))
    else:
        excel.ask("tell", message.replace("\n", "\n\n"))


@_button("New", "New valuation", "FileNew")
def new_valuation(excel: Excel) -> str:
    """A blank valuation workbook. Type the filings and assumptions, then press Refit."""
    return _open(excel, template(example=False).to_bytes())


@_button("New", "New tenure model", "ContactPictureMenu")
def new_tenure(excel: Excel) -> str:
    """A blank tenure workbook. Paste your customer records, then press Refit."""
    return _open(excel, template(example=False, tenure=True).to_bytes())


@_button("Live", "New live valuation", "CalculateNow")
def new_live_valuation(excel: Excel) -> str:
    """A valuation workbook that refits by itself, through worksheet functions. It needs Excel for Windows."""
    return _open(excel, live_workbook(template(example=False)))


@_button("Live", "New live tenure model", "CalculateSheet")
def new_live_tenure(excel: Excel) -> str:
    """A tenure workbook that refits by itself, through worksheet functions. It needs Excel for Windows."""
    return _open(excel, live_workbook(template(example=False, tenure=True)))


@_button("Workbook", "Refit", "RefreshAll")
def refit(excel: Excel) -> str:
    """Fit the model to this workbook's inputs and update its values. Your formulas, sheets and formats stay."""
    book, kind = _ours(excel, "valuation", "tenure")
    excel.ask("progress", "fitting")
    if kind == "tenure":
        refit_tenure(book)
    overrides = refit_valuation(book)[1] if kind == "valuation" else []
    return "\n".join([f"Refitted. Master check: {book.read('master_check').rows[0][0]}.", *overrides])


@_button("Workbook", "Backtest", "ChartTrendline")
def backtest(excel: Excel) -> str:
    """Refit, then forecast from each past period and fill the Backtest sheet with how far each method missed."""
    result = fill_backtest(_ours(excel, "valuation")[0], partial(_counting, excel, "Backtest"))
    return "\n".join(["The Backtest sheet is filled.", result.description, *result.warnings])


@_button("Workbook", "Bootstrap", "ChartErrorBars")
def bootstrap(excel: Excel) -> str:
    """Refit, then resample the fit's errors to give an interval for the value from each set of estimates."""
    fill_bootstrap(_ours(excel, "valuation")[0], partial(_counting, excel, "Bootstrap"))
    return "The intervals are on the Ranges sheet."


@_button("Workbook", "Freeze for sharing", "FileSendAsAttachment")
def freeze_copy(excel: Excel) -> str:
    """Open a copy in which values stand in for every XM_ function, for readers without the add-in."""
    with _draft(excel) as copy:
        excel.ask("copy")
        frozen = freeze(read_bytes(copy), "This workbook")
    _open(excel, frozen)
    return "This copy needs no add-in. Save it under a name of its own; the original is as it was."


@_button("Support", "Help", "Help")
def show_help(excel: Excel) -> str:
    """List the buttons, and every worksheet function with its arguments."""
    return _open(excel, reference_workbook([(button.label, button.help) for button in BUTTONS.values()]))


@_button("Support", "Self-test", "AcceptInvitation")
def self_test(excel: Excel) -> str:
    """Call every worksheet function on a simulated company, and show whether each gives Python's answer."""
    return _open(excel, self_test_workbook())


def _ours(excel: Excel, *kinds: str) -> tuple[ExcelBook, str]:
    book = ExcelBook(excel)
    kind = kind_of(book)
    if kind is None or kind not in kinds:
        message = f"This is not an xlmodel {' or '.join(kinds)} workbook."
        raise refusal(book.name, message, "Start one from the xlmodel tab.")
    return book, kind


def _counting(excel: Excel, label: str, steps: Sequence[int]) -> Iterator[int]:
    """The steps, with each tenth of them shown in the status bar."""
    for done, step in enumerate(steps):
        if done % math.ceil(len(steps) / 10) == 0:
            excel.ask("progress", f"{label}, {done / len(steps):.0%}")
        yield step


def _open(excel: Excel, data: bytes) -> str:
    """As a new workbook that has not been saved yet. There is nothing more to tell."""
    # Excel refuses a workbook with macros under the other suffix.
    suffix = ".xlsm" if b"macroEnabled" in Package(data).parts["[Content_Types].xml"] else ".xlsx"
    with _draft(excel, suffix) as path:
        path.write_bytes(data)
        excel.ask("open", suffix)
    return ""


@contextmanager
def _draft(excel: Excel, suffix: str = ".xlsx") -> Iterator[Path]:
    """The one file through which Excel and Python pass whole workbooks."""
    path = Path(excel.ask("draft", suffix))
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)
