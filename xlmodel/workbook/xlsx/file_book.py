"""A workbook file as a `Book`."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain

from lxml import etree

from xlmodel.inputs import limits
from xlmodel.inputs.grid import UNCALCULATED, Cell, Grid, Rows, padded
from xlmodel.inputs.problems import InputError, refusal
from xlmodel.inputs.sheets import check_package
from xlmodel.workbook.xlsx.blocks import block_area, is_block, spare_value
from xlmodel.workbook.xlsx.charts import refresh_charts
from xlmodel.workbook.xlsx.document import Document
from xlmodel.workbook.xlsx.package import MAIN
from xlmodel.workbook.xlsx.recalculation import recalculate
from xlmodel.workbook.xlsx.references import LAST_ROW, Area, Place
from xlmodel.workbook.xlsx.sheet import Formula, Sheet

# The order in which Excel writes the properties of a font. openpyxl's fails Microsoft's validator.
_FONT_ORDER = (
    *("b", "i", "strike", "condense", "extend", "outline", "shadow", "u", "vertAlign"),
    *("sz", "color", "name", "family", "charset", "scheme"),
)


class FileBook:
    """Patches the cells that it is told to, and the saved results of formulas. All else stays as it is.

    A write leaves formulas alone, so shared and array formulas stay whole.
    """

    def __init__(self, data: bytes, name: str) -> None:
        check_package(data, name)
        self.name = name
        with self._refusing_damage():
            self.document = Document(data)
        if not self.document.sheets or self.document.root.tag != MAIN + "workbook":
            raise refusal(name, "This kind of workbook cannot be read.", "Save it as an Excel Workbook (.xlsx).")
        self._inputs: set[Formula] = set()
        # Block functions of a live workbook whose results were written in their place.
        self._answered: set[Formula] = set()
        self._without_result: list[Formula] | None = None
        self._written = False

    @property
    def calculated(self) -> bool:
        """False if the last recalculation left any formula without a result."""
        return not self._without_result

    def has(self, name: str) -> bool:
        return is_block(self.document.names, name)

    def read(self, name: str) -> Grid:
        sheet, area = self.locate(name)
        with self._refusing_damage():
            formulas = {sheet.formula_at[place] for place in area.places() if place in sheet.formula_at}
            if self._without_result is None and any(sheet.value(formula.cell) is None for formula in formulas):
                self._without_result = recalculate(self.document, set(), self._inputs, self._answered)
            self._inputs |= formulas
            columns = range(area.left, area.right + 1)
            rows = [[self._shown(sheet, row, column) for column in columns] for row in range(area.top, area.bottom + 1)]
        return Grid(sheet.name, rows, area.top, area.left, on_sheet=True)

    def formulas(self, name: str) -> list[list[str | None]]:
        sheet, area = self.locate(name)

        def written(row: int, column: int) -> str | None:
            formula = sheet.formula_at.get((sheet.key, row, column))
            return formula.pattern.relative if formula else None

        columns = range(area.left, area.right + 1)
        return [[written(row, column) for column in columns] for row in range(area.top, area.bottom + 1)]

    def write(self, blocks: Mapping[str, Rows]) -> None:
        located = [(*self.locate(name, blocks[name]), blocks[name]) for name in blocks]
        with self._refusing_damage():
            changed = {place for sheet, area, rows in located for place in self._fill(sheet, area, rows)}
            self._without_result = recalculate(self.document, changed, self._inputs, self._answered)
            refresh_charts(self.document)
        self.document.recalculate_on_load()
        self._written = True

    def to_bytes(self) -> bytes:
        return self.document.to_bytes()

    def locate(self, name: str, rows: Rows = ()) -> tuple[Sheet, Area]:
        """Where the block is. Raises InputError if it is gone, or too small for the rows."""
        area = block_area(self.name, self.document.names, name, rows)
        sheet = self.document.sheets.get(area.sheet)
        if sheet and area.bottom == LAST_ROW:
            area = area._replace(bottom=max(sheet.last_row, area.top + len(rows)))
        if sheet is None or area.height * area.width > limits.TABLE_CELLS:
            target = f"more than {limits.TABLE_CELLS:,} cells" if sheet else f"{area.sheet}, no sheet of this file"
            remedy = "Point it at its cells again in Formulas > Name Manager."
            raise refusal(self.name, f"The name {name} refers to {target}.", remedy)
        return sheet, area

    def _shown(self, sheet: Sheet, row: int, column: int) -> Cell:
        cell = sheet.cells(row).get(column)
        value = sheet.value(cell)
        if value is None and not self._written and (formula := sheet.formula_at.get((sheet.key, row, column))):
            # An input that could not be computed must not pass for a blank.
            return UNCALCULATED if sheet.value(formula.cell) is None else None
        return self.document.shown(value, cell)

    def _fill(self, sheet: Sheet, area: Area, rows: Rows) -> Iterator[Place]:
        """Yields each cell that it changes. In a live workbook, the rows are what the block's function would give."""
        first = sheet.formula_at.get(area[:3])
        spare = spare_value(first.text) if first and first.area == area else None
        if first and spare is not None:
            self._answered.add(first)
        for place, given in zip(area.places(), chain(*padded(rows, area.height, area.width)), strict=True):
            if place in sheet.formula_at and spare is None:
                continue
            _, row, column = place
            value = self.document.calendar.stored(given)
            value = spare if value is None else value
            old = sheet.value(sheet.cells(row).get(column))
            if old != value or type(old) is not type(value):
                sheet.set(sheet.cell(row, column), value, computed=spare is not None)
                yield place

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, LookupError, StopIteration, ValueError) as error:
            remedy = "Open it in Excel and save it again as an Excel Workbook (.xlsx)."
            raise refusal(self.name, "The file is damaged, or is not an .xlsx workbook.", remedy) from error


def finish(data: bytes) -> bytes:
    """Make a file fresh from openpyxl fit to hand over: with every formula's result, and valid."""
    document = Document(data)
    package = document.package
    for link in package.related(document.part, "styles"):
        styles = package.parse(link.part)
        for font in styles.iter(MAIN + "font"):
            font[:] = sorted(font, key=lambda child: _FONT_ORDER.index(etree.QName(child).localname))
        package.replace(link.part, styles)
    recalculate(document, set(), set(), set())
    document.recalculate_on_load()
    return document.to_bytes()
