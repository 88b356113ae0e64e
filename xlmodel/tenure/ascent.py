"""Climbing a likelihood inside a box.

The outer product of the cells' derivatives estimates the curvature at no further cost (Berndt, Hall, Hall and Hausman
1974). What it misses, which is much for a mixture with a class too many, is learnt from the steps taken (Dennis, Gay
and Welsch 1981). Steps are damped after Levenberg and Marquardt.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from xlmodel.inputs.arrays import Floats

# From parameters to the log likelihood and the derivatives [parameter, cell] for one record in each cell.
Objective = Callable[[Floats], tuple[float, Floats]]


@dataclass(frozen=True)
class Summit:
    position: Floats
    height: float
    converged: bool


def climb(
    objective: Objective, counts: Floats, start: Floats, low: Floats, high: Floats, *, steps: int, tolerance: float
) -> Summit:
    """Stop when `tolerance` exceeds what is left to gain in log likelihood. The summit is never below the start."""
    position = np.clip(start, low, high)
    height, scores = objective(position)
    gradient, outer = scores @ counts, (scores * counts) @ scores.T
    missed = np.zeros_like(outer)
    scale = float(np.median(np.diag(outer))) + 1e-9
    damping, growth, corrected, stalls = 1e-2 * scale, 2.0, False, 0

    for _ in range(steps):
        curvature = outer + missed if corrected else outer
        step = _step(curvature, gradient, damping, low - position, high - position)
        promised = float(gradient @ step - step @ curvature @ step / 2)
        trial = np.clip(position + step, low, high)
        trial_height, scores = objective(trial)
        gain = trial_height - height
        stalls = stalls + 1 if max(abs(gain), promised) < tolerance else 0
        plain_error = gain - gradient @ step + step @ outer @ step / 2
        corrected = bool(abs(plain_error + step @ missed @ step / 2) < abs(plain_error))
        if gain > 0:
            previous = gradient
            position, height = trial, trial_height
            gradient, outer = scores @ counts, (scores * counts) @ scores.T
            missed = _learn(missed, outer, step, previous - gradient)
            quality = min(gain / max(promised, 1e-300), 1.0)
            damping, growth = max(damping * max(0.2, 1 - (2 * quality - 1) ** 3), 1e-12 * scale), 2.0
        else:
            damping, growth = damping * growth * 2, growth * 2
        if stalls == 3:
            return Summit(position, height, True)
    return Summit(position, height, False)


def _step(curvature: Floats, gradient: Floats, damping: float, room_below: Floats, room_above: Floats) -> Floats:
    """The damped Newton step. A parameter that would leave the box stops at its wall, and the rest are solved again."""
    step = np.zeros_like(gradient)
    moving = np.flatnonzero(np.where(gradient > 0, room_above > 0, room_below < 0))
    while len(moving):
        step[moving] = 0
        values, vectors = np.linalg.eigh(curvature[moving][:, moving])
        pull = (gradient - curvature @ step)[moving]
        wanted = vectors @ (pull @ vectors / (np.abs(values) + damping))
        step[moving] = np.clip(wanted, room_below[moving], room_above[moving])
        if (inside := step[moving] == wanted).all():
            break
        moving = moving[inside]
    return step


def _learn(missed: Floats, outer: Floats, step: Floats, change: Floats) -> Floats:
    """Update the missed curvature so that the whole explains the fall in the gradient, `change`, over `step`."""
    along = change @ step
    if along <= 0:
        return missed
    unexplained = change - outer @ step
    missed = missed * min(1.0, abs(float(step @ unexplained)) / max(abs(float(step @ missed @ step)), 1e-300))
    error, direction = unexplained - missed @ step, change / along
    half = np.outer(error - (error @ step) / 2 * direction, direction)
    return missed + half + half.T
