"""A table of filings as one entry for each period, oldest first."""

import re
from dataclasses import dataclass, replace

from xlmodel.inputs import limits
from xlmodel.inputs.cells import is_blank, quoted, text_of
from xlmodel.inputs.dates import MONTH_NUMBERS, MONTH_WORD
from xlmodel.inputs.filing_settings import year_end_of
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.labels import is_period_heading, meaning_of, words_of
from xlmodel.inputs.layout import Table, find_table
from xlmodel.inputs.measures import Line, read_measures
from xlmodel.inputs.months import MONTH_NAMES, month_label, month_of
from xlmodel.inputs.periods import is_period, period_label
from xlmodel.inputs.problems import Findings, listing
from xlmodel.inputs.setting import Settings
from xlmodel.inputs.spans import spans_of

_STATED_YEAR_END = re.compile(
    rf"(?:year|fye?)[- ]?(?:end(?:s|ed|ing)?)?(?: in| on| is|:)? (?:\d\d? )?{MONTH_WORD}(?! \d+,? \d{{4}})"
)


@dataclass(frozen=True)
class Entry:
    """What was disclosed for the months from `first` to `last`, by measure, and where each figure stands."""

    first: int
    last: int
    label: str
    place: str
    figures: dict[str, float]
    places: dict[str, str]

    @property
    def months(self) -> int:
        return self.last - self.first + 1

    def place_of(self, measure: str) -> str:
        return self.places.get(measure, self.place)


def read_entries(grid: Grid, settings: Settings, findings: Findings) -> list[Entry]:
    """No period is repeated, but a full year may still stand among its quarters."""
    year_end = year_end_of(settings)
    table = find_table(grid, lambda label: meaning_of(label) is not None, year_end, findings)
    if table is None or not table.series:
        if not findings.problems:
            findings.fault(*_nothing_to_read(grid))
        return []
    lines = read_measures(table, settings, findings)
    spans = spans_of(table.periods, year_end, _sizes(lines) or [None] * len(table.periods))
    _note_calendar(table, spans, settings, findings)
    entries = []
    for row, (first, last) in enumerate(spans):
        figures = {measure: figure for measure, line in lines.items() if (figure := line.figures[row]) is not None}
        places = {measure: line.series.places[row] for measure, line in lines.items()}
        if not table.periods[row].estimate:
            entries.append(Entry(first, last, period_label(first, last, year_end), table.places[row], figures, places))
    if estimates := [text for text, period in zip(table.texts, table.periods, strict=True) if period.estimate]:
        findings.warnings.append(f"Left out {listing(estimates)}: estimates are not filings.")
    entries = _without_repeats(entries, year_end, findings)
    filled = [entry for entry in entries if entry.figures]
    if not filled:
        return []
    first, last = min(entry.first for entry in filled), max(entry.last for entry in filled)
    if last - first >= 12 * limits.HISTORY_YEARS:
        findings.fault(
            filled[0].place,
            f"The filings run from {month_label(first)} to {month_label(last)}, past the limit of "
            f"{limits.HISTORY_YEARS} years.",
            "Check the years of the first and last periods, or leave out the oldest.",
        )
        return []
    return [entry for entry in entries if first <= entry.first and entry.last <= last]


def _nothing_to_read(grid: Grid) -> tuple[str, str, str]:
    """The place, message and remedy for a grid in which no table was found."""
    header, *body = grid.rows or [[]]
    if not (header and is_period_heading(words_of(header[0])) and any(meaning_of(text_of(cell)) for cell in header)):
        header_wanted = "Give a header with period and any of add, loss, end, revenue, churn_pct"
        return grid.source, "No table of filings was found.", f"{header_wanted}, then a row for each period."
    for row, (cell, *_) in enumerate(body, 1):
        if not is_blank(cell) and not is_period(text_of(cell)):
            return grid.place(row, 0), f"{quoted(cell)} is not a period.", "Write each as 2015Q1, 2015-03 or FY2015."
    return grid.place(1, 0), "There are no filings under the header.", "Give each period, such as 2015Q1, its figures."


def _sizes(lines: dict[str, Line]) -> list[float | None]:
    """For each row, the best-disclosed flow, per customer where it follows the count and that is always there."""
    flows = [lines[measure] for measure in ("revenue", "loss", "add") if measure in lines]
    if not flows:
        return []
    flow = max(flows, key=lambda line: len(line.known))
    sizes = flow.figures
    counts = lines["end"].figures if "end" in lines and flow is not lines.get("add") else [None] * len(sizes)
    if not all(count for size, count in zip(sizes, counts, strict=True) if size):
        return sizes
    return [size / count if size and count else None for size, count in zip(sizes, counts, strict=True)]


def _note_calendar(table: Table, spans: list[tuple[int, int]], settings: Settings, findings: Findings) -> None:
    """Says how the periods were placed, where another reading is possible."""
    year_end = _STATED_YEAR_END.search(
        " ".join(cell for row in table.grid.rows for cell in row[:3] if isinstance(cell, str)).lower()
    )
    undated = [
        place for period, place in zip(table.periods, table.places, strict=True) if period.months and not period.day
    ]
    if undated and year_end and settings["fiscal_year_end"] is None and MONTH_NUMBERS[year_end["month"]] != 12:
        findings.fault(
            undated[0],
            f'The table says "{year_end[0]}", so its periods may be fiscal or calendar ones.',
            f"Set fiscal_year_end = {MONTH_NAMES[MONTH_NUMBERS[year_end['month']] - 1]}, or december if the labels "
            "are calendar periods.",
        )
    days = sorted({period.day for period in table.periods if period.day})
    if len(days) > 2 and (days[-1] - days[-2]).days == 98:
        findings.warnings.append(
            "The last quarter has 14 weeks and is read as three months, so its revenue per customer is about 8% high."
        )
    names_month = all(day.day == 1 for day in days)
    for period, text, (first, last) in zip(table.periods[::-1], table.texts[::-1], spans[::-1], strict=True):
        reading = f"{quoted(text)} is read as {month_label(first)} to {month_label(last)}"
        if period.fiscal and settings["fiscal_year_end"] is None:
            findings.warnings.append(f"{reading}. If the fiscal year does not end in December, set fiscal_year_end.")
            return
        opens = period.day is not None and last > month_of(period.day)
        if opens or (last > first and not period.months and names_month and (last + 1 - year_end_of(settings)) % 3):
            findings.warnings.append(f"{reading}. If that is wrong, date each period by its last day.")
            return


def _without_repeats(entries: list[Entry], year_end: int, findings: Findings) -> list[Entry]:
    kept: dict[tuple[int, int], Entry] = {}
    for entry in entries:
        earlier = kept.setdefault((entry.first, entry.last), entry)
        if not earlier.figures:
            kept[entry.first, entry.last] = entry
        elif pair := _quarter_and_year(earlier, entry):
            quarter, year = pair
            year = replace(year, first=year.last - 11, label=period_label(year.last - 11, year.last, year_end))
            kept |= {(quarter.first, quarter.last): quarter, (year.first, year.last): year}
        elif earlier is not entry and entry.figures:
            findings.fault(
                entry.place,
                f"{entry.label} is repeated: it is also at {earlier.place}.",
                "Keep one of the two. If one is a full year or a year to date, label it so: FY2015, 9M 2015.",
            )
    return sorted(kept.values(), key=lambda entry: (entry.last, -entry.first))


def _quarter_and_year(one: Entry, other: Entry) -> tuple[Entry, Entry] | None:
    """A full year is often headed by the same date as its last quarter. It has the same count, and far larger flows."""
    flows = [name for name in ("revenue", "loss", "add") if one.figures.get(name) and other.figures.get(name)]
    if not flows or one.months != 3 or one.figures.get("end") != other.figures.get("end"):
        return None
    quarter, year = sorted((one, other), key=lambda entry: entry.figures[flows[0]])
    return (quarter, year) if 2 < year.figures[flows[0]] / quarter.figures[flows[0]] < 6 else None
