from dataclasses import replace

import numpy as np
import pytest

from tests.evidence.firms import FIRM, filings, valuation_of
from xlmodel.analysis.evidence.bootstrap import run_bootstrap
from xlmodel.finance import value_lines
from xlmodel.inputs.problems import InputError


def with_noise(column, size):
    """An exact firm with errors in one of add, loss and revenue."""
    header, *rows = filings(firm=replace(FIRM, noise=0, months=60))
    random, end = np.random.default_rng(0), 0
    for row in rows:
        row[header.index(column)] *= 1 + size * random.normal()
        end += row[1] - row[2]
        row[3:] = end, row[4] * end / row[3]
    return [header, *rows]


@pytest.mark.parametrize(("column", "process"), [("add", "acquisition"), ("revenue", "arpu")])
def test_the_noisy_process_gets_the_widest_interval_and_it_holds_the_value(column, process):
    valuation = valuation_of(with_noise(column, 0.03))
    intervals = run_bootstrap(valuation, resamples=20).intervals
    assert max(intervals, key=lambda name: intervals[name].margin) == process
    assert intervals[process].low < valuation.figure(value_lines.per_share) < intervals[process].high
    assert [(interval.draws, interval.failed) for interval in intervals.values()] == [(20, 0)] * 3


def test_the_interval_from_a_linear_trend_is_that_of_the_regression():
    valuation = valuation_of(
        with_noise("revenue", 0.03), arpu_model="linear", cost_inflation=0.02, terminal_growth="none"
    )
    fit, forecast = valuation.fit, valuation.forecast
    customers = (fit.past_end[1:] + fit.past_end[:-1]).reshape(-1, 3).sum(axis=1) / 2
    ago = fit.history.filings.last - 1 - fit.last
    trend, covariance = np.polyfit(ago, fit.history.filings.revenue / customers, 1, cov=True)
    slope, level = np.random.default_rng(0).multivariate_normal(trend, covariance, 100).T
    paths = level + np.outer(np.arange(1, forecast.months + 1), slope)
    values = valuation.rerun({"starting_arpu": level, "fitted_arpu": paths})[value_lines.per_share.key]

    interval = run_bootstrap(valuation, resamples=60).intervals["arpu"]
    assert interval.high - interval.low == pytest.approx(2 * 1.96 * values.std(), rel=0.3)


def test_what_is_assumed_is_left_out_and_the_draws_repeat():
    valuation = valuation_of(filings(("end",)), churn=0.02, arpu=30)
    intervals = run_bootstrap(valuation, resamples=5).intervals
    assert list(intervals) == ["acquisition"]
    assert intervals == run_bootstrap(valuation, resamples=5).intervals


@pytest.mark.parametrize(("change", "cause"), [({"wacc": None}, "Waiting for wacc"), ({"estimator": "gls"}, "paper")])
def test_refusals(change, cause):
    with pytest.raises(InputError, match=cause):
        run_bootstrap(valuation_of(**change))
