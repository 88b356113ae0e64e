"""McCarthy, Fader and Hardie's estimates for DISH, and fits to real filings."""

import numpy as np
import pytest

from benchmarks.stability import ten_year_errors
from tests.customers.firms import driver_rows, history_of, real_fit
from xlmodel.customers.estimates import ON_A_BOUNDARY
from xlmodel.customers.fit import fit_customers, fit_with_parameters
from xlmodel.customers.simulate import Firm, settings_with, simulate
from xlmodel.inputs.problems import InputError

# Table 2, whose α is on a quarterly clock.
ACQUISITION = {"r": 11.44, "alpha": 29861.183 * 3**2.001, "c": 2.001, "pi": 0.525}
ACQUISITION |= {"q1": -0.052, "q2": -0.057, "q3": 0.036, "recession": -0.099}
RETENTION = {"r": 1.648, "alpha": 81.196 * 3**1.423, "c": 1.423}
RETENTION |= {"q1": -0.079, "q2": 0.036, "q3": 0.107, "recession": 0.129}


@pytest.fixture(scope="module")
def table_2():
    """The filings only set the dates. The recession is over for good after the last of them."""
    settings, months = settings_with(launch="1996-01", driver_half_life=1200), np.arange(1400)
    recession = (months >= 144) & (months <= 162)
    drivers = driver_rows(12 * 1996 - 1, population=101_000 * 1.0006**months, recession=recession)
    filings = simulate(Firm(launch=12 * 1996, months=231), seed=0).filings()
    return fit_with_parameters(history_of(filings, settings, drivers), settings, ACQUISITION, RETENTION)


def test_customers_at_the_published_estimates(table_2):
    assert table_2.project(1).opening == pytest.approx(13_636, abs=0.5)


def test_residual_lives_at_the_published_estimates(table_2):
    years = np.cumsum(table_2.remaining(np.array([0, 120]), 3000), axis=1) / 12
    assert [years[0, 599], years[1, 599], years[1, 2999]] == pytest.approx([5.51, 8.93, 9.94], abs=0.011)


def test_tenures_at_the_published_estimates(table_2):
    by_tenure = table_2.project(1).cohorts[230::-1, 230]
    shares = np.add.reduceat(by_tenure, [0, 24, 60, 120]) / by_tenure.sum()
    assert 100 * shares == pytest.approx([31.4, 31.3, 25.1, 12.2], abs=0.05)


def test_typed_parameters_are_reported_back(table_2):
    assert {key: found.estimate for key, found in table_2.acquisition.items()} == pytest.approx(ACQUISITION)
    assert {key: found.estimate for key, found in table_2.retention.items()} == pytest.approx(RETENTION)


def test_dish_from_a_cold_start(shared_data):
    fit = real_fit(shared_data, "dish", estimator="paper")
    assert 309_000 < fit.sse < 309_010
    found = [fit.acquisition["c"], fit.acquisition["pi"], fit.retention["r"], fit.retention["c"]]
    assert [one.estimate for one in found] == pytest.approx([2.05, 0.52, 1.56, 1.46], abs=0.006)
    for key in ("q1", "q2", "q3", "recession"):
        assert fit.acquisition[key].estimate == pytest.approx(ACQUISITION[key], abs=0.002)
        assert fit.retention[key].estimate == pytest.approx(RETENTION[key], abs=0.002)


def test_sirius_from_a_cold_start_lies_on_two_boundaries(shared_data):
    fit = real_fit(shared_data, "siriusxm", estimator="paper")
    assert 144_900 < fit.sse < 144_983
    assert (fit.acquisition["pi"].estimate, fit.acquisition["pi"].note) == (0, ON_A_BOUNDARY)
    assert (fit.retention["r"].estimate, fit.retention["r"].note) == (None, ON_A_BOUNDARY)


def test_netflix_needs_churn_and_a_market_and_then_levels_off(shared_data):
    with pytest.raises(InputError) as refused:
        real_fit(shared_data, "netflix", churn=None, market_size=None)
    assert [problem.place for problem in refused.value.problems] == ["churn", "market_size"]
    ahead = real_fit(shared_data, "netflix", churn=0.035, market_size=700_000).project(600)
    assert ahead.opening < ahead.end[11] < ahead.end[119] < 2 * ahead.opening
    assert 0.8 * ahead.opening < ahead.end[-1] < 700_000


@pytest.mark.parametrize("market", [None, 20_000, 130_000])
@pytest.mark.parametrize("months_ago", [0, 6, 12])
def test_peloton_does_not_rebound_however_large_its_market(shared_data, market, months_ago):
    latest = real_fit(shared_data, "peloton", market_size=market)
    ahead = fit_customers(latest.history.until(latest.last - months_ago), latest.settings).project(600)
    assert 0.4 * ahead.opening < ahead.end[119] < ahead.opening
    assert ahead.end.max() < 1.05 * ahead.opening


def test_the_default_halves_the_ten_year_error_on_dish(shared_data):
    fits = [real_fit(shared_data, "dish", estimator=estimator) for estimator in ("default", "paper")]
    default, paper = (np.median(np.abs(ten_year_errors(fit.history, fit.settings, 12 * 1999))) for fit in fits)
    assert default < paper / 2
