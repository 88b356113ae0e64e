"""The cohorts month by month, from launch into the future."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from xlmodel.customers.model import Model
from xlmodel.inputs.arrays import Floats


@dataclass(frozen=True)
class Projection:
    """Monthly arrays from month `first`, with `end` = `opening` + cumsum(`add` − `loss`).

    `existing` is the part of `end` that was acquired by the last filing. `survival` is a new customer's
    S(0 .. months), with the seasons averaged out.
    """

    first: int
    opening: float
    add: Floats
    loss: Floats
    end: Floats
    existing: Floats
    survival: Floats
    _model: Model = field(repr=False)
    _past_end: Floats = field(repr=False)

    @cached_property
    def cohorts(self) -> Floats:
        """C(m, m′): a row for each month's cohort and a column for each month, both from the launch."""
        months = len(self._model.bought)
        by_month = np.zeros((months, months))
        roll_forward(self._model, self._past_end, by_month)
        return by_month[1:, 1:].T


def project(model: Model, past_end: Floats, first: int, survival: Floats) -> Projection:
    add, loss, existing = roll_forward(model, past_end)[:, len(past_end) :]
    opening = float(past_end[-1])
    end = opening + np.cumsum(add - loss)
    return Projection(first, opening, add, loss, end, existing, survival, model, past_end)


def roll_forward(model: Model, past_end: Floats, cohorts: Floats | None = None) -> Floats:
    """[3, month]: adds, losses, and what is left of the cohorts that `past_end` covers. Fills `cohorts` if given.

    This is eq. 12–19 one month at a time, which needs no square matrices however far it runs. While `past_end` lasts,
    customers are made to equal it: the newest cohort takes up the difference, and if that is not enough, all the
    others shrink. No cohort grows, and no difference is left over to distort the forecast.
    """
    months, known = len(model.bought), len(past_end)
    durations = model.acquisition, model.retention
    inverse_r = np.array([[duration.inverse_r] for duration in durations])
    steps = inverse_r * np.array([duration.steps(months)[::-1] for duration in durations])
    multipliers = np.array([model.acquisition_multiplier, model.retention_multiplier]).T[..., None]
    power = -1 / inverse_r
    returning = (-np.expm1(-model.winback_hazard * model.acquisition_multiplier)).tolist()
    newcomers, bought = model.newcomers.tolist(), model.bought.tolist()

    # Row 0 is the prospect pools and row 1 the customer cohorts, by the month in which each formed.
    sizes, hazard, before = np.zeros((2, months)), np.zeros((2, months)), np.ones((2, months))
    sizes[0, 0] = model.reach * newcomers[0]
    flows = np.zeros((3, months))
    on_a_break = lost = 0.0
    for month in range(1, months):
        so_far = hazard[:, :month]
        so_far += steps[:, -month - 1 : -1] * multipliers[month]
        share = np.exp(np.log1p(so_far) * power)
        signed_up, now_lost = np.vecdot(sizes[:, :month], before[:, :month] - share).tolist()
        before[:, :month] = share

        won_back = on_a_break * returning[month]
        on_a_break += model.winback_share * lost - won_back
        sizes[0, month] = model.reach * (newcomers[month] + model.rejoin_share * lost)
        sizes[1, month] = added = signed_up + won_back
        lost = now_lost
        flows[0, month], flows[1, month] = added, lost

        if bought[month] != 1:
            sizes[1] *= bought[month]
        if month < known:
            kept = sizes[1, :month] @ share[1]
            sizes[1, month] = max(past_end[month] - kept, 0)
            if kept > past_end[month]:
                sizes[1] *= past_end[month] / kept
        else:
            flows[2, month] = sizes[1, :known] @ share[1, :known]
        if cohorts is not None:
            cohorts[month] = sizes[1] * before[1]
    return flows


def survival_onward(model: Model, last: int, tenures: Floats) -> Floats:
    """[tenure, month]: the share of customers with that tenure in month `last` who remain in it and each later one."""
    months = len(model.bought)
    # Anyone older than the firm is taken to have met average conditions before it.
    earlier = max(int(tenures.max(initial=0)) - last, 0)
    multiplier = np.concatenate([np.ones(earlier), model.retention_multiplier])
    ages = np.arange(-last - earlier, months - last) + tenures.astype(int)[:, None]
    steps = model.retention.steps(months + earlier)[np.maximum(ages, 0)]
    hazard = np.cumsum(steps * multiplier, axis=1)[:, last + earlier :]
    # The gamma posterior of those who are left is again a gamma, which avoids dividing two tiny shares.
    so_far = hazard[:, :1]
    return model.retention.survival((hazard - so_far) / (1 + model.retention.spread * so_far))
