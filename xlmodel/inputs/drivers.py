"""The market's population and any covariates, month by month."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise

import numpy as np

from xlmodel.inputs import limits
from xlmodel.inputs.arrays import Flags, Floats, Ints
from xlmodel.inputs.cells import FLAGS, has_figures, is_blank, quoted, text_of
from xlmodel.inputs.filing_settings import year_end_of
from xlmodel.inputs.grid import Cell, Grid, Rows
from xlmodel.inputs.labels import has, is_note, words_of
from xlmodel.inputs.layout import Series, Table, find_table, read_figures
from xlmodel.inputs.numbers import figure_text, is_number
from xlmodel.inputs.periods import exact_labels, is_period, period_label, range_label
from xlmodel.inputs.problems import Findings
from xlmodel.inputs.setting import Settings
from xlmodel.inputs.spans import spans_of


@dataclass(frozen=True, eq=False)
class Drivers:
    """The rows as given, oldest first: row i covers the months `starts[i]` to `ends[i]`, and NaN is a blank.

    `population` and `covariates` have a value for each month from `first` on. They are NaN only before a column's
    first figure and after its last.
    """

    starts: Ints
    ends: Ints
    given: Mapping[str, Floats]

    @property
    def first(self) -> int:
        return int(self.starts[0])

    @cached_property
    def population(self) -> Floats | None:
        """Each figure stands at the end of its period, with steady growth between."""
        if "population" not in self.given:
            return None
        figures = self.given["population"]
        known = ~np.isnan(figures)
        monthly = np.exp(np.interp(self._months, self.ends[known], np.log(figures[known])))
        monthly[self.ends[known] - self.first] = figures[known]
        return self._within(monthly, known)

    @cached_property
    def covariates(self) -> dict[str, Floats]:
        """Each figure holds through its period. A straight line crosses a gap, but a 0/1 flag keeps its last value."""
        monthly = {}
        for name, figures in self.given.items():
            known = ~np.isnan(figures)
            starts, values = self.starts[known], figures[known]
            if np.isin(values, (0, 1)).all():
                filled = values[np.searchsorted(starts, self._months, side="right") - 1]
            else:
                filled = np.interp(self._months, np.column_stack([starts, self.ends[known]]).ravel(), values.repeat(2))
            monthly[name] = self._within(filled, known)
        return {name: values for name, values in monthly.items() if name != "population"}

    @property
    def table(self) -> Rows:
        """A header, then the rows as given. It reads back to the same drivers, whatever the fiscal year."""
        rows: list[list[Cell]] = [["month", *self.given]]
        for row, label in enumerate(exact_labels(list(map(range_label, self.starts.tolist(), self.ends.tolist())))):
            rows.append([label, *(None if np.isnan(c[row]) else float(c[row]) for c in self.given.values())])
        return rows

    def until(self, month: int) -> "Drivers | None":
        """The rows that were complete by the end of `month`, or None if there are none."""
        known = self.ends <= month
        given = {name: figures[known] for name, figures in self.given.items() if not np.isnan(figures[known]).all()}
        return Drivers(self.starts[known], self.ends[known], given) if given else None

    @property
    def _months(self) -> Ints:
        return np.arange(self.first, self.ends[-1] + 1)

    def _within(self, monthly: Floats, known: Flags) -> Floats:
        return np.where(
            (self._months >= self.starts[known][0]) & (self._months <= self.ends[known][-1]), monthly, np.nan
        )


def read_drivers(grid: Grid, settings: Settings, findings: Findings) -> Drivers | None:
    """None if the grid holds no figures, or has a problem."""
    if not has_figures(grid):
        return None
    year_end = year_end_of(settings)
    table = find_table(grid, _is_name, year_end, findings)
    if table is None:
        if not findings.problems:
            findings.fault(
                grid.source,
                "No table of drivers was found.",
                "Give a header with month, then population and any covariates, and a row for each month, as 2015-03.",
            )
        return None
    columns = _named(table, findings)
    figures = read_figures(table, list(columns.values()), findings)
    given = {name: np.array(numbers, dtype=float) for name, numbers in zip(columns, figures, strict=True)}
    spans = spans_of(table.periods, year_end)
    for name, series in columns.items():
        _check_column(name, series, given[name], findings)
    rows = sorted(
        (row for row in range(len(spans)) if not all(np.isnan(column[row]) for column in given.values())),
        key=spans.__getitem__,
    )
    for earlier, later in pairwise(rows):
        if spans[later][0] <= spans[earlier][1]:
            findings.fault(
                table.places[later],
                f"{period_label(*spans[later], year_end)} is already covered, at {table.places[earlier]}.",
                "Keep one row for each month, quarter or year.",
            )
    if rows and spans[rows[-1]][1] - spans[rows[0]][0] >= 12 * limits.DRIVER_YEARS:
        findings.fault(
            grid.source, f"The drivers are over the limit of {limits.DRIVER_YEARS} years.", "Leave out the oldest."
        )
    if findings.problems or not rows:
        return None
    starts, ends = np.array([spans[row] for row in rows]).T
    return Drivers(starts, ends, {name: column[rows] for name, column in given.items()})


def _is_name(text: str) -> bool:
    return not (is_blank(text) or is_number(text) or is_note(text) or is_period(text))


def _as_figure(cell: Cell) -> Cell:
    flag = FLAGS.get(text_of(cell).lower())
    return cell if flag is None else int(flag)


def _named(table: Table, findings: Findings) -> dict[str, Series]:
    columns: dict[str, Series] = {}
    for series in table.series:
        words = words_of(series.label)
        is_population = re.fullmatch(
            r"(?:total )?(?:pop(?:ulation)?|market size)(?: (?:in|k|m|000|s|thousands|millions))*", words
        )
        name = "population" if is_population else series.label
        if not _is_name(name):
            findings.fault(series.place, "These figures have no name.", "Name the covariate, or remove them.")
        elif (
            len(set(series.cells)) == 1 and isinstance(cell := _as_figure(series.cells[0]), str) and not is_number(cell)
        ):
            findings.warnings.append(f"Not read from the drivers: {quoted(name)}, which holds no figures.")
        elif name.casefold() in map(str.casefold, columns):
            findings.fault(series.place, f"There is a second column for {quoted(name)}.", "Rename or remove one.")
        else:
            columns[name] = replace(series, cells=[_as_figure(cell) for cell in series.cells])
    for name, series in columns.items():
        if "population" in columns:
            break
        if get_close_matches(name.lower(), ["population"], cutoff=0.85):
            findings.fault(series.place, f"{quoted(name)} would be read as a covariate.", "Did you mean population?")
        elif has("population|households|homes|market|tam", words_of(name)):
            findings.warnings.append(
                f"The driver {quoted(name)} is read as a covariate. If it is the market's size, label it population."
            )
    if len(columns.keys() - {"population"}) > limits.COVARIATES:
        findings.fault(
            table.series[-1].place,
            f"There are more than {limits.COVARIATES} covariates.",
            "Keep those that matter most.",
        )
    return columns


def _check_column(name: str, series: Series, figures: Floats, findings: Findings) -> None:
    known = np.flatnonzero(~np.isnan(figures))
    if name != "population":
        # Analysts mark an event's months and leave the rest empty, and Excel's accounting format shows 0 as a dash.
        if 0 < len(known) < len(figures) and (figures[known] == 1).all():
            figures[np.isnan(figures)] = 0
            findings.warnings.append(f"The driver {quoted(name)} holds only ones and blanks; the blanks are read as 0.")
        return
    for row in known[figures[known] <= 0]:
        findings.fault(series.places[row], "The population must be above zero.", "Correct it, or leave it blank.")
    typical = np.median(figures[known]) if len(known) else 0
    for row in known[(figures[known] > 0) & (typical > 0)]:
        if not typical / 200 < figures[row] < typical * 200:
            findings.fault(
                series.places[row],
                f"A population of {figure_text(figures[row])} is out of scale with the usual {figure_text(typical)}.",
                "Give every row in the unit of the customer counts.",
            )
