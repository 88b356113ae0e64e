"""Charts in the house style. Each covers a box of cells and reads ranges of fixed size, so a refit keeps it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from openpyxl.chart import BarChart, ScatterChart
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumRef, StrRef
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import Series as BarSeries
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import CharacterProperties, Font, Paragraph, ParagraphProperties, RegularTextRun

from xlmodel.workbook.area import Area
from xlmodel.workbook.draft import Sheet
from xlmodel.workbook.style import FONT, NAVY, NOTE

_POINT = 12700
# Whole numbers get separators; small ones keep their decimals.
AMOUNTS = "[>=1000]#,##0;[<0]-#,##0;General"


@dataclass(frozen=True)
class Series:
    """`x` is for an xy chart. A colour of None draws nothing, as for the base of a floating bar."""

    name: str
    values: Area
    colour: str | None = NAVY
    x: Area | None = None
    look: Literal["line", "dashed", "points"] = "line"


def xy_chart(
    sheet: Sheet,
    box: Area,
    title: str,
    series: Sequence[Series],
    y_format: str = AMOUNTS,
    x_format: str = "General",
    x_title: str = "",
) -> Any:
    """Lines or points over a numeric axis, which fits itself to the rows in use. Returns the openpyxl chart."""
    chart: Any = ScatterChart(scatterStyle="lineMarker")
    for position, one in enumerate(series):
        assert one.x is not None
        drawn: Any = XYSeries(position, position, SeriesLabel(v=one.name), smooth=False)
        drawn.xVal, drawn.yVal = AxDataSource(numRef=NumRef(one.x.ref)), NumDataSource(NumRef(one.values.ref))
        if one.look == "points":
            dot = GraphicalProperties(solidFill=one.colour, ln=LineProperties(noFill=True))
            drawn.marker = Marker("circle", 4, dot)
            drawn.spPr = GraphicalProperties(solidFill=one.colour, ln=LineProperties(noFill=True))
        else:
            dashed = one.look == "dashed"
            width = (1 if dashed else 1.75) * _POINT
            line = LineProperties(w=int(width), solidFill=one.colour, prstDash="dash" if dashed else "solid")
            drawn.marker, drawn.spPr = Marker("none"), GraphicalProperties(ln=line)
        chart.series.append(drawn)
    chart.x_axis.number_format = x_format
    if x_title:
        chart.x_axis.title = _title(x_title, 8, bold=False)
    return place(sheet, box, chart, title, y_format, len(series) > 1)


def bar_chart(
    sheet: Sheet,
    box: Area,
    title: str,
    categories: Area,
    series: Sequence[Series],
    y_format: str = AMOUNTS,
    horizontal: bool = False,
    stacked: bool = False,
) -> Any:
    """Bars over categories that are text. Horizontal bars run from the top down. Returns the openpyxl chart."""
    chart: Any = BarChart(barDir="bar" if horizontal else "col", grouping="stacked" if stacked else "clustered")
    chart.gapWidth, chart.overlap = 60, 100 if stacked else 0
    for position, one in enumerate(series):
        drawn: Any = BarSeries(position, position, SeriesLabel(v=one.name), invertIfNegative=False)
        drawn.cat, drawn.val = AxDataSource(strRef=StrRef(categories.ref)), NumDataSource(NumRef(one.values.ref))
        drawn.spPr = GraphicalProperties(solidFill=one.colour, noFill=one.colour is None or None)
        chart.series.append(drawn)
    if horizontal:
        chart.x_axis.scaling.orientation, chart.y_axis.crosses = "maxMin", "max"
    return place(sheet, box, chart, title, y_format, len(series) > 1 and all(one.colour for one in series))


def _letters(size: int, bold: bool = False) -> CharacterProperties:
    return CharacterProperties(sz=100 * size, b=bold, solidFill=NAVY if bold else "595959", latin=Font(typeface=FONT))


def _title(text: str, size: int, bold: bool) -> Title:
    run = RegularTextRun(_letters(size, bold), text)
    return Title(Text(rich=RichText(p=[Paragraph(r=[run])])), overlay=False)


def place(sheet: Sheet, box: Area, chart: Any, title: str, y_format: str, legend: bool) -> Any:
    """Give any openpyxl chart the house style and put it over the box."""
    small = RichText(p=[Paragraph(ParagraphProperties(defRPr=_letters(8)), endParaRPr=_letters(8), r=[])])
    faint = GraphicalProperties(ln=LineProperties(w=_POINT // 2, solidFill="E3E3E3"))
    chart.title, chart.varyColors, chart.roundedCorners = _title(title, 10, bold=True), False, False
    chart.graphical_properties = GraphicalProperties(solidFill="FFFFFF", ln=faint.ln)
    for axis in (chart.x_axis, chart.y_axis):
        axis.delete, axis.txPr, axis.majorTickMark = False, small, None
        axis.spPr = GraphicalProperties(ln=LineProperties(w=_POINT // 2, solidFill="A6A6A6"))
    chart.x_axis.majorGridlines, chart.x_axis.tickLblPos = None, "low"
    chart.y_axis.majorGridlines.spPr, chart.y_axis.number_format = faint, y_format
    if legend:
        chart.legend.position, chart.legend.txPr, chart.legend.overlay = "b", small, False
    else:
        chart.legend = None
    _name_by_cells(sheet, box, chart)
    corners = AnchorMarker(col=box.left - 1, row=box.top - 1), AnchorMarker(col=box.right, row=box.bottom)
    chart.anchor = TwoCellAnchor("twoCell", *corners)
    sheet.worksheet.add_chart(chart)
    return chart


def _name_by_cells(sheet: Sheet, box: Area, chart: Any) -> None:
    """Put the series' names in cells behind the chart. LibreOffice loses a name that is not in a cell when it saves."""
    for row, series in enumerate((one for part in chart._charts for one in part.series), box.top + 1):
        series.tx = SeriesLabel(StrRef(sheet.put(row, box.left, series.tx.v, NOTE).ref))
