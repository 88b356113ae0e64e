"""The customer counts that follow from those that were disclosed.

In each period, end = opening + add − loss + adjustment, and a churn rate makes loss a share of some count.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import isnan, nan

import numpy as np

from xlmodel.inputs.arrays import Floats, Ints
from xlmodel.inputs.filing_settings import CHURN_BASES, CHURN_MONTHS

Weights = tuple[float, float, float]


@dataclass
class _Roll:
    """One period's roll-forward. `share` is its loss over the count that the churn rate refers to."""

    add: float
    loss: float
    net_add: float
    end: float
    adjustment: float
    share: float
    opening: float = nan

    def fill(self, name: str, *values: float) -> bool:
        """Sets an unknown figure to the first of `values` that is known, and says whether it did."""
        if isnan(getattr(self, name)):
            for value in values:
                if not isnan(value):
                    setattr(self, name, value)
                    return True
        return False


def derive_counts(first: Ints, last: Ints, disclosed: Mapping[str, Floats], basis: str) -> dict[str, Floats]:
    """`opening`, `add`, `loss`, `net_add` and `end` for each period, NaN where they do not follow.

    Counts come before churn rates, which are printed to fewer digits. Bad input can give negative results.
    """
    share = period_share(disclosed["churn_pct"], last - first + 1, basis)
    columns = [disclosed[name] for name in ("add", "loss", "net_add", "end")]
    rolls = [_Roll(*row) for row in np.column_stack([*columns, np.nan_to_num(disclosed["adjustment"]), share]).tolist()]
    follows = [False, *(first[1:] == last[:-1] + 1).tolist()]
    weights = basis_weights(basis)
    _sweep(rolls, follows, _from_counts)
    _sweep(rolls, follows, lambda roll: _from_counts(roll) or _from_churn(roll, weights))
    names = ("opening", "add", "loss", "net_add", "end")
    return {name: np.array([getattr(roll, name) for roll in rolls], dtype=float) for name in names}


def basis_weights(basis: str) -> Weights:
    return CHURN_BASES[basis.partition("_")[2]]


def period_share(churn_pct: Floats, months: Ints, basis: str) -> Floats:
    """A period's losses as a share of the basis's count. Firms annualise by multiplying, not by compounding."""
    return churn_pct / 100 * months / CHURN_MONTHS[basis.partition("_")[0]]


def implied_loss(share: Floats, opening: Floats, end: Floats, net_add: Floats, basis: str) -> Floats:
    """The losses that a churn rate implies between two counts."""
    with np.errstate(divide="ignore", invalid="ignore"):
        on_opening, on_end, on_adds = basis_weights(basis)
        loss = share * (on_opening * opening + on_end * end + on_adds * net_add) / (1 - share * on_adds)
    return np.where(share * on_adds < 1, loss, np.nan)


def monthly_churn(first: Ints, last: Ints, counts: Mapping[str, Floats], churn_pct: Floats, basis: str) -> Floats:
    """Monthly losses over average customers, from the counts or else from the reported rate.

    Changing basis needs only the period's growth. Where a count is missing, that is taken from those around it.
    """
    months = last - first + 1
    known = counts["end"] > 0
    opening = end = np.ones(len(first))
    if known.any():
        opening, end = (np.exp(np.interp(at, last[known], np.log(counts["end"][known]))) for at in (first - 1, last))
    loss = implied_loss(period_share(churn_pct, months, basis), opening, end, end - opening, basis)
    reported = np.where(loss >= 0, loss / months / ((opening + end) / 2), np.nan)
    average = (counts["opening"] + counts["end"]) / 2
    counted = counts["loss"] / months / np.where(average > 0, average, np.nan)
    return np.where(np.isnan(counted), reported, counted)


def _sweep(rolls: list[_Roll], follows: list[bool], step: Callable[[_Roll], bool]) -> None:
    """Applies `step` forwards and backwards, carrying counts between neighbours, until nothing more follows."""
    changed = True
    while changed:
        changed = False
        for row in [*range(len(rolls)), *reversed(range(len(rolls)))]:
            roll = rolls[row]
            if follows[row]:
                changed |= roll.fill("opening", rolls[row - 1].end)
            while step(roll):
                changed = True
            if follows[row]:
                changed |= rolls[row - 1].fill("end", roll.opening)


def _from_counts(roll: _Roll) -> bool:
    return (
        roll.fill("net_add", roll.add - roll.loss, roll.end - roll.opening - roll.adjustment)
        or roll.fill("add", roll.net_add + roll.loss)
        or roll.fill("loss", roll.add - roll.net_add)
        or roll.fill("end", roll.opening + roll.net_add + roll.adjustment)
        or roll.fill("opening", roll.end - roll.net_add - roll.adjustment)
    )


def _from_churn(roll: _Roll, weights: Weights) -> bool:
    """Solves loss = share × (weighted opening, end and adds), given any two of the three."""
    on_opening, on_end, on_adds = weights
    gained = roll.add + roll.adjustment

    def loss(count: float, per_loss: float) -> float:
        """For a basis equal to `count` + `per_loss` × loss."""
        return roll.share * count / (1 - roll.share * per_loss) if roll.share * per_loss < 1 else nan

    return roll.fill(
        "loss",
        loss(on_opening * roll.opening + on_end * roll.end + on_adds * roll.net_add, on_adds),
        loss(on_opening * roll.opening + on_end * (roll.opening + gained) + on_adds * roll.add, -on_end),
        loss(on_opening * (roll.end - gained) + on_end * roll.end + on_adds * roll.add, on_opening),
        loss(roll.opening, 0) if on_end == on_adds == 0 else nan,
    )
