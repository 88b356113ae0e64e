"""Monthly adds and losses since launch (eq. 12–19), and their derivatives, with no loop over months.

Adds are linear in earlier losses, and losses in earlier adds. Interleaved by month they form one unit lower
triangular system, and each column of the Jacobian solves the same system.
"""

import numpy as np
from scipy.linalg.blas import dtrsm, dtrsv

from xlmodel.customers.duration import gains
from xlmodel.customers.model import Model
from xlmodel.customers.survival import SteadySurvival, Survival, outflow_total
from xlmodel.inputs.arrays import Floats


class Flows:
    """The flows of the model last passed to `solve`. `months` counts month 0."""

    def __init__(self, months: int) -> None:
        room = np.empty((12, months, months))
        self._scratch = room[:3]
        self._prospects = Survival(room[3:5], self._scratch)
        self._customers = Survival(room[5:7], self._scratch)
        self._on_a_break = SteadySurvival(room[7])
        self._system = room[8:].reshape(2 * months, 2 * months)
        self._system.fill(0)

    def solve(self, model: Model) -> Floats:
        """[2, month]: adds and losses."""
        self._model = model
        self._prospects.update(model.acquisition, model.acquisition_multiplier)
        self._customers.update(model.retention, model.retention_multiplier)
        self._on_a_break.update(model.winback_hazard * model.acquisition_multiplier)
        self._carried = np.cumprod(model.bought) / model.bought

        # A month's losses form the next month's pool (eq. 15), hence the shift of one column.
        still_away = np.multiply(self._prospects.share, model.reach * model.rejoin_share, out=self._scratch[0])
        still_away += np.multiply(self._on_a_break.share, model.winback_share, out=self._scratch[1])
        np.subtract(still_away[1:, 1:], still_away[:-1, 1:], out=self._system[2::2, 1:-1:2])
        losses_from_adds = self._system[3::2, ::2]
        np.subtract(self._customers.share[1:], self._customers.share[:-1], out=losses_from_adds)
        if np.any(model.bought != 1):
            losses_from_adds *= self._carried[1:, None]
            losses_from_adds /= self._carried

        self._first_time = model.reach * gains(outflow_total(self._prospects.share, model.newcomers))
        known = np.zeros(len(self._system))
        known[::2] = self._first_time
        self._solution = dtrsv(self._system.T, known, trans=True, diag=True).reshape(-1, 2).T
        return self._solution

    def slopes(self, acquisition_terms: Floats | None, retention_terms: Floats | None) -> Floats:
        """[2, month, parameter]: derivatives of adds and losses. None leaves out that process's columns.

        Acquisition's columns are log reach, log market size, win-back share and then those of
        `Survival.outflow_slopes`, which are also retention's.
        """
        months = len(self._carried)
        none = np.zeros((months, 0))
        adds = none if acquisition_terms is None else self._direct_on_adds(acquisition_terms)
        losses = none if retention_terms is None else self._direct_on_losses(retention_terms)
        direct = np.zeros((2 * months, adds.shape[1] + losses.shape[1]))
        direct[::2, : adds.shape[1]] = adds
        direct[1::2, adds.shape[1] :] = losses
        total = dtrsm(1.0, self._system.T, direct.T, side=True, diag=True, overwrite_b=True).T
        return total.reshape(months, 2, -1).swapaxes(0, 1)

    def _direct_on_adds(self, terms: Floats) -> Floats:
        model = self._model
        leavers = np.concatenate([[0], self._solution[1, :-1]])
        rejoined = model.reach * gains(outflow_total(self._prospects.share, leavers))
        won_back = gains(outflow_total(self._on_a_break.share, leavers))
        pools = model.reach * (model.newcomers + model.rejoin_share * leavers)
        by_timing = self._prospects.outflow_slopes(pools, terms)
        if model.winback_share:
            by_timing[:, 3:] += self._on_a_break.outflow_slopes(model.winback_share * leavers, terms)
        by_reach = self._first_time + model.rejoin_share * rejoined
        return np.column_stack([by_reach, self._first_time, won_back - model.rejoining * rejoined, by_timing])

    def _direct_on_losses(self, terms: Floats) -> Floats:
        return self._carried[:, None] * self._customers.outflow_slopes(self._solution[0] / self._carried, terms)
