"""The route through `import xlmodel`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import threadpool_limits

import xlmodel
from benchmarks.baseline import fit_baseline, quarters_of
from benchmarks.routes import FILES, RECORD_SETTINGS, Row
from benchmarks.tenure_baseline import looked_up, per_record, plain_fit
from benchmarks.timing import Result, timed
from tests.tenure.samples import MODEL_1, durations, form_of
from xlmodel.customers.fit import fit_customers


def company(folder: Path, book: Path, start: str | None) -> Iterator[Row]:
    """The baseline is charged for one fit at each origin and each draw, and for nothing else."""
    filings, drivers, assumptions = (folder / file for file in FILES)
    given: dict[str, Any] = {"filings": filings, "drivers": drivers if drivers.exists() else None}
    given["assumptions"] = assumptions
    fit, timing = timed(lambda: xlmodel.fit(**given), 5)
    yield Row("read and fit", timing)

    history, baseline = fit.model.history, 0.0
    if history.drivers:
        with threadpool_limits(1):
            sse, timing = timed(lambda: fit_baseline(quarters_of(history)), 3)
        baseline = timing.wall
        yield Row("the baseline's fit", timing, f"SSE {sse:,.7g}")
    for estimator in ("paper", "default"):
        model, fitting = timed(partial(fit_customers, history, {**fit.model.settings, "estimator": estimator}), 9)
        yield Row(f"fit, {estimator} estimator", fitting, f"SSE {model.sse:,.7g}", baseline)

    yield Row("forecast with ranges", timed(lambda: fit.forecast(40, 0.8), 3)[1])
    yield Row("value", timed(lambda: xlmodel.value(**given).per_share, 3)[1])
    yield Row("JSON, with ranges and committee tables", timed(lambda: xlmodel.value(**given).to_dict())[1])
    yield Row("workbook", timed(lambda: xlmodel.value(**given).to_excel(book).warnings)[1])
    yield Row("refit", timed(lambda: xlmodel.refit(book).warnings)[1])
    backtest, testing = timed(lambda: _with_workers_ended(xlmodel.backtest(**given, start=start).backtest))
    origins = len(backtest.origins)
    yield Row("backtest", testing, f"{origins} origins, 8 methods", origins * baseline)
    intervals, resampling = timed(lambda: _with_workers_ended(xlmodel.bootstrap(**given).bootstrap.intervals))
    draws = sum(interval.draws for interval in intervals.values())
    yield Row("bootstrap", resampling, f"{draws:,} draws", draws * baseline)
    if baseline:
        yield Row("fit, backtest and bootstrap", fitting + testing + resampling, "", (1 + origins + draws) * baseline)


def _with_workers_ended(result: Result) -> Result:
    """Only then is their CPU time counted."""
    get_reusable_executor(reuse=True).shutdown()
    return result


def portfolio(folder: Path) -> Iterator[Row]:
    """In one process, so that its CPU time and memory are all counted."""
    done, timing = timed(lambda: xlmodel.batch(folder, folder / "reports", jobs=1, progress=False))
    yield Row("batch, one process", timing, f"{len(done.problems)} failed")


def records(path: Path, book: Path) -> Iterator[Row]:
    result, timing = timed(lambda: xlmodel.fit_tenure(path, **RECORD_SETTINGS))
    yield Row("read, and fit 18 models", timing, f"{path.stat().st_size / 1e6:,.2f} MB of CSV")
    yield Row("tables, intervals and checks", timed(result.to_dict)[1])
    yield Row("workbook", timed(lambda: result.to_excel(book))[1])
    yield Row("refit", timed(lambda: xlmodel.refit(book).warnings)[1])
    yield Row("scores, as a DataFrame", timed(result.scores)[1])


def one_tenure_model(size: int, seed: int) -> Iterator[Row]:
    frame, seconds = durations(size=size, seed=seed), {}
    for label, chances in (("the baseline's fit", per_record), ("the same, with curves looked up", looked_up)):
        with threadpool_limits(1):
            height, timing = timed(partial(plain_fit, chances, frame))
        seconds[chances] = timing.wall
        yield Row(label, timing, f"log likelihood {height:,.2f}")
    result, timing = timed(lambda: xlmodel.fit_tenure(frame, **form_of(MODEL_1)), 5)
    note = f"log likelihood {result.fit.ranking[0].log_likelihood:,.2f}"
    yield Row("read, and fit one model", timing, note, seconds[per_record])


def covariates(size: int, seed: int) -> Iterator[Row]:
    """Three channels, ten regions and ten prices, on both processes."""
    random, columns = np.random.default_rng(seed), "channel, region, price"
    frame = durations(size=size, seed=random).assign(
        channel=random.choice(["web", "shop", "phone"], size),
        region=random.choice(list("ABCDEFGHIJ"), size),
        price=random.integers(10, 20, size),
    )
    settings = RECORD_SETTINGS | {"acquisition_covariates": columns, "retention_covariates": columns}
    yield Row("read, and fit 18 models", timed(lambda: xlmodel.fit_tenure(frame, **settings))[1])
