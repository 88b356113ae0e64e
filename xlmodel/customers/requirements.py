"""What a fit needs and the filings do not give. Everything that is missing is asked for at once."""

import numpy as np

from xlmodel.customers.counts import known_counts
from xlmodel.customers.market import stated_market
from xlmodel.customers.sketch import Sketch, sketch_history
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.filings import Filings
from xlmodel.inputs.history import History
from xlmodel.inputs.months import month_label
from xlmodel.inputs.problems import InputError, Problem
from xlmodel.inputs.setting import Settings

FEWEST_PERIODS = 4
MOST_YEARS_SINCE_LAUNCH = 100


def check_requirements(history: History, settings: Settings) -> int:
    """The launch month. Raises InputError unless there is enough to fit."""
    filings = history.filings
    launch = settings["launch"] if settings["launch"] is not None else _launch_shown(filings)
    problems = _launch_problems(filings, launch)
    # A stand-in lets the other checks run while the launch is still missing.
    start = int(filings.first[0]) - 1 if problems or launch is None else launch
    short = _history_problems(filings, start)
    problems += short + _churn_problems(history, settings) + _driver_problems(history, settings)
    if not short:
        problems += _market_problems(history, settings, start)
    if problems:
        raise InputError(problems)
    return start


def shows_churn(history: History) -> bool:
    return history.cohorts is not None or filings_show_churn(history.filings)


def filings_show_churn(filings: Filings) -> bool:
    """Adds and counts together show churn even where no single period has both."""
    return _any(filings.loss) or _any(filings.churn) or (_any(filings.add) and _any(filings.end))


def chosen_drivers(history: History, choice: str) -> list[str]:
    """The covariates that a setting names. A name that matches none comes back as it was typed."""
    known = {name.casefold(): name for name in (history.drivers.covariates if history.drivers else ())}
    word = choice.strip().casefold()
    if word in ("all", "none"):
        return list(known.values()) if word == "all" else []
    typed = [word] if word in known else [name.strip() for name in choice.split(",") if name.strip()]
    return list(dict.fromkeys(known.get(name.casefold(), name) for name in typed))


def _any(values: Floats) -> bool:
    return not np.isnan(values).all()


def _launch_shown(filings: Filings) -> int | None:
    """Filings that open with no customers show the launch."""
    opening = filings.end[0] - filings.net_add[0] - np.nan_to_num(filings.adjustment[0])
    if not (filings.end[0] == 0 or opening <= 0.005 * filings.end[0]):
        return None
    # Of several empty periods, only the last can be one of trading.
    empty = np.cumprod((filings.end == 0) & ~(filings.add > 0)).sum()
    return int(filings.first[max(empty - 1, 0)])


def _launch_problems(filings: Filings, launch: int | None) -> list[Problem]:
    remedy = "Set launch to the month in which the first customer signed up, as YYYY-MM; the year matters most."
    if launch is None:
        return [Problem("launch", f"The filings start in {filings.labels[0]}, after trading began.", remedy)]
    trading = (filings.end > 0) | (filings.add > 0) | (filings.loss > 0)
    early = np.flatnonzero(trading & (filings.last < launch))
    if len(early):
        message = f"{filings.labels[early[0]]} already has customers, but the launch is {month_label(launch)}."
        return [Problem("launch", message, remedy)]
    if filings.last[-1] - launch >= 12 * MOST_YEARS_SINCE_LAUNCH:
        message = f"{month_label(launch)} is more than {MOST_YEARS_SINCE_LAUNCH} years before the last filing."
        return [Problem("launch", message, "Use a later month: so few customers are that old that it will not matter.")]
    return []


def _history_problems(filings: Filings, launch: int) -> list[Problem]:
    figures = np.array([filings.add, filings.loss, filings.net_add, filings.end, filings.churn])
    periods = np.sum(~np.isnan(figures).all(axis=0) & (filings.last >= launch))
    if periods < FEWEST_PERIODS:
        message = f"There is too little history: customer figures for {periods} period{'s' * (int(periods) != 1)}."
        return [Problem("filings", message, f"Give at least {FEWEST_PERIODS}; three years or more is much better.")]
    counts = known_counts(filings, launch).customers
    if len(counts) == 1:
        message = "No period has an ending customer count."
        return [Problem("filings", message, "Give the count for at least one period, ideally the latest.")]
    if counts[-1] <= 0:
        message = "The latest customer count is zero, so there is no business to project."
        return [Problem("filings", message, "Leave a count blank, not zero, where it was not disclosed.")]
    return []


def _churn_problems(history: History, settings: Settings) -> list[Problem]:
    if shows_churn(history) or settings["churn"] is not None:
        return []
    message = "The filings show neither losses nor a churn rate, and ending counts cannot tell sign-ups from churn."
    return [Problem("churn", message, "Set churn to the monthly rate that you assume, such as 2.5%.")]


def _driver_problems(history: History, settings: Settings) -> list[Problem]:
    known = chosen_drivers(history, "all")
    remedy = f"Use all, none, or some of: {', '.join(known)}." if known else "Add it to the drivers, or use none."
    return [
        Problem(key, f"The drivers have no column called {name}.", remedy)
        for key in ("acquisition_drivers", "retention_drivers")
        for name in chosen_drivers(history, settings[key])
        if name not in known
    ]


def _market_problems(history: History, settings: Settings, launch: int) -> list[Problem]:
    filings = history.filings
    market = stated_market(history.drivers, settings, launch, int(filings.last[-1]))
    if market is None:
        if past_peak(sketch_history(filings, launch, settings["churn"])):
            return []
        message = "Gross adds are not clearly past their peak, so the filings cannot show how large the market is."
        remedy = "Set market_size to the number who could subscribe, in the units of the customer counts."
        if history.drivers is not None:
            remedy += " If a column of the drivers holds it, label that column population."
        return [Problem("market_size", message, remedy)]
    counts = known_counts(filings, launch)
    population = market.newcomers(counts.months[-1] + 1).sum()
    if population >= counts.customers.max():
        return []
    place = "market_size" if history.drivers is None or history.drivers.population is None else "drivers, population"
    message = f"A market of {population:,.6g} is smaller than the {counts.customers.max():,.6g} customers reported."
    return [Problem(place, message, "Give the market in the same units as the customer counts.")]


def past_peak(sketch: Sketch) -> bool:
    """The best year ended two years ago or more, and each of the last two was at least a sixth below it."""
    yearly = sketch.yearly_adds
    return len(yearly) > 24 and max(yearly[-1], yearly[-13]) < yearly[:-24].max() * 5 / 6
