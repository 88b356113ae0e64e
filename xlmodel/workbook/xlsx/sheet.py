"""One worksheet's XML: finding, reading and setting cells, and leaving all else in it as it was."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import cast

from lxml import etree

from xlmodel.inputs.grid import CellError, column_letters
from xlmodel.workbook.xlsx.package import MAIN, MAIN_NAMESPACE, Element
from xlmodel.workbook.xlsx.references import Area, Place, area_of, row_and_column, shifted
from xlmodel.workbook.xlsx.stored import Calendar, Stored

ROW, CELL, FORMULA, VALUE, INLINE, TEXT, RUN = (MAIN + tag for tag in ("row", "c", "f", "v", "is", "t", "r"))
# ECMA-376 part 1, 22.9.2.19: a character that XML cannot hold is written as _xHHHH_.
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# Excel marks the cells of a volatile spill with the first. LibreOffice saves those constants as the others.
_NOT_FORMULAS = frozenset(("", "TRUE()", "FALSE()", "#N/A", "#NUM!"))


@dataclass(slots=True, eq=False)
class Formula:
    """A cell's formula. Those that Excel saves as one shared formula all have its `source`, written at `origin`."""

    place: Place
    cell: Element
    source: str
    origin: Place
    kind: str = "normal"
    # All the cells that an array formula or a Data Table fills.
    area: Area | None = None

    @property
    def text(self) -> str:
        if self.origin == self.place:
            return self.source
        return shifted(self.source, self.place[1] - self.origin[1], self.place[2] - self.origin[2])

    def places(self) -> list[Place]:
        return list(self.area.places()) if self.area else [self.place]


def text_of(item: Element) -> str:
    """A shared or inline string, with its runs joined and its phonetic hints left out."""
    return _unescaped("".join(holder.findtext(TEXT) or "" for holder in (item, *item.iterchildren(RUN))))


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text)


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


class Sheet:
    def __init__(self, name: str, part: str, root: Element, strings: Sequence[str], calendar: Calendar) -> None:
        self.name, self.key, self.part, self.root = name, name.lower(), part, root
        self.changed = self.lost_formula = False
        self.data = next(root.iterchildren(MAIN + "sheetData"))
        self._strings = strings
        if self.select("m:row[not(@r)] | m:row/m:c[not(@r) or @t='d']"):
            self._regularise(calendar)
        self._rows = {int(row.attrib["r"]): row for row in self.data.iterchildren(ROW)}
        self._cells: dict[int, dict[int, Element]] = {}

    @property
    def last_row(self) -> int:
        return max(self._rows, default=0)

    def select(self, path: str) -> list[Element]:
        """Rows or cells by XPath, in which `m:` is the spreadsheet namespace."""
        return cast(list[Element], self.data.xpath(path, namespaces={"m": MAIN_NAMESPACE}))

    def cells(self, row: int) -> dict[int, Element]:
        """The cells of a row that the file holds, by column."""
        if row not in self._cells:
            held = self._rows[row].iterchildren(CELL) if row in self._rows else ()
            self._cells[row] = {row_and_column(cell.get("r", ""))[1]: cell for cell in held}
        return self._cells[row]

    @cached_property
    def formulas(self) -> list[Formula]:
        found = []
        leaders: dict[str | None, Formula] = {}
        followers = []
        for element in self.data.iter(FORMULA):
            cell = element.getparent()
            assert cell is not None
            place = (self.key, *row_and_column(cell.get("r", "")))
            formula = Formula(place, cell, element.text or "", place)
            kind = element.get("t")
            if kind == "shared" and formula.source:
                leaders[element.get("si")] = formula
            elif kind == "shared":
                followers.append((formula, element.get("si")))
            elif kind in ("array", "dataTable"):
                formula.kind, formula.area = kind, area_of(self.key, element.get("ref") or cell.get("r", ""))
            elif formula.source in _NOT_FORMULAS:
                continue
            found.append(formula)
        for formula, group in followers:
            if group in leaders:
                formula.source, formula.origin = leaders[group].source, leaders[group].place
        return found

    @cached_property
    def formula_at(self) -> dict[Place, Formula]:
        """The formula that fills each cell."""
        return {place: formula for formula in self.formulas for place in formula.places()}

    def value(self, cell: Element | None) -> Stored:
        """The constant, or the formula's saved result. None is a blank, or a formula without one."""
        if cell is None:
            return None
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(text_of(item) for item in cell.iterchildren(INLINE))
        holder = next(cell.iterchildren(VALUE), None)
        if holder is None:
            return None
        text = holder.text or ""
        if kind == "str":
            return _unescaped(text)
        if not text:
            return None
        match kind:
            case "s":
                return self._strings[int(text)]
            case "b":
                return text in ("1", "true")
            case "e":
                return CellError(text)
        return float(text)

    def set(self, cell: Element, value: Stored, *, computed: bool) -> None:
        """Store a constant, or else a formula's result."""
        self.changed = True
        if not computed and len(cell) and cell[0].tag == FORMULA:
            self.lost_formula = True
            del cell[0]
            cell.attrib.pop("cm", "")  # It marks a formula that spills.
        if cell.get("t") is not None:
            del cell.attrib["t"]
            cell.attrib.pop("vm", "")  # It points to details of the old value.
            etree.strip_elements(cell, INLINE)
        holder = next(cell.iterchildren(VALUE), None)
        if value is None or (isinstance(value, str) and not computed):
            if holder is not None:
                cell.remove(holder)
            if value is not None:
                cell.set("t", "inlineStr")
                text = etree.SubElement(etree.SubElement(cell, INLINE), TEXT)
                text.text = _escaped(value)
                text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            return
        if holder is None:
            holder = etree.SubElement(cell, VALUE)
        if isinstance(value, float):
            holder.text = repr(value)
        elif isinstance(value, bool):
            cell.set("t", "b")
            holder.text = str(int(value))
        else:
            cell.set("t", "e" if isinstance(value, CellError) else "str")
            holder.text = value.code if isinstance(value, CellError) else _escaped(value)

    def cell(self, row: int, column: int) -> Element:
        """The cell, made in the style of its row or column if the file does not hold it."""
        cells = self.cells(row)
        if column not in cells:
            if row not in self._rows:
                _insert(self.data, self._rows, row, etree.Element(ROW, r=str(row)))
            cell = etree.Element(CELL, r=f"{column_letters(column)}{row}")
            if style := self._inherited_style(row, column):
                cell.set("s", style)
            self._rows[row].attrib.pop("spans", "")
            _insert(self._rows[row], cells, column, cell)
            # Some readers stop at the stated extent of a sheet, and measure it where none is stated.
            for extent in self.root.findall(MAIN + "dimension"):
                area = area_of(self.key, extent.get("ref", "A1"))
                if not (area.top <= row <= area.bottom and area.left <= column <= area.right):
                    self.root.remove(extent)
        return cells[column]

    def _inherited_style(self, row: int, column: int) -> str | None:
        if self._rows[row].get("customFormat") in ("1", "true"):
            return self._rows[row].get("s")
        spans = self.root.iterfind(f"{MAIN}cols/{MAIN}col")
        return next((s.get("style") for s in spans if int(s.attrib["min"]) <= column <= int(s.attrib["max"])), None)

    def _regularise(self, calendar: Calendar) -> None:
        """Some libraries write dates as ISO text, or leave out the address of a row or cell that follows another."""
        number = 0
        for row in self.data.iterchildren(ROW):
            number, column = int(row.get("r", number + 1)), 0
            row.set("r", str(number))
            for cell in row.iterchildren(CELL):
                column = row_and_column(cell.get("r", ""))[1] or column + 1
                cell.set("r", f"{column_letters(column)}{number}")
                if cell.get("t") == "d":
                    day = cell.findtext(VALUE)
                    self.set(cell, calendar.serial(datetime.fromisoformat(day)) if day else None, computed=False)


def _insert(parent: Element, children: dict[int, Element], number: int, child: Element) -> None:
    """Excel refuses rows and cells that are out of order."""
    before = number - 1 if number - 1 in children else max((n for n in children if n < number), default=None)
    if before is None:
        parent.insert(0, child)
    else:
        children[before].addnext(child)
    children[number] = child
