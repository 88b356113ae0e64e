"""Results as the plain values that strict JSON allows."""

import math
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    """Lists for arrays and tuples, Python's numbers for NumPy's, text for dates, and None for NaN and infinity."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def rows_from(columns: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    """A table by column, as a dict for each row."""
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
