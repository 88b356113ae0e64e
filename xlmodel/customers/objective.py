"""The sum of squares that a fit minimises: errors in the filings, and distances from the priors if there are any."""

from dataclasses import dataclass, replace

import numpy as np

from xlmodel.customers.cohort_churn import CohortChurn
from xlmodel.customers.flows import Flows
from xlmodel.customers.least_squares import Minimum, minimise
from xlmodel.customers.observations import Observations
from xlmodel.customers.structure import Process, Structure
from xlmodel.inputs.arrays import Flags, Floats
from xlmodel.inputs.lean import lean


@dataclass(frozen=True)
class Objective:
    """Rows are the observations, those of any cohort table, and one for each parameter.

    Each has a `target` and a `variance`, and drops out if that is infinite. A `lenient` row grows only logarithmically,
    so that clear evidence can overrule it. Only the `free` parameters move. `noise` is the relative standard deviation
    of a quarter's adds and of its losses, where the estimator has learnt them.
    """

    structure: Structure
    observations: Observations
    cohorts: CohortChurn
    target: Floats
    variance: Floats
    lenient: Flags
    free: Flags
    noise: tuple[float, float] = (0.0, 0.0)

    @property
    def rows(self) -> Flags:
        """Those that count, in the order of the residuals."""
        return np.isfinite(self.variance) & np.concatenate(
            [np.ones(len(self.target) - len(self.free), bool), self.free]
        )

    def holding(self, held: Flags) -> "Objective":
        return replace(self, free=self.free & ~held)

    def drift_sd(self, process: Process) -> float:
        return float(np.sqrt(self.variance[-self.structure.size :][process.drift].max(initial=0)))

    def minimise(self, start: Floats, tolerance: float, damping: float) -> Minimum:
        """The result's point is the whole parameter vector; its Jacobian has the free columns only."""
        low, high = self.structure.bounds()
        with lean():
            residuals = Residuals(self, start)
            bounds = low[self.free], high[self.free]
            longest_step = np.ones(self.free.sum())
            found = minimise(residuals, residuals.jacobian, start[self.free], bounds, longest_step, tolerance, damping)
        return replace(found, point=residuals.complete(found.point))


class Residuals:
    """An objective as a function of its free parameters. The others keep their values in `parameters`."""

    def __init__(self, objective: Objective, parameters: Floats) -> None:
        self._objective, self._parameters = objective, parameters
        self._flows = Flows(len(objective.structure.bought))
        self._rows = objective.rows
        self._sd = np.sqrt(objective.variance[self._rows])
        self._lenient = objective.lenient[self._rows]

    def complete(self, free_values: Floats) -> Floats:
        parameters = self._parameters.copy()
        parameters[self._objective.free] = free_values
        return parameters

    def __call__(self, free_values: Floats) -> Floats:
        objective, parameters = self._objective, self.complete(free_values)
        self._solution = self._flows.solve(objective.structure.model(parameters))
        predicted = objective.observations.measure(self._solution, objective.structure.bought)
        lost, self._lost_slopes = objective.cohorts.predict(objective.structure.retention, parameters)
        self._errors = (np.concatenate([predicted, lost, parameters]) - objective.target)[self._rows] / self._sd
        return np.where(self._lenient, np.arcsinh(self._errors), self._errors)

    def jacobian(self) -> Floats:
        """At the values last passed."""
        structure, free = self._objective.structure, self._objective.free
        split = structure.retention.offset
        acquiring, retaining = bool(free[:split].any()), bool(free[split:].any())
        by_month = self._flows.slopes(
            structure.acquisition.terms.past if acquiring else None,
            structure.retention.terms.past if retaining else None,
        )
        computed = np.where(np.arange(len(free)) < split, acquiring, retaining)
        observed = self._objective.observations.slopes(self._solution, by_month[..., free[computed]], structure.bought)
        lost = np.hstack([np.zeros((len(self._lost_slopes), split)), self._lost_slopes])
        slopes = np.vstack([observed, lost[:, free], np.eye(len(free))[:, free]])[self._rows]
        return slopes / (self._sd * np.hypot(1, self._errors * self._lenient))[:, None]
