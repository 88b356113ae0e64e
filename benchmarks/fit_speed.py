"""The fit against the plain implementation in `baseline.py`, side by side, in CPU time on one thread."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.baseline import fit_baseline, quarters_of
from xlmodel.customers.fit import CustomerFit, fit_customers
from xlmodel.customers.simulate import Firm, settings_with, simulate
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.history import History, read_history
from xlmodel.inputs.months import month_label
from xlmodel.inputs.sources import read_grid

Result = TypeVar("Result")
ORIGINS, REFITS = 59, 1500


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
    settings = settings_with()
    if data:
        filings, drivers = (read_grid(data / "dish" / f"{name}.csv", name) for name in ("filings", "drivers"))
        return read_history(filings, drivers, settings)
    run = simulate(Firm(launch=12 * 1996, months=231), seed=0, ahead=0)
    population = np.cumsum(run.model.newcomers).tolist()
    rows = [[month_label(month), size] for month, size in enumerate(population, run.firm.launch - 1)]
    return read_history(Grid("filings", run.filings()), Grid("drivers", [["month", "population"], *rows]), settings)


def whole_study(history: History, estimator: str) -> None:
    """A fit, a cold fit at each rolling origin, and bootstrap refits of acquisition, of retention and of both."""
    settings = settings_with(launch="1996-01", estimator=estimator)
    fit = fit_customers(history, settings)
    for origin in history.filings.last[-8 - ORIGINS : -8]:
        fit_customers(history.until(origin), settings)
    random = np.random.default_rng(0)
    for _ in range(REFITS // 3):
        for hold in ("retention", "acquisition", None):
            fit.refit(_resampled(fit, random), hold)


def _resampled(fit: CustomerFit, random: np.random.Generator) -> np.ndarray:
    values, kinds = fit.predicted, fit.observations.kind
    errors = fit.observations.value - values
    for kind in np.unique(kinds):
        values[kinds == kind] += random.choice(errors[kinds == kind], np.sum(kinds == kind))
    return values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with dish/filings.csv and dish/drivers.csv")
    history = history_to_fit(parser.parse_args().data)
    with threadpool_limits(1):
        sse, baseline = timed(lambda: fit_baseline(quarters_of(history)), 5)
    print(f"{'':44}{'seconds':>9}{'times faster':>14}{'SSE':>16}")
    print(f"{'baseline, one cold fit':44}{baseline:9.3f}{1:14.0f}{sse:16,.2f}")
    for estimator in ("paper", "default"):
        settings = settings_with(launch="1996-01", estimator=estimator)
        fit, seconds = timed(lambda: fit_customers(history, settings), 15)  # noqa: B023
        print(f"{estimator + ', one cold fit':44}{seconds:9.3f}{baseline / seconds:14.0f}{fit.sse:16,.2f}")
        _, seconds = timed(lambda: whole_study(history, estimator), 1)  # noqa: B023
        label = f"{estimator}, fit + {ORIGINS} origins + {REFITS:,} refits"
        print(f"{label:44}{seconds:9.3f}{(1 + ORIGINS + REFITS) * baseline / seconds:14.0f}")


if __name__ == "__main__":
    main()
