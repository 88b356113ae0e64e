"""Find the table in a grid: its labels and its periods, down or across, among titles, notes and empty rows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from xlmodel.inputs.axis import Stamp, period_columns, read_stamps
from xlmodel.inputs.cells import is_blank, quoted, text_of
from xlmodel.inputs.grid import UNCALCULATED, Cell, Grid
from xlmodel.inputs.labels import has, is_note, is_period_heading, power_of, words_of
from xlmodel.inputs.numbers import decimal_mark, is_number, parse_number
from xlmodel.inputs.periods import Period
from xlmodel.inputs.problems import Findings, Unreadable, listing, refusal
from xlmodel.inputs.views import View, pivoted, views_of

_SUMMARY = r"totals?|sum|average|avg|mean|ltm|ttm|ytd|cagr|yoy|qoq|y y|q q|change|chg|growth|variance|vs|pct"
_HEADER_ROWS = 300


@dataclass(frozen=True)
class Series:
    """One labelled line of figures, with a cell and its place for each period."""

    label: str
    heading: str
    unit: str
    place: str
    cells: list[Cell]
    places: list[str]


@dataclass(frozen=True)
class Table:
    """`texts` are the periods as typed, and `places` is where. The order is that of the grid."""

    periods: list[Period]
    texts: list[str]
    places: list[str]
    series: list[Series]
    grid: Grid


def find_table(grid: Grid, is_label: Callable[[str], bool], year_end: int, findings: Findings) -> Table | None:
    """The table whose header has the most cells that pass `is_label`. None if there is no such header or no period."""
    found: list[tuple[View, int, list[int], list[Stamp]]] = []
    views = views_of(grid)
    for view in [long] if (long := pivoted(views[0])) else views:
        # The grid cannot hold more periods across than it has columns.
        if found and len({stamp.period for stamp in found[0][3]}) > len(view.rows):
            break
        scores = [_header_score(row, is_label) for row in view.rows[:_HEADER_ROWS]]
        if any(scores):
            top = scores.index(max(scores))
            header, body = view.rows[top], view.rows[top + 1 :]
            figures = [column for column, cell in enumerate(header) if _names_figures(cell, is_label)]
            columns = period_columns(header, body, figures) or period_columns(header, body, figures[1:])
            if columns:
                found.append((view, top, columns, read_stamps(header, body, columns, year_end)))
    if not found:
        if uncalculated := [(r, row.index(UNCALCULATED)) for r, row in enumerate(grid.rows) if UNCALCULATED in row]:
            findings.attempt(grid.place(*uncalculated[0]), parse_number, UNCALCULATED)
        return None
    view, top, columns, stamps = max(found, key=lambda table: len({stamp.period for stamp in table[3]}))
    return _table(view, top, columns, stamps, is_label, findings)


def decimal_mark_in(grid: Grid, lines: Sequence[Sequence[Cell]]) -> str:
    """The decimal mark of those lines of a grid. Raises `InputError` if it matters and nothing shows it."""
    try:
        return decimal_mark(lines, None if grid.semicolons else ".")
    except Unreadable as fault:
        raise refusal(grid.source, fault.message, fault.remedy) from None


def read_figures(table: Table, series: Sequence[Series], findings: Findings) -> list[list[float | None]]:
    """The numbers of each series. A cell that is none is a problem, and reads as blank."""
    decimal = decimal_mark_in(table.grid, [line.cells for line in series])
    return [
        [
            findings.attempt(place, parse_number, cell, decimal)
            for cell, place in zip(line.cells, line.places, strict=True)
        ]
        for line in series
    ]


def _names_figures(cell: Cell, is_label: Callable[[str], bool]) -> bool:
    return isinstance(cell, str) and not is_period_heading(words_of(cell)) and is_label(text_of(cell))


def _header_score(row: Sequence[Cell], is_label: Callable[[str], bool]) -> float:
    texts = {text_of(cell) for cell in row if isinstance(cell, str) and not is_number(cell)}
    labels = sum(_names_figures(text, is_label) for text in texts)
    # A title can read like a label, but it stands alone.
    return labels and labels + any(is_period_heading(words_of(text)) for text in texts) + 0.5 * (len(texts) > 1)


def _table(
    view: View, top: int, columns: list[int], stamps: list[Stamp], is_label: Callable[[str], bool], findings: Findings
) -> Table:
    header = view.rows[top]
    others = [column for column in range(len(header)) if column not in columns and not is_note(header[column])]
    used = [column for column in others if _names_figures(header[column], is_label)]
    rows: list[int] = []
    periods: list[Period] = []
    units = [""] * len(header)
    moved: dict[tuple[int, int], int] = {}
    skipped = []
    for row, stamp in enumerate(stamps, top + 1):
        cells = view.rows[row]
        filled = [column for column in used if is_number(cells[column]) and text_of(cells[column]).strip("(0)',")]
        place = view.place(row, columns[-1])
        if stamp.period:
            rows.append(row)
            periods.append(stamp.period)
        elif not filled:
            if not rows:
                units = [text_of(cell) if _is_unit(cell) else unit for cell, unit in zip(cells, units, strict=True)]
        elif not stamp.text and rows[-1:] == [row - 1] and _follows_currency_signs(view, row, filled):
            moved |= {(row - 1, column): row for column in filled}
        elif has(_SUMMARY, words_of(stamp.text)):
            skipped.append(quoted(stamp.text))
        else:
            fault = stamp.fault or Unreadable("There are figures here but no period.", "Type one, such as 2015Q1.")
            findings.problems.append(fault.at(place))
    if skipped:
        findings.warnings.append(f"{view.grid.source}: left out {listing(dict.fromkeys(skipped))}, which is no period.")

    _check_widths(view, top, rows)
    series = []
    heading = ""
    for column in others:
        at = [moved.get((row, column), row) for row in rows]
        label = text_of(header[column])
        line = Series(
            label,
            heading if view.across else _cell_above(view, top, column),
            units[column],
            view.place(top, column),
            [view.rows[row][column] for row in at],
            [view.place(row, column) for row in at],
        )
        if all(map(is_blank, line.cells)):
            heading = label
        elif label or any(map(is_number, line.cells)):
            heading = "" if has("total", words_of(label)) else heading
            if label or not _counts_rows(line.cells):
                series.append(replace(line, heading=line.heading or _cell_above(view, top, column)))
    texts = [stamps[row - top - 1].text for row in rows]
    places = [view.place(row, columns[-1]) for row in rows]
    return Table(periods, texts, places, series, view.grid)


def _check_widths(view: View, top: int, rows: Sequence[int]) -> None:
    """In a CSV file, 13,844 without quotes is two cells, and pushes the rest of its row along."""
    if view.across or view.origins or view.grid.on_sheet:
        return
    width = max(column for column, cell in enumerate(view.rows[top], 1) if cell is not None)
    for row in rows:
        extra = view.rows[row][width : width + 1]
        if extra and isinstance(extra[0], str) and re.fullmatch(r"\d+(?:\.\d+)?", extra[0]):
            raise refusal(
                view.place(row, width),
                "This row has more figures than the header has labels.",
                "Take out commas within figures, or put those figures in quotes, or label the column.",
            )


def _is_unit(cell: Cell) -> bool:
    text = text_of(cell)
    return len(text) < 25 and (text in ("%", "(%)") or (power_of(text) is not None and not re.search("[1-9]", text)))


def _cell_above(view: View, top: int, column: int) -> str:
    """The upper half of a header that takes two rows. A title does not count."""
    above = view.rows[top - 1] if top else []
    return text_of(above[column]) if sum(not is_blank(cell) for cell in above) > 1 else ""


def _follows_currency_signs(view: View, row: int, filled: Sequence[int]) -> bool:
    """A table pasted from a filing gives `$` a cell of its own under the period, and the figure the next."""
    before = [text_of(view.rows[row - 1][column]) for column in filled]
    return view.across and all(text in ("", "$", "€", "£") for text in before)


def _counts_rows(cells: Sequence[Cell]) -> bool:
    """Whether this is the row number that pandas and R write first."""
    texts = [text_of(cell) for cell in cells]
    return any(texts == [str(start + number) for number in range(len(cells))] for start in (0, 1))
