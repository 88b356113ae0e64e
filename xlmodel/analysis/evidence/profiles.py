"""Value refitted at other levels of what the filings cannot settle: saturation, the market, and assumed churn."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from xlmodel.analysis.evidence.keeping import kept_with_forecast
from xlmodel.customers.fit import CustomerFit
from xlmodel.customers.logistic_fit import LogisticFit, fit_chosen
from xlmodel.customers.market import stated_market
from xlmodel.customers.requirements import shows_churn
from xlmodel.finance import customer_lines, value_lines
from xlmodel.finance.evaluate import Values
from xlmodel.finance.fitted_lines import customer_values, starting_customers
from xlmodel.finance.valuation import Forecast, Valuation
from xlmodel.inputs.lean import lean
from xlmodel.inputs.problems import InputError

NEVER_ACQUIRED = (0.2, 0.4, 0.6, 0.8)
MARKET_MULTIPLES = (0.5, 1.5, 2)
CHURN_MULTIPLES = (0.5, 0.75, 1.25, 1.5)
# The rise in the weighted sum of squares that a chi-squared of one degree passes 10% and 0.1% of the time.
_VERDICTS = {"fits": 2.7, "fits less well": 10.8, "fits badly": np.inf}
IN_USE, _IMPOSSIBLE = "in use", "not possible"


@dataclass(frozen=True)
class Point:
    """One row of a profile. `customers` are those in ten years. Figures are NaN where there is no fit or no value."""

    level: float
    customers: float
    operating_assets: float
    per_share: float
    note: str


@dataclass(frozen=True)
class _Trial:
    profile: str
    level: float
    fit: CustomerFit | None
    note: str = ""


@lean()
def profiles_of(valuation: Valuation) -> dict[str, list[Point]]:
    """By never_acquired, market_size and churn, in rising order. One that does not apply to this firm is empty."""
    trials, cases = _trials_and_cases(valuation.forecast)
    lines = valuation.rerun(cases)
    values = (lines[line.key] for line in (value_lines.operating_assets, value_lines.per_share))
    figures = iter(np.column_stack([lines[customer_lines.ending.key][119], *values]).tolist())
    profiles: dict[str, list[Point]] = {"never_acquired": [], "market_size": [], "churn": []}
    for trial in trials:
        customers, assets, per_share = next(figures) if trial.fit else [np.nan] * 3
        profiles[trial.profile].append(Point(trial.level, customers, assets, per_share, trial.note))
    return profiles


@kept_with_forecast
def _trials_and_cases(forecast: Forecast) -> tuple[list[_Trial], Values]:
    """The cases are the customer forecasts of the trials that have a fit, as `Valuation.rerun` takes them."""
    fit, own = forecast.fit, forecast.projection
    trials = sorted([*_never_acquired(fit), *_market_sizes(fit), *_churn_rates(fit)], key=lambda trial: trial.level)
    fits = [trial.fit for trial in trials if trial.fit]
    projections = [own if one is fit else one.project(len(own.add)) for one in fits] or [own]
    opening, add, loss, existing = (
        np.array([getattr(one, name) for one in projections]).T for name in ("opening", "add", "loss", "existing")
    )
    cases = customer_values(own.first, opening, add, loss, existing, own.survival, forecast.months)
    return trials, cases | {starting_customers.key: opening}


def _never_acquired(fit: CustomerFit) -> Iterator[_Trial]:
    if isinstance(fit, LogisticFit):
        return
    own = fit.acquisition["pi"]
    trials = {share: fit.with_never_acquired(share) for share in NEVER_ACQUIRED}
    best = min(one.minimum.cost for one in (fit, *trials.values()))
    freedom = max(len(fit.minimum.residuals) - len(fit.minimum.jacobian.T), 1)
    unit = best / freedom if fit.settings["estimator"] == "paper" else 1
    yield _Trial("never_acquired", own.estimate or 0, fit, IN_USE)
    for share, trial in trials.items():
        verdict = next(text for text, most in _VERDICTS.items() if not trial.minimum.cost - best > most * unit)
        yield _Trial("never_acquired", share, trial, verdict)


def _market_sizes(fit: CustomerFit) -> Iterator[_Trial]:
    if isinstance(fit, LogisticFit):
        return
    drivers = fit.history.drivers
    stated = stated_market(drivers, fit.settings, fit.launch, fit.last)
    size = float(stated.newcomers(len(fit.past_end)).sum()) if stated else fit.acquisition["market_size"].estimate or 0
    yield _Trial("market_size", size, fit, IN_USE)
    for multiple in MARKET_MULTIPLES:
        varied = replace(fit, settings={**fit.settings, "market_size": multiple * size})
        if drivers and "population" in drivers.given:
            scaled = replace(drivers, given={**drivers.given, "population": multiple * drivers.given["population"]})
            varied = replace(fit, history=replace(fit.history, drivers=scaled))
        yield _refitted("market_size", multiple * size, varied)


def _churn_rates(fit: CustomerFit) -> Iterator[_Trial]:
    if shows_churn(fit.history):
        return
    yield _Trial("churn", fit.settings["churn"], fit, IN_USE)
    for rate in (fit.settings["churn"] * multiple for multiple in CHURN_MULTIPLES):
        yield _refitted("churn", rate, replace(fit, settings={**fit.settings, "churn": rate}))


def _refitted(profile: str, level: float, varied: CustomerFit) -> _Trial:
    try:
        return _Trial(profile, level, fit_chosen(varied.history, varied.settings))
    except InputError:
        return _Trial(profile, level, None, _IMPOSSIBLE)
