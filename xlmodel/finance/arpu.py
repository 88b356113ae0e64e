"""Monthly revenue per customer: imputed from the filings, then projected (McCarthy, Fader and Hardie, section 4.4)."""

import math
from dataclasses import dataclass, field

import numpy as np

from xlmodel.customers.fit import CustomerFit
from xlmodel.inputs.arrays import Flags, Floats, Ints, divide
from xlmodel.inputs.filings import Filings
from xlmodel.inputs.problems import refusal

TREND_MODELS = ("linear", "log", "drift")
SEASON_YEARS = 6
LARGE_ADJUSTMENT = 0.02
MIN_TREND_PERIODS = 3
MIN_ADF_PERIODS = 12


@dataclass(frozen=True)
class ArpuHistory:
    """ARPU in single currency units a month, for each period with revenue, from month `first` to month `last`."""

    first: Ints
    last: Ints
    arpu: Floats

    def monthly(self) -> tuple[Ints, Floats]:
        """The months that have revenue, and their ARPU. Equation 24 makes it the same throughout a period."""
        months = np.concatenate([np.arange(first, last + 1) for first, last in zip(self.first, self.last, strict=True)])
        return months, np.repeat(self.arpu, self.last - self.first + 1)

    def unbroken(self) -> Floats:
        """Every month from the first to the last, with straight lines across gaps."""
        return np.interp(np.arange(self.first[0], self.last[-1] + 1), *self.monthly())


@dataclass(frozen=True)
class ArpuForecast:
    """ARPU before the analyst's growth rate, which only the model `last` takes.

    `level` is ARPU `age` months before the end of the last filing, and NaN if there is none to go on. Each month adds
    `slope` to it and `log_slope` to its logarithm. `season` holds a factor for each calendar month.
    """

    model: str
    level: float
    age: float = 0.0
    slope: float = 0.0
    log_slope: float = 0.0
    season: Floats = field(default_factory=lambda: np.ones(12))

    def path(self, months: int) -> Floats:
        steps = np.arange(1, months + 1)
        return self.level * np.exp(self.log_slope * steps) + self.slope * steps


def arpu_by_period(fit: CustomerFit) -> Floats:
    """Equations 7 and 24 for each filing: revenue over the customer-months that earned it. NaN if undisclosed."""
    filings = fit.history.filings
    customer_months = np.concatenate([[0.0], np.cumsum(fit.past_end[1:] + fit.past_end[:-1]) / 2])
    bounds = np.maximum([filings.first - fit.launch, filings.last + 1 - fit.launch], 0)
    earning = np.diff(customer_months[bounds], axis=0)[0] * fit.settings["customer_scale"] / fit.settings["money_scale"]
    return divide(filings.revenue, earning, np.nan)


def unsettled_periods(filings: Filings) -> Flags:
    """Those in which many customers were bought or sold. The day is not known, so neither is their average number."""
    return np.abs(filings.adjustment) > LARGE_ADJUSTMENT * np.fmax(filings.opening, filings.end)


def arpu_history(fit: CustomerFit) -> ArpuHistory:
    arpu, filings = arpu_by_period(fit), fit.history.filings
    known = arpu > 0
    if (known & ~unsettled_periods(filings)).any():
        known &= ~unsettled_periods(filings)
    return ArpuHistory(filings.first[known], filings.last[known], arpu[known])


def forecast_arpu(fit: CustomerFit) -> ArpuForecast:
    """By the model that the settings choose."""
    history, settings = arpu_history(fit), fit.settings
    if settings["arpu"] is not None:
        return ArpuForecast("last", settings["arpu"], season=seasonal_factors(history))
    if not len(history.arpu):
        return ArpuForecast("last", math.nan)
    model = settings["arpu_model"] or ("adf" if settings["estimator"] == "paper" else "last")
    if model != "last" and len(history.arpu) < MIN_TREND_PERIODS:
        raise refusal(
            "arpu_model",
            f"A trend in ARPU needs revenue for {MIN_TREND_PERIODS} periods, and there are {len(history.arpu)}.",
            "Add revenue to the filings, or set arpu_model to last.",
        )
    if model == "adf":
        model = "linear" if unit_root_p_value(history) < 0.05 else "drift"
    return fit_arpu(model, history, fit.last)


def fit_arpu(model: str, history: ArpuHistory, last: int) -> ArpuForecast:
    """One of `TREND_MODELS` or `last`, as seen from the end of month `last`."""
    months, arpu = history.monthly()
    if model == "last":
        season = seasonal_factors(history)
        span = np.arange(history.first[-1], history.last[-1] + 1)
        return ArpuForecast(model, arpu[-1] / season[span % 12].mean(), last - span.mean(), season=season)
    if model == "log":
        log_slope, log_level = np.polyfit(months - last, np.log(arpu), 1)
        return ArpuForecast(model, math.exp(log_level), log_slope=log_slope)
    if model == "linear":
        slope, level = np.polyfit(months - last, arpu, 1)
    else:
        slope = (arpu[-1] - arpu[0]) / (months[-1] - months[0])
        level = arpu[-1] + slope * (last - months[-1])
    if level <= 0:
        level = arpu[-1]
    # A straight line downwards would cross zero, so a fall goes on at its present proportional rate.
    return ArpuForecast(model, level, slope=max(slope, 0), log_slope=min(slope, 0) / level)


def unit_root_p_value(history: ArpuHistory) -> float:
    """The Dickey-Fuller test about a linear trend. 1 where there is too little to reject a random walk.

    It takes one value a period and no lags, which gives the paper's statistics. Imputed months repeat within a period,
    and lagged differences would mistake those steps for dynamics.
    """
    from statsmodels.tsa.stattools import adfuller

    series = history.arpu
    if len(series) < MIN_ADF_PERIODS or np.ptp(series) <= 1e-9 * series.max():
        return 1.0
    return float(adfuller(series, 0, "ct", autolag=None, result_object=True).pvalue)


def seasonal_factors(history: ArpuHistory) -> Floats:
    """ARPU over its centred yearly average, by calendar month, shrunk towards 1 as far as the years disagree."""
    flat = np.ones(12)
    if not len(history.arpu) or history.last[-1] - history.first[0] < 24:
        return flat
    logs = np.log(history.unbroken())
    trend = np.pad(np.convolve(logs, np.r_[0.5, np.ones(11), 0.5] / 12, "valid"), 6, constant_values=np.nan)
    seen: list[list[float]] = [[] for _ in range(12)]
    for first, last, arpu in zip(history.first, history.last, history.arpu, strict=True):
        gap = math.log(arpu) - trend[first - history.first[0] : last + 1 - history.first[0]].mean()
        if not math.isnan(gap) and last - first < 11:
            for month in range(first, last + 1):
                seen[month % 12].append(gap)
    recent = [gaps[-SEASON_YEARS:] for gaps in seen]
    if min(map(len, recent)) < 2:
        return flat
    effects = np.array([np.mean(gaps) for gaps in recent])
    effects -= effects.mean()
    noise, signal = np.mean([np.var(gaps, ddof=1) / len(gaps) for gaps in recent]), effects.var()
    return np.exp(effects * (1 - noise / signal)) if signal > noise else flat
