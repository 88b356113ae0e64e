"""The estimates in the paper's terms (r, α, c, π and β), with standard errors and what the data leave open."""

import math
from dataclasses import dataclass

import numpy as np

from xlmodel.customers.duration import Duration
from xlmodel.customers.least_squares import Minimum
from xlmodel.customers.objective import Objective
from xlmodel.customers.structure import (
    FIRST_TERM,
    LOG_ATTRITION,
    LOG_MARKET,
    LOG_REACH,
    LOG_SHAPE,
    SPREAD,
    WINBACK,
    Process,
    Structure,
)
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.lean import lean

ASSUMED, ON_A_BOUNDARY, NOT_DETERMINED = "assumed", "on a boundary", "not determined"


@dataclass(frozen=True)
class Estimate:
    """`estimate` is None where it is infinite. `note` is empty, ASSUMED, ON_A_BOUNDARY or NOT_DETERMINED."""

    estimate: float | None
    std_error: float | None
    note: str
    label: str


@dataclass(frozen=True)
class Uncertainty:
    """The covariance of the whole parameter vector, zero for those held or on a bound, and a note for each."""

    covariance: Floats
    notes: list[str]

    def estimate(self, label: str, value: float | None, gradient: dict[int, float], note_from: int) -> Estimate:
        """`gradient` holds the value's derivatives, by place in the parameter vector."""
        note = self.notes[note_from]
        if value is None or note in (ASSUMED, ON_A_BOUNDARY):
            return Estimate(None if value is None else float(value), None, note, label)
        places, slopes = list(gradient), np.array(list(gradient.values()))
        error = math.sqrt(max(slopes @ self.covariance[np.ix_(places, places)] @ slopes, 0))
        return Estimate(float(value), None if note and error > 100 * (abs(value) + 1) else error, note, label)


@lean()
def uncertainty(objective: Objective, minimum: Minimum) -> Uncertainty:
    """From the curvature at the minimum, which takes errors to be independent and the model to be right."""
    structure, parameters = objective.structure, minimum.point
    low, high = structure.bounds()
    inside = objective.free & (parameters > low) & (parameters < high)
    jacobian = minimum.jacobian[:, inside[objective.free]]
    prior_variance = objective.variance[-structure.size :]
    spare = len(minimum.residuals) - inside.sum()
    # The floor gives a direction that the filings cannot see a huge variance, in place of a singular matrix.
    floor = 1e-9 * np.abs(jacobian).max(initial=0) * np.eye(inside.sum())
    influence = np.linalg.pinv(np.vstack([jacobian, floor]), rcond=0)
    variance = np.ones(influence.shape[1])
    if not np.isfinite(prior_variance).any():
        # The paper weighs all errors alike though large flows err more, so each row speaks for its own (HC2).
        # A row that the fit passes through says nothing, and leans on the average.
        freedom = 1 - np.vecdot(jacobian, influence.T[: len(jacobian)])
        variance *= minimum.cost / max(spare, 1)
        variance[: len(jacobian)] = (minimum.residuals**2 + 0.1 * variance[0]) / (freedom + 0.1)
    covariance = np.zeros((structure.size, structure.size))
    covariance[np.ix_(inside, inside)] = influence * variance @ influence.T

    # Every parameter is on a scale where an error of 1 spans most plausible firms.
    vague = (np.diag(covariance) > np.minimum(0.8**2 * prior_variance, 1)) | (spare <= 0)
    notes = np.select([~objective.free, ~inside, vague], [ASSUMED, ON_A_BOUNDARY, NOT_DETERMINED], "")
    return Uncertainty(covariance, notes.tolist())


def acquisition_estimates(structure: Structure, parameters: Floats, errors: Uncertainty) -> dict[str, Estimate]:
    labels = "How alike prospects are in their readiness", "Time scale of signing up", "How sign-ups quicken with time"
    estimates = _process_estimates(structure.acquisition, parameters, errors, labels)
    reach = math.exp(parameters[LOG_REACH])
    estimates["pi"] = errors.estimate("Share of the market who never sign up", 1 - reach, {LOG_REACH: reach}, LOG_REACH)
    if parameters[WINBACK] or errors.notes[WINBACK] != ASSUMED:
        label = "Share of leavers who soon come back"
        estimates["winback_share"] = errors.estimate(label, parameters[WINBACK], {WINBACK: 1}, WINBACK)
    if not structure.market_stated or parameters[LOG_MARKET] < -0.01:
        size = structure.model(parameters).newcomers.sum()
        estimates["market_size"] = errors.estimate(
            "Market that the filings point to, at the last of them", size, {LOG_MARKET: size}, LOG_MARKET
        )
    return estimates


def retention_estimates(structure: Structure, parameters: Floats, errors: Uncertainty) -> dict[str, Estimate]:
    labels = "How alike customers are in their loyalty", "Time scale of leaving", "How churn rises with tenure"
    return _process_estimates(structure.retention, parameters, errors, labels)


def _process_estimates(
    process: Process, parameters: Floats, errors: Uncertainty, labels: tuple[str, str, str]
) -> dict[str, Estimate]:
    duration = process.duration(parameters)
    attrition, spread, shape = (process.offset + place for place in (LOG_ATTRITION, SPREAD, LOG_SHAPE))
    covariates = dict(enumerate(process.terms.covariates, process.offset + FIRST_TERM))

    r = alpha = None
    by_r, by_alpha = {}, {}
    if duration.spread:
        r = 1 / duration.spread
        centring = {place: term.mean / term.scale for place, term in covariates.items()}
        log_alpha = math.log(r * process.reference_age**duration.shape / duration.reference_hazard)
        log_alpha += sum(parameters[place] * shift for place, shift in centring.items())
        # A driver far from zero, such as a year, can push α past what a float holds.
        alpha = math.exp(log_alpha) if abs(log_alpha) < 300 else None
        to_attrition, to_spread = duration.reference_hazard_slopes()
        by_shape = duration.shape * math.log(process.reference_age)
        by_log_alpha = {attrition: -to_attrition, spread: -r - to_spread, shape: by_shape} | centring
        by_r, by_alpha = {spread: -(r**2)}, {place: (alpha or 0) * slope for place, slope in by_log_alpha.items()}
    return {
        "r": errors.estimate(labels[0], r, by_r, spread),
        "alpha": errors.estimate(f"{labels[1]}, on a monthly clock", alpha, by_alpha, spread),
        "c": errors.estimate(labels[2], duration.shape, {shape: duration.shape}, shape),
    } | {
        term.key: errors.estimate(term.label, parameters[place] / term.scale, {place: 1 / term.scale}, place)
        for place, term in covariates.items()
    }


def from_published(structure: Structure, acquisition: dict[str, float], retention: dict[str, float]) -> Floats:
    """The parameter vector for values under the keys above. A covariate that is left out has no effect."""
    parameters = np.zeros(structure.size)
    parameters[LOG_REACH] = math.log1p(-acquisition["pi"])
    parameters[WINBACK] = acquisition.get("winback_share", 0)
    for process, given in (structure.acquisition, acquisition), (structure.retention, retention):
        covariates = process.terms.covariates
        at_means = math.exp(sum(given.get(term.key, 0) * term.mean for term in covariates))
        duration = Duration.from_published(given["r"], given["alpha"] / at_means, given["c"], process.reference_age)
        own = [math.log(duration.attrition), duration.spread, math.log(duration.shape)]
        parameters[process.offset : process.drift.start] = own + [
            given.get(term.key, 0) * term.scale for term in covariates
        ]
    return parameters
