"""Survival of every monthly group at every month, with its derivatives. This is where a fit spends its time.

Matrices are [month, month in which the group formed], and survival is 1 on and above the diagonal. Each object keeps
its matrices and overwrites them, because fresh pages from the operating system cost more than the arithmetic.
"""

import numpy as np
from scipy.linalg.blas import dtrmm

from xlmodel.customers.duration import Duration, gains
from xlmodel.inputs.arrays import Floats


def by_age(values: Floats) -> Floats:
    """A view whose [m, j] is values[m − j], and zero above the diagonal."""
    months, step = len(values), values.itemsize
    padded = np.concatenate([values[::-1], np.zeros(months - 1)])
    return np.ndarray((months, months), buffer=padded, offset=(months - 1) * step, strides=(-step, step))


class Survival:
    """Eq. 13–14 and 18–19. `own` is two square matrices to keep; `scratch` is three that anyone may overwrite."""

    def __init__(self, own: Floats, scratch: Floats) -> None:
        self.share, self._hazard = own
        self._scratch = scratch

    def update(self, duration: Duration, multiplier: Floats) -> None:
        """`multiplier` is exp(β·x) in each month."""
        self._duration, self._multiplier = duration, multiplier
        self._steps = by_age(duration.steps(len(multiplier)))
        self._accumulate(self._steps, out=self._hazard)
        np.exp(self._log_share(out=self.share), out=self.share)

    def outflow_slopes(self, sizes: Floats, terms: Floats) -> Floats:
        """Derivatives of each month's outflow from groups of these starting sizes: [month, 3 + terms].

        The columns are log attrition, spread, log shape, and the coefficient of each column of `terms`.
        """
        duration, months = self._duration, len(sizes)
        spare, other, at_risk = self._scratch
        # size × S / (1 + H/r): how many more have left for each unit of H.
        np.multiply(self._hazard, duration.spread, out=at_risk)
        at_risk += 1
        np.divide(self.share, at_risk, out=at_risk)
        at_risk *= sizes

        by_hazard = np.vecdot(at_risk, self._hazard)
        if duration.spread > 1e-7:
            np.multiply(self._log_share(out=spare), self.share, out=spare)
            by_spread = (spare @ sizes + by_hazard) / duration.spread
        else:
            by_spread = np.vecdot(at_risk, np.square(self._hazard, out=spare)) / -2
        self._accumulate(by_age(gains(duration.baseline_by_log_shape(months))), out=other)
        by_shape = np.vecdot(at_risk, other)

        # at_risk @ stepsᵀ is the effect of month i's multiplier on the total gone by month m, for i ≤ m.
        # One product therefore serves any number of terms.
        np.copyto(spare, self._steps)
        by_month = dtrmm(1.0, spare.T, at_risk.T, trans_a=True, overwrite_b=True)
        by_terms = dtrmm(1.0, by_month, (terms * self._multiplier[:, None]).T, side=True, overwrite_b=True).T

        to_attrition, to_spread = duration.reference_hazard_slopes()
        return gains(np.column_stack([by_hazard * to_attrition, by_spread + by_hazard * to_spread, by_shape, by_terms]))

    def _accumulate(self, steps: Floats, out: Floats) -> None:
        monthly = np.multiply(steps, self._multiplier[:, None], out=self._scratch[0])
        # A running sum waits on each addition, so two columns read as one complex column take no longer than one.
        # The newest group has not aged, and its column is zero.
        paired = len(steps) // 2 * 2
        np.cumsum(monthly[:, :paired].view(complex), axis=0, out=out[:, :paired].view(complex))
        out[:, paired:] = 0

    def _log_share(self, out: Floats) -> Floats:
        np.log1p(np.multiply(self._hazard, self._duration.inverse_r, out=out), out=out)
        return np.multiply(out, -1 / self._duration.inverse_r, out=out)


class SteadySurvival:
    """The same for a hazard that does not depend on age or person, as for leavers who are taking a break."""

    def __init__(self, own: Floats) -> None:
        self.share = own

    def update(self, hazard: Floats) -> None:
        self._hazard = hazard
        total = np.cumsum(hazard)
        np.subtract(total, total[:, None], out=self.share)
        np.exp(np.minimum(self.share, 0, out=self.share), out=self.share)

    def outflow_slopes(self, sizes: Floats, terms: Floats) -> Floats:
        """[month, terms]."""
        total = np.cumsum(terms * self._hazard[:, None], axis=0)
        waiting = np.cumsum(sizes) - outflow_total(self.share, sizes)
        since = dtrmm(1.0, self.share.T, (total * sizes[:, None]).T, side=True, overwrite_b=True).T
        return gains(total * waiting[:, None] - since)


def outflow_total(share: Floats, sizes: Floats) -> Floats:
    """How many have left groups of these starting sizes by each month."""
    return sizes.sum() - share @ sizes
