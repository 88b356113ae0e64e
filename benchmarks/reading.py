"""CPU time and peak memory of reading inputs at their usual size and at ten times it, and of refusing past a limit."""

import tempfile
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from benchmarks.timing import timed
from xlmodel.inputs import filing_settings, limits
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.history import read_history
from xlmodel.inputs.months import month_label
from xlmodel.inputs.problems import InputError
from xlmodel.inputs.settings import resolve
from xlmodel.inputs.sources import read_grid

LAST = 12 * 2025 - 1


def filings(rows: int) -> list[str]:
    ends = 10_007 + 41 * np.arange(rows)
    lines = (f"{month_label(LAST - rows + row)},253,212,{end},{20 * end}" for row, end in enumerate(ends))
    return ["period,add,loss,end,revenue", *lines]


def drivers(rows: int) -> list[str]:
    return ["month,population,price", *(f"{month_label(12 * 1950 + n)},{90_000 + n},{n % 7}" for n in range(rows))]


def records(rows: int) -> list[str]:
    random = np.random.default_rng(0)
    days = [str(date(2015, 1, 1) + timedelta(day)) for day in range(3650)] + [""]
    starts = random.integers(0, 3650, rows)
    ends = np.minimum(starts + random.geometric(1 / 700, rows), 3650)
    return ["start_date,end_date", *(f"{days[start]},{days[end]}" for start, end in zip(starts, ends, strict=True))]


def read(what: str, path: Path) -> None:
    grids = {"filings": Grid("filings", [["period", "end"], ["2024Q4", 1]]), what: read_grid(path, what)}
    settings = resolve([], filing_settings.SECTIONS)[0]
    read_history(grids["filings"], grids.get("drivers"), settings, grids.get("cohorts"))


def measure(what: str, path: Path, refused: bool) -> tuple[float, float]:
    """Seconds and megabytes, from separate runs since tracing memory is slow."""

    def run() -> None:
        with suppress(*[InputError] * refused):
            read(what, path)

    seconds = timed(run, 3)[1].cpu
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main() -> None:
    cases: list[tuple[str, Callable[[int], list[str]], int]] = [
        *(("filings", filings, rows) for rows in (60, 600, 1_000_000)),
        *(("drivers", drivers, rows) for rows in (240, 2_400)),
        *(("cohorts", records, rows) for rows in (100_000, 1_000_000)),
    ]
    print(f"{'table':10}{'rows':>11}{'seconds':>9}{'MB':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for what, lines, rows in cases:
            path = Path(folder, f"{what}.csv")
            path.write_text("\n".join(lines(rows)), encoding="utf-8")
            refused = what == "filings" and rows > limits.TABLE_ROWS
            seconds, megabytes = measure(what, path, refused)
            print(f"{what:10}{rows:11,}{seconds:9.3f}{megabytes:8.1f}{'  refused' * refused}")


if __name__ == "__main__":
    main()
