"""Settings as input cells: drawn from their declarations, and read back."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from openpyxl.worksheet.datavalidation import DataValidation

from xlmodel.inputs.grid import Cell, Grid, Rows
from xlmodel.inputs.months import month_end
from xlmodel.inputs.reference import allowed
from xlmodel.inputs.setting import Section, Setting, Settings
from xlmodel.inputs.settings import Given
from xlmodel.workbook.area import Area
from xlmodel.workbook.book import Book
from xlmodel.workbook.draft import FIRST_ROW, Column, Sheet
from xlmodel.workbook.style import NOTE, RED, Style

COLUMNS = (
    Column("Setting", width=42),
    Column("Name", width=23),
    Column("Value", "whole", 17),
    Column("Unit", width=20),
    Column("Status", width=14),
    Column("Source", width=24),
    Column("What it means", width=78),
    Column("Default", "whole", 15),
    Column("Lowest", "whole", 9),
    Column("Highest", "whole", 9),
    Column("In use", "whole", 10),
)
LABEL, KEY, VALUE, UNIT, STATUS, SOURCE, HELP, DEFAULT, LOW, HIGH, IN_USE = range(1, len(COLUMNS) + 1)
_HELP_CHARACTERS = 100
_NUMERIC = ("number", "whole", "rate")
# The sections in each of a workbook's two blocks: `assumptions`, which are live, and `fit_settings`.
BlockSections = Mapping[str, Sequence[Section]]


def formula_name(setting: Setting) -> str:
    """What formulas call a setting. Excel reads a blank as zero, so another default needs a cell that supplies it."""
    needs_default = setting.kind in _NUMERIC and setting.default and not setting.refits
    return f"{setting.key}_used" if needs_default else setting.key


def cell_value(setting: Setting, value: Any) -> Cell:
    if value is None:
        return None
    if setting.kind == "flag":
        return "yes" if value else "no"
    if setting.kind == "month" and isinstance(value, int):
        return month_end(value).replace(day=1)
    return value


def settings_blocks(blocks: BlockSections, settings: Settings) -> dict[str, Rows]:
    """The values of the blocks that `draw_settings` draws: name and value, with a blank row for each heading."""
    return {
        name: [[one.key, cell_value(one, settings[one.key])] if one else [None, None] for one in _by_row(sections)]
        for name, sections in blocks.items()
    }


def read_settings(book: Book, blocks: BlockSections) -> list[Given]:
    return [given for name, sections in blocks.items() for given in _read_block(book, name, sections)]


def read_sources(book: Book, blocks: BlockSections) -> dict[str, Rows]:
    """The user's notes of their sources, each beside its setting in a new workbook."""
    found: dict[str, Rows] = {}
    for name, sections in blocks.items():
        if not book.has(f"{name}_sources"):
            continue
        rows = zip(book.read(name).rows, book.read(f"{name}_sources").rows, strict=False)
        notes = {setting[0]: note[0] for setting, note in rows}
        found[f"{name}_sources"] = [[notes.get(one.key) if one else None] for one in _by_row(sections)]
    return found


def _by_row(sections: Sequence[Section]) -> list[Setting | None]:
    """None stands for a heading."""
    return [one for section in sections for one in (None, *section.settings)]


def _read_block(book: Book, name: str, sections: Sequence[Section]) -> list[Given]:
    """Rows that the user has added are passed over, and a setting that is newer than the workbook takes its default."""
    keys = [setting.key for section in sections for setting in section.settings]
    found = {given.key: given for given in settings_in(book.read(name), keys)}
    for key in keys:
        if key not in found and book.has(key):
            cell = book.read(key)
            found[key] = Given(key, cell.rows[0][0], cell.place(0, 0))
    return list(found.values())


def settings_in(grid: Grid, keys: Iterable[str]) -> list[Given]:
    """From rows of a name and, in the last column, its value."""
    known = set(keys)
    return [
        Given(row[0], row[-1], grid.place(position, len(row) - 1))
        for position, row in enumerate(grid.rows)
        if isinstance(row[0], str) and row[0] in known
    ]


def draw_settings(sheet: Sheet, blocks: BlockSections, needed: Mapping[str, str]) -> tuple[Area, Area]:
    """Returns the Status cells of the live settings and of the fit's, which are empty text while all is well.

    `needed` holds, for a setting that may not be blank, the formula that says when it is missing.
    """
    sheet.header(FIRST_ROW, 1, COLUMNS)
    sheet.freeze(FIRST_ROW + 1, 2)
    live = _draw_block(sheet, FIRST_ROW + 1, "assumptions", blocks["assumptions"], needed)
    heading = ["Settings of the fit: refit after a change", *[None] * (len(COLUMNS) - 1)]
    sheet.labels(live.bottom + 2, 1, heading, Style("header"))
    return live, _draw_block(sheet, live.bottom + 3, "fit_settings", blocks["fit_settings"], needed)


def _draw_block(sheet: Sheet, top: int, name: str, sections: Sequence[Section], needed: Mapping[str, str]) -> Area:
    """The block `name` has the keys and values, and `<name>_sources` the user's notes. A key names its value."""
    styles = [input_style(one) if one else Style("heading") for one in _by_row(sections)]
    values = sheet.block(name, sheet.area(top, KEY, len(styles), 2), styles, by_row=True)
    notes = [Style("input" if style.role == "input" else "heading", "text") for style in styles]
    sheet.block(f"{name}_sources", sheet.area(top, SOURCE, len(styles)), notes, by_row=True)
    row = top
    for section in sections:
        sheet.heading(row, section.title, len(COLUMNS))
        for below, setting in enumerate(section.settings, row + 1):
            _draw_setting(sheet, below, setting, needed.get(setting.key))
        row += len(section.settings) + 1
    statuses = sheet.area(top, STATUS, values.height)
    sheet.colour_when(statuses, f'{statuses.cell(0).local}<>""', RED)
    return statuses


def input_style(setting: Setting) -> Style:
    units = {"rate": "rate", "whole": "whole", "month": "date", "date": "day", "text": "text", "number": "typed"}
    return Style("input", units.get(setting.kind, "general"), align="right")


def validate(sheet: Sheet, area: Area, setting: Setting) -> None:
    """Have Excel refuse what the setting does not allow."""
    first, error = area.cell(0).local, f"Allowed: {allowed(setting)}."[:255]
    if setting.kind in ("choice", "flag"):
        words = setting.words or ("yes", "no")
        rule = DataValidation("list", f'"{",".join(words)}"', error=error)
    elif setting.kind in _NUMERIC:
        low, high = (None if bound is None else f"{bound:.15g}" for bound in (setting.low, setting.high))
        rule = DataValidation("custom", _allowed(setting, first, low, high), error=error)
    elif setting.kind in ("month", "date"):
        rule = DataValidation("date", "367", operator="greaterThan", error="Type a date, such as 2015-03-31.")
    else:
        return
    rule.allow_blank, rule.showErrorMessage, rule.errorTitle = True, True, setting.label[:32]
    rule.add(area.local)
    sheet.worksheet.add_data_validation(rule)


def _draw_setting(sheet: Sheet, row: int, setting: Setting, needed: str | None) -> None:
    key, value = setting.key, sheet.area(row, VALUE)
    sheet.draft.name(key, value)
    validate(sheet, value, setting)
    sheet.put(row, LABEL, setting.label)
    sheet.put(row, KEY, key, NOTE)
    sheet.put(row, UNIT, f" {setting.unit}", NOTE)
    sheet.put(row, HELP, setting.help, Style("note", wrap=True))
    sheet.height(row, 3 + 12 * max(math.ceil(len(setting.help) / _HELP_CHARACTERS), 1))

    shown = Style("note", "rate" if setting.kind == "rate" else "general", align="right")
    default = sheet.put(row, DEFAULT, cell_value(setting, setting.default), shown)
    faults = [f'IF({needed},"Needed","")'] if needed else []
    if setting.kind in _NUMERIC:
        low, high = (
            None if bound is None else sheet.put(row, column, bound, shown).local
            for column, bound in ((LOW, setting.low), (HIGH, setting.high))
        )
        faults.append(f'IF(OR({key}="",{_allowed(setting, key, low, high)}),"","Not allowed")')
    elif setting.kind == "date":
        faults.append(f'IF(OR({key}="",ISNUMBER({key})),"","Not a date")')
    if faults:
        sheet.formula(row, STATUS, f'IFERROR({"&".join(faults)},"Not allowed")', Style("formula", align="center"))
    if formula_name(setting) != key:
        in_use = sheet.formula(row, IN_USE, f"IF(ISNUMBER({key}),{key},{default.local})", Style("formula", shown.unit))
        sheet.draft.name(formula_name(setting), in_use)


def _allowed(setting: Setting, cell: str, low: str | None, high: str | None) -> str:
    tests = [f"ISNUMBER({cell})", *(f"{cell}{sign}{bound}" for sign, bound in ((">=", low), ("<=", high)) if bound)]
    if setting.kind == "whole":
        tests.append(f"{cell}=INT({cell})")
    number = f"AND({','.join(tests)})"
    return (
        "OR({})".format(",".join([number, *(f'{cell}="{word}"' for word in setting.words)]))
        if setting.words
        else number
    )
