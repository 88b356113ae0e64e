"""Results as labelled tables that spill."""

from collections.abc import Sequence

from pandas import DataFrame

from xlmodel.analysis.report import Report
from xlmodel.finance.annual import AnnualLine
from xlmodel.finance.cohorts import SPANS
from xlmodel.inputs.grid import Rows
from xlmodel.inputs.months import month_label


def frame_rows(frame: DataFrame) -> Rows:
    """Its header over its rows, with a named index as the first columns."""
    flat = frame.reset_index(drop=frame.index.names == [None])
    return [list(flat.columns), *flat.to_numpy(dtype=object).tolist()]


def by_period(report: Report, lines: Sequence[AnnualLine], period: str) -> Rows:
    """A column for each line, and a row for each period up to the horizon, labelled by its last month."""
    valuation, span = report.valuation, SPANS[period]
    count = 12 * valuation.settings["horizon_years"]
    ends = [month_label(valuation.fit.last + months) for months in range(span, count + 1, span)]
    columns = [item.of(valuation.series(item.line)[:count], span).tolist() for item in lines]
    header = [f"{period.capitalize()} to", *(item.label or item.line.label for item in lines)]
    return [header, *zip(ends, *columns, strict=True)]
