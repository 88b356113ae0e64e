"""The one clock: a month is the integer 12 × year + (calendar month − 1)."""

import calendar
from datetime import date

# Spelled out, since the standard library's names follow the machine's locale.
MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)


def month_of(day: date) -> int:
    return 12 * day.year + day.month - 1


def month_label(month: int) -> str:
    """Such as `2015-03`."""
    return f"{month // 12:04d}-{month % 12 + 1:02d}"


def month_end(month: int) -> date:
    year, number = int(month) // 12, int(month) % 12 + 1
    return date(year, number, calendar.monthrange(year, number)[1])
