"""The fit against the plain implementation in `baseline.py`, side by side, in CPU time on one thread."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.baseline import fit_baseline, quarters_of
from benchmarks.firms import real_firm
from xlmodel.customers.fit import fit_customers
from xlmodel.customers.simulate import Firm, settings_with, simulate
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.history import History, read_history
from xlmodel.inputs.months import month_label

Result = TypeVar("Result")


def timed(job: Callable[[], Result], repeats: int) -> tuple[Result, float]:
    """The result and the median seconds."""
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        result = job()
        seconds.append(time.process_time() - started)
    return result, float(np.median(seconds))


def history_to_fit(data: Path | None) -> History:
    """DISH, or a simulated firm of the same age."""
    if data:
        return real_firm(data, "dish")[0]
    settings = settings_with()
    run = simulate(Firm(launch=12 * 1996, months=231), seed=0, ahead=0)
    population = np.cumsum(run.model.newcomers).tolist()
    rows = [[month_label(month), size] for month, size in enumerate(population, run.firm.launch - 1)]
    return read_history(Grid("filings", run.filings()), Grid("drivers", [["month", "population"], *rows]), settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with DISH's files under dish/")
    history = history_to_fit(parser.parse_args().data)
    with threadpool_limits(1):
        sse, baseline = timed(lambda: fit_baseline(quarters_of(history)), 5)
    print(f"{'':24}{'seconds':>9}{'times faster':>14}{'SSE':>16}")
    print(f"{'baseline, one cold fit':24}{baseline:9.3f}{1:14.0f}{sse:16,.4f}")
    for estimator in ("paper", "default"):
        settings = settings_with(launch="1996-01", estimator=estimator)
        fit, seconds = timed(partial(fit_customers, history, settings), 15)
        print(f"{estimator + ', one cold fit':24}{seconds:9.3f}{baseline / seconds:14.0f}{fit.sse:16,.4f}")


if __name__ == "__main__":
    main()
