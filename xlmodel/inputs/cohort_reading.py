"""A cohort table in counts or percentages, or subscriber records, as a `CohortTable`."""

import numpy as np

from xlmodel.inputs import limits
from xlmodel.inputs.cells import has_figures
from xlmodel.inputs.cohort_layout import FORMS, crossings
from xlmodel.inputs.cohort_records import count_records, holds_records
from xlmodel.inputs.cohort_survivors import read_crossing
from xlmodel.inputs.cohorts import CohortTable
from xlmodel.inputs.filing_settings import year_end_of
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.problems import Findings, refusal
from xlmodel.inputs.setting import Settings


def read_cohorts(grid: Grid, settings: Settings, findings: Findings, last_filing: int) -> CohortTable | None:
    """None if the grid holds no figures, or has a problem."""
    if not has_figures(grid):
        return None
    if holds_records(grid):
        table = count_records(grid, settings["as_of"], last_filing, findings)
    elif len(grid.rows) * max(map(len, grid.rows)) > limits.TABLE_CELLS:
        raise refusal(grid.source, f"A cohort table is limited to {limits.TABLE_CELLS:,} cells.", FORMS)
    else:
        readings = []
        for crossing in crossings(grid):
            own = Findings()
            readings.append((read_crossing(crossing, grid, year_end_of(settings), own), own))
        if not readings:
            raise refusal(grid.source, "No cohort table was found.", FORMS)
        table, own = min(readings, key=lambda reading: len(reading[1].problems))
        findings.problems.extend(own.problems)
        findings.warnings.extend(own.warnings)
    if table.ages.max(initial=0) > 12 * limits.HISTORY_YEARS:
        findings.fault(grid.source, f"The ages run past the limit of {limits.HISTORY_YEARS} years.", FORMS)
    if findings.problems:
        return None
    kept = _within_limits(table, findings)
    if kept is None:
        findings.fault(grid.source, "No cohort is followed for more than one period.", FORMS)
    return kept


def _within_limits(table: CohortTable, findings: Findings) -> CohortTable | None:
    """The latest cohorts that hold customers, at every early age and an even choice of the later ones."""
    rows = np.flatnonzero((table.survivors > 0).any(axis=1))
    if len(rows) > limits.COHORTS:
        findings.warnings.append(f"Only the latest {limits.COHORTS} cohorts of the cohort table are used.")
        rows = rows[-limits.COHORTS :]
    seen = ~np.isnan(table.survivors[rows])
    if seen.sum(axis=1).max(initial=0) < 2:
        return None
    ages = np.flatnonzero(seen.any(axis=0) | (table.ages == 0))
    if len(ages) > limits.COHORT_AGES:
        early = limits.COHORT_AGES // 2
        ages = ages[np.r_[:early, np.linspace(early, len(ages) - 1, limits.COHORT_AGES - early).round().astype(int)]]
    return table.part(rows, ages)
