"""The forecast is one coherent set of cohorts, and drivers are extended as stated."""

import numpy as np
import pytest

from benchmarks.disclosure import rounded
from tests.customers.firms import driver_rows, fit_of
from xlmodel.customers.simulate import Firm, simulate

# A wave of churn and rounded figures keep the reported counts away from the model's.
RUN = simulate(Firm(), seed=0, shocks=np.outer([-1, 1.2], abs(np.arange(181) - 140) < 4))
FILINGS = rounded(RUN)


@pytest.fixture(scope="module", params=["paper", "default"])
def fit(request):
    return fit_of(FILINGS, RUN.settings(estimator=request.param))


def test_cohorts_add_up_and_only_shrink(fit):
    ahead = fit.project(120)
    cohorts = ahead.cohorts
    np.testing.assert_allclose(cohorts.sum(axis=0), np.append(fit.past_end[1:], ahead.end), rtol=1e-10, atol=1e-9)
    np.testing.assert_allclose(np.diag(cohorts)[156:], ahead.add)
    np.testing.assert_allclose(cohorts[:156, 156:].sum(axis=0), ahead.existing)
    assert not np.tril(cohorts, -1).any()
    assert cohorts.min() >= 0
    assert np.triu(np.diff(cohorts)).max() <= 0


def test_only_the_default_starts_from_the_reported_count(fit):
    reported = fit.history.filings.end
    expected = fit.fitted.end if fit.settings["estimator"] == "paper" else reported
    assert abs(fit.fitted.end[-1] - reported[-1]) > 0.1
    np.testing.assert_allclose(fit.past_end[3::3], expected)
    assert fit.project(1).opening == pytest.approx(expected[-1])


def test_remaining_is_each_cohorts_own_survival(fit):
    tenures = np.array([0, 7, 100])
    cohorts = fit.project(48).cohorts[155 - tenures, 155:]
    np.testing.assert_allclose(fit.remaining(tenures, 48), cohorts / cohorts[:, :1])


def test_a_tenure_older_than_the_firm_still_has_a_curve(fit):
    oldest, older = fit.remaining(np.array([155, 300]), 120)[:, -1]
    assert 0 < oldest < 1
    assert 0 < older < 1
    assert older != oldest


def test_a_new_customers_survival_has_no_seasons(fit):
    survival = fit.project(120).survival
    np.testing.assert_allclose(survival[::12], fit.remaining(np.array([0]), 120)[0, ::12], atol=0.005)
    assert np.abs(np.diff(np.log(survival[48:]), 3)).max() < 1e-4


def test_a_longer_horizon_changes_nothing_before_it(fit):
    np.testing.assert_allclose(fit.project(600).end[:24], fit.project(24).end, rtol=1e-12)


def future(drivers, **settings):
    fit = fit_of(FILINGS, RUN.settings(**{"market_size": None, "market_growth": None} | settings), drivers)
    structure = fit.objective.structure
    return np.cumsum(structure.market.newcomers(240)), structure.acquisition.terms.drivers


def test_population_never_falls_and_keeps_its_growth_unless_told():
    population = 40_000 * 1.02 ** (np.arange(157) / 12)
    population[50] *= 0.9
    drivers = driver_rows(RUN.firm.launch - 1, population=population)
    path, _ = future(drivers)
    assert path[50] == pytest.approx(population[49])
    assert path[228] == pytest.approx(population[-1] * 1.02**6)
    assert future(drivers, market_growth=0)[0][228] == pytest.approx(population[-1])


def test_future_driver_rows_are_used_and_then_return_to_the_past_average():
    given = np.append(np.arange(156) % 2, [4.5] * 12)
    _, (driver,) = future(driver_rows(RUN.firm.launch, x=given), market_size=40_000, driver_half_life=6)
    assert driver.values(240)[[168, 174, 180]] == pytest.approx([4.5, 2.5, 1.5])


def test_a_one_off_driver_does_not_linger_but_a_slow_one_does():
    drivers = driver_rows(RUN.firm.launch, offer=np.arange(156) % 31 == 0, economy=np.cos(np.arange(-155, 1) / 25))
    _, (offer, economy) = future(drivers, market_size=40_000)
    assert offer.values(158)[-2:] == pytest.approx([1, offer.mean])
    assert economy.values(160)[-1] > 0.9
