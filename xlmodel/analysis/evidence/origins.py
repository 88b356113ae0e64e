"""The past dates from which a backtest forecasts, and what was known at each."""

import numpy as np

from xlmodel.customers.requirements import FEWEST_PERIODS
from xlmodel.inputs.filings import Filings
from xlmodel.inputs.history import History
from xlmodel.inputs.problems import refusal
from xlmodel.inputs.setting import Settings

HORIZONS = 8
_LEAST_MONTHS = 24
_LEAST_CHURN_FIGURES = 3
_LEAST_ORIGINS = 4


def period_length(filings: Filings) -> int:
    """The months in one step of the horizon: the company's usual period, but at least a quarter."""
    usual = np.bincount(filings.months, weights=filings.months).argmax()
    return next(months for months in (3, 6, 12) if usual <= months or months == 12)


def choose_origins(filings: Filings, start: int | None) -> list[int]:
    """The last months of the periods to forecast from. `start` is the month in which the first may end.

    As in McCarthy, Fader and Hardie (section 5.1.2) they stop early enough for each to be judged at every horizon,
    unless that leaves too few.
    """
    step, last = period_length(filings), int(filings.last[-1])
    first = _earliest(filings) if start is None else start
    origins = [month for month in filings.last[:-1].tolist() if month >= first and (last - month) % step == 0]
    if not origins and start is not None:
        message = "No period from then on is followed by another to forecast."
        raise refusal("--from", message, f"Choose one well before {filings.labels[-1]}, the last filing.")
    if not origins:
        message = f"There is too little history for a backtest: {len(filings.labels)} periods."
        remedy = f"It needs over two years and {FEWEST_PERIODS} periods to fit, and a later period to forecast."
        raise refusal("filings", message, remedy)
    complete = [month for month in origins if month + HORIZONS * step <= last]
    return complete if len(complete) >= _LEAST_ORIGINS else origins


def known_at(history: History, settings: Settings, origin: int) -> tuple[History, Settings]:
    """Two settings belong to the last filing: the market is taken back at its growth, and a typed ARPU dropped."""
    size, years = settings["market_size"], (history.filings.last[-1] - origin) / 12
    if size is not None:
        size /= (1 + (settings["market_growth"] or 0)) ** years
    return history.until(origin), {**settings, "market_size": size, "arpu": None}


def _earliest(filings: Filings) -> int:
    enough = (filings.last - filings.last[0] >= _LEAST_MONTHS) & (np.arange(len(filings.last)) >= FEWEST_PERIODS - 1)
    churn_figures = np.cumsum(~np.isnan(filings.churn) | ~np.isnan(filings.loss))
    if churn_figures[-1] > _LEAST_CHURN_FIGURES:
        enough &= churn_figures >= _LEAST_CHURN_FIGURES
    return int(filings.last[enough][0] if enough.any() else filings.last[-1])
