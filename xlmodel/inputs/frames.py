"""A pandas DataFrame as rows of plain cells."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

import numpy as np

from xlmodel.inputs.grid import Cell, CellError
from xlmodel.inputs.months import month_of
from xlmodel.inputs.periods import range_label
from xlmodel.inputs.problems import refusal


def frame_rows(frame: Any, what: str) -> Iterator[list[Cell]]:
    """The header, then each row. An index that is more than a row count becomes the first columns."""
    import pandas as pd

    if isinstance(frame, pd.Series | dict):
        try:
            frame = pd.DataFrame(frame)
        except ValueError as error:
            raise refusal(what, f"These columns do not make a table: {error}.", "Pass a DataFrame.") from None
    if not isinstance(frame, pd.DataFrame):
        raise refusal(what, f"A {type(frame).__name__} is not a table.", "Pass a file's path or a DataFrame.")

    def cell(value: Any) -> Cell:
        if value is pd.NA or value is pd.NaT:
            return None
        if isinstance(value, pd.Period):
            # By its months, since a fiscal quarter prints just as a calendar quarter does.
            if value.freqstr.startswith(("D", "W")):
                return value.end_time.date()
            return range_label(month_of(value.start_time), month_of(value.end_time))
        return plain_cell(value)

    index = frame.index
    counts_rows = (
        index.name is None and index.dtype.kind in "iu" and (len(index) == 0 or not 1900 <= index.min() < 2200)
    )
    levels = [] if counts_rows else [level for level, name in enumerate(index.names) if name not in frame.columns]
    for depth in range(frame.columns.nlevels):
        yield [cell(index.names[level]) for level in levels] + [cell(n) for n in frame.columns.get_level_values(depth)]
    columns = [index.get_level_values(level) for level in levels] + [column for _, column in frame.items()]
    for row in zip(*columns, strict=True):
        yield [cell(value) for value in row]


def plain_cell(value: object) -> Cell:
    """A Python or NumPy value as a cell."""
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[D]")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Decimal):
        value = float(value)
    if isinstance(value, float) and np.isnan(value):
        return None
    return value if value is None or isinstance(value, str | int | float | date | CellError) else str(value)
