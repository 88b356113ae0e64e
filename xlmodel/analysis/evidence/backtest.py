"""Forecast from each past period with only what was then known, by every method, and compare with what happened."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from xlmodel.analysis.evidence.forecasts import METHODS, Forecasts, forecasts_at
from xlmodel.analysis.evidence.futures import LEVEL
from xlmodel.analysis.evidence.origins import HORIZONS, choose_origins, known_at, period_length
from xlmodel.analysis.evidence.outcomes import END, inside_range, outcomes
from xlmodel.analysis.evidence.sharing import Progress, run_steps
from xlmodel.inputs.arrays import Floats, Ints
from xlmodel.inputs.filing_settings import year_end_of
from xlmodel.inputs.history import History
from xlmodel.inputs.periods import period_label
from xlmodel.inputs.problems import InputError, Problem, listing
from xlmodel.inputs.setting import Settings

LONG_YEARS = (5, 10)
_CONVINCING_MONTHS = 60
_POOR_COVERAGE = 0.6
_HINDSIGHT = {"market_size": "market size (taken back at its growth)", "churn": "assumed churn"}


@dataclass(frozen=True)
class Score:
    """Fractions, each [measure]; NaN where nothing could be compared. Bias is above zero for forecasts too high."""

    mape: Floats
    median: Floats
    bias: Floats
    count: Ints


@dataclass(frozen=True)
class Backtest:
    """`origins` are months, and a period has `step` of them. `failed` has those at which no fit was possible.

    `actual`, and each method's forecasts, are [origin, measure, period ahead]. `ranges` is the default's low and high.
    """

    history: History = field(repr=False)
    settings: Settings = field(repr=False)
    step: int
    origins: tuple[int, ...]
    failed: dict[int, Problem]
    actual: Floats = field(repr=False)
    forecasts: dict[str, Floats] = field(repr=False)
    ranges: Floats = field(repr=False)

    @cached_property
    def errors(self) -> dict[str, Floats]:
        actual = np.where(self.actual > 0, self.actual, np.nan)
        return {method: forecast / actual - 1 for method, forecast in self.forecasts.items()}

    def score(self, method: str, *periods: int) -> Score:
        """Over all origins, at these numbers of periods ahead."""
        errors = np.hstack([self.errors[method][..., period - 1].T for period in periods])
        counts = np.isfinite(errors).sum(axis=1)
        figures = np.full((3, len(errors)), np.nan)
        for measure in np.flatnonzero(counts):
            known = errors[measure, np.isfinite(errors[measure])]
            figures[:, measure] = np.abs(known).mean(), np.median(np.abs(known)), known.mean()
        return Score(mape=figures[0], median=figures[1], bias=figures[2], count=counts)

    def years_ahead(self, method: str, years: int) -> Score:
        return self.score(method, 12 * years // self.step)

    @property
    def coverage(self) -> Floats:
        """[measure]: the share of outcomes at all HORIZONS that the default's range held."""
        near = inside_range(self.ranges, self.actual)[..., :HORIZONS]
        return np.ma.masked_invalid(np.hstack(list(near))).mean(axis=1).filled(np.nan)

    def label(self, month: int) -> str:
        """That of the period which ends in this month."""
        return period_label(month - self.step + 1, month, year_end_of(self.settings))

    @property
    def description(self) -> str:
        made, period = len(self.origins), {3: "quarters", 6: "half-years", 12: "years"}[self.step]
        span = " to ".join(dict.fromkeys(map(self.label, (self.origins[0], self.origins[-1]))))
        return f"Forecasts from {made} date{'s' * (made > 1)}, {span}, for 1 to {HORIZONS} {period} ahead."

    @property
    def warnings(self) -> tuple[str, ...]:
        found = []
        if self.failed:
            labels, problem = listing(map(self.label, self.failed), 4), self.failed[max(self.failed)]
            found.append(f"No fit was possible from {len(self.failed)} more ({labels}). {problem.message}")
        if len(self.origins) * self.step < _CONVINCING_MONTHS:
            found.append("So few forecasts share most of their luck: small gaps between methods mean little.")
        if self.coverage[END] < _POOR_COVERAGE:
            share = f"{self.coverage[END]:.0%}"
            found.append(f"The {LEVEL:.0%} range held only {share} of customer counts here, so read it as too narrow.")
        typed = [name for key, name in _HINDSIGHT.items() if self.settings[key] is not None]
        if typed:
            found.append(f"Your {listing(typed)} stood in every forecast, and may hold hindsight.")
        return tuple(found)


def run_backtest(
    history: History,
    settings: Settings,
    start: int | None = None,
    progress: Progress = iter,
    methods: Sequence[str] = tuple(METHODS),
    parallel: bool = False,
) -> Backtest:
    """`start` is the month in which the first origin may end. Raises InputError if no origin can be fitted."""
    step = period_length(history.filings)
    periods = 12 * max(LONG_YEARS) // step

    def forecast_from(origin: int) -> Forecasts | Problem:
        try:
            return forecasts_at(*known_at(history, settings, origin), methods, periods, step)
        except InputError as error:
            return error.problems[0]

    origins = choose_origins(history.filings, start)
    results = run_steps([partial(forecast_from, origin) for origin in origins], progress, parallel)
    made = {origin: one for origin, one in zip(origins, results, strict=True) if isinstance(one, Forecasts)}
    failed = {origin: one for origin, one in zip(origins, results, strict=True) if isinstance(one, Problem)}
    if not made:
        last = failed[max(failed)]
        raise InputError([Problem(last.place, f"No past period could be forecast from. {last.message}", last.remedy)])
    return Backtest(
        history,
        settings,
        step,
        tuple(made),
        failed,
        actual=np.array([outcomes(history.filings, origin, periods, step) for origin in made]),
        forecasts={method: np.array([one.points[method] for one in made.values()]) for method in methods},
        ranges=np.stack([one.range for one in made.values()], axis=1),
    )
