"""The two earlier models against which McCarthy, Fader and Hardie test theirs (section 5.1.2).

Both have one retention rate for all customers. Gupta, Lehmann and Stuart (2004) put a logistic curve through cumulative
gross adds; Schulze, Skiera and Wiesel (2012) put it through ending customers, and adds are what that requires.
Covariates enter retention through a logit, and the curve as proportional hazards.
"""

import math
from dataclasses import dataclass

import numpy as np

from xlmodel.customers.counts import spans
from xlmodel.customers.duration import gains
from xlmodel.customers.requirements import FEWEST_PERIODS, shows_churn
from xlmodel.customers.specification import Specification
from xlmodel.customers.terms import Terms
from xlmodel.inputs.arrays import Floats, Ints
from xlmodel.inputs.history import History

# Growth that has not begun to slow has no finite best fit, so the curve is held at least 5% of the way up.
_LEAST_POSITION = -3
_SPEEDS = 1e-4, 0.5
# Of a season, or of one standard deviation of a driver. A short history would otherwise give wild ones.
_LARGEST_EFFECT = 0.7


@dataclass(frozen=True)
class Curve:
    """`size` / (1 + exp(−z)), where z is `position` at the last filing and gains `speed` a month."""

    size: float
    position: float
    speed: float
    terms: Terms
    effects: Floats

    def gains(self, months: int) -> Floats:
        """What it rises in each month. The entry for month 0 is its height then."""
        hazard = np.logaddexp(0, self.position + self.speed * (np.arange(months) - self.terms.history + 1))
        steps = gains(hazard) * np.exp(self.terms.matrix(months) @ self.effects)
        steps[0] = hazard[0]
        return self.size * np.exp(steps - np.cumsum(steps)) * -np.expm1(-steps)


@dataclass(frozen=True)
class Churn:
    """The monthly share of opening customers who leave, whatever their tenure."""

    log_odds: float
    terms: Terms
    effects: Floats

    def rates(self, months: int) -> Floats:
        return 1 / (1 + np.exp(-self.log_odds - self.terms.matrix(months) @ self.effects))


def fit_adds_curve(history: History, firm: Specification, terms: Terms) -> Curve:
    """Adds that were never disclosed are those which the counts and churn imply."""
    _, through = spans(history.filings, firm.launch)
    return _fit_curve(terms, through, np.cumsum(firm.sketch.add)[through])


def fit_customers_curve(history: History, firm: Specification, terms: Terms) -> Curve:
    """The curve is that of organic customers, before any were bought or sold."""
    _, through = spans(history.filings, firm.launch)
    reported = _reported_or(history.filings.end, firm.sketch.end[through])
    return _fit_curve(terms, through, reported / np.cumprod(firm.sketch.bought)[through])


def fit_churn(history: History, firm: Specification, terms: Terms, assumed: float | None) -> Churn:
    from scipy.optimize import least_squares

    known = firm.sketch.churn if assumed is None or shows_churn(history) else assumed
    start = np.append(math.log(known / (1 - known)), np.zeros(len(terms.covariates)))
    if not shows_churn(history):
        return Churn(start[0], terms, start[1:])
    before, through = spans(history.filings, firm.launch)
    opening, sketched = np.append(0, firm.sketch.end[:-1]), np.cumsum(firm.sketch.loss)
    reported = _reported_or(history.filings.loss, sketched[through] - sketched[before])

    def errors(values: Floats) -> Floats:
        lost = np.cumsum(opening * Churn(values[0], terms, values[1:]).rates(terms.history))
        return np.nan_to_num(lost[through] - lost[before] - reported) / sketched[-1]

    reach = np.append(5, np.full(len(start) - 1, _LARGEST_EFFECT))
    found = least_squares(
        errors, start, bounds=(start - reach, start + reach), method="dogbox", ftol=1e-6, gtol=1e-12
    ).x
    return Churn(found[0], terms, found[1:])


def _fit_curve(terms: Terms, months: Ints, heights: Floats) -> Curve:
    """Least squares through the heights that are known."""
    from scipy.optimize import least_squares

    seen = ~np.isnan(heights)
    wanted, effects = heights[seen], np.zeros(len(terms.covariates))

    def sized(values: Floats) -> tuple[float, Floats]:
        """The best size for this shape, which is a linear problem, and the errors that it leaves."""
        shape = np.cumsum(Curve(1, values[0], math.exp(values[1]), terms, values[2:]).gains(terms.history))[
            months[seen]
        ]
        size = float(shape @ wanted / (shape @ shape + 1e-300))
        return size, (size * shape - wanted) / wanted.max()

    low = np.append([_LEAST_POSITION, math.log(_SPEEDS[0])], effects - _LARGEST_EFFECT)
    high = np.append([_SPEEDS[1] * terms.history, math.log(_SPEEDS[1])], effects + _LARGEST_EFFECT)
    starts = [
        np.clip(np.append([position, math.log(rise / terms.history)], effects), low, high)
        for position, rise in ((-1, 2), (-1, 6), (1, 3), (1, 8), (4, 6), (4, 14))
    ]
    start = min(starts, key=lambda values: float(np.sum(sized(values)[1] ** 2)))
    found = least_squares(lambda values: sized(values)[1], start, bounds=(low, high), method="dogbox", ftol=1e-6).x
    return Curve(sized(found)[0], found[0], math.exp(found[1]), terms, found[2:])


def _reported_or(reported: Floats, sketched: Floats) -> Floats:
    """Where a measure is hardly ever disclosed, what the other disclosures and any assumed churn imply."""
    return reported if np.sum(reported > 0) >= FEWEST_PERIODS - 1 else sketched
