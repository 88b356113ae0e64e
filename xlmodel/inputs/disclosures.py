"""A table of filings as one entry for each period, oldest first."""

from dataclasses import dataclass

from xlmodel.inputs import limits
from xlmodel.inputs.cells import quoted
from xlmodel.inputs.filing_settings import year_end_of
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.labels import meaning_of
from xlmodel.inputs.layout import Table, find_table
from xlmodel.inputs.measures import Line, read_measures
from xlmodel.inputs.months import month_label, month_of
from xlmodel.inputs.periods import period_label
from xlmodel.inputs.problems import Findings, listing
from xlmodel.inputs.setting import Settings
from xlmodel.inputs.spans import spans_of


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
            findings.fault(
                grid.source,
                "No table of filings was found.",
                "Give a header with period and any of add, loss, end, revenue, churn_pct, then a row for each period, "
                "such as 2015Q1.",
            )
        return []
    lines = read_measures(table, settings, findings)
    spans = spans_of(table.periods, year_end, _sizes(lines))
    _note_calendar(table, spans, settings, findings)
    entries = []
    for row, (first, last) in enumerate(spans):
        figures = {measure: figure for measure, line in lines.items() if (figure := line.figures[row]) is not None}
        places = {measure: line.series.places[row] for measure, line in lines.items()}
        if not table.periods[row].estimate:
            entries.append(Entry(first, last, period_label(first, last, year_end), table.places[row], figures, places))
    if estimates := [text for text, period in zip(table.texts, table.periods, strict=True) if period.estimate]:
        findings.warnings.append(f"Left out {listing(estimates)}: estimates are not filings.")
    entries = _without_repeats(entries, findings)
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
    for period, text, (first, last) in zip(table.periods[::-1], table.texts[::-1], spans[::-1], strict=True):
        reading = f"{quoted(text)} is read as {month_label(first)} to {month_label(last)}"
        if period.fiscal and settings["fiscal_year_end"] is None:
            findings.warnings.append(f"{reading}. If the fiscal year does not end in December, set fiscal_year_end.")
            return
        opens = period.day is not None and last > month_of(period.day)
        if opens or (last > first and not period.months and not period.day and (last + 1 - year_end_of(settings)) % 3):
            findings.warnings.append(f"{reading}. If that is wrong, date each period by its last day.")
            return


def _without_repeats(entries: list[Entry], findings: Findings) -> list[Entry]:
    kept: dict[tuple[int, int], Entry] = {}
    for entry in entries:
        earlier = kept.setdefault((entry.first, entry.last), entry)
        if not earlier.figures:
            kept[entry.first, entry.last] = entry
        elif earlier is not entry and entry.figures:
            findings.fault(
                entry.place,
                f"{entry.label} is repeated: it is also at {earlier.place}.",
                "Keep one of the two. If one is a full year or a year to date, label it so: FY2015, 9M 2015.",
            )
    return sorted(kept.values(), key=lambda entry: (entry.last, -entry.first))
