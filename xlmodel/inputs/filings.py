"""A company's disclosures, period by period, with what follows from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from xlmodel.inputs.arrays import Floats, Ints
from xlmodel.inputs.derive import derive_counts, monthly_churn, period_share
from xlmodel.inputs.grid import Cell, Rows
from xlmodel.inputs.periods import exact_labels

COLUMNS = ("add", "loss", "end", "revenue", "churn_pct", "adjustment", "net_add")
# In percent a month. The steadiest subscription businesses lose several times this, so less is taken for a fraction.
LEAST_CHURN = 0.08


@dataclass(frozen=True, eq=False)
class Filings:
    """Periods oldest first, with gaps but no overlaps. Each array has a figure for each period, or NaN.

    `first` and `last` are months, inclusive. Counts are disclosed or follow from what was. `add`, `loss` and `net_add`
    are organic: end = opening + net_add + adjustment. `churn` is monthly losses over average customers, a fraction.
    `disclosed` holds the figures as they were read, by column, with `churn_pct` on the basis `churn_basis`.
    """

    labels: tuple[str, ...]
    first: Ints
    last: Ints
    opening: Floats
    add: Floats
    loss: Floats
    net_add: Floats
    end: Floats
    revenue: Floats
    adjustment: Floats
    churn: Floats
    disclosed: Mapping[str, Floats]
    churn_basis: str

    @property
    def months(self) -> Ints:
        return self.last - self.first + 1

    @property
    def derived(self) -> tuple[str, ...]:
        """For each period, the counts that were worked out and not disclosed, such as `loss, end`."""
        worked_out = {
            name: np.isnan(self.disclosed[name]) & ~np.isnan(getattr(self, name)) for name in ("add", "loss", "end")
        }
        return tuple(", ".join(name for name in worked_out if worked_out[name][row]) for row in range(len(self.labels)))

    @property
    def table(self) -> Rows:
        """A header, then the disclosed figures of each period. It reads back to the same filings."""
        rows: list[list[Cell]] = [["period", *COLUMNS]]
        monthly_pct = 100 * period_share(self.disclosed["churn_pct"], np.ones_like(self.first), self.churn_basis)
        for row, label in enumerate(exact_labels(self.labels)):
            cells: dict[str, Cell] = {
                name: None if np.isnan(figure := self.disclosed[name][row]) else float(figure) for name in COLUMNS
            }
            if 0 < monthly_pct[row] < LEAST_CHURN:
                cells["churn_pct"] = f"{cells['churn_pct']}%"
            rows.append([label, *cells.values()])
        return rows

    def until(self, month: int) -> "Filings":
        """What was known at the end of `month`. Nothing is derived from a later period."""
        count = int(np.searchsorted(self.last, month, side="right"))
        disclosed = {name: figures[:count] for name, figures in self.disclosed.items()}
        return filings_from(self.labels[:count], self.first[:count], self.last[:count], disclosed, self.churn_basis)


def filings_from(
    labels: Sequence[str],
    first: Ints,
    last: Ints,
    disclosed: Mapping[str, Floats],
    churn_basis: str = "monthly_average",
) -> Filings:
    """Derives what it can from `disclosed`, which has any of `COLUMNS`. It checks nothing."""
    disclosed = {name: disclosed.get(name, np.full(len(labels), np.nan)) for name in COLUMNS}
    counts = derive_counts(first, last, disclosed, churn_basis)
    for name in ("opening", "add", "loss", "end"):
        # Rounded figures can leave a small count below zero. All that is then known is that it was small.
        counts[name] = np.where(counts[name] < 0, np.nan, counts[name])
    return Filings(
        labels=tuple(labels),
        first=first,
        last=last,
        revenue=disclosed["revenue"],
        adjustment=disclosed["adjustment"],
        churn=monthly_churn(first, last, counts, disclosed["churn_pct"], churn_basis),
        disclosed=disclosed,
        churn_basis=churn_basis,
        **counts,
    )
