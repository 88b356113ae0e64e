"""The two forms of one layout. In the live form, worksheet functions fill the blocks that otherwise hold values."""

import re
from collections.abc import Mapping

from lxml import etree

from xlmodel.inputs.grid import CellError
from xlmodel.inputs.problems import InputError, Problem
from xlmodel.workbook.xlsx import FileBook
from xlmodel.workbook.xlsx.document import Document
from xlmodel.workbook.xlsx.package import MAIN, RELATIONSHIPS
from xlmodel.workbook.xlsx.references import TOKEN
from xlmodel.workbook.xlsx.sheet import FORMULA, Formula

_ADDIN_CALL = re.compile(r"(_xludf\.)?XM_\w+\(", re.IGNORECASE)


def make_live(data: bytes, formulas: Mapping[str, str]) -> bytes:
    """Enter each formula as an array over the block of that name. The block's values become its saved result."""
    book = FileBook(data, "The workbook")
    for name, formula in formulas.items():
        sheet, area = book.locate(name)
        for _, row, column in area.places():
            cell = sheet.cell(row, column)
            value = sheet.value(cell)
            # A function cannot return an empty cell.
            sheet.set(cell, "" if value is None else value, computed=True)
        entered = etree.Element(FORMULA, t="array", ref=area.address)
        entered.text = formula.removeprefix("=")
        sheet.cell(area.top, area.left).insert(0, entered)
    return book.to_bytes()


def live_formulas(book: FileBook) -> list[Formula]:
    """Those that call one of the add-in's functions."""
    return [
        formula
        for sheet in book.document.sheets.values()
        for formula in sheet.formulas
        if _ADDIN_CALL.search(formula.source) and any(_ADDIN_CALL.match(t[0]) for t in TOKEN.finditer(formula.source))
    ]


def freeze(data: bytes, name: str) -> bytes:
    """The standard form: each formula that needs the add-in is replaced by what it shows. All others stay.

    Raises InputError if one of them shows an error or nothing.
    """
    book = FileBook(data, name)
    document, problems = book.document, []
    for formula in live_formulas(book):
        sheet = document.sheets[formula.place[0]]
        cells = [sheet.cell(row, column) for _, row, column in formula.places()]
        values = [sheet.value(cell) for cell in cells]
        if values[0] is None or all(isinstance(value, CellError) for value in values):
            remedy = "Mend it first: XM_WHY on that cell gives the reason."
            problems.append(Problem(f"{sheet.name}!{formula.cell.get('r')}", "This has no result to keep.", remedy))
        for cell, value in zip(cells, values, strict=True):
            sheet.set(cell, document.calendar.stored(value), computed=False)
    if problems:
        raise InputError(problems)
    _unlink_addin(document)
    return book.to_bytes()


def _unlink_addin(document: Document) -> None:
    """Excel saves a link to the add-in, and would ask the reader where it is. Formulas count links by position,
    so only the last can go."""
    package = document.package
    links = {link.id: link for link in package.related(document.part, "externalLink")}
    for listed in document.root.findall(MAIN + "externalReferences"):
        link = links[listed[-1].get(f"{{{RELATIONSHIPS}}}id", "")]
        used = [item.get("name", "") for item in package.parse(link.part).iter(MAIN + "definedName")]
        if used and all(_ADDIN_CALL.match(function + "(") for function in used):
            package.remove(document.part, link)
            del listed[-1]
            if not len(listed):
                document.root.remove(listed)
            package.replace(document.part, document.root)
