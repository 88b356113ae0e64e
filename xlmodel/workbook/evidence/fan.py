"""Fan charts of customers and revenue, and the tables behind them."""

from typing import Any

import numpy as np
from openpyxl.chart import AreaChart, LineChart
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumRef, StrRef
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import Series, SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties

from xlmodel.analysis.evidence.outcomes import END, REVENUE
from xlmodel.analysis.evidence.ranges import FAN_QUARTERS, PERCENTILES, Ranges
from xlmodel.customers.counts import known_counts
from xlmodel.customers.fit import CustomerFit
from xlmodel.finance.arpu import arpu_by_period
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.filing_settings import year_end_of
from xlmodel.inputs.grid import Rows
from xlmodel.inputs.periods import period_label
from xlmodel.workbook.area import Area
from xlmodel.workbook.charts import AMOUNTS, place
from xlmodel.workbook.draft import Column, Sheet
from xlmodel.workbook.style import AMBER, NAVY, PALE, Style

PAST_QUARTERS = 20
FANS = {
    END: ("customers", "Ending customers", "count"),
    REVENUE: ("revenue", "Subscription revenue, a quarter", "money"),
}
_EDGES = tuple(percentile for percentile in PERCENTILES if percentile != 50)
_BANDS = (("Base", None), ("80% range", PALE), ("50% range", "A9BCE2"), ("Upper band", PALE))
_LINE_WIDTH = 22_000


def blocks(fit: CustomerFit, ranges: Ranges) -> dict[str, Rows]:
    ends = fit.last + 3 * np.arange(1 - PAST_QUARTERS, FAN_QUARTERS + 1)
    labels = [period_label(end - 2, end, year_end_of(fit.settings)) for end in ends.tolist()]
    tables: dict[str, Rows] = {}
    for (measure, (name, *_)), past in zip(FANS.items(), _past(fit), strict=True):
        ahead = np.vstack([ranges.forecast[measure], ranges.fan[[PERCENTILES.index(edge) for edge in _EDGES], measure]])
        # The fan opens from the last figure, and has no width before it.
        opening = np.full(len(ahead), ahead[0, 0] if np.isnan(past[-1]) else past[-1])
        ahead = np.column_stack([np.full((len(ahead), PAST_QUARTERS - 1), np.nan), opening, ahead])
        bands = np.nan_to_num(np.diff(ahead[1:], axis=0, prepend=0))
        bands[0, :PAST_QUARTERS] = np.nan_to_num(past, nan=opening[0])
        figures = np.vstack([np.append(past, np.full(FAN_QUARTERS, np.nan)), ahead, bands]).T.tolist()
        tables[f"fan_{name}"] = [[label, *row] for label, row in zip(labels, figures, strict=True)]
    return tables


def draw(sheet: Sheet, top: int, boxes: tuple[Area, Area]) -> None:
    """The tables from row `top`, and a chart in each box."""
    for box, (name, title, unit) in zip(boxes, FANS.values(), strict=True):
        titles = "Reported", "Forecast", *(f"{edge}% below" for edge in _EDGES), *(band for band, _ in _BANDS)
        sheet.labels(top, 1, [title, *[None] * 6, "Heights of the chart's bands", *[None] * 3], Style("heading"))
        columns = Column("Quarter"), *(Column(heading, unit) for heading in titles)
        table = sheet.table(f"fan_{name}", top + 1, 1, columns, PAST_QUARTERS + FAN_QUARTERS)
        _chart(sheet, box, title, table)
        top = table.bottom + 2


def _chart(sheet: Sheet, box: Area, title: str, table: Area) -> None:
    def series(position: int, name: str, column: int, look: GraphicalProperties) -> Any:
        drawn: Any = Series(position, position, SeriesLabel(v=name), spPr=look)
        drawn.cat = AxDataSource(strRef=StrRef(table.column(0).ref))
        drawn.val = NumDataSource(NumRef(table.column(column).ref))
        return drawn

    chart: Any = AreaChart(grouping="stacked")
    for position, (name, colour) in enumerate(_BANDS):
        fill = GraphicalProperties(solidFill=colour, noFill=colour is None or None, ln=LineProperties(noFill=True))
        chart.series.append(series(position, name, table.width - len(_BANDS) + position, fill))
    lines: Any = LineChart()
    for column, (name, colour) in enumerate((("Reported", AMBER), ("Forecast", NAVY)), 1):
        stroke = GraphicalProperties(ln=LineProperties(w=_LINE_WIDTH, solidFill=colour))
        lines.series.append(series(len(_BANDS) + column - 1, name, column, stroke))
        lines.series[-1].marker, lines.series[-1].smooth = Marker("none"), False
    chart += lines
    chart.x_axis.tickLblSkip = 8
    place(sheet, box, chart, title, AMOUNTS, legend=True)
    chart.legend.legendEntry = [LegendEntry(position, delete=True) for position in (0, len(_BANDS) - 1)]


def _past(fit: CustomerFit) -> tuple[Floats, Floats]:
    """Customers and revenue by quarter. A longer period's revenue is shared out by the customers in each month."""
    filings, settings, size = fit.history.filings, fit.settings, 3 * PAST_QUARTERS
    months = fit.last + np.arange(1 - size, 1)
    end = np.pad(fit.past_end, (size, 0), constant_values=np.nan)[-size - 1 :]
    period = np.searchsorted(filings.last, months)
    arpu = np.where(months >= filings.first[period], arpu_by_period(fit)[period], np.nan)
    revenue = arpu * (end[1:] + end[:-1]) / 2 * settings["customer_scale"] / settings["money_scale"]
    counts = known_counts(filings, fit.launch)
    reported = np.interp(months - fit.launch + 1, counts.months[1:], counts.customers[1:], np.nan, np.nan)
    return reported[2::3], revenue.reshape(-1, 3).sum(axis=1)
