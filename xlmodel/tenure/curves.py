"""One process's distribution over months: Schweidel, Fader and Bradlow's equations 1–3 and 5.

Arrays here are *jets*: entry 0 of the first axis is the value, and the other entries, if asked for, are its derivatives
in the process's parameters. The other axes are [class, path, node].

A record's columns never change along its path, so the derivatives in their effects are all multiples of one: that in
the log hazard. A jet holds just that one, last, and `Covariates.by_effect` gives the others where they are needed.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlmodel.inputs.arrays import Floats
from xlmodel.tenure.baselines import Baseline
from xlmodel.tenure.month_grid import MonthGrid


def product(left: Floats, right: Floats) -> Floats:
    """The product rule for two jets."""
    result = left * right[0]
    result[1:] += left[0] * right[1:]
    return result


@dataclass(frozen=True, eq=False)
class Curves:
    """At a node m months in, `survival` is P(duration > m) and `mass` is P(duration = m + 1)."""

    grid: MonthGrid
    survival: Floats
    mass: Floats

    @cached_property
    def _squares(self) -> Floats:
        squares = self.mass * self.mass[0]
        squares[1:] *= 2
        return squares

    @cached_property
    def mean_mass(self) -> Floats:
        """Σ f², which equation 5 takes from f to give the mixing function φ. Its node axis has length one."""
        return (self._squares @ self.grid.weights)[..., None]

    @cached_property
    def mixing(self) -> Floats:
        """φ, for a duration of m + 1."""
        return self.mass - self.mean_mass

    @cached_property
    def mixed_survival(self) -> Floats:
        """Σ f·φ over durations above m. Those who never leave, if any, have the limit of φ, so it is 0 at m = 0."""
        above = self.grid.sums_from(self._squares)
        return above - product(self.survival, above[..., :1])

    @cached_property
    def mixing_extremes(self) -> Floats:
        """How far φ goes below and above zero, on the last axis. The lowest φ is its limit at infinity."""
        peak = np.take_along_axis(self.mass, self.mass[:1].argmax(axis=-1, keepdims=True), axis=-1)
        return np.concatenate([self.mean_mass, peak - self.mean_mass], axis=-1)


def process_curves(
    baseline: Baseline, parameters: Floats, covariates: Floats, grid: MonthGrid, slopes: Floats | None
) -> Curves:
    """`parameters` is [class, the baseline's then the effects], and `covariates` is [effect, path, node].

    `slopes`, if derivatives are wanted, are the covariates in which to take them.
    """
    derivatives = slopes is not None
    shapes, nodes = len(baseline.parameters), len(grid.elapsed)
    log_u = parameters[:, :1] + parameters[:, 1:2] * grid.log_time
    hazard, slope, *further = baseline.cumulative_hazard(log_u, parameters[:, 2:shapes])
    cumulative = np.array([hazard, slope, slope * grid.log_time, *further] if derivatives else [hazard])[:, :, None]
    before, within = cumulative[..., :nodes], cumulative[..., nodes:] - cumulative[..., :nodes]

    if len(covariates):
        multiplier = np.exp(np.tensordot(parameters[:, shapes:], covariates, 1))
        between = _scaled(np.diff(before), multiplier[..., :-1], slopes)
        within = _scaled(within, multiplier, slopes)
        before = np.zeros_like(within)
        np.cumsum(between, axis=-1, out=before[..., 1:])

    survival, leaving = np.exp(-before[0]), -np.expm1(-np.maximum(within[0], 0))
    survival_jet = before * -survival
    survival_jet[0] = survival
    mass = survival_jet * leaving
    mass[1:] += survival * (1 - leaving) * within[1:]
    return Curves(grid, survival_jet, mass)


def _scaled(hazard: Floats, multiplier: Floats, slopes: Floats | None) -> Floats:
    """Baseline hazard times exp(β·x), with the derivatives in β appended."""
    scaled = hazard * multiplier
    return scaled if slopes is None else np.concatenate([scaled, slopes[:, None, :, : scaled.shape[-1]] * scaled[0]])
