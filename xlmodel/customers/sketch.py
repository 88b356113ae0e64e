"""A rough monthly history drawn straight from the filings. It sets starting values and the scale of each error."""

from dataclasses import dataclass

import numpy as np

from xlmodel.customers.counts import known_counts, spans
from xlmodel.customers.duration import gains
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.filings import Filings

_TYPICAL_CHURN = 0.02


@dataclass(frozen=True)
class Sketch:
    """Arrays run from month 0 to the last filing. `first` is the month before the first filing's period."""

    add: Floats
    loss: Floats
    end: Floats
    bought: Floats
    first: int

    @property
    def churn(self) -> float:
        """Monthly, over the periods filed."""
        return float(self.loss[self.first + 1 :].sum() / self.end[self.first + 1 :].sum())

    @property
    def yearly_adds(self) -> Floats:
        """Gross adds in the twelve months to each month filed, from the twelfth on."""
        total = np.cumsum(self.add[self.first :])
        return total[12:] - total[:-12]


def sketch_history(filings: Filings, launch: int, assumed_churn: float | None) -> Sketch:
    before, through = spans(filings, launch)
    months, lengths = np.arange(through[-1] + 1), np.maximum(through - before, 1)
    counts = known_counts(filings, launch)
    end = np.maximum(counts.monthly(), 1e-4 * counts.customers.max())

    customers = (end[before] + end[through]) / 2
    rates = np.where(np.isnan(filings.loss), filings.churn, filings.loss / lengths / customers)
    seen = ~np.isnan(rates) & (through > 0)
    if seen.any():
        churn = np.interp(months, (before + through + 1)[seen] / 2, np.clip(rates[seen], 1e-4, 0.6))
    else:
        churn = np.full(len(months), assumed_churn or _TYPICAL_CHURN)
    loss = churn * end
    add = gains(end) - counts.adjustments + loss

    period = np.searchsorted(through, months)
    disclosed = np.where(months > before[period], (filings.add / lengths)[period], np.nan)
    add = np.maximum(np.where(np.isnan(disclosed), add, disclosed), 0.1 * loss)
    add[0] = loss[0] = 0
    bought = end / np.maximum(end - counts.adjustments, 0.01 * end)
    return Sketch(add, loss, end, bought, int(before[0]))
