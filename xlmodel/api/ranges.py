"""A valuation's ranges and profiles as plain values."""

from dataclasses import asdict
from typing import Any

from xlmodel.analysis.evidence.futures import LEVEL
from xlmodel.analysis.evidence.outcomes import MEASURES
from xlmodel.analysis.evidence.profiles import Point
from xlmodel.analysis.evidence.ranges import FAN_QUARTERS, PERCENTILES, Ranges
from xlmodel.finance.valuation import Valuation
from xlmodel.inputs.months import month_label


def ranges_dict(valuation: Valuation, ranges: Ranges, profiles: dict[str, list[Point]]) -> dict[str, Any]:
    """The keys `ranges` and `profiles`. Low and high bound the 80% range, and a quarter is named by its last month."""
    values, names = ranges.values, ("low", "lower_quartile", "median", "upper_quartile", "high")
    per_share, assets = (dict(zip(names, row, strict=True)) for row in values.percentiles(PERCENTILES))
    quarters = [
        {"month": month_label(valuation.fit.last + 3 * (quarter + 1))}
        | {
            f"{measure}{side}": table[row, quarter]
            for row, measure in enumerate(MEASURES)
            for side, table in (("", ranges.forecast), ("_low", ranges.fan[0]), ("_high", ranges.fan[-1]))
        }
        for quarter in range(FAN_QUARTERS)
    ]
    return {
        "ranges": {
            "level": LEVEL,
            "draws": values.draws,
            "failed": values.failed,
            "per_share": per_share,
            "operating_assets": assets,
            "above_price": values.share_above(valuation.settings["price"]),
            "quarters": quarters,
        },
        "profiles": {name: list(map(asdict, points)) for name, points in profiles.items()},
    }
