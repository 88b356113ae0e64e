"""The Ranges sheet: the spread of value, customers and revenue, and value at other views of the market and churn."""

import math
from dataclasses import astuple

import numpy as np

from xlmodel.analysis.evidence import profiles as profiled
from xlmodel.analysis.evidence.ranges import PERCENTILES, Ranges
from xlmodel.finance.valuation import Valuation
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.grid import Cell, Rows
from xlmodel.workbook.charts import Series, bar_chart
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft, Sheet
from xlmodel.workbook.evidence import bootstrap, fan
from xlmodel.workbook.evidence.stamp import fingerprint
from xlmodel.workbook.style import HEADER, HEADER_RIGHT, NOTE, Style
from xlmodel.workbook.valuation.checks import flag_if_stale

_WIDTH, _HALF = 11, 5
_BARS = 24
# Each profile's heading, the unit of its level, its rows, and what an analyst should know about it.
_PROFILES = {
    "never_acquired": (
        "Share of the market who never sign up",
        "percent",
        1 + len(profiled.NEVER_ACQUIRED),
        "It sets where growth ends. Any share that fits the filings is a fair view.",
    ),
    "market_size": (
        "Market size at the last filing",
        "count",
        1 + len(profiled.MARKET_MULTIPLES),
        "Once growth has slowed, a larger market only means that a smaller share signs up, or comes back, "
        "so the value can fall.",
    ),
    "churn": (
        "Assumed churn, a month",
        "rate",
        1 + len(profiled.CHURN_MULTIPLES),
        "Blank if the filings show churn. The same customer counts with more churn need more adds, and so more SAC.",
    ),
}


def blocks(valuation: Valuation, ranges: Ranges, profiles: dict[str, list[profiled.Point]]) -> dict[str, Rows]:
    values, fit = ranges.values, valuation.fit
    facts: list[Cell] = [
        values.share_above(valuation.settings["price"]),
        values.draws or None,
        values.draws and values.failed,
    ]
    return (
        fan.blocks(fit, ranges)
        | {f"profile_{name}": [astuple(point) for point in points] for name, points in profiles.items()}
        | {
            "value_percentiles": values.percentiles(PERCENTILES).tolist(),
            "value_draws": [[fact] for fact in facts] if values.draws else [],
            "value_histogram": _histogram(values.per_share),
            "fit_fingerprint": [[fingerprint(fit.history, fit.settings)]],
        }
    )


def draw(draft: Draft) -> None:
    """Names `value_low` and `value_high`, the ends of the 80% range of value per share."""
    about = (
        "What customers and ARPU may do, and the value that follows. Cost ratios, WACC and net debt are taken as given."
    )
    sheet = draft.sheet("Ranges", about, "output")
    sheet.widths(36, *[15] * (_WIDTH - 1))
    flag_if_stale(sheet)
    _draw_value(sheet, FIRST_ROW + 1)
    charts = FIRST_ROW + 19
    row = bootstrap.draw(sheet, _draw_profiles(sheet, charts + 18), _WIDTH)
    sheet.print_only(sheet.area(1, 1, row - 1, _WIDTH), one_page=True)
    sheet.worksheet.page_setup.orientation = "portrait"
    sheet.freeze(FIRST_ROW, 1)

    columns = Column("Value per share, to the nearest bar"), Column("Share of draws", "percent")
    bars = sheet.table("value_histogram", row, 1, columns, _BARS)
    box = sheet.area(FIRST_ROW + 4, _HALF + 1, 14, _WIDTH - _HALF)
    bar_chart(sheet, box, "Value per share: share of draws", bars.column(0), [Series("Draws", bars.column(1))], "0%")
    sheet.put(bars.bottom + 2, 1, "Code for the inputs of this fit", NOTE)
    sheet.block("fit_fingerprint", sheet.area(bars.bottom + 2, 2), [Style("fitted")])
    boxes = sheet.area(charts, 1, 17, _HALF), sheet.area(charts, _HALF + 1, 17, _WIDTH - _HALF)
    fan.draw(sheet, bars.bottom + 4, boxes)


def _draw_value(sheet: Sheet, top: int) -> None:
    sheet.put(top, 1, "Chance of a value below", HEADER)
    sheet.labels(top, 2, [f"{percentile}%" for percentile in PERCENTILES], HEADER_RIGHT)
    labels = (
        "Value per share",
        "Operating assets",
        None,
        "Chance of a value above the share price",
        "Draws",
        "Of which failed",
    )
    for row, label in enumerate(labels, top + 1):
        sheet.put(row, 1, label)
    looks = [Style("fitted", unit) for unit in ("price", "money", "percent", "whole")]
    table = sheet.block("value_percentiles", sheet.area(top + 1, 2, 2, len(PERCENTILES)), looks[:2], by_row=True)
    sheet.block("value_draws", sheet.area(top + 4, 2, 3), looks[2:], by_row=True)
    sheet.draft.name("value_low", table.cell(0))
    sheet.draft.name("value_high", table.cell(0, len(PERCENTILES) - 1))
    notes = (
        "Each draw is one future. It mixes what the filings leave open, such as where growth ends, with noise and",
        "drift as large as this company has shown, and slow changes in its market, churn and ARPU.",
        "The draws vary the forecast as you have it, with your view and scenario. The same inputs give the same draws.",
        "Backtest shows how often such ranges held on this company's past.",
    )
    for row, note in enumerate(notes, top + 8):
        sheet.put(row, 1, note, NOTE)


def _draw_profiles(sheet: Sheet, row: int) -> int:
    """Returns the next free row."""
    sheet.heading(row, "Refitted at other views of what the filings cannot settle", _WIDTH)
    figures = (
        Column("Customers in ten years", "count"),
        Column("Operating assets", "money"),
        Column("Value per share", "price"),
    )
    row += 1
    for name, (title, unit, height, note) in _PROFILES.items():
        table = sheet.table(f"profile_{name}", row, 1, (Column(title, unit), *figures, Column("Note", "whole")), height)
        sheet.height(row, 27)
        # LibreOffice applies one rule to a cell, and the figures already have one for their decimals.
        notes = sheet.area(table.top, table.right, table.height)
        sheet.colour_when(notes, f'$E{table.top}="{profiled.IN_USE}"', "000000")
        beside = sheet.area(table.top, table.right + 2, 3, _WIDTH - table.right - 1)
        sheet.worksheet.merge_cells(beside.local)
        sheet.put(beside.top, beside.left, note, Style("note", wrap=True, top=True))
        row = table.bottom + 2
    return row


def _histogram(per_share: Floats) -> Rows:
    """Bars are centred on round numbers. The first and the last take in the farthest 1% of draws."""
    if not len(per_share):
        return []
    low, high = np.percentile(per_share, [1, 99])
    least = max((high - low) / (_BARS - 2), 1e-6)
    power = math.floor(math.log10(least))
    width = next(size for size in np.array([1, 2, 3, 4, 5, 10]) * 10.0**power if size >= least)
    bars = np.rint(np.clip(per_share, low, high) / width).astype(int)
    shares = np.bincount(bars - bars.min()) / len(bars)
    return [[f"{bar * width:,.{max(-power, 0)}f}", share] for bar, share in enumerate(shares.tolist(), bars.min())]
