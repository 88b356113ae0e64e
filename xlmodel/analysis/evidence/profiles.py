"""Value refitted at other levels of what the filings cannot settle: saturation, the market, and assumed churn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlmodel.customers.fit import CustomerFit
from xlmodel.customers.logistic_fit import LogisticFit, fit_chosen
from xlmodel.customers.requirements import shows_churn
from xlmodel.finance import customer_lines, value_lines
from xlmodel.finance.fitted_lines import customer_values, starting_customers
from xlmodel.finance.valuation import Valuation
from xlmodel.inputs.problems import InputError

NEVER_ACQUIRED = (0.1, 0.3, 0.5, 0.7, 0.9)
MARKET_MULTIPLES = (0.5, 0.75, 1.5, 2)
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


def profiles_of(valuation: Valuation) -> dict[str, list[Point]]:
    """By never_acquired, market_size and churn, in rising order. One that does not apply to this firm is empty."""
    fit = valuation.fit
    trials = [*_never_acquired(fit), *_market_sizes(fit), *_churn_rates(fit)]
    fits = list({id(one): one for one in (fit, *(trial.fit for trial in trials)) if one}.values())
    figures = dict(zip(map(id, fits), _value_all(valuation, fits), strict=True))
    profiles: dict[str, list[Point]] = {"never_acquired": [], "market_size": [], "churn": []}
    for trial in sorted(trials, key=lambda trial: trial.level):
        customers, assets, per_share = figures.get(id(trial.fit), [np.nan] * 3)
        profiles[trial.profile].append(Point(trial.level, customers, assets, per_share, trial.note))
    return profiles


def _never_acquired(fit: CustomerFit) -> Iterator[_Trial]:
    if isinstance(fit, LogisticFit):
        return
    own = fit.acquisition["pi"]
    trials = {share: fit.with_never_acquired(share) for share in NEVER_ACQUIRED}
    # Held where it was, the share loses its prior as the others have, which makes the sums comparable.
    best = min(
        one.minimum.cost for one in (fit.with_never_acquired(min(own.estimate or 0, 1 - 1e-9)), *trials.values())
    )
    freedom = max(len(fit.minimum.residuals) - len(fit.minimum.jacobian.T), 1)
    unit = best / freedom if fit.settings["estimator"] == "paper" else 1
    yield _Trial("never_acquired", own.estimate or 0, fit, IN_USE)
    for share, trial in trials.items():
        verdict = next(text for text, most in _VERDICTS.items() if not trial.minimum.cost - best > most * unit)
        yield _Trial("never_acquired", share, trial, verdict)


def _market_sizes(fit: CustomerFit) -> Iterator[_Trial]:
    if isinstance(fit, LogisticFit):
        return
    size, drivers = fit.objective.structure.model(fit.minimum.point).newcomers.sum(), fit.history.drivers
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
    for rate in fit.settings["churn"] * np.array(CHURN_MULTIPLES):
        yield _refitted("churn", rate, replace(fit, settings={**fit.settings, "churn": rate}))


def _refitted(profile: str, level: float, varied: CustomerFit) -> _Trial:
    try:
        return _Trial(profile, level, fit_chosen(varied.history, varied.settings))
    except InputError:
        return _Trial(profile, level, None, _IMPOSSIBLE)


def _value_all(valuation: Valuation, fits: Sequence[CustomerFit]) -> list[list[float]]:
    """For each fit: customers in ten years, operating assets and value per share. The first is the valuation's own."""
    forecast = valuation.forecast
    own = forecast.projection
    projections = [own, *(fit.project(len(own.add)) for fit in fits[1:])]
    add, loss, existing = (
        np.column_stack([getattr(one, name) for one in projections]) for name in ("add", "loss", "existing")
    )
    opening: Any = np.array([one.opening for one in projections])
    changes = customer_values(own.first, opening, add, loss, existing, own.survival, forecast.months)
    lines = valuation.rerun(changes | {starting_customers.key: opening})
    figures = (lines[line.key] for line in (value_lines.operating_assets, value_lines.per_share))
    return np.column_stack([lines[customer_lines.ending.key][119], *figures]).tolist()
