"""The stated limits on input. Past one, reading stops at once."""

FILE_BYTES = 100_000_000
UNPACKED_BYTES = 250_000_000
SETTINGS_BYTES = 1_000_000
COLUMNS = 2_000
# Filings and drivers are short tables. Records have a row for each customer.
TABLE_ROWS = 5_000
TABLE_CELLS = 500_000
RECORD_ROWS = 2_000_000
RECORD_CELLS = 20_000_000

HISTORY_YEARS = 50
DRIVER_YEARS = 200
COVARIATES = 12
COHORTS = 240
COHORT_AGES = 72
FIRST_YEAR, LAST_YEAR = 1900, 2199
