"""The Changes sheet: what the last refit changed, and one line for each refit."""

from dataclasses import astuple, replace
from datetime import date

from xlmodel.analysis.committee.changes import MEASURES, STEPS, Change, Step, Surprise, compare, differs, surprises
from xlmodel.finance.valuation import Valuation
from xlmodel.inputs.grid import Cell, Rows
from xlmodel.inputs.months import month_end, month_of
from xlmodel.workbook.book import Book
from xlmodel.workbook.committee.cells import number, or_word
from xlmodel.workbook.committee.earlier import earlier_position
from xlmodel.workbook.committee.waterfall import Bar, waterfall
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft, Sheet
from xlmodel.workbook.style import NOTE, Style
from xlmodel.workbook.valuation.checks import flag_if_stale

REFITS_KEPT = 100
BLOCKS = _NOTE, _BRIDGE, _SINCE, _SURPRISES, _LOG = (
    "change_note",
    "change_bridge",
    "change_since",
    "change_surprises",
    "refit_log",
)
_LOG_COLUMNS = (
    Column("Refit on"),
    Column("Last filing", "date"),
    *(Column(title, "price") for title in (*STEPS, "Share price")),
    Column("Note"),
)
_MEANINGS = (
    "Time passed: the earlier forecast and assumptions, seen from the new filing.",
    "Customers and ARPU: the new fit of each. Assumptions: all that you changed since the refit before.",
)


def refit_blocks(book: Book, valuation: Valuation) -> dict[str, Rows]:
    """To be called before anything is written. A refit that changes nothing leaves the sheet as it is."""
    old = earlier_position(book)
    if old is not None and not differs(old, valuation):
        return {}
    change, shown = compare(old, valuation), read_change(book)
    if (
        old is not None
        and change.since is None
        and shown
        and shown.since is not None
        and old.last == valuation.fit.last
    ):
        # Without a new filing the last one's comparison still stands, though a figure in it may have been corrected.
        kept = surprises([one.forecast for one in shown.surprises], valuation.fit, shown.since)
        change = replace(change, since=shown.since, surprises=kept)
    per_share = (step.per_share for step in change.bridge)
    line: list[Cell] = [
        date.today(),
        month_end(valuation.fit.last),
        *per_share,
        valuation.settings["price"],
        change.note,
    ]
    return {
        _NOTE: [[change.note]],
        _BRIDGE: [astuple(step)[1:] for step in change.bridge],
        _SINCE: [[None if change.since is None else month_end(change.since)]],
        _SURPRISES: [
            [or_word(one.forecast), or_word(one.reported, "not reported"), one.miss] for one in change.surprises
        ],
        _LOG: [*read_log(book), line][-len(book.read(_LOG).rows) :],
    }


def carried_over(book: Book) -> dict[str, Rows]:
    """The sheet's blocks, for a new workbook that takes the place of this one."""
    return {name: book.read(name).rows for name in BLOCKS[:-1]} | {_LOG: read_log(book)[-REFITS_KEPT:]}


def read_change(book: Book) -> Change | None:
    """What the sheet shows. None before the first refit."""
    note, since = (book.read(name).rows[0][0] for name in (_NOTE, _SINCE))
    if not note:
        return None
    bridge = [Step(label, *map(number, row[:3])) for label, row in zip(STEPS, book.read(_BRIDGE).rows, strict=False)]
    if not isinstance(since, date):
        return Change(bridge, None, [], str(note))
    rows = zip(MEASURES, book.read(_SURPRISES).rows, strict=False)
    return Change(bridge, month_of(since), [Surprise(label, *map(number, row[:3])) for label, row in rows], str(note))


def read_log(book: Book) -> Rows:
    return [row for row in book.read(_LOG).rows if any(cell is not None for cell in row)]


def draw(draft: Draft) -> None:
    sheet = draft.sheet(
        "Changes", "What the last refit changed. Add a quarter to Filings and refit to fill it.", "output"
    )
    flag_if_stale(sheet)
    sheet.widths(24, *[16] * 3, *[13] * (len(_LOG_COLUMNS) - 5), 60)
    bottom = _draw_last_refit(sheet)
    bridge = draft.areas[_BRIDGE]
    bars = [Bar(label, bridge.cell(position).local) for position, label in enumerate(STEPS[1:-1], 1)]
    box = sheet.area(FIRST_ROW + 2, 6, bottom - FIRST_ROW - 1, len(_LOG_COLUMNS) - 5)
    waterfall(sheet, box, "Change in value per share", [*bars, Bar("In all")], "General")

    title = f"Value per share at each refit that changed something. The latest {REFITS_KEPT} are kept."
    sheet.heading(bottom + 2, title, len(_LOG_COLUMNS))
    sheet.header(bottom + 3, 1, _LOG_COLUMNS)
    looks = [
        Style("fitted", "day", align="left"),
        *(Style("fitted", column.unit) for column in _LOG_COLUMNS[1:-1]),
        Style("fitted", wrap=True),
    ]
    log = sheet.block(_LOG, sheet.area(bottom + 4, 1, REFITS_KEPT, len(looks)), looks)
    sheet.print_only(sheet.area(1, 1, log.bottom, log.right))
    # A worksheet function cannot remember what came before, so these hold values in the live form too.
    for name in BLOCKS:
        del draft.written[name]


def _draw_last_refit(sheet: Sheet) -> int:
    """Returns its last row."""
    sheet.block(_NOTE, sheet.area(FIRST_ROW, 1), [Style("fitted")])
    sheet.worksheet.merge_cells(sheet.area(FIRST_ROW, 1, 1, len(_LOG_COLUMNS)).local)
    columns = Column("Per share", "price"), Column("Equity", "money"), Column("Operating assets", "money")
    sheet.header(FIRST_ROW + 2, 1, [Column("From the old value to the new"), *columns])
    area = sheet.block(
        _BRIDGE, sheet.area(FIRST_ROW + 3, 2, len(STEPS), 3), [Style("fitted", one.unit) for one in columns]
    )
    for row, label in enumerate(STEPS, area.top):
        sheet.put(row, 1, label, Style(total=row == area.bottom))
    for column, one in enumerate(columns, area.left):
        sheet.draft.style(sheet.worksheet.cell(area.bottom, column), Style("fitted", one.unit, total=True))
    for row, text in enumerate(_MEANINGS, area.bottom + 1):
        sheet.put(row, 1, text, NOTE)

    top = row + 2
    titles = (Column(title, "count") for title in ("Forecast", "Reported", "Above (below)"))
    sheet.header(top, 1, [Column("Reported against forecast"), *titles])
    sheet.put(top + 1, 1, "For the months after")
    sheet.block(_SINCE, sheet.area(top + 1, 2), [Style("fitted", "date")])
    looks = [Style("fitted", unit) for unit in MEASURES.values()]
    area = sheet.block(_SURPRISES, sheet.area(top + 2, 2, len(MEASURES), 3), looks, by_row=True)
    for row, label in enumerate(MEASURES, area.top):
        sheet.put(row, 1, label)
        sheet.draft.style(sheet.worksheet.cell(row, area.right), Style("fitted", "percent"))
    return area.bottom
