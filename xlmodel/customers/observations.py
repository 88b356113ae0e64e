"""The disclosures that a fit tries to match (eq. 20–21), each a measure over a span of months."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xlmodel.customers.counts import known_counts, spans
from xlmodel.customers.sketch import Sketch
from xlmodel.inputs.arrays import Floats, Ints
from xlmodel.inputs.filings import Filings
from xlmodel.inputs.rounding import leeway


@dataclass(frozen=True)
class Observations:
    """`kind` is add, loss, net (organic net adds), churn (monthly, over average customers), or the first or
    last count: start, which eq. 21 leaves out, and end.

    Each covers the months after `before` up to `through`, on the model's clock. `customers_per_unit` turns an error
    into customers, and is 1 for all kinds but churn. `rounding` is the variance that a figure has from being
    rounded, or derived from rounded ones.
    """

    kind: NDArray[np.str_]
    before: Ints
    through: Ints
    value: Floats
    customers_per_unit: Floats
    rounding: Floats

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
    own = {name: _rounding_variance(figures) for name, figures in filings.disclosed.items()}
    derived = own["add"] + own["loss"] + own["net_add"] + 2 * own["end"]
    rounding = {name: np.where(own[name] > 0, own[name], derived) for name in ("add", "loss", "net_add")}
    from_rate = np.isnan(filings.disclosed["loss"]) & ~np.isnan(filings.disclosed["churn_pct"])
    by_period = {
        "add": (filings.add, rounding["add"]),
        "loss": (filings.loss, np.where(from_rate & (own["add"] == 0), 0, rounding["loss"])),
        "net": (np.where(has_add & has_loss, np.nan, filings.net_add), rounding["net_add"]),
        "churn": (np.where(has_loss, np.nan, filings.churn), np.zeros(len(before))),
    }
    rows = [
        (kind, opens, closes, value, variance)
        for kind, (values, variances) in by_period.items()
        for opens, closes, value, variance in zip(before, through, values, variances, strict=True)
        if closes > 0 and not np.isnan(value)
    ]

    counts = known_counts(filings, launch)
    in_count = np.interp(np.arange(through[-1] + 1), through, own["end"])
    explained = set(before[~np.isnan(filings.net_add) | (has_add & ~np.isnan(filings.churn))])
    # As in eq. 21, growth from the launch to a later first filing is left to the last count.
    rows += [
        ("net", opens, closes, change, 2 * in_count[closes])
        for opens, closes, change in zip(counts.months, counts.months[1:], np.diff(counts.organic), strict=False)
        if opens not in explained and opens >= before[0]
    ]
    if with_start and before[0] > 0 and len(counts.months) > 2:
        rows.append(("start", 0, counts.months[1], counts.customers[1], in_count[counts.months[1]]))
    rows.append(("end", 0, counts.months[-1], counts.customers[-1], in_count[counts.months[-1]]))

    kind, opens, closes, value, variance = (np.array(column) for column in zip(*rows, strict=True))
    exposure = (closes - opens) * (sketch.end[opens] + sketch.end[closes]) / 2
    return Observations(kind, opens, closes, value, np.where(kind == "churn", exposure, 1.0), variance)


def _rounding_variance(figures: Floats) -> Floats:
    """Round numbers on a smooth line are exact, for errors would show in its bends.

    Independent errors give second differences six times their variance. The cap is twice what that implies.
    """
    bends = np.diff(figures[~np.isnan(figures)], 2)
    return np.minimum(leeway(figures) ** 2 / 3, np.mean(bends**2) / 3 if len(bends) else 0)
