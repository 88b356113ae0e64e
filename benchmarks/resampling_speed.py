"""A fit, the backtest and the bootstraps against as many fits by `baseline.py`, in CPU time on one thread.

The backtest runs all eight methods and the ranges at each origin, and every bootstrap draw is projected and valued.
The baseline is charged for one fit at each origin and each draw, and for nothing else.
"""

from threadpoolctl import threadpool_limits

from benchmarks.baseline import fit_baseline, quarters_of
from benchmarks.firms import data_folder, real_firm
from benchmarks.fit_speed import timed
from xlmodel.analysis.evidence.backtest import run_backtest
from xlmodel.analysis.evidence.bootstrap import run_bootstrap
from xlmodel.analysis.evidence.profiles import profiles_of
from xlmodel.analysis.evidence.ranges import ranges_of
from xlmodel.customers.fit import fit_customers
from xlmodel.finance.valuation import make_forecast, months_for, value_forecast


def main() -> None:
    history, settings = real_firm(data_folder(__doc__), "dish")
    with threadpool_limits(1):
        _, baseline = timed(lambda: fit_baseline(quarters_of(history)), 5)
        fit, fitting = timed(lambda: fit_customers(history, settings), 5)
        valuation = value_forecast(make_forecast(fit, months_for(settings)), settings)
        backtest, testing = timed(lambda: run_backtest(history, settings), 1)
        bootstrap, resampling = timed(lambda: run_bootstrap(valuation), 1)
        ranges, profiles = timed(lambda: ranges_of(valuation), 1)[1], timed(lambda: profiles_of(valuation), 1)[1]
    origins, draws = len(backtest.origins), sum(interval.draws for interval in bootstrap.intervals.values())
    rows = {
        "a baseline fit": (1, baseline),
        "a fit": (1, fitting),
        f"the backtest, {origins} origins": (origins, testing),
        f"the bootstraps, {draws:,} draws": (draws, resampling),
        "all three": (1 + origins + draws, fitting + testing + resampling),
    }
    print(f"{'':32}{'seconds':>9}{'times faster':>14}")
    for label, (fits, seconds) in rows.items():
        print(f"{label:32}{seconds:9.2f}{fits * baseline / seconds:14.0f}")
    print(f"{'the ranges':32}{ranges:9.2f}\n{'the profiles':32}{profiles:9.2f}")


if __name__ == "__main__":
    main()
