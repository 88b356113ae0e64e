"""The fit as a careful analyst would write it, straight from McCarthy, Fader and Hardie's equations.

Dense NumPy survival matrices, a Python loop over months, and SciPy's least squares with finite differences on log
parameters from one cold start. It shares no code with the package's model, so tests use it as an independent answer.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.history import History


@dataclass(frozen=True)
class Quarters:
    """A firm that launched at the start of a quarter. `population` and `covariates` run monthly from month 0."""

    add: Floats
    loss: Floats
    end: Floats
    population: Floats
    covariates: Floats


def quarters_of(history: History) -> Quarters:
    """For quarterly filings that run from the launch, with drivers from the month before it."""
    filings, drivers = history.filings, history.drivers
    if drivers is None or drivers.population is None:
        raise ValueError("The baseline needs a population.")
    months = np.arange(filings.first[0] - 1, filings.last[-1] + 1)
    seasons = [months % 12 // 3 == quarter for quarter in range(3)]
    covariates = np.column_stack(seasons + [column[months - drivers.first] for column in drivers.covariates.values()])
    population = np.maximum.accumulate(drivers.population[months - drivers.first])
    return Quarters(filings.add, filings.loss, filings.end, population, covariates.astype(float))


def survival(r: float, alpha: float, c: float, effect: Floats) -> Floats:
    """Eq. 13–14: [cohort, month]."""
    months = np.arange(len(effect))
    age = np.maximum(months - months[:, None], 0)
    steps = np.diff(months.astype(float) ** c, prepend=0)
    return (alpha / (alpha + np.cumsum(steps[age] * np.exp(effect), axis=1))) ** r


def monthly_flows(population: Floats, acquired: Floats, retained: Floats) -> tuple[Floats, Floats]:
    """Eq. 6, 12, 15 and 16, from F_A and S_R, both [cohort, month]."""
    add, loss, pools = np.zeros((3, len(population)))
    signing_up, leaving = np.diff(acquired), -np.diff(retained)
    pools[0] = population[0]
    for month in range(1, len(population)):
        add[month] = pools[:month] @ signing_up[:month, month - 1]
        loss[month] = add[:month] @ leaving[:month, month - 1]
        pools[month] = population[month] - population[month - 1] + loss[month - 1]
    return add, loss


def errors(parameters: Floats, firm: Quarters) -> Floats:
    """Eq. 21. The parameters are logit π, then log r, log α, log c and β for acquisition and for retention."""
    acquisition, retention = np.split(parameters[1:], 2)
    waiting, retained = (survival(*np.exp(own[:3]), firm.covariates @ own[3:]) for own in (acquisition, retention))  # type: ignore[call-arg]
    monthly = monthly_flows(firm.population, (1 - waiting) / (1 + np.exp(parameters[0])), retained)
    add, loss = (flow[1:].reshape(-1, 3).sum(axis=1) for flow in monthly)
    split = ~np.isnan(firm.add)
    net = np.diff(firm.end, prepend=0) - (add - loss)
    return np.concatenate([net[~split], (firm.add - add)[split], (firm.loss - loss)[split], [net.sum()]])


def fit_baseline(firm: Quarters) -> float:
    """The SSE that it reaches. The start is a plain guess: 1% of prospects a year sign up, and 2% a month leave."""
    no_effects = np.zeros(firm.covariates.shape[1])
    start = np.concatenate([[0], np.log([1, 1000, 1]), no_effects, np.log([1, 50, 1]), no_effects])
    return float(2 * least_squares(errors, start, args=(firm,)).cost)
