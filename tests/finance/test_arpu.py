"""Imputing and projecting ARPU."""

from dataclasses import replace

import numpy as np
import pytest

import xlmodel
from tests import company
from xlmodel.finance import fitted_lines, value_lines
from xlmodel.finance.arpu import ArpuHistory, arpu_history, fit_arpu, seasonal_factors, unit_root_p_value
from xlmodel.finance.valuation import value_forecast
from xlmodel.inputs.grid import Grid


def quarterly(arpu):
    first = 12 * 2010 + 3 * np.arange(len(arpu))
    return ArpuHistory(first, first + 2, np.array(arpu, dtype=float))


def real(shared_data, firm, **settings):
    folder = shared_data / firm
    tables = folder / "filings.csv", folder / "drivers.csv"
    return xlmodel.value(*tables, assumptions=folder / "assumptions.toml", estimator="paper", **settings).valuation


def test_the_simulated_price_is_recovered():
    valuation = company.report().valuation
    history = arpu_history(valuation.fit)
    truth = 32 * 1.025 ** ((history.first + 1 - (12 * 2025 - 1)) / 12)
    assert history.arpu[4:] == pytest.approx(truth[4:], rel=0.003)


def test_customers_bought_in_the_last_quarter_do_not_inflate_arpu():
    header, *rows, (period, add, loss, end, revenue) = company.FILINGS
    doubled = Grid("filings", [[*header, "adjustment"], *rows, [period, add, loss, 2 * end, 2 * revenue, end]])
    plain, bought = (xlmodel.value(one, **company.MARKET) for one in (Grid("filings", company.FILINGS), doubled))
    assert bought.months["arpu"].iloc[0] == pytest.approx(plain.months["arpu"].iloc[0], rel=0.01)
    assert any("adjustment in 2024Q4" in text for text in bought.warnings)


def test_the_last_figure_is_seasonally_adjusted():
    season = np.tile([0.96, 1.0, 0.99, 1.05], 6)
    history = quarterly(20 * season)
    forecast = fit_arpu("last", history, history.last[-1])
    assert forecast.level == pytest.approx(20, rel=0.002)
    assert forecast.level * forecast.season[::3] == pytest.approx(20 * season[:4], rel=1e-6)


def test_growth_and_noise_are_not_taken_for_seasons():
    assert seasonal_factors(quarterly(20 * 1.02 ** np.arange(24))) == pytest.approx(1, abs=1e-3)
    noisy = 20 * np.exp(np.random.default_rng(3).normal(0, 0.02, 40))
    assert np.abs(seasonal_factors(quarterly(noisy)) - 1).max() < 0.01


@pytest.mark.parametrize(
    ("model", "series", "in_a_year"),
    [
        ("linear", 10 + 0.3 * np.arange(40), 10 + 0.3 * (39 + 13 / 3)),
        ("log", 10 * 1.01 ** np.arange(40), 10 * 1.01 ** (39 + 13 / 3)),
        ("drift", 10 + 0.3 * np.arange(40), 21.7 + 12 * 11.7 / 119),
    ],
)
def test_each_trend_continues(model, series, in_a_year):
    history = quarterly(series)
    assert fit_arpu(model, history, history.last[-1]).path(12)[-1] == pytest.approx(in_a_year, rel=1e-3)


@pytest.mark.parametrize("model", ["linear", "log", "drift"])
def test_falling_arpu_stays_above_zero(model):
    history = quarterly(np.linspace(30, 2, 20))
    path = fit_arpu(model, history, history.last[-1]).path(600)
    assert path.min() > 0
    assert (np.diff(path) < 0).all()


def test_adf_tells_a_trend_from_a_random_walk():
    noise = np.random.default_rng(0).normal(size=80)
    trend = 50 + 0.5 * np.arange(80)
    assert unit_root_p_value(quarterly(trend + noise)) < 0.05 < unit_root_p_value(quarterly(trend + noise.cumsum()))


@pytest.mark.parametrize(("firm", "model"), [("dish", "drift"), ("siriusxm", "linear")])
def test_adf_chooses_as_in_the_paper(shared_data, firm, model):
    assert real(shared_data, firm).forecast.arpu.model == model


@pytest.mark.parametrize(("inflation", "billions"), [(0, 23.9), (0.02, 16.0), (None, 13.4)])
def test_reference_operating_assets_at_the_papers_drift(shared_data, inflation, billions):
    valuation = real(shared_data, "dish", overhead_elasticity=0, terminal_growth="none", cost_inflation=inflation)
    forecast = valuation.forecast
    filings = valuation.fit.history.filings
    # The paper's drift, from the last quarter's revenue over its reported customers.
    arpu = replace(forecast.arpu, slope=0.246, level=filings.revenue[-1] / (3 * filings.end[-2:].mean()))
    forecast = replace(forecast, values=fitted_lines.fitted_values(forecast.projection, 0, arpu, forecast.months))
    assets = value_forecast(forecast, valuation.settings).figure(value_lines.operating_assets)
    assert assets / 1e6 == pytest.approx(billions, rel=0.01)
