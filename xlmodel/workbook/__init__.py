"""Workbooks: one module per sheet, and the writing, reading and patching of files."""
