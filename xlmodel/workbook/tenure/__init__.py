"""The tenure workbook: one module for each sheet, and its refit."""
