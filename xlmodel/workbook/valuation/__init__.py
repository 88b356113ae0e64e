"""The sheets of a valuation workbook. Each module draws its sheet and gives the values of its blocks."""
