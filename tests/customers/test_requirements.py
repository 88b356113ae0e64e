"""What a fit asks for when the filings do not give it."""

import numpy as np
import pytest

from tests.customers.firms import driver_rows, fit_of
from xlmodel.customers.simulate import Firm, simulate
from xlmodel.inputs.problems import InputError

YOUNG = simulate(Firm(months=72), seed=0)


def asked(filings, drivers=None, **settings):
    with pytest.raises(InputError) as refused:
        fit_of(filings, YOUNG.settings(**settings), drivers)
    assert all(problem.remedy for problem in refused.value.problems)
    return {problem.place: problem.message for problem in refused.value.problems}


def test_everything_missing_is_asked_for_at_once():
    places = asked(YOUNG.filings(("end",), since=24), launch=None, market_size=None, retention_drivers="price")
    assert list(places) == ["launch", "churn", "retention_drivers", "market_size"]


def test_filings_that_start_from_nothing_show_the_launch():
    assert fit_of(YOUNG.filings(), YOUNG.settings(launch=None)).launch == YOUNG.firm.launch


def test_periods_before_the_launch_are_passed_over():
    header, *rows = YOUNG.filings(("add", "loss", "end"))
    early = fit_of([header, ["2011-09-30", 0, 0, 0], ["2011-12-31", 0, 0, 0], *rows], YOUNG.settings())
    np.testing.assert_allclose(early.project(24).end, fit_of([header, *rows], YOUNG.settings()).project(24).end, 1e-3)


@pytest.mark.parametrize(("launch", "words"), [("2013-01", "already has customers"), ("1910-01", "100 years")])
def test_an_impossible_launch(launch, words):
    assert words in asked(YOUNG.filings(), launch=launch)["launch"]


def test_too_little_history():
    assert "too little history" in asked(YOUNG.filings()[:4])["filings"]


def test_flows_that_start_after_the_launch_need_a_count():
    assert "ending customer count" in asked(YOUNG.filings(("add", "loss"), since=24))["filings"]


def test_a_market_smaller_than_the_customers():
    assert "smaller than" in asked(YOUNG.filings(), market_size=40)["market_size"]
    assert "smaller than" in asked(YOUNG.filings(), driver_rows(12 * 2012, population=[40] * 72))["drivers, population"]


@pytest.mark.parametrize("estimator", ["paper", "default"])
def test_adds_well_past_their_peak_determine_the_market(estimator):
    run = simulate(Firm(acquisition={"r": 5, "alpha": 20_000, "c": 2, "pi": 0.5}), seed=0)
    fit = fit_of(run.filings(), run.settings(market_size=None, estimator=estimator))
    assert fit.acquisition["market_size"].estimate == pytest.approx(40_000, rel=0.1)
    assert any("No market size was given" in warning for warning in fit.warnings)
