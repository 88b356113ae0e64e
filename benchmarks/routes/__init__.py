"""Every feature through every route that offers it, on newly simulated inputs, as a Markdown table."""

import multiprocessing
import pkgutil
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

from benchmarks.timing import Timing

FILES = "filings.csv", "drivers.csv", "assumptions.toml"
RECORD_SETTINGS = {"as_of": "2024-12-31", "promotion_months": 2, "margin": 6}


class Row(NamedTuple):
    """`baseline` is the wall seconds that a plain implementation takes for as many fits."""

    feature: str
    timing: Timing
    note: str = ""
    baseline: float | None = None


def apart(function: str, *arguments: object) -> list[Any]:
    """What `module:function` of this package yields or lists, run in a new process so that this one stays small."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_listed, function, *arguments).result()


def _listed(function: str, *arguments: object) -> list[Any]:
    return list(pkgutil.resolve_name(f"{__name__}.{function}")(*arguments) or ())
