"""Draws from the joint predictive distribution of gross adds, churn and ARPU, each as a multiple of its forecast.

Projecting every draw through the cohorts would take seconds. A dozen projections give the response of log adds and
log churn to the uncertain parameters and to a shock, and the draws combine those responses.
"""

from dataclasses import dataclass

import numpy as np

from xlmodel.analysis.evidence import doubts
from xlmodel.analysis.evidence.response import Response, convolve, response_of
from xlmodel.customers import beliefs
from xlmodel.customers.fit import CustomerFit, fit_customers
from xlmodel.finance.arpu import arpu_history
from xlmodel.inputs.arrays import Floats, Ints, divide
from xlmodel.inputs.catalogue import SETTINGS
from xlmodel.inputs.lean import lean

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
        rate = divide(loss, before, 0)
        churn = np.minimum(rate[:, None] * self.churn, 1)
        flows = np.array([add[:, None] * self.adds, churn, churn])
        customers = np.full(churn.shape[1], opening)
        for added, lost, end in flows.swapaxes(0, 1):
            lost *= customers
            end[:] = customers = customers + added - lost
        return flows


@lean()
def draw_futures(fit: CustomerFit, months: int, seed: int = doubts.SEED) -> Futures:
    """A longer run begins with the same months. The draws come in mirrored pairs, so the forecast is their centre.

    Whichever estimator made `fit`, they are the default's, since only it measures noise and drift.
    """
    if fit.settings["estimator"] == "paper":
        fit = fit_customers(fit.history, {**fit.settings, "estimator": "default"})
    for_customers, for_arpu = np.random.default_rng(seed).spawn(2)
    logs = *_customer_logs(fit, response_of(fit, months), for_customers), _arpu_logs(fit, months, for_arpu)
    return Futures(*(np.exp(np.hstack([half, -half]).clip(-doubts.FURTHEST, doubts.FURTHEST)) for half in logs))


def bounds(draws: Floats, level: float) -> Floats:
    """[low or high, ...]: the central range that holds this share of the draws, which run along the last axis."""
    return np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=-1)


def _customer_logs(fit: CustomerFit, response: Response, random: np.random.Generator) -> Floats:
    """[adds or churn, month, draw]."""
    objective, months = fit.objective, response.months
    acquisition, retention = objective.structure.acquisition, objective.structure.retention
    noise = np.minimum(objective.noise, doubts.MOST_NOISE)
    drift = np.array([objective.drift_sd(acquisition), objective.drift_sd(retention)])
    if not retention.terms.drift:
        # Churn that the filings do not show still moves. The fit has put all of that down to adds.
        noise[1], drift[1] = 0, doubts.UNSEEN_CHURN_DRIFT * drift[0]
    shocks, trends = np.zeros((2, 2, months, DRAWS // 2))
    for row, calm in enumerate(_recent_over_usual_errors(fit)):
        for_noise, for_drift, for_trend = random.spawn(3)
        wander = _wander(for_drift, months, beliefs.DRIFT_HALF_LIFE)
        shocks[row] = doubts.SHOCKS * calm * (noise[row] * _quarterly(for_noise, months) + drift[row] * wander)
        trends[row] = np.clip(doubts.TREND_PER_DRIFT * drift[row], *doubts.TREND) * _trend(for_trend, months)
    return response.to(random.standard_normal((response.directions, DRAWS // 2)), shocks) + trends


def _recent_over_usual_errors(fit: CustomerFit) -> list[float]:
    """For adds and for losses. Most firms grow steadier with age, and the fit takes one noise for all years."""
    seen = fit.observations
    errors, ago = fit.minimum.residuals[: len(seen.value)], seen.through.max() - seen.through
    ratios = []
    for kinds in ("add", "net"), ("loss", "churn"):
        own = np.isin(seen.kind, kinds)
        usual = np.sum(errors[own] ** 2) / max(own.sum(), 1) + 1e-12
        ratios.append(_recent_size(errors[own] / np.sqrt(usual), ago[own], (seen.through - seen.before)[own], 1))
    return ratios


def _arpu_logs(fit: CustomerFit, months: int, random: np.random.Generator) -> Floats:
    history = arpu_history(fit)
    logs = np.log(history.unbroken()) if len(history.arpu) else np.zeros(0)
    gaps = logs[12:] - logs[:-12] - SETTINGS["arpu_growth"].default
    surprise = _recent_size(gaps, np.arange(len(gaps))[::-1], 1, doubts.ARPU_SURPRISE)
    for_noise, for_steps, for_trend = random.spawn(3)
    steps = np.cumsum(for_steps.standard_normal((months, DRAWS // 2)), axis=0) / np.sqrt(12)
    near = doubts.ARPU_NOISE * _quarterly(for_noise, months) + doubts.ARPU_STEPS * steps
    return surprise * near + np.clip(surprise, *doubts.TREND) * _trend(for_trend, months)


def _recent_size(errors: Floats, ago: Ints, months: Ints | int, usual: float) -> float:
    """Their root mean square, with recent ones counting most, drawn toward `usual`. Each covers so many `months`."""
    weights = months * 0.5 ** (ago / doubts.MEMORY)
    return float(
        np.sqrt((weights @ errors**2 + doubts.USUAL_WEIGHT * usual**2) / (weights.sum() + doubts.USUAL_WEIGHT))
    )


def _quarterly(random: np.random.Generator, months: int) -> Floats:
    """Unit noise that holds for a quarter."""
    return random.standard_normal((months // 3 + 1, DRAWS // 2)).repeat(3, axis=0)[:months]


def _wander(random: np.random.Generator, months: int, half_life: float) -> Floats:
    """A level that starts at zero, reverts to it, and has unit variance in the long run."""
    kept = 0.5 ** (1 / half_life)
    return convolve(np.sqrt(1 - kept**2) * kept ** np.arange(months), random.standard_normal((months, DRAWS // 2)))


def _trend(random: np.random.Generator, months: int) -> Floats:
    """The level that builds up while its yearly growth wanders with unit variance. It takes decades to fade."""
    growth = _wander(random, months, doubts.GROWTH_HALF_LIFE) / 12
    return convolve(0.5 ** (np.arange(months) / doubts.TREND_HALF_LIFE), growth)
