"""Small workbooks for the tests, as openpyxl writes them and as Excel would have saved them."""

import io
import re
import zipfile

import openpyxl
from openpyxl.workbook.defined_name import DefinedName


def workbook(sheets, names=()):
    """`sheets` maps a title to its cells by address; `names` maps a name to its definition."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for address, value in cells.items():
            sheet[address] = value
    for name in names:
        book.defined_names[name] = DefinedName(name, attr_text=names[name])
    return book


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_parts(data, new):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (parts(data) | new).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def edited(data, part, old, new):
    assert old.encode() in parts(data)[part]
    return with_parts(data, {part: parts(data)[part].replace(old.encode(), new.encode())})


def with_cells(data, sheet_number, cells):
    """Replace cells that the sheet holds by raw XML, for what only Excel writes. Each starts `<c r="A1"`."""
    part = f"xl/worksheets/sheet{sheet_number}.xml"
    text = parts(data)[part].decode()
    for cell in cells:
        text, count = re.subn(f'<c r="{cell.split(chr(34))[1]}".*?</c>', cell, text)
        assert count == 1
    return with_parts(data, {part: text.encode()})


def shown(data, title):
    """A sheet's saved values, as another reader sees them."""
    return openpyxl.load_workbook(io.BytesIO(data), data_only=True)[title]
