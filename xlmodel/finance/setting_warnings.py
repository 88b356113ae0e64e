"""Warnings about settings that have no effect, or that look like a slip."""

from collections.abc import Iterator

import numpy as np

from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance.arpu import arpu_history, unsettled_periods
from xlmodel.finance.valuation import Valuation
from xlmodel.inputs.catalogue import SETTINGS
from xlmodel.inputs.finance_settings import OUTLOOK
from xlmodel.inputs.problems import listing

# A typed figure this many times the model's, or that fraction of it, is more likely a wrong unit than a view.
FAR = 3
_STAND_INS = {"wacc": ("risk_free_rate", "beta", "equity_premium", "debt_weight"), "net_debt": ("debt", "cash")}


def setting_warnings(valuation: Valuation) -> list[str]:
    return [*_about_arpu(valuation), *_far_views(valuation), *_unused(valuation)]


def _is_far(typed: float, own: float) -> bool:
    return typed > 0 and not own / FAR <= typed <= own * FAR


def _about_arpu(valuation: Valuation) -> Iterator[str]:
    typed, filings, reported = valuation.settings["arpu"], valuation.fit.history.filings, arpu_history(valuation.fit)
    if not len(reported.arpu):
        return
    if typed is not None and _is_far(typed, reported.arpu[-1]):
        yield f"arpu is {typed:,.2f} a month, where the filings give {reported.arpu[-1]:,.2f}. Check its unit."
    since = np.flatnonzero(unsettled_periods(filings) & (filings.last >= reported.last[-1]))
    if typed is None and len(since):
        yield (
            f"No whole period's revenue follows the adjustment in {filings.labels[since[-1]]}, so the customers who "
            "came or went are taken to pay as the others do. If they do not, set arpu."
        )


def _far_views(valuation: Valuation) -> Iterator[str]:
    years = valuation.series(fitted.calendar_year)
    own = {
        "adds_by_year": 12 * valuation.series(fitted.fitted_adds),
        "churn_by_year": valuation.series(fitted.fitted_churn),
        "arpu_by_year": valuation.series(sales.model_arpu),
    }
    for key, monthly in own.items():
        typed = valuation.settings[key] or {}
        if far := [year for year in typed if year in years and _is_far(typed[year], monthly[years == year].mean())]:
            yield (
                f"{key} for {listing(map(str, far))} is over {FAR} times the model's, or under 1/{FAR} of it. "
                f"Check its unit: {SETTINGS[key].unit}."
            )


def _unused(valuation: Valuation) -> Iterator[str]:
    settings, model = valuation.settings, valuation.forecast.arpu.model
    typed = {year for setting in OUTLOOK.settings for year in settings[setting.key] or {}}
    if idle := sorted(typed - set(valuation.series(fitted.calendar_year).tolist())):
        yield f"Your view of {listing(map(str, idle))} has no effect, as it is outside the forecast."
    if model != "last" and settings["arpu_growth"] != SETTINGS["arpu_growth"].default:
        yield f"arpu_growth has no effect on the {model} model. To use it, set arpu_model to last."
    for whole, parts in _STAND_INS.items():
        if settings[whole] is not None and (unused := [part for part in parts if settings[part] is not None]):
            yield f"{whole} is given, so there is no use for {listing(unused)}. To build it from them, clear {whole}."
