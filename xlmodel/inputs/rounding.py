"""How far a published figure may lie from the true one."""

import numpy as np

from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.numbers import rounding_unit


def leeway(figures: Floats) -> Floats:
    """Half the step to which each figure of one line seems to be rounded; 0 for NaN.

    Firms change their precision, so each figure is judged by its own trailing zeros. But some exact figures end in
    zeros by chance: a step counts only if a neighbour shares it, or three figures do and it leaves two significant
    digits.
    """
    known = ~np.isnan(figures)
    sizes = np.abs(figures[known])
    steps = np.array([rounding_unit(size) for size in sizes])
    result = np.zeros(len(figures))
    if sizes.any():
        ranked = np.sort(steps[sizes > 0])
        two_digits = 10 ** (np.floor(np.log10(np.maximum(sizes, ranked[0]))) - 1)
        coarsest = np.maximum(np.minimum(two_digits, ranked[-3:][0]), ranked[0])
        beside = np.minimum(np.maximum(np.r_[0, steps[:-1]], np.r_[steps[1:], 0]), ranked[-1])
        result[known] = np.minimum(steps, np.maximum(coarsest, beside)) / 2
    return result
