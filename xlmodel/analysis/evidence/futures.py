"""Draws from the joint predictive distribution of gross adds, churn and ARPU, each as a multiple of its forecast.

Projecting every draw through the cohorts would take seconds. A dozen projections give the response of log adds and
log churn to the uncertain parameters and to a shock, and the draws combine those responses.
"""

from dataclasses import dataclass

import numpy as np

from xlmodel.analysis.evidence import doubts
from xlmodel.analysis.evidence.response import Response, convolve, response_of
from xlmodel.customers.fit import CustomerFit, fit_customers
from xlmodel.finance.arpu import arpu_history
from xlmodel.inputs.arrays import Floats

DRAWS = 400
LEVEL = 0.8


@dataclass(frozen=True)
class Futures:
    """Each is [month, draw]."""

    adds: Floats
    churn: Floats
    arpu: Floats

    def customers(self, opening: float, add: Floats, loss: Floats) -> Floats:
        """[add, loss or end; month; draw] around a monthly forecast."""
        before = opening + np.cumsum(add - loss) - add + loss
        rate = np.divide(loss, before, out=np.zeros(len(loss)), where=before > 0)
        churn = np.minimum(rate[:, None] * self.churn, 1)
        flows = np.array([add[:, None] * self.adds, churn, churn])
        customers = np.full(churn.shape[1], opening)
        for added, lost, end in flows.swapaxes(0, 1):
            lost *= customers
            end[:] = customers = customers + added - lost
        return flows


def draw_futures(fit: CustomerFit, months: int, seed: int = doubts.SEED) -> Futures:
    """A longer run begins with the same months. The draws come in mirrored pairs, so the forecast is their centre.

    Whichever estimator made `fit`, they are the default's, since only it measures noise and drift.
    """
    if fit.settings["estimator"] == "paper":
        fit = fit_customers(fit.history, {**fit.settings, "estimator": "default"})
    for_customers, for_arpu = np.random.default_rng(seed).spawn(2)
    logs = *_customer_logs(fit, response_of(fit, months), for_customers), _arpu_logs(fit, months, for_arpu)
    return Futures(*(np.exp(np.hstack([half, -half])) for half in logs))


def bounds(draws: Floats, level: float) -> Floats:
    """[low or high, ...]: the central range that holds this share of the draws, which run along the last axis."""
    return np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=-1)


def _customer_logs(fit: CustomerFit, response: Response, random: np.random.Generator) -> Floats:
    """[adds or churn, month, draw]."""
    objective, months = fit.objective, response.months
    shocks, trends = np.zeros((2, 2, months, DRAWS // 2))
    for row, process in enumerate((objective.structure.acquisition, objective.structure.retention)):
        for_noise, for_drift, for_trend = random.spawn(3)
        # Churn that is only assumed does not move in the fit, and adds carry all that the filings show.
        if process.terms.drift:
            drift = objective.drift_sd(process)
            shocks[row] = doubts.NOISE * objective.noise[row] * _quarterly(for_noise, months)
            shocks[row] += doubts.DRIFT * drift * _wander(for_drift, months, process.terms.drift.half_life)
            growth = np.hypot(doubts.TREND_PER_DRIFT[row] * drift, doubts.LEAST_TREND[row])
            trends[row] = growth * _trend(for_trend, months)
    errors = doubts.PARAMETERS * random.standard_normal((response.directions, DRAWS // 2))
    return response.to(errors, shocks) + trends


def _arpu_logs(fit: CustomerFit, months: int, random: np.random.Generator) -> Floats:
    for_noise, for_steps, for_trend = random.spawn(3)
    steps = np.cumsum(for_steps.standard_normal((months, DRAWS // 2)), axis=0) / np.sqrt(12)
    parts = [_quarterly(for_noise, months), steps, _trend(for_trend, months)]
    return _arpu_surprise(fit) * np.tensordot(doubts.ARPU_PARTS, parts, 1)


def _arpu_surprise(fit: CustomerFit) -> float:
    """The typical gap between a year's growth in ARPU and the usual, with recent years counting most."""
    history, (typical, years) = arpu_history(fit), doubts.ARPU_SURPRISE
    logs = np.log(history.unbroken()) if len(history.arpu) else np.zeros(0)
    gaps = (logs[12:] - logs[:-12] - doubts.USUAL_ARPU_GROWTH)[::-1]
    weights = 0.5 ** (np.arange(len(gaps)) / doubts.ARPU_MEMORY) / 12
    return float(np.sqrt((weights @ gaps**2 + years * typical**2) / (weights.sum() + years)))


def _quarterly(random: np.random.Generator, months: int) -> Floats:
    """Unit noise that holds for a quarter."""
    return random.standard_normal((months // 3 + 1, DRAWS // 2)).repeat(3, axis=0)[:months]


def _wander(random: np.random.Generator, months: int, half_life: float) -> Floats:
    """A level that starts at zero, reverts to it, and has unit variance in the long run."""
    kept = 0.5 ** (1 / half_life)
    return convolve(np.sqrt(1 - kept**2) * kept ** np.arange(months), random.standard_normal((months, DRAWS // 2)))


def _trend(random: np.random.Generator, months: int) -> Floats:
    """The level that builds up while its yearly growth wanders with unit variance. It does not come back."""
    return np.cumsum(_wander(random, months, doubts.TREND_HALF_LIFE), axis=0) / 12
