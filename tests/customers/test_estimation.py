"""Recovery of known firms, standard errors, refits, and what the default estimator adds."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.baseline import fit_baseline, quarters_of
from benchmarks.recovery import recover
from tests.customers.firms import cohort_rows, driver_rows, fit_of
from xlmodel.customers.estimates import ASSUMED, NOT_DETERMINED
from xlmodel.customers.fit import fit_customers
from xlmodel.customers.simulate import Firm, simulate

RUN = simulate(Firm(), seed=0)


def fitted(run, **settings):
    return fit_customers(run.history(), run.settings(**settings))


def values(estimates):
    return {key: found.estimate for key, found in estimates.items()}


def test_cold_starts_fit_as_well_as_the_truth():
    assert all(recover(seed, "paper").sse_ratio <= 1 for seed in range(12))


def test_a_firm_without_noise_is_recovered():
    firm = Firm(noise=0)
    fit = fitted(simulate(firm, seed=0), estimator="paper")
    assert values(fit.acquisition) == pytest.approx(firm.acquisition, rel=1e-3)
    assert values(fit.retention) == pytest.approx(firm.retention, rel=1e-3)


def test_the_sse_is_no_higher_than_the_literal_implementation_reaches():
    run = simulate(Firm(), seed=0)
    drivers = driver_rows(run.firm.launch - 1, population=np.cumsum(run.model.newcomers))
    fit = fit_of(run.filings(), run.settings(estimator="paper"), drivers)
    assert 0.98 < fit.sse / fit_baseline(quarters_of(fit.history)) < 1 + 1e-6


def test_standard_errors_match_the_scatter_of_estimates():
    fit = fitted(simulate(Firm(noise=0), seed=0), estimator="paper")
    noise = np.random.default_rng(0).normal(0, 0.2, (60, len(fit.predicted)))
    refits = [fit.refit(fit.predicted + draw) for draw in noise]
    for process, keys in ("acquisition", ["r", "alpha", "c", "pi", "q2"]), ("retention", ["r", "alpha", "c", "q1"]):
        for key in keys:
            found = [getattr(refit, process)[key] for refit in refits]
            scatter = np.std([one.estimate for one in found])
            assert np.median([one.std_error for one in found]) == pytest.approx(scatter, rel=0.35), (process, key)


@pytest.mark.parametrize("estimator", ["paper", "default"])
def test_a_young_firm_does_not_determine_how_prospects_differ(estimator):
    fit = fitted(simulate(Firm(months=24), seed=0), estimator=estimator)
    assert fit.acquisition["r"].note
    assert fit.acquisition["q2"].note == ""


def test_two_drivers_that_move_together_are_not_determined():
    wave = np.sin(np.arange(156) / 9)
    fit = fit_of(RUN.filings(), RUN.settings(estimator="paper"), driver_rows(RUN.firm.launch, a=wave, b=2 * wave))
    assert (fit.acquisition["a"].note, fit.acquisition["a"].std_error) == (NOT_DETERMINED, None)
    assert fit.acquisition["c"].note == ""


@pytest.mark.parametrize("estimator", ["paper", "default"])
def test_a_driver_is_recovered_on_the_process_that_it_is_given(estimator):
    price = 40 + 3 * np.sign(np.sin(np.arange(181) / 3))
    run = simulate(Firm(), seed=0, shocks=np.array([0 * price, 0.03 * (price - 40)]))
    settings = run.settings(estimator=estimator, acquisition_drivers="none", retention_drivers="Price")
    fit = fit_of(run.filings(), settings, driver_rows(run.firm.launch - 1, price=price[:157], other=np.arange(157) % 7))
    assert fit.retention["price"].estimate == pytest.approx(0.03, abs=0.005)
    assert "price" not in fit.acquisition
    assert "other" not in fit.retention


def test_a_refit_matches_a_cold_fit_to_the_same_figures():
    other = fitted(simulate(Firm(), seed=1), estimator="paper")
    assert fitted(RUN, estimator="paper").refit(other.observations.value).sse == pytest.approx(other.sse, rel=1e-3)


@pytest.mark.parametrize(("held", "moved"), [("acquisition", "retention"), ("retention", "acquisition")])
def test_a_refit_can_hold_one_process(held, moved):
    fit = fitted(RUN)
    refit = fit.refit(fitted(simulate(Firm(), seed=1)).observations.value, hold=held)
    assert values(getattr(refit, held)) == values(getattr(fit, held))
    assert getattr(refit, moved)["q1"].estimate != getattr(fit, moved)["q1"].estimate


def test_holding_the_never_acquired_share_trades_fit_for_a_different_long_run():
    fit = fitted(RUN, estimator="paper")
    few, many = fit.with_never_acquired(0.1), fit.with_never_acquired(0.7)
    assert (many.acquisition["pi"].estimate, many.acquisition["pi"].note) == (pytest.approx(0.7), ASSUMED)
    assert min(few.sse, many.sse) > fit.sse
    assert few.project(240).end[-1] > 1.3 * many.project(240).end[-1]


def test_the_default_follows_a_break_that_the_paper_misses():
    shocks = np.outer([-0.3, 0.3], np.arange(181) > 144)
    run = simulate(Firm(), seed=0, shocks=shocks)
    forecasts = [fitted(run, estimator=estimator).project(3) for estimator in ("default", "paper")]
    default, paper = (np.abs(np.log([one.add / run.add[157:160], one.loss / run.loss[157:160]])) for one in forecasts)
    assert np.all(default < 0.7 * paper)


def test_high_churn_with_returning_leavers_is_fitted_and_forecast():
    acquisition = Firm().acquisition | {"winback_share": 0.8}
    run = simulate(Firm(acquisition=acquisition, retention={"r": 4, "alpha": 70, "c": 1}), seed=0)
    fit = fitted(run)
    assert fit.acquisition["winback_share"].estimate == pytest.approx(0.8, abs=0.12)
    assert fit.project(24).end[-1] == pytest.approx(run.end[-1], rel=0.03)
    assert fitted(run, estimator="paper", winback_share=0.8).sse < fitted(run, estimator="paper").sse
    assert "winback_share" not in fitted(run, churn_net_of_reactivations=True).acquisition


@pytest.mark.parametrize("estimator", ["paper", "default"])
@pytest.mark.parametrize("counts", [True, False])
def test_a_cohort_table_sharpens_retention(estimator, counts):
    run = simulate(replace(Firm(), retention={"r": 0.6, "alpha": 6, "c": 0.8}, noise=0.05), seed=3)
    truth = (6 / (6 + np.arange(61) ** 0.8)) ** 0.6
    filings, settings = run.filings(since=108), run.settings(estimator=estimator)
    without, sharpened = (fit_of(filings, settings, cohorts=table) for table in (None, cohort_rows(run, counts)))
    errors = [np.abs(fit.project(60).survival - truth).max() for fit in (without, sharpened)]
    assert errors[1] < min(0.02, errors[0] / 2)


def test_a_cohort_table_stands_in_for_undisclosed_churn():
    fit = fit_of(RUN.filings(("end",)), RUN.settings(), cohorts=cohort_rows(RUN))
    assert fit.project(12).add.sum() == pytest.approx(RUN.add[157:169].sum(), rel=0.08)


@pytest.mark.parametrize("replaced", [0, 0.2, 0.5])
def test_a_business_in_run_off_goes_on_shrinking(replaced):
    kept = 1 - 0.04 * (1 - replaced)
    rows = [[row[0], 0.04 * 1003 * kept**n, 1003 * kept ** (n + 1)] for n, row in enumerate(RUN.filings()[-16:])]
    ahead = fit_of([["period", "loss", "end"], *rows], RUN.settings()).project(120)
    assert ahead.end[23] / ahead.opening == pytest.approx(kept**8, rel=0.1)
    assert ahead.end[119] < 0.85 * ahead.end[23]
