"""The two earlier models recover firms that follow them, and value those firms."""

import numpy as np
import pytest

from tests.evidence.firms import FIRM, filings, valuation_of
from xlmodel.customers.logistic_fit import LOGISTIC_MODELS
from xlmodel.finance import customer_lines, value_lines

MONTHS = np.arange(FIRM.months + 25)
FIRST_QUARTER = (MONTHS - 1) % 12 < 3


def logistic_firm(estimator):
    """Monthly adds, losses and customers from month 0, written straight from the two papers' equations."""
    curve = 9_000 / (1 + np.exp(9 - 0.15 * MONTHS))
    season = (FIRST_QUARTER - 0.25) * estimator.endswith("covariates")
    hazard = -np.log(1 - curve / 9_000)
    curve = 9_000 * (1 - np.exp(-np.cumsum(np.diff(hazard, prepend=0) * np.exp(0.3 * season))))
    churn = 1 / (1 + np.exp(4 + 0.2 * season))
    add, loss, end = np.zeros((3, len(MONTHS)))
    for month in MONTHS[1:]:
        loss[month] = churn[month] * end[month - 1]
        add[month] = curve[month] - curve[month - 1] + loss[month] * estimator.startswith("ssw")
        end[month] = end[month - 1] + add[month] - loss[month]
    return add, loss, end


@pytest.mark.parametrize("estimator", LOGISTIC_MODELS)
def test_recovers_its_own_firm(estimator):
    add, loss, end = logistic_firm(estimator)
    by_quarter = *(flow[1:].reshape(-1, 3).sum(axis=1) for flow in (add, loss)), end[3::3], 90 * end[3::3]
    header, *rows = filings()
    rows = [[row[0], *figures] for row, *figures in zip(rows, *by_quarter, strict=False)]
    valuation = valuation_of([header, *rows], estimator=estimator)
    fit, projection = valuation.fit, valuation.forecast.projection

    assert fit.acquisition["ceiling"].estimate == pytest.approx(9_000, rel=0.005)
    assert fit.acquisition["speed"].estimate == pytest.approx(0.15, rel=0.02)
    if estimator.endswith("covariates"):
        assert fit.acquisition["q1"].estimate == pytest.approx(0.3, abs=0.01)
        assert fit.retention["q1"].estimate == pytest.approx(-0.2, abs=0.01)
    for forecast, truth in (projection.add, add), (projection.loss, loss), (projection.end, end):
        np.testing.assert_allclose(forecast[:24], truth[-24:], rtol=0.02)
    np.testing.assert_allclose(fit.fitted.end, end[3 : FIRM.months + 1 : 3], atol=10)

    np.testing.assert_allclose(valuation.series(customer_lines.ending), projection.end[:600], atol=1e-6)
    np.testing.assert_allclose(projection.cohorts.sum(axis=0)[FIRM.months :], projection.end, atol=1e-6)
    assert valuation.figure(value_lines.per_share) is not None


def test_assumed_churn_is_used_as_it_is():
    projection = valuation_of(filings(("end", "revenue")), estimator="gls", churn=0.02).forecast.projection
    np.testing.assert_allclose(projection.loss[1:120] / projection.end[:119], 0.02)
