"""The array types that pass between packages, and division that allows for empty months."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def divide(top: Floats, bottom: Floats, otherwise: float | Floats) -> Floats:
    """In the shape of `top`, with `otherwise` wherever `bottom` is not above zero."""
    return np.divide(top, bottom, out=np.full(top.shape, otherwise, dtype=float), where=bottom > 0)
