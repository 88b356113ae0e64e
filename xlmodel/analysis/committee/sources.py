"""Where the value comes from, by kind and by cohort."""

from dataclasses import dataclass

import numpy as np

from xlmodel.analysis.committee.unit_economics import BANDS
from xlmodel.finance import source_lines, value_lines
from xlmodel.finance.cohort_values import value_by_cohort
from xlmodel.finance.valuation import Valuation

# The forecast years in which each group of future cohorts joins. The last runs to the horizon.
JOINING = {
    "Join in year 1": (0, 1),
    "Join in years 2 to 5": (1, 5),
    "Join in years 6 to 10": (5, 10),
    "Join from year 11": (10, None),
}
MOST_GROUPS = len(BANDS) + len(JOINING) + 1
# What is spent for all cohorts together.
SHARED = source_lines.overheads, source_lines.tax, source_lines.investment


@dataclass(frozen=True)
class CohortGroup:
    """`customers` is those here at the last filing, or gross adds. The rest are present values."""

    cohort: str
    customers: float
    contribution: float
    sac: float
    value: float


def cohort_groups(valuation: Valuation) -> list[CohortGroup]:
    """Today's customers from the longest-standing to the newest, then future ones, for a valuation with a value."""
    values = value_by_cohort(valuation)
    known = valuation.fit.last - valuation.fit.launch + 1
    cohorts = np.arange(len(values.sac))
    by_tenure, by_joining = cohorts[known - 1 :: -1], cohorts[known:-1]
    members = (
        {f"Existing: {label.lower()}": by_tenure[slice(*months)] for label, months in reversed(BANDS.items())}
        | {label: by_joining[12 * first : last and 12 * last] for label, (first, last) in JOINING.items()}
        | {"Join after the horizon": cohorts[-1:] if valuation.figure(value_lines.terminal_multiple) else cohorts[:0]}
    )
    columns = np.array([values.customers, values.contribution, -values.sac, values.contribution - values.sac])
    return [
        CohortGroup(label, *columns[:, group].sum(axis=1).tolist()) for label, group in members.items() if len(group)
    ]


def cohort_gap(valuation: Valuation, groups: list[CohortGroup]) -> float | None:
    """Operating assets summed by cohort, less the same summed by month."""
    by_month = valuation.figure(value_lines.operating_assets)
    if by_month is None:
        return None
    return sum(group.value for group in groups) + sum(valuation.figure(line) or 0 for line in SHARED) - by_month
