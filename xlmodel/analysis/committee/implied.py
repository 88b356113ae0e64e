"""What the share price implies: the value of one setting, all else as it is, at which the model gives that price."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from xlmodel.analysis.committee.drivers import Driver, drivers, run
from xlmodel.finance import cash_lines as cash
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance import value_lines
from xlmodel.finance.evaluate import Values
from xlmodel.finance.valuation import Valuation
from xlmodel.inputs.arrays import Floats

NONE_IN_RANGE = "None in a sensible range"
_GRID_POINTS, _MOST_ROUNDS, _TOLERANCE = 17, 40, 1e-10
# Offsets from a guess, as shares of the bracket. One of them falls just past the root.
_LADDER = np.outer([-1, 1], [1e-1, 1e-3, 1e-5]).ravel()


@dataclass(frozen=True)
class Question:
    """`low` to `high` is the sensible range of the setting. `measure` puts the answer in the analyst's terms."""

    setting: str
    label: str
    unit: str
    low: float
    high: float
    measure: Callable[[Values], Floats]


@np.errstate(all="ignore")
def _margin(values: Values) -> Floats:
    return values[cash.ebitda.key][:12].sum(axis=0) / values[cash.revenue.key][:12].sum(axis=0)


# fmt: off
QUESTIONS = (
    Question("churn_change", "Monthly churn, first year", "rate", -0.5, 1,
             lambda values: values[customers.churn.key][:12].mean(axis=0)),
    Question("adds_change", "Gross adds, first year", "count", -0.75, 2,
             lambda values: values[customers.gross_adds.key][:12].sum(axis=0)),
    Question("arpu_change", "Monthly ARPU, first year", "price", -0.5, 0.5,
             lambda values: values[sales.arpu.key][:12].mean(axis=0)),
    Question("arpu_growth", "ARPU growth a year", "rate", -0.05, 0.1,
             lambda values: values[sales.price_index.key][11] - 1),
    Question("variable_cost_change", "EBITDA margin, first year", "rate", -0.25, 0.25, _margin),
    Question("wacc", "WACC", "rate", 0.03, 0.25, lambda values: values[cash.wacc.key][0]),
)
# fmt: on


@dataclass(frozen=True)
class Implied:
    """With `setting` at `value`, the measure goes from `now` to `implied` and a share is worth its price.

    Where no value from `low` to `high` does that, `value` and `implied` are NaN and `note` says why.
    """

    measure: str
    now: float
    implied: float
    setting: str
    value: float
    low: float
    high: float
    note: str


def implied_inputs(valuation: Valuation) -> list[Implied]:
    """One answer to each of `QUESTIONS`, for a valuation that has a value. Of two answers it is the nearer one."""
    price, found = valuation.settings["price"], drivers(valuation)
    ranges = {one: _range(valuation, one, found[one.setting]) for one in QUESTIONS if one.setting in found}
    roots = _solve(valuation, ranges, {one: found[one.setting].now for one in ranges}) if price else {}
    answers, neither = [], (math.nan, math.nan)
    for one in QUESTIONS:
        if not price:
            note = "Needs a share price"
        elif one not in ranges:
            note = "The ARPU model sets its own growth"
        else:
            note = "" if one in roots else NONE_IN_RANGE
        now, (value, implied) = float(one.measure(valuation.values)[0]), roots.get(one, neither)
        answers.append(Implied(one.label, now, implied, one.setting, value, *ranges.get(one, neither), note))
    return answers


def _range(valuation: Valuation, question: Question, driver: Driver) -> tuple[float, float]:
    low = question.low
    if question.setting == "variable_cost_change":
        # No further than a variable cost of zero.
        low = max(low, driver.now - float(valuation.series(cash.variable_rate).min()))
    if question.setting == "wacc" and valuation.figure(value_lines.terminal_multiple):
        # Value runs off to infinity as WACC falls to terminal growth, so stop a quarter of a point short.
        room = valuation.number(value_lines.closing_wacc) - valuation.number(value_lines.terminal_growth)
        low = max(low, driver.now - room + 0.0025)
    return min(low, driver.now), max(question.high, driver.now)


def _solve(
    valuation: Valuation, ranges: Mapping[Question, tuple[float, float]], now: Mapping[Question, float]
) -> dict[Question, tuple[float, float]]:
    """The setting and the measure, for each question that has an answer.

    A run of the lines costs little more for a hundred cases than for one. So each round tries many points for every
    question at once, and three rounds usually do the work of fifty runs of a scalar solver.
    """
    trials = {one: np.union1d(np.linspace(*ends, _GRID_POINTS), now[one]) for one, ends in ranges.items()}
    roots = {}
    for _ in range(_MOST_ROUNDS):
        cases = [{one.setting: point} for one, points in trials.items() for point in points]
        values, start = run(valuation, cases), 0
        misses = values[value_lines.per_share.key] / valuation.settings["price"] - 1
        tried, trials = trials, {}
        for one, points in tried.items():
            miss, distance = misses[start : start + len(points)], np.abs(points - now[one])
            hits, crossings = np.flatnonzero(np.abs(miss) <= _TOLERANCE), np.flatnonzero(miss[:-1] * miss[1:] < 0)
            if len(hits):
                hit = hits[distance[hits].argmin()]
                roots[one] = float(points[hit]), float(np.broadcast_to(one.measure(values), len(cases))[start + hit])
            elif len(crossings):
                left = crossings[(distance[crossings] + distance[crossings + 1]).argmin()]
                trials[one] = _closer(points, miss, left)
            start += len(points)
        if not trials:
            break
    return roots


@np.errstate(all="ignore")
def _closer(points: Floats, misses: Floats, left: int) -> Floats:
    """Points from `points[left]` to the next: the middle, and some around the root that inverse interpolation gives."""
    near = slice(max(left - 2, 0), left + 4)
    width, miss = points[left + 1] - points[left], misses[near]
    factors = miss / (miss - miss[:, None])
    np.fill_diagonal(factors, 1)
    guess = np.nan_to_num(factors.prod(axis=1) @ (points[near] - points[left]) / width)
    return points[left] + width * np.unique(np.clip([0, 0.5, 1, guess, *(guess + _LADDER)], 0, 1))
