"""A company's own view of retention: survivors by acquisition cohort and age."""

from dataclasses import dataclass, replace

import numpy as np

from xlmodel.inputs.arrays import Floats, Ints
from xlmodel.inputs.grid import Cell, Rows
from xlmodel.inputs.numbers import tidy
from xlmodel.inputs.periods import exact_labels, range_label

# Heads a table whose ages count from the last month of each cohort.
FROM_PERIOD_END = "cohort (months after its end)"


@dataclass(frozen=True, eq=False)
class CohortTable:
    """`survivors[i, j]` of cohort i are still customers at `ages[j]` months. NaN is unobserved, and no row rises.

    Cohort i joined in the months `first[i]` to `last[i]`; both are None if the table has no dates. Age is each
    customer's own, unless `from_period_end`: then it counts from `last[i]`, as in a table by calendar period.
    Survivors are shares of the cohort unless `counted`. A row need not start at age 0.
    """

    labels: tuple[str, ...]
    first: Ints | None
    last: Ints | None
    ages: Ints
    survivors: Floats
    counted: bool
    from_period_end: bool

    @property
    def table(self) -> Rows:
        """A header of ages, then a row for each cohort. It reads back to the same table, and identifies nobody."""
        corner = FROM_PERIOD_END if self.from_period_end else "cohort"
        rows: list[list[Cell]] = [[corner, *(f"month {age}" for age in self.ages)]]
        labels = list(self.labels)
        if self.first is not None and self.last is not None:
            labels = exact_labels(list(map(range_label, self.first.tolist(), self.last.tolist())))
        for label, survivors in zip(labels, self.survivors.tolist(), strict=True):
            shown = survivors if self.counted else [f"{tidy(100 * share)}%" for share in survivors]
            rows.append(
                [label, *(None if np.isnan(known) else cell for known, cell in zip(survivors, shown, strict=True))]
            )
        return rows

    def until(self, month: int) -> "CohortTable | None":
        """What had been observed by the end of `month`. None if that is nothing, or the table has no dates."""
        if self.first is None or self.last is None:
            return None
        seen = (self.last[:, None] + self.ages <= month) & ~np.isnan(self.survivors)
        if seen.sum(axis=1).max() < 2:
            return None
        known = replace(self, survivors=np.where(seen, self.survivors, np.nan))
        return known.part(np.flatnonzero(seen.any(axis=1)), np.flatnonzero(seen.any(axis=0)))

    def part(self, rows: Ints, columns: Ints) -> "CohortTable":
        """Those cohorts at those ages, both by position."""
        return replace(
            self,
            labels=tuple(self.labels[row] for row in rows),
            first=None if self.first is None else self.first[rows],
            last=None if self.last is None else self.last[rows],
            ages=self.ages[columns],
            survivors=self.survivors[np.ix_(rows, columns)],
        )
