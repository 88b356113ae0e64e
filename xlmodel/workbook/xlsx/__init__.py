"""Workbooks as files: patched in place, recalculated without Excel, and saved safely."""

from xlmodel.workbook.xlsx.file_book import FileBook, finish
from xlmodel.workbook.xlsx.saving import save

__all__ = ["FileBook", "finish", "save"]
