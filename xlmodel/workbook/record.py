"""The Record sheet: a copy of the inputs that Python last used, so that a change to them shows without Python."""

from collections.abc import Collection, Iterable, Sequence

from xlmodel.inputs.grid import Grid, Rows
from xlmodel.inputs.problems import InputError, refusal
from xlmodel.workbook.book import Book
from xlmodel.workbook.cells import without_errors
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft
from xlmodel.workbook.style import NOTE, RED, Style

# What a user may insert before a block outgrows its copy. Only their own tables may gain or lose columns.
SPARE_ROWS, SPARE_COLUMNS = 20, 6


def changed(names: Iterable[str]) -> str:
    """A formula that is above zero if any of these blocks differs from its copy."""
    return "+".join(f"{name}_changed" for name in names)


def copy_of(name: str, rows: Rows) -> dict[str, Rows]:
    """The block that records these rows of an input block."""
    kept = without_errors(rows)
    while kept and all(cell is None for cell in kept[-1]):
        kept.pop()
    return {f"{name}_copy": kept}


def read_copy(book: Book, name: str) -> Grid:
    return book.read(f"{name}_copy")


def check_shape(book: Book, name: str, tables: Collection[str]) -> None:
    """Refuse a block that could never again match its copy."""
    grid = book.read(name)
    spare = len(read_copy(book, name).rows[0]) - len(grid.rows[0])
    if spare < 0 or (spare and name not in tables):
        raise refusal(
            grid.place(0, 0),
            "Too many columns have been inserted here." if spare < 0 else "Columns have been deleted here.",
            "Undo that. Keep your own workings to the right of the cream cells, or on a sheet of your own.",
        )


def reshaped(grid: Grid, command: str) -> InputError:
    """The error for a block whose rows or columns stand for fixed months or lines, and that has lost its shape."""
    return refusal(
        grid.place(0, 0),
        "Rows or columns have been inserted into this table, or deleted, so a refit would misplace its values.",
        f"Undo that, or move to a new workbook with: xlmodel {command} OLD.xlsx -o NEW.xlsx",
    )


def draw_record(draft: Draft, names: Sequence[str], tables: Collection[str] = ()) -> None:
    """For each input block, already drawn: its copy, and the cell `<name>_changed`. `tables` may change in width."""
    sheet = draft.sheet("Record", "The inputs as Python last read them. A refit rewrites this sheet.", "check")
    sheet.header(FIRST_ROW, 1, [Column("Input", width=26), Column("Differences", "whole", 12)])
    sheet.widths(*[16] * max(draft.areas[name].width for name in names), first=3)
    top, count = FIRST_ROW + len(names) + 2, Style("formula", "count")
    for position, name in enumerate(names, FIRST_ROW + 1):
        source = draft.areas[name]
        width = source.width + SPARE_COLUMNS * (name in tables)
        sheet.heading(top, f"Rows of {name}, and the differences in each", width + 2)
        copy = sheet.block(f"{name}_copy", sheet.area(top + 1, 3, source.height + SPARE_ROWS, width), [None])
        for number in range(copy.height):
            row, kept = copy.top + number, copy.row(number).local
            sheet.put(row, 1, number + 1, Style("note", align="left"))
            # Row by row, so that inserting a row does not break the test. &"" tells a blank from a zero.
            as_wide = f"C{row}:INDEX({kept},1,COLUMNS({name}))" if name in tables else kept
            differences = f'SUMPRODUCT(--(INDEX({name},A{row},0)&""<>{as_wide}&""))'
            sheet.formula(row, 2, f"IFERROR({differences},SUMPRODUCT(LEN({kept})))", count)
        # An error, or a row beyond the copy, shows in the amount of text.
        filled = f"(IFERROR(SUMPRODUCT(LEN({name})),0)<>SUMPRODUCT(LEN({name}_copy)))"
        sheet.put(position, 1, name, NOTE)
        total = sheet.formula(position, 2, f"SUM({sheet.area(copy.top, 2, copy.height).local})+{filled}", count)
        draft.name(f"{name}_changed", total)
        top = copy.bottom + 2
    sheet.colour_when(sheet.area(FIRST_ROW + 1, 2, top), f"N(B{FIRST_ROW + 1})>0", RED)
    sheet.print_only(sheet.area(1, 1, FIRST_ROW + len(names), 8))
