"""What a workbook file says of itself: its sheets, names, number formats and calendar."""

import math
from datetime import date, datetime, time, timedelta
from functools import cached_property

import numpy as np
from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format

from xlmodel.inputs.grid import Cell, CellError, Percent
from xlmodel.inputs.sheets import is_percent_format
from xlmodel.workbook.xlsx.package import MAIN, RELATIONSHIPS, Element, Package, zipped
from xlmodel.workbook.xlsx.references import Place
from xlmodel.workbook.xlsx.sheet import Sheet, Stored, text_of

# The elements that the schema puts before calcPr, last first.
_BEFORE_CALCULATION = ("definedNames", "externalReferences", "functionGroups", "sheets")


class Document:
    def __init__(self, data: bytes) -> None:
        self.package = package = Package(data)
        self.part = package.related("", "officeDocument")[0].part
        self.root = package.parse(self.part)
        self.from_1904 = any(p.get("date1904") in ("1", "true") for p in self.root.iterchildren(MAIN + "workbookPr"))
        # Excel counts 29 February 1900, so this holds from March 1900.
        self._day_zero = datetime(1904, 1, 1) if self.from_1904 else datetime(1899, 12, 30)

        strings = [text_of(item) for table in self._parsed("sharedStrings") for item in table.iterchildren(MAIN + "si")]
        parts = {link.id: link.part for link in package.related(self.part, "worksheet")}
        tabs = [(t.get("name", ""), t.get(f"{{{RELATIONSHIPS}}}id")) for t in self.root.iterfind(f"{MAIN}sheets/*")]
        # Chart sheets are tabs too, and count in the scope of a name, but hold no cells.
        self.sheets = {
            name.lower(): Sheet(name, parts[link], package.parse(parts[link]), strings, self.serial)
            for name, link in tabs
            if link in parts
        }
        # Definitions by (sheet, name), in lower case. The sheet of a name for the whole workbook is "".
        self.names: dict[tuple[str, str], str] = {}
        for name in self.root.iterfind(f"{MAIN}definedNames/*"):
            scope = tabs[int(name.attrib["localSheetId"])][0] if "localSheetId" in name.attrib else ""
            self.names[scope.lower(), name.get("name", "").lower()] = name.text or ""

    def definition(self, sheet: str, name: str) -> str | None:
        """What a name means in a formula on that sheet."""
        return self.names.get((sheet, name.lower()), self.names.get(("", name.lower())))

    def stored(self, place: Place) -> Stored:
        sheet = self.sheets[place[0]]
        return sheet.value(sheet.cells(place[1]).get(place[2]))

    def serial(self, day: date) -> float:
        moment = day.replace(tzinfo=None) if isinstance(day, datetime) else datetime.combine(day, time())
        return (moment - self._day_zero) / timedelta(days=1)

    def to_store(self, value: Cell) -> Stored:
        """NaN and empty text are blanks."""
        if isinstance(value, str):
            return str(value) or None
        if value is None or isinstance(value, CellError):
            return value
        if isinstance(value, bool | np.bool_):
            return bool(value)
        if isinstance(value, date):
            return self.serial(value)
        if math.isinf(value):
            return CellError("#NUM!")
        return None if math.isnan(value) else float(value)

    def shown(self, value: Stored, cell: Element | None) -> Cell:
        """The value as a date or a percentage, where the cell's format makes it one."""
        if cell is None or not isinstance(value, float):
            return value
        style = int(cell.get("s", 0))
        kind = self._format_kinds[style] if style < len(self._format_kinds) else ""
        if kind == "date" and 1 <= value < self.serial(date.max):
            moment = self._day_zero + timedelta(seconds=round(value * 86_400))
            return moment.date() if moment.time() == time() else moment
        return Percent(value) if kind == "percent" else value

    def recalculate_on_load(self) -> None:
        """Have Excel work out every formula for itself when it opens the file."""
        calculation = self.root.find(MAIN + "calcPr")
        if calculation is None:
            calculation = etree.Element(MAIN + "calcPr")
            next(e for tag in _BEFORE_CALCULATION for e in self.root.iterchildren(MAIN + tag)).addnext(calculation)
        if calculation.get("fullCalcOnLoad") not in ("1", "true"):
            calculation.set("fullCalcOnLoad", "1")
            self.package.replace(self.part, self.root)

    def to_bytes(self) -> bytes:
        for sheet in self.sheets.values():
            if sheet.changed:
                self.package.replace(sheet.part, sheet.root)
        return zipped(self.package.parts)

    def _parsed(self, kind: str) -> list[Element]:
        return [self.package.parse(link.part) for link in self.package.related(self.part, kind)]

    @cached_property
    def _format_kinds(self) -> list[str]:
        """`date`, `percent` or nothing, for each cell style."""
        kinds = []
        for styles in self._parsed("styles"):
            own = {int(f.attrib["numFmtId"]): f.get("formatCode", "") for f in styles.iterfind(f"{MAIN}numFmts/*")}
            codes = {**BUILTIN_FORMATS, **own}
            for style in styles.iterfind(f"{MAIN}cellXfs/{MAIN}xf"):
                code = codes.get(int(style.get("numFmtId", 0)), "")
                kinds.append("date" if is_date_format(code) else "percent" if is_percent_format(code) else "")
        return kinds
