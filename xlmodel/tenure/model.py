"""Which model it is, and where each of its parameters stands.

Parameters are a matrix with a row for each latent class. Its columns are the class's log weight, log z, ω as a share of
the limit on its side of zero, then the acquisition parameters, then the retention parameters. So every limit is a box.

Those who never sign up look alike whatever their class, so records tell only the product of a class's share and its z.
A fit therefore gives all classes one z, which costs no likelihood.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from xlmodel.inputs.arrays import Flags, Floats
from xlmodel.tenure.baselines import Baseline
from xlmodel.tenure.covariates import Covariates
from xlmodel.tenure.curves import Curves, process_curves
from xlmodel.tenure.month_grid import MonthGrid

WEIGHT, LOG_Z, LINK = 0, 1, 2
LEADING_LIMITS = ((-30.0, 30.0), (-20.0, 0.0), (-1.0, 1.0))
# The level, α and a further shape. Records can push a small class to any extreme; these keep its numbers finite.
BASELINE_LIMITS = ((-60.0, 30.0), (0.05, 20.0), (-15.0, 15.0))
EFFECT_LIMITS = (-10.0, 10.0)


@dataclass(frozen=True)
class Form:
    """`acquisition` is None where the records hold no prospects, and retention is modelled alone."""

    acquisition: Baseline | None
    retention: Baseline
    classes: int
    correlated: bool

    @property
    def baseline(self) -> str:
        if self.acquisition in (None, self.retention):
            return self.retention.name
        assert self.acquisition is not None
        return f"{self.acquisition.name} / {self.retention.name}"

    def __str__(self) -> str:
        classes = "1 class" if self.classes == 1 else f"{self.classes} classes"
        link = "retention only" if self.acquisition is None else "correlated" if self.correlated else "uncorrelated"
        return f"{self.baseline}, {classes}, {link}"


@dataclass(frozen=True, eq=False)
class Design:
    """The covariates of the two processes, and the months on which their curves are worked out."""

    acquisition: Covariates
    retention: Covariates
    grid: MonthGrid

    @cached_property
    def values(self) -> tuple[Floats, Floats]:
        return self.acquisition.values(self.grid), self.retention.values(self.grid)

    @cached_property
    def slopes(self) -> tuple[Floats, Floats]:
        return self.acquisition.slopes(self.values[0]), self.retention.slopes(self.values[1])


@dataclass(frozen=True, eq=False)
class Layout:
    """The columns of each process; and, in the shape of the parameters, which are fitted and their limits."""

    acquisition: slice
    retention: slice
    free: Flags
    low: Floats
    high: Floats


@lru_cache(maxsize=4)
def layout_of(form: Form, design: Design) -> Layout:
    def limits(baseline: Baseline | None, covariates: Covariates) -> list[tuple[float, float]]:
        if baseline is None:
            return []
        return [*BASELINE_LIMITS[: len(baseline.parameters)], *[EFFECT_LIMITS] * len(covariates.effects)]

    leading = [*LEADING_LIMITS, *limits(form.acquisition, design.acquisition)]
    low, high = (
        np.tile(side, (form.classes, 1)) for side in np.array(leading + limits(form.retention, design.retention)).T
    )
    free = np.ones(low.shape, dtype=bool)
    free[0, WEIGHT] = False
    free[:, LOG_Z] = False
    free[0, LOG_Z] = form.acquisition is not None
    free[:, LINK] = form.correlated
    return Layout(slice(len(LEADING_LIMITS), len(leading)), slice(len(leading), None), free, low, high)


@dataclass(frozen=True, eq=False)
class Model:
    form: Form
    design: Design
    parameters: Floats  # [class, column]

    @property
    def layout(self) -> Layout:
        return layout_of(self.form, self.design)

    @property
    def free(self) -> Floats:
        return self.parameters[self.layout.free]

    def with_free(self, values: Floats) -> "Model":
        parameters = self.parameters.copy()
        parameters[self.layout.free] = values
        parameters[:, LOG_Z] = parameters[0, LOG_Z]
        return Model(self.form, self.design, parameters)

    def on(self, grid: MonthGrid) -> "Model":
        return Model(self.form, replace(self.design, grid=grid), self.parameters)

    def curves(self, *, derivatives: bool = False) -> tuple[Curves | None, Curves]:
        """Of acquisition and of retention."""
        form, layout, design = self.form, self.layout, self.design

        def of(baseline: Baseline, columns: slice, process: int) -> Curves:
            slopes = design.slopes[process] if derivatives else None
            return process_curves(baseline, self.parameters[:, columns], design.values[process], design.grid, slopes)

        acquisition = of(form.acquisition, layout.acquisition, 0) if form.acquisition else None
        return acquisition, of(form.retention, layout.retention, 1)


def class_shares(parameters: Floats) -> Floats:
    weights = np.exp(parameters[:, WEIGHT])
    return weights / weights.sum()


def omega_limit(design: Design, acquisition: Curves, retention: Curves, upper: Flags) -> Floats:
    """The size of ω at which 1 + ω·φ·φ first reaches zero, above zero for the classes marked `upper`, else below.

    A jet [1 + acquisition parameters + retention parameters, class]. It holds on every pair of paths of every profile.
    """
    classes = np.arange(len(upper))
    # Opposite extremes of the two φ limit a positive ω; like extremes limit a negative one.
    opposed = np.where(upper[:, None, None], retention.mixing_extremes[..., ::-1], retention.mixing_extremes)
    first, second = _by_profile(acquisition.mixing_extremes, design.acquisition), _by_profile(opposed, design.retention)
    binding = (first[0] * second[0]).argmax(axis=-1)
    first, second = first[:, classes, binding], second[:, classes, binding]
    # φ vanishes for a class that never signs up or never leaves, and then ω has no effect.
    first[0], second[0] = np.maximum(first[0], 1e-12), np.maximum(second[0], 1e-12)
    limit = 1 / (first[0] * second[0])
    return np.concatenate([[limit], -limit * first[1:] / first[0], -limit * second[1:] / second[0]])


def omega_range(model: Model) -> tuple[Floats, Floats]:
    """Each class's lowest and highest ω, given its other parameters."""
    acquisition, retention = model.curves()
    assert acquisition is not None
    upper = np.ones(model.form.classes, dtype=bool)
    below, above = (omega_limit(model.design, acquisition, retention, side)[0] for side in (~upper, upper))
    return -below, above


def omega_of(model: Model) -> Floats:
    link = model.parameters[:, LINK]
    if not model.form.correlated:
        return np.zeros_like(link)
    lowest, highest = omega_range(model)
    return link * np.where(link >= 0, highest, -lowest)


def _by_profile(extremes: Floats, covariates: Covariates) -> Floats:
    """[jet, class, profile × side]: the furthest extreme on each side, over the calendars."""
    jets, classes = extremes.shape[:2]
    if covariates.calendars > 1:
        extremes = extremes.reshape(jets, classes, -1, covariates.calendars, 2)
        extremes = np.take_along_axis(extremes, extremes[:1].argmax(axis=3, keepdims=True), axis=3)[:, :, :, 0]
    rows = covariates.row_of_profile
    return covariates.by_effect(extremes[:, :, rows].reshape(jets, classes, -1), rows.repeat(2) * covariates.calendars)
