"""Levenberg–Marquardt within bounds.

SciPy's bounded solver never lands exactly on a bound, and its import and its SVD at each step would cost more than
the fit does.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dposv

from xlmodel.inputs.arrays import Flags, Floats

_MOST_EVALUATIONS = 300


@dataclass(frozen=True)
class Minimum:
    point: Floats
    residuals: Floats
    jacobian: Floats
    converged: bool

    @property
    def cost(self) -> float:
        return float(self.residuals @ self.residuals)


def minimise(
    residuals_at: Callable[[Floats], Floats],
    last_jacobian: Callable[[], Floats],
    start: Floats,
    bounds: tuple[Floats, Floats],
    longest_step: Floats,
    tolerance: float,
    damping: float,
) -> Minimum:
    """Stop when a step promises less than `tolerance` of the sum of squares.

    `last_jacobian` gives the Jacobian where `residuals_at` was last called. No coordinate moves further than
    `longest_step` at once.
    """
    point = np.clip(start, *bounds)
    residuals = residuals_at(point)
    jacobian = last_jacobian()
    curvature, gradient = jacobian.T @ jacobian, jacobian.T @ residuals
    scale = np.diag(curvature) + 1e-12 * np.trace(curvature)
    exact_fit = 1e-18 * np.trace(curvature)
    for _ in range(_MOST_EVALUATIONS):
        cost = float(residuals @ residuals)
        box = np.maximum(bounds[0] - point, -longest_step), np.minimum(bounds[1] - point, longest_step)
        step = _step_within(curvature + np.diag(damping * scale), gradient, *box)
        promised = float(-step @ (2 * gradient + curvature @ step))
        if promised <= tolerance * cost + exact_fit:
            bold = _step_within(curvature + np.diag(1e-12 * scale), gradient, *box)
            if damping > 1 or -bold @ (2 * gradient + curvature @ bold) <= 10 * tolerance * cost + exact_fit:
                return Minimum(point, residuals, jacobian, converged=True)
        trial = np.clip(point + step, *bounds)
        trial_residuals = residuals_at(trial)
        gain = cost - float(trial_residuals @ trial_residuals)
        if gain > 0:
            point, residuals, jacobian = trial, trial_residuals, last_jacobian()
            curvature, gradient = jacobian.T @ jacobian, jacobian.T @ residuals
            scale = np.maximum(scale, np.diag(curvature))
            damping = max(damping * max(0.1, 1 - (2 * gain / promised - 1) ** 3), 1e-12)
        else:
            # Enough to halve a step in this direction, however small the damping had become.
            damping = max(damping * 4, float(step @ curvature @ step / (step**2 @ scale + 1e-300)))
    return Minimum(point, residuals, jacobian, converged=False)


def _step_within(curvature: Floats, gradient: Floats, low: Floats, high: Floats) -> Floats:
    """Walk toward the Newton step, pinning each coordinate at the first bound that it meets."""
    step = np.zeros(len(gradient))
    pinned: Flags = ((low >= 0) & (gradient > 0)) | ((high <= 0) & (gradient < 0))
    while not pinned.all():
        free = np.flatnonzero(~pinned)
        _, move, failed = dposv(curvature[free][:, free], -(gradient + curvature @ step)[free])
        if failed:
            break
        wall = np.where(move < 0, low[free], high[free])
        reach = np.divide(wall - step[free], move, out=np.full(len(move), np.inf), where=move != 0)
        first = np.argmin(reach)
        step[free] += min(reach[first], 1) * move
        if reach[first] >= 1:
            break
        step[free[first]], pinned[free[first]] = wall[first], True
    return step
