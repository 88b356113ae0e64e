"""The tuned arithmetic against a literal version of the equations, and its derivatives against differences."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import least_squares

from benchmarks import baseline
from tests.customers.firms import cohort_rows, driver_rows, fit_of
from xlmodel.customers.duration import Duration
from xlmodel.customers.flows import Flows
from xlmodel.customers.least_squares import minimise
from xlmodel.customers.model import Model
from xlmodel.customers.objective import Residuals
from xlmodel.customers.projection import roll_forward
from xlmodel.customers.simulate import Firm, simulate
from xlmodel.customers.structure import LOG_MARKET, SPREAD, WINBACK


def rough_model(months):
    random = np.random.default_rng(months)
    return Model(
        Duration.from_published(2.0, 5000, 1.9, 40),
        Duration.from_published(0.8, 30, 1.3, 20),
        *np.exp(random.normal(0, 0.2, (2, months))),
        newcomers=np.append(1000, random.uniform(0, 5, months - 1)),
        reach=0.6,
        winback_share=0,
        winback_hazard=0.1,
        bought=np.ones(months),
    )


@pytest.mark.parametrize("months", [60, 61])
def test_both_routes_give_the_literal_flows(months):
    model = rough_model(months)
    acquired = 0.6 * (1 - baseline.survival(2.0, 5000, 1.9, np.log(model.acquisition_multiplier)))
    retained = baseline.survival(0.8, 30, 1.3, np.log(model.retention_multiplier))
    literal = baseline.monthly_flows(np.cumsum(model.newcomers), acquired, retained)
    np.testing.assert_allclose(Flows(months).solve(model), literal, rtol=1e-10, atol=1e-12)
    np.testing.assert_allclose(roll_forward(model, np.zeros(1))[:2], literal, rtol=1e-10, atol=1e-12)


def test_the_routes_agree_with_winback_and_adjustments():
    model = replace(rough_model(60), winback_share=0.7, rejoining=0.6)
    model.bought[[20, 41]] = 1.5, 0.8
    np.testing.assert_allclose(Flows(60).solve(model), roll_forward(model, np.zeros(1))[:2], rtol=1e-10, atol=1e-12)


def test_when_every_leaver_comes_back_nobody_is_lost_for_good():
    months = 400
    model = replace(rough_model(months), acquisition=Duration(5, 0, 1, 1), winback_share=1)
    model = replace(model, newcomers=np.append(1000, np.zeros(months - 1)))
    model.retention_multiplier[100:] = 0
    add, loss = Flows(months).solve(model)
    assert loss.sum() > 600
    assert (add - loss).sum() == pytest.approx(600)


def test_no_spread_is_exactly_a_weibull():
    weibull = Duration(attrition=0.5, spread=0, shape=1.5, reference_age=10)
    np.testing.assert_allclose(
        weibull.survival(weibull.baseline(30)), np.exp(-0.5 * (np.arange(30) / 10) ** 1.5), 1e-14
    )


@pytest.mark.parametrize("spread", [0, 0.8])
@pytest.mark.parametrize("hold", [None, "acquisition", "retention"])
def test_the_jacobian_matches_differences(spread, hold):
    run = simulate(Firm(months=60), seed=1)
    header, *rows = run.filings(("add", "loss", "end", "churn_pct"), since=6)
    rows[0][1:] = None, None, rows[0][3], None
    rows[1][1:] = None, None, rows[1][3], None
    rows[4][1:4] = rows[5][1:4] = None, None, None
    rows = [[*row, None] for row in rows]
    rows[-1][5], rows[-1][3] = 500, rows[-1][3] + 500
    drivers = driver_rows(run.firm.launch, price=np.sin(np.arange(60) / 5))
    fit = fit_of([[*header, "adjustment"], *rows], run.settings(), drivers, cohort_rows(run))
    assert set(fit.observations.kind) == {"add", "loss", "net", "churn", "start", "end"}

    objective, structure, point = fit.objective, fit.objective.structure, fit.minimum.point.copy()
    point[[structure.acquisition.offset + SPREAD, structure.retention.offset + SPREAD]] = spread
    point[[WINBACK, LOG_MARKET]] = 0.4, -0.2
    objective = replace(objective, structure=replace(structure, rejoining=0.6))
    if hold:
        retaining = structure.mask(structure.retention.block)
        objective = objective.holding(retaining if hold == "retention" else ~retaining)
    residuals, values = Residuals(objective, point), point[objective.free]
    here, exact = residuals(values), residuals.jacobian()
    # One-sided and of second order, as a spread cannot go below zero.
    steps = 1e-5 * np.eye(len(values))
    differences = np.array([4 * residuals(values + h) - residuals(values + 2 * h) - 3 * here for h in steps]).T / 2e-5
    assert np.all(np.abs(exact - differences) <= 1e-5 * np.abs(exact).max(axis=0))


def test_the_solver_agrees_with_scipy_and_lands_exactly_on_a_bound():
    times = np.linspace(0, 3, 30)
    seen = 2 * np.exp(-1.3 * times) - 0.2 + np.random.default_rng(0).normal(0, 0.02, 30)
    tried = []

    def residuals(point):
        tried.append(point)
        return point[0] * np.exp(-point[1] * times) + point[2] - seen

    def jacobian():
        decay = np.exp(-tried[-1][1] * times)
        return np.column_stack([decay, -tried[-1][0] * times * decay, np.ones(30)])

    bounds = np.zeros(3), np.full(3, 9.0)
    ours = minimise(residuals, jacobian, np.full(3, 5.0), bounds, np.ones(3), 1e-12, 1e-3)
    assert ours.converged
    assert ours.point[2] == 0
    np.testing.assert_allclose(ours.point, least_squares(residuals, np.full(3, 5.0), bounds=bounds).x, atol=1e-4)
