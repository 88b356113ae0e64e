"""Standard errors from the curvature of the likelihood, carried to any result by the delta method."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from xlmodel.inputs.arrays import Flags, Floats
from xlmodel.inputs.lean import lean
from xlmodel.tenure.likelihood import Evidence, log_likelihood
from xlmodel.tenure.model import Model

NORMAL_95 = 1.959964
STEP = 1e-5
# Fitted parameters are of order one. A direction in which the likelihood is flat gets this standard deviation, so that
# it widens the results that depend on it and no others.
FLAT_SPREAD = 30.0
UNDETERMINED_SPREAD = 5.0


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Over a model's free parameters."""

    model: Model
    factor: Floats  # [parameter, direction]; the covariance is this times its transpose.

    @property
    def at_limit(self) -> Flags:
        return _at_limit(self.model)

    @property
    def undetermined(self) -> Flags:
        return np.linalg.norm(self.factor, axis=1) > UNDETERMINED_SPREAD

    def std_errors(self, result: Callable[[Model], Floats]) -> Floats:
        return np.linalg.norm(self.factor.T @ _slopes(result, self.model), axis=0)


@lean()
def uncertainty_of(model: Model, evidence: Evidence) -> Uncertainty:
    if _at_limit(model).any():
        # At a limit the likelihood need not curve downward, and holding the parameter there would claim that it is
        # known. The outer product of the derivatives estimates the same information, and is never negative.
        scores = log_likelihood(model, evidence)[1]
        information = (scores * evidence.counts) @ scores.T
    else:
        hessian = _slopes(lambda moved: log_likelihood(moved, evidence)[1] @ evidence.counts, model)
        information = -(hessian + hessian.T) / 2
    curvatures, directions = np.linalg.eigh(information)
    return Uncertainty(model, directions / np.sqrt(np.maximum(curvatures, FLAT_SPREAD**-2)))


def _at_limit(model: Model) -> Flags:
    layout = model.layout
    return np.minimum(model.parameters - layout.low, layout.high - model.parameters)[layout.free] < STEP


def _slopes(result: Callable[[Model], Floats], model: Model) -> Floats:
    """[parameter, result], by differences that are central unless a limit is in the way."""
    free, layout, slopes = model.free, model.layout, []
    low, high = np.minimum(layout.low[layout.free], free), np.maximum(layout.high[layout.free], free)
    for step in STEP * np.eye(len(free)):
        above, below = np.minimum(free + step, high), np.maximum(free - step, low)
        slopes.append((result(model.with_free(above)) - result(model.with_free(below))) / (above - below).sum())
    return np.array(slopes)
