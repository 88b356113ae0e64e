"""A level that drifts: the part of a log hazard that seasons, drivers and age leave unexplained.

It is a Gaussian process of unit variance that reverts to zero. The fit estimates it at a few months; between and
after them it takes its conditional mean, so a recent change carries into the forecast and then fades.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlmodel.inputs.arrays import Floats


@dataclass(frozen=True)
class Drift:
    """`knots` are months on the model's clock. `half_life` is in months."""

    knots: Floats
    half_life: float

    def basis(self, months: int) -> Floats:
        """[month, knot]: the level is this times independent standard normals."""
        return self._correlation(np.arange(months, dtype=float)) @ self._whitening

    @cached_property
    def _whitening(self) -> Floats:
        return np.linalg.inv(np.linalg.cholesky(self._correlation(self.knots))).T

    def _correlation(self, months: Floats) -> Floats:
        return 0.5 ** (np.abs(months[:, None] - self.knots) / self.half_life)


def drift_over(first: int, last: int, half_life: float) -> Drift:
    """Knots run back from the last filing: a quarter apart at first, and wider where they matter less."""
    ago = np.cumsum([0] + [3] * 4 + [6] * 8 + [12] * 15 + [36] * 30)
    return Drift(last - ago[ago <= last - first].astype(float), half_life)
