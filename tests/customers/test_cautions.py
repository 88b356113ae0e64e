"""Each warning appears when it should, and a well-determined firm has none."""

import numpy as np
import pytest

from tests.customers.firms import cohort_rows, driver_rows, fit_of
from xlmodel.customers.fit import fit_with_parameters
from xlmodel.customers.simulate import Firm, simulate

MATURE = simulate(Firm(acquisition={"r": 2, "alpha": 8_000, "c": 2, "pi": 0.5}), seed=0)
YOUNG = simulate(Firm(months=24), seed=0)
BROKEN = simulate(MATURE.firm, seed=0, shocks=np.outer([-1, 0.8], np.arange(181) > 144))
LAUNCH = MATURE.firm.launch


def test_late_filings_leave_churn_by_tenure_open():
    assert "with tenure" in " ".join(fit_of(MATURE.filings(since=120), MATURE.settings()).warnings)


def test_a_well_determined_firm_has_no_warnings():
    assert fit_of(MATURE.filings(), MATURE.settings(), cohorts=cohort_rows(MATURE)).warnings == ()


@pytest.mark.parametrize(
    ("run", "columns", "settings", "drivers", "phrases"),
    [
        (MATURE, ("end",), {"churn": 0.02}, None, ["assumption of 2.00% a month"]),
        (BROKEN, ("end",), {"churn": 0.002}, None, ["more than the assumed churn allows"]),
        (MATURE, None, {"churn": 0.02}, None, ["assumed churn is not used"]),
        (MATURE, None, {"winback_share": 0.5, "churn_net_of_reactivations": True}, None, ["already net of them"]),
        (MATURE, None, {"market_size": 40_000_000}, None, ["same units"]),
        (MATURE, None, {"market_size": 400_000}, None, ["well below the one given"]),
        (MATURE, None, {}, {"population": [40_000] * 156}, ["market size is not used"]),
        (
            MATURE,
            None,
            {},
            {"flat": [1] * 156, "short": [1, 2, 4] * 40 + [None] * 36},
            ["flat never moved", "stops in 2021-12"],
        ),
        (YOUNG, None, {}, None, ["only 24 months", "not clearly past their peak", "times today's"]),
        (BROKEN, None, {"estimator": "paper"}, None, ["Fitted gross adds are", "Fitted losses are"]),
    ],
)
def test_warnings_name_their_cause(run, columns, settings, drivers, phrases):
    filings = run.filings(columns or ("add", "loss", "end"))
    text = " ".join(fit_of(filings, run.settings(**settings), drivers and driver_rows(LAUNCH, **drivers)).warnings)
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize(
    ("retention", "phrases"),
    [
        ({"r": 0.05, "alpha": 1e9, "c": 5}, ["almost no new customer", "staying twenty years"]),
        ({"r": 50, "alpha": 1e9, "c": 3}, ["Monthly churn moves"]),
        ({"r": 50, "alpha": 300, "c": 1}, ["misses past customer counts", "starts from a fitted customer count"]),
        ({"r": 50, "alpha": 3e5, "c": 2}, ["keeps only"]),
    ],
)
def test_projections_that_defy_common_sense(retention, phrases):
    acquisition = {"r": 50, "alpha": 1e5, "c": 2, "pi": 0.9 if "keeps only" in phrases else 0.5}
    text = " ".join(fit_with_parameters(MATURE.history(), MATURE.settings(), acquisition, retention).warnings)
    assert [phrase for phrase in phrases if phrase not in text] == []
