"""Subscriber records with start and end dates, counted into monthly cohorts."""

import re
from collections import defaultdict
from datetime import date, timedelta
from functools import cache

import numpy as np

from xlmodel.inputs.cells import is_blank, quoted, text_of
from xlmodel.inputs.cohorts import CohortTable
from xlmodel.inputs.dates import is_day_first
from xlmodel.inputs.grid import Cell, Grid
from xlmodel.inputs.labels import words_of
from xlmodel.inputs.limits import COHORTS
from xlmodel.inputs.months import month_end, month_label, month_of
from xlmodel.inputs.numbers import parse_number
from xlmodel.inputs.periods import parse_day
from xlmodel.inputs.problems import Findings, Unreadable, listing

_OF = r"(?:(?:subscription|customer|contract|service|date|of) )*"
_WHEN = r"(?: (?:date|dt|at|on|month))?"
_HEADINGS = {
    "start": rf"{_OF}(?:start(?:ed)?|sign(?:ed)? ?up|join(?:ed)?|activat(?:ion|ed)|acqui(?:sition|red)|created){_WHEN}",
    "end": rf"{_OF}(?:end(?:ed)?|cancel(?:l?ed|l?ation)?|churn(?:ed)?|(?:termin|deactiv)at(?:ion|ed)|left){_WHEN}",
    "count": r"count",
}
_STILL_ACTIVE = re.compile(r"(?:still )?active|current|present|ongoing|open|.*(?:9999|2999).*|2958465", re.IGNORECASE)
_MOST_PROBLEMS = 50


def record_columns(grid: Grid) -> tuple[int, dict[str, int]] | None:
    """The header's row and the columns of `start`, `end` and perhaps `count`, if the grid holds records."""
    for top, row in enumerate(grid.rows[:30]):
        # Of several that fit, one that says "date" comes last and wins: `churned` may be only a flag.
        headings = sorted(
            enumerate(map(words_of, row)), key=lambda item: (item[1] in ("start date", "end date"), "date" in item[1])
        )
        columns = {
            name: column for column, words in headings for name in _HEADINGS if re.fullmatch(_HEADINGS[name], words)
        }
        if {"start", "end"} <= columns.keys():
            return top, columns
    return None


def count_records(
    grid: Grid, top: int, columns: dict[str, int], as_of: date | None, last_filing: int, findings: Findings
) -> CohortTable | None:
    """A customer who leaves in the month of joining counts at age 0 and is lost at age 1, as in the model."""
    tally = _tally(grid, top, columns, findings)
    if findings.problems or not tally:
        return None
    days = {day for pair in tally for day in pair if day}
    if as_of is None:
        # End dates past both the last start and the last filing are taken to be scheduled, not seen.
        latest = min(max(days), max(max(start for start, _ in tally), month_end(max(last_filing, 12))))
        as_of = month_end(month_of(latest)) if all(day.day == 1 for day in days) else latest
        findings.warnings.append(f"The subscriber records are taken to run to {as_of}. If not, set as_of.")
    # A month counts once it is all but over.
    last = month_of(as_of + timedelta(4)) - 1
    first = max(month_of(min(days)), last - COHORTS + 1)
    size = max(last - first + 1, 0)
    lost = np.zeros((size, size + 1))
    for (start, end), count in tally.items():
        if first <= month_of(start) <= last:
            age = size if end is None else min(max(month_of(end) - month_of(start), 1), size)
            lost[month_of(start) - first, age] += count
    survivors = lost[:, ::-1].cumsum(axis=1)[:, ::-1][:, 1:]
    months, ages = np.arange(first, last + 1), np.arange(size)
    survivors[months[:, None] + ages > last] = np.nan
    return CohortTable(tuple(map(month_label, range(first, last + 1))), months, months, ages, survivors, True, False)


def _tally(grid: Grid, top: int, columns: dict[str, int], findings: Findings) -> dict[tuple[date, date | None], float]:
    """Customers by their start and end dates. Each distinct cell is parsed once."""
    starts, ends, counts = (
        [row[columns[name]] if columns[name] < len(row) else None for row in grid.rows[top + 1 :]]
        if name in columns
        else [1] * (len(grid.rows) - top - 1)
        for name in _HEADINGS
    )
    day_first = is_day_first([*starts, *ends])

    @cache
    def day(cell: Cell) -> date | None:
        return None if is_blank(cell) or _STILL_ACTIVE.fullmatch(text_of(cell)) else parse_day(cell, day_first)

    tally: dict[tuple[date, date | None], float] = defaultdict(float)
    unstarted = 0
    for row, cells in enumerate(zip(starts, ends, counts, strict=True), top + 1):
        if len(findings.problems) >= _MOST_PROBLEMS:
            findings.fault(grid.place(row, 0), "Reading stopped here.", "Mend the rows above, and try again.")
            break
        column = columns["start"]
        try:
            start, column = day(cells[0]), columns["end"]
            end, column = day(cells[1]), columns.get("count", 0)
            count = parse_number(cells[2])
        except Unreadable as fault:
            if cells[0] != grid.rows[top][columns["start"]]:
                findings.problems.append(fault.at(grid.place(row, column)))
            continue
        if start is None:
            unstarted += end is not None
        elif end is not None and end < start:
            findings.fault(
                grid.place(row, columns["end"]),
                f"This ends on {end}, before its start on {start}.",
                "Correct one of the dates.",
            )
        elif count is None or count < 0:
            findings.fault(
                grid.place(row, column), f"{quoted(cells[2])} is not a count.", "Give the number of customers."
            )
        else:
            tally[start, end] += count
    if unstarted:
        findings.warnings.append(f"Left out {unstarted:,} subscriber records that have an end date but no start date.")
    unread = [quoted(cell) for column, cell in enumerate(grid.rows[top]) if cell and column not in columns.values()]
    if unread:
        findings.warnings.append(f"Not read from the subscriber records: {listing(unread)}.")
    return tally
