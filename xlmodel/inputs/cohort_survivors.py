"""The cells of a cohort table, as survivors by cohort and age in months."""

import re
from collections.abc import Sequence

import numpy as np

from xlmodel.inputs.arrays import Floats, Ints
from xlmodel.inputs.cells import quoted, text_of
from xlmodel.inputs.cohort_layout import AGE_UNITS, FORMS, Crossing, age_of
from xlmodel.inputs.cohorts import FROM_PERIOD_END, CohortTable
from xlmodel.inputs.dates import is_day_first
from xlmodel.inputs.grid import Cell, Grid, Percent
from xlmodel.inputs.labels import has, words_of
from xlmodel.inputs.layout import decimal_mark_in
from xlmodel.inputs.numbers import figure_text, parse_number, tidy
from xlmodel.inputs.periods import is_period, parse_period, period_label
from xlmodel.inputs.problems import Findings, Unreadable, listing, refusal
from xlmodel.inputs.spans import spans_of

# Customers who come back can lift a row a little. More than this share of the cohort is some other kind of table.
MOST_RISE = 0.1


def read_crossing(crossing: Crossing, grid: Grid, year_end: int, findings: Findings) -> CohortTable:
    rows, labels, joined = _cohorts(crossing, grid, year_end, findings)
    figures, sizes, percent = _figures(crossing, rows, grid, findings)
    own_ages = crossing.by_age and not crossing.caption.startswith(FROM_PERIOD_END)
    if crossing.by_age or joined is None:
        steps = np.array([age_of(step) or 0 for step in crossing.steps])
        unit = _age_unit(crossing, steps, joined, grid, findings)
        if own_ages and steps.min() == 1 and _opens_with_size(figures[:, steps.argmin()], sizes, percent):
            findings.warnings.append("The cohort table's first age is read as the moment of joining.")
            steps -= 1
        ages = np.broadcast_to(unit * steps, figures.shape)
    else:
        ages = _spans(crossing.steps, year_end, grid)[1] - joined[1][:, None]
    impossible = figures < 0
    if joined is not None:
        month = joined[1][:, None] + ages
        impossible |= (figures > 0) & (month < joined[0][:, None])
        # A pivot table shows zeros for the months that are still to come.
        figures[(figures == 0) & (month > month[figures > 0].max(initial=0))] = np.nan
    for row, step in np.argwhere(impossible).tolist():
        findings.fault(
            crossing.cells[rows[row], step][1],
            f"Cohort {labels[row]} cannot have {figure_text(figures[row, step])} customers here.",
            "Give the customers who remain, from the period in which they joined.",
        )

    seen = ~np.isnan(figures) & (ages >= 0)
    distinct = np.union1d(0, ages[seen])
    survivors = np.full((len(rows), len(distinct)), np.nan)
    survivors[np.nonzero(seen)[0], np.searchsorted(distinct, ages[seen])] = figures[seen]
    survivors, counted = _in_one_unit(survivors, sizes, percent, own_ages)
    lowest = np.fmin.accumulate(survivors, axis=1)
    rise = np.nan_to_num(survivors - lowest)
    too_far = rise > MOST_RISE * np.nan_to_num(survivors).max(axis=1, keepdims=True)
    for row in np.flatnonzero(too_far.any(axis=1)).tolist():
        age = too_far[row].argmax()
        findings.fault(
            crossing.cells[rows[row], int((ages[row] == distinct[age]).argmax())][1],
            f"Cohort {labels[row]} rises from {figure_text(lowest[row, age])} to {figure_text(survivors[row, age])}.",
            "Give the customers who remain, not revenue or losses.",
        )
    if rise.any():
        findings.warnings.append(
            f"The cohort table rises a little in {listing(labels[row] for row in np.flatnonzero(rise.any(axis=1)))}. "
            "That is read as customers who came back, and each cohort is held at its lowest count so far."
        )
    first, last = (None, None) if joined is None else joined
    survivors = np.where(rise > 0, lowest, survivors)
    return CohortTable(tuple(labels), first, last, distinct, survivors, counted, from_period_end=not own_ages)


def _cohorts(
    crossing: Crossing, grid: Grid, year_end: int, findings: Findings
) -> tuple[list[int], list[str], Ints | None]:
    """The rows that are cohorts, oldest first; their labels; and if they are dated, their first and last months."""
    names = crossing.cohorts
    dated = [row for row, name in enumerate(names) if is_period(name)]
    named = [row for row, name in enumerate(names) if not has("totals?|average|avg|all|overall|mean", words_of(name))]
    rows = dated or named or [0]
    if left_out := [*(names[row] for row in sorted(set(range(len(names))) - set(rows))), *crossing.unread]:
        findings.warnings.append(f"Not read from the cohort table: {listing(map(quoted, left_out))}.")
    if not dated:
        return rows, [text_of(names[row]) or f"cohort {row + 1}" for row in rows], None
    joined = _spans([names[row] for row in rows], year_end, grid)
    order = np.argsort(joined[0], kind="stable")
    joined = joined[:, order]
    labels = [period_label(first, last, year_end) for first, last in joined.T.tolist()]
    for row in np.flatnonzero(joined[0, 1:] <= joined[1, :-1]).tolist():
        findings.fault(grid.source, f"Cohort {labels[row + 1]} is given twice.", "Keep one row for each cohort.")
    return [rows[position] for position in order], labels, joined


def _spans(cells: Sequence[Cell], year_end: int, grid: Grid) -> Ints:
    """First and last months, [2, cells]."""
    day_first = is_day_first(cells)
    try:
        periods = [period for cell in cells if (period := parse_period(cell, year_end, day_first))]
    except Unreadable as fault:
        raise refusal(grid.source, fault.message, fault.remedy) from None
    if len(periods) < len(cells):
        raise refusal(grid.source, "Some figures have no period.", FORMS)
    return np.array(spans_of(periods, year_end)).T


def _figures(crossing: Crossing, rows: list[int], grid: Grid, findings: Findings) -> tuple[Floats, Floats, bool]:
    """The cells by cohort and step, each cohort's size, and whether the cells are percentages."""
    decimal = decimal_mark_in(grid, [[cell for cell, _ in at.values()] for at in (crossing.cells, crossing.sizes)])

    def number(found: tuple[Cell, str] | None) -> float | None:
        return findings.attempt(found[1], parse_number, found[0], decimal) if found else None

    lines = [[number(crossing.cells.get((row, step))) for step in range(len(crossing.steps))] for row in rows]
    sizes = np.array([number(crossing.sizes.get(row)) for row in rows], dtype=float)
    percent = any(isinstance(figure, Percent) for line in lines for figure in line)
    for row, line in enumerate(lines):
        step, opening = next(((step, figure) for step, figure in enumerate(line) if figure), (0, 0.0))
        # Many tables give the size at the first age, and percentages after it.
        if percent and not isinstance(opening, Percent) and opening > 1:
            sizes[row], line[step] = opening, 1.0
    return np.array(lines, dtype=float), sizes, percent


def _age_unit(crossing: Crossing, steps: Ints, joined: Ints | None, grid: Grid, findings: Findings) -> int:
    """The months in one step of age: as the headings say, or else the length of a cohort."""
    # "Cohort month" and "signup year" describe the cohorts, not their ages.
    caption = re.sub(
        r"(?:cohort|sign ?up|acquisition|start|join\w*) (?:month|quarter|year)\b", "", words_of(crossing.caption)
    )
    for words in (words_of(" ".join(map(text_of, crossing.steps))), caption):
        units = [unit for unit, pattern in AGE_UNITS.items() if has(pattern, words)]
        if units == [0]:
            raise refusal(grid.source, "The cohorts are followed by week or day.", "Give ages in months or longer.")
        if len(units) == 1:
            return units[0]
    if joined is None or not crossing.by_age:
        raise refusal(grid.source, "Nothing shows whether the ages are months, quarters or years.", FORMS)
    length = int((joined[1] - joined[0]).min()) + 1
    unit = 1 if np.gcd.reduce(steps) >= 3 else length
    if length > 1:
        findings.warnings.append(
            f"The cohort table's ages are read as {'months' if unit == 1 else f'steps of {unit} months'}. "
            "If they are not, head them month 0, month 1 or year 0, year 1."
        )
    return unit


def _opens_with_size(opening: Floats, sizes: Floats, percent: bool) -> bool:
    """Whether a table whose ages start at 1 has lost nobody by then."""
    known = ~np.isnan(opening)
    if any((opening[known] == whole).all() for whole in (1, 100, sizes[known])):
        return True
    return bool(not percent and np.isnan(sizes).all() and opening[known].max() > 100)


def _in_one_unit(figures: Floats, sizes: Floats, percent: bool, own_ages: bool) -> tuple[Floats, bool]:
    """Counts if the sizes are known and shares if not, with age 0 filled in; and whether they are counts."""
    largest = np.nan_to_num(figures).max(axis=1)
    sized = not np.isnan(sizes).any()
    if sized:
        in_hundreds = np.any(largest > sizes) or np.median(largest / np.maximum(sizes, 1e-9)) < 0.4
    else:
        in_hundreds = np.all(largest[largest > 0] == 100) or (own_ages and np.isnan(figures[:, 0]).all())
    if not percent and 1 < largest.max() <= 100 and in_hundreds:
        figures, percent = figures / 100, True
    shares = percent or largest.max() <= 1
    survivors = figures * (sizes[:, None] if shares and sized else 1)
    if own_ages:
        survivors[:, 0] = np.where(np.isnan(survivors[:, 0]), 1 if shares and not sized else sizes, survivors[:, 0])
    return np.vectorize(tidy)(survivors), bool(sized or not shares)
