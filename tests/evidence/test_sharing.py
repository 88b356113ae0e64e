"""Work that is shared among processes gives what one process gives, and leaves the caller's settings alone."""

import gc
import os

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tests.evidence.firms import valuation_of
from xlmodel.analysis.evidence import sharing
from xlmodel.analysis.evidence.backtest import run_backtest
from xlmodel.analysis.evidence.bootstrap import run_bootstrap


@pytest.fixture
def eager(monkeypatch):
    """Shares even the shortest job, between two workers."""
    monkeypatch.setattr(sharing, "_TRIAL_SECONDS", 0)
    monkeypatch.setattr(sharing, "_SECONDS_WORTH_SHARING", 0)
    monkeypatch.setattr("joblib._parallel_backends.cpu_count", lambda: 2)


def test_other_processes_work_only_when_asked(eager):
    assert set(sharing.run_steps([os.getpid] * 3, iter, parallel=False)) == {os.getpid()}
    assert sharing.run_steps([os.getpid] * 3, iter, parallel=True)[-1] != os.getpid()


def test_the_results_are_the_same(eager):
    valuation = valuation_of()
    fit, methods = valuation.fit, ["default", "naive"]
    alone, shared = (run_bootstrap(valuation, resamples=4, parallel=flag).intervals for flag in (False, True))
    assert alone == shared
    alone, shared = (
        run_backtest(fit.history, fit.settings, fit.last - 9, iter, methods, flag) for flag in (False, True)
    )
    assert alone.origins == shared.origins
    np.testing.assert_array_equal(alone.forecasts["default"], shared.forecasts["default"])
    np.testing.assert_array_equal(alone.ranges, shared.ranges)


def test_a_step_has_one_thread_and_the_caller_keeps_theirs():
    def settings():
        return {pool["num_threads"] for pool in threadpool_info()}, gc.get_threshold()

    with threadpool_limits(2):
        before = settings()
        [(threads, _)] = sharing.run_steps([settings], iter, parallel=False)
        assert threads <= {1}
        assert settings() == before
