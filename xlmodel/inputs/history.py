"""Everything that is known of a company's past, read and checked."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from xlmodel.inputs.checks import check_counts
from xlmodel.inputs.cohort_reading import read_cohorts
from xlmodel.inputs.cohorts import CohortTable
from xlmodel.inputs.disclosures import read_entries
from xlmodel.inputs.drivers import Drivers, read_drivers
from xlmodel.inputs.effects import check_arpu, check_jumps, check_last_period, names_a_cause
from xlmodel.inputs.filing_settings import year_end_of
from xlmodel.inputs.filings import COLUMNS, Filings, filings_from
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.problems import Findings, InputError
from xlmodel.inputs.setting import Settings
from xlmodel.inputs.totals import fold_openings, fold_totals

Part = TypeVar("Part")


@dataclass(frozen=True, eq=False)
class History:
    filings: Filings
    drivers: Drivers | None = None
    cohorts: CohortTable | None = None
    warnings: tuple[str, ...] = ()

    def until(self, month: int) -> "History":
        """What was known at the end of `month`."""
        return History(
            self.filings.until(month),
            self.drivers and self.drivers.until(month),
            self.cohorts and self.cohorts.until(month),
            self.warnings,
        )


def read_history(filings: Grid, drivers: Grid | None, settings: Settings, cohorts: Grid | None = None) -> History:
    """Raises `InputError` with every problem in all three tables."""
    found = Findings()

    def read(reader: Callable[[Grid, Settings, Findings], Part | None], grid: Grid | None) -> Part | None:
        own = Findings()
        try:
            return None if grid is None else reader(grid, settings, own)
        except InputError as error:
            own.problems.extend(error.problems)
            return None
        finally:
            found.problems.extend(own.problems)
            found.warnings.extend(own.warnings)

    periods, market = read(_read_filings, filings), read(read_drivers, drivers)
    table = read(partial(read_cohorts, last_filing=int(periods.last[-1]) if periods else 0), cohorts)
    if periods is None or found.problems:
        raise InputError(found.problems)
    return History(periods, market, table, tuple(found.warnings))


def _read_filings(grid: Grid, settings: Settings, findings: Findings) -> Filings | None:
    year_end = year_end_of(settings)
    entries = fold_totals(read_entries(grid, settings, findings), year_end, findings)
    entries = fold_openings(entries, year_end, findings)
    if not any(entry.figures.keys() - {"revenue", "adjustment"} for entry in entries):
        if not findings.problems:
            findings.fault(
                grid.source,
                " ".join(["The filings hold no customer figures.", *findings.warnings]),
                "Give ending customers under the label end, with add, loss or churn_pct where they are disclosed.",
            )
        return None
    filings = filings_from(
        [entry.label for entry in entries],
        np.array([entry.first for entry in entries]),
        np.array([entry.last for entry in entries]),
        {name: np.array([entry.figures.get(name, np.nan) for entry in entries]) for name in COLUMNS},
        settings["churn_basis"],
    )
    check_last_period(entries, findings)
    # One wrong scale or a running total would otherwise be reported as a break in every period.
    if not names_a_cause(filings, entries, findings):
        check_counts(filings, entries, findings)
        check_jumps(filings, entries, findings)
        if not settings["unusual_arpu"]:
            check_arpu(filings, entries, settings, findings)
    return filings
