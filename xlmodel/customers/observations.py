"""The disclosures that a fit tries to match (eq. 20–21), each a measure over a span of months."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xlmodel.customers.counts import known_counts, monthly_adjustments, spans
from xlmodel.customers.sketch import Sketch
from xlmodel.inputs.arrays import Floats, Ints
from xlmodel.inputs.filings import Filings


@dataclass(frozen=True)
class Observations:
    """`kind` is add, loss, net (organic net adds), churn (monthly, over average customers), or the first or
    last count: start, which eq. 21 leaves out, and end.

    Each covers the months after `before` up to `through`, on the model's clock. `customers_per_unit` turns an error
    into customers, and is 1 for all kinds but churn.
    """

    kind: NDArray[np.str_]
    before: Ints
    through: Ints
    value: Floats
    customers_per_unit: Floats

    def measure(self, flows: Floats, bought: Floats) -> Floats:
        """What the filings would show for these monthly adds and losses, [2, month]."""
        amount, exposure = self._amount_and_exposure(flows[..., None], bought)
        return amount[:, 0] / np.where(self.kind == "churn", exposure[:, 0], 1)

    def slopes(self, flows: Floats, flow_slopes: Floats, bought: Floats) -> Floats:
        """Derivatives of `measure`, [observation, parameter], from those of the flows."""
        amount, exposure = self._amount_and_exposure(np.concatenate([flows[..., None], flow_slopes], axis=2), bought)
        rate = self.kind == "churn"
        amount[rate] = (amount[rate] - amount[rate, :1] / exposure[rate, :1] * exposure[rate]) / exposure[rate, :1]
        return amount[:, 1:]

    def _amount_and_exposure(self, flows: Floats, bought: Floats) -> tuple[Floats, Floats]:
        totals = np.cumsum(flows, axis=1)
        added, lost = totals[:, self.through] - totals[:, self.before]
        customers = ending_customers(flows, bought)
        kind = self.kind[:, None]
        amount = np.select(
            [kind == "add", kind == "net", np.isin(kind, ("start", "end"))],
            [added, added - lost, customers[self.through]],
            lost,
        )
        months = (self.through - self.before)[:, None]
        return amount, months * (customers[self.before] + customers[self.through]) / 2


def ending_customers(flows: Floats, bought: Floats) -> Floats:
    """[month, column] from adds and losses, [2, month, column]."""
    scale = np.cumprod(bought)[:, None]
    return scale * np.cumsum((flows[0] - flows[1]) * (bought[:, None] / scale), axis=0)


def observe(filings: Filings, launch: int, sketch: Sketch, with_start: bool) -> Observations:
    """Flows where they are disclosed, changes in the count where they are not, and the last count."""
    before, through = spans(filings, launch)
    has_add, has_loss = ~np.isnan(filings.add), ~np.isnan(filings.loss)
    by_period = {
        "add": filings.add,
        "loss": filings.loss,
        "net": np.where(has_add & has_loss, np.nan, filings.net_add),
        "churn": np.where(has_loss, np.nan, filings.churn),
    }
    rows = [
        (kind, opens, closes, value)
        for kind, values in by_period.items()
        for opens, closes, value in zip(before, through, values, strict=True)
        if closes > 0 and not np.isnan(value)
    ]

    counts = known_counts(filings, launch)
    organic = counts.customers - np.cumsum(monthly_adjustments(filings, launch))[counts.months]
    explained = {opens for opens, net in zip(before, filings.net_add, strict=True) if not np.isnan(net)}
    # As in eq. 21, growth from the launch to a later first filing is left to the last count.
    rows += [
        ("net", opens, closes, change)
        for opens, closes, change in zip(counts.months, counts.months[1:], np.diff(organic), strict=False)
        if opens not in explained and closes > before[0] and opens >= before[0]
    ]
    if with_start and before[0] > 0 and len(counts.months) > 2:
        rows.append(("start", 0, counts.months[1], counts.customers[1]))
    rows.append(("end", 0, counts.months[-1], counts.customers[-1]))

    kind, opens, closes, value = (np.array(column) for column in zip(*rows, strict=True))
    exposure = (closes - opens) * (sketch.end[opens] + sketch.end[closes]) / 2
    return Observations(kind, opens, closes, value, np.where(kind == "churn", exposure, 1.0))
