from dataclasses import replace

import numpy as np
import pytest

import xlmodel
from benchmarks.firms import real_firm
from tests.evidence.firms import FIRM, SETTINGS, filings, valuation_of
from xlmodel.analysis.evidence.backtest import run_backtest
from xlmodel.analysis.evidence.forecasts import METHODS, forecasts_at
from xlmodel.analysis.evidence.origins import choose_origins, known_at
from xlmodel.analysis.evidence.outcomes import ADD, END, LOSS, REVENUE, outcomes
from xlmodel.finance import revenue_lines
from xlmodel.inputs.filings import filings_from
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.months import month_label
from xlmodel.inputs.problems import InputError

NEAR = range(1, 9)


def backtest_of(rows=None, methods=("default", "naive"), start=None, **changes):
    fit = valuation_of(rows, **changes).fit
    return run_backtest(fit.history, fit.settings, start, methods=methods)


def forecasts_from(origin, rows, drivers, **settings):
    result = xlmodel.backtest(Grid("filings", rows), drivers and Grid("drivers", drivers), start=origin, **settings)
    return result.forecasts.loc[origin]


def test_nothing_after_an_origin_reaches_its_forecast():
    rows, kept = filings(), 23
    months = range(FIRM.launch - 1, FIRM.last + 25)
    drivers = [[month_label(month), 38_000 + 20 * step, np.sin(step / 5)] for step, month in enumerate(months)]
    changed_rows = [list(row) for row in rows]
    for before, row in zip(changed_rows[kept:], changed_rows[kept + 1 :], strict=False):
        row[1], row[2], row[4] = 1.2 * row[1], 0.8 * row[2], 1.1 * row[4]
        row[3] = before[3] + row[1] - row[2]
    cut = 1 + 3 * kept
    changed_drivers = drivers[:cut] + [[month, 1.5 * size, 3 - price] for month, size, price in drivers[cut:]]
    header = [["month", "population", "prices"]]

    first = forecasts_from("2017Q3", rows, header + drivers, launch=SETTINGS["launch"], arpu=30)
    second = forecasts_from("2017Q3", changed_rows, header + changed_drivers, launch=SETTINGS["launch"], arpu=45)

    assert (first["actual"] != second["actual"]).loc[1].all()
    made = [*METHODS, "low", "high"]
    assert first[made].notna().all().all()
    assert first[made].equals(second[made])


def test_the_market_at_an_origin_is_the_same_whichever_filing_is_last():
    rows = filings()
    now = forecasts_from("2017Q1", rows, None, **SETTINGS | {"market_size": 44_000, "market_growth": 0.21})
    earlier = forecasts_from("2017Q1", rows[:-2], None, **SETTINGS | {"market_size": 40_000, "market_growth": 0.21})
    np.testing.assert_allclose(now["default"], earlier["default"], rtol=1e-6)


def test_each_estimator_forecasts_what_a_valuation_at_that_date_would_have():
    rows = filings()
    fit = valuation_of(rows, market_growth=0).fit
    made = forecasts_at(*known_at(fit.history, fit.settings, FIRM.last - 12), ("default", "paper", "ssw"), 8, 3)
    for method, forecast in made.points.items():
        then = valuation_of(rows[:-4], market_growth=0, estimator=method)
        np.testing.assert_allclose(forecast[END], then.forecast.projection.end[2:24:3])
        np.testing.assert_allclose(forecast[REVENUE], then.series(revenue_lines.revenue)[:24].reshape(8, 3).sum(axis=1))


def test_scores_are_those_of_a_naive_forecast_worked_by_hand():
    rows = filings()
    add, loss, end, _ = np.array([row[1:] for row in rows[1:]]).T
    backtest = backtest_of(rows, ["naive"])
    errors = []
    for origin in range(8, len(end) - 8):
        lost = end[origin] * loss[origin - 3] / end[origin - 4]
        errors.append(np.array([add[origin - 3], lost, end[origin] + add[origin - 3] - lost]))
        errors[-1] = errors[-1] / [add[origin + 1], loss[origin + 1], end[origin + 1]] - 1
    score = backtest.score("naive", 1)
    np.testing.assert_allclose(score.mape[:REVENUE], np.abs(errors).mean(axis=0))
    np.testing.assert_allclose(score.bias[:REVENUE], np.mean(errors, axis=0))
    np.testing.assert_allclose(score.median[:REVENUE], np.median(np.abs(errors), axis=0))


def test_smoothing_continues_a_seasonal_trend():
    add = np.resize([90, 100, 120, 90], 24) * np.linspace(1, 1.5, 24)
    ends = np.cumsum(add - 20)
    rows = [[row[0], added, 20.0, end] for row, added, end in zip(filings()[1:], add, ends, strict=True)]
    backtest = backtest_of([["period", "add", "loss", "end"], *rows], ["smoothing"], FIRM.last - 6)
    assert backtest.score("smoothing", 1, 2).mape[[ADD, LOSS, END]].max() < 0.02


@pytest.mark.parametrize(("span", "months", "step"), [(1, 48, 3), (6, 60, 6), (12, 84, 12)])
def test_any_length_of_period(span, months, step):
    firm = replace(FIRM, months=months)
    backtest = backtest_of(filings(span=span, firm=firm), METHODS, firm.last - 2 * step)
    assert (backtest.step, len(backtest.origins), backtest.failed) == (step, 2, {})
    assert backtest.score("default", 1).mape.max() < 0.15
    assert all(np.isfinite(backtest.score(method, 1).mape).all() for method in METHODS)


def test_ending_counts_alone_with_gaps_and_no_revenue():
    rows = filings(("end",))
    rows[19][1] = rows[22][1] = None
    backtest = backtest_of(rows, METHODS, FIRM.last - 18, churn=0.015)
    for method in METHODS:
        score = backtest.score(method, *NEAR)
        assert np.isnan(score.mape[[ADD, LOSS, REVENUE]]).all()
        assert score.mape[END] < 0.2
    assert any("assumed churn" in text for text in backtest.warnings)


def test_customers_bought_later_are_no_miss():
    first = np.arange(0, 12, 3)
    figures = {"end": np.array([100.0, 110, 240, 260]), "adjustment": np.array([np.nan, np.nan, 120, np.nan])}
    bought = filings_from("abcd", first, first + 2, figures)
    np.testing.assert_allclose(outcomes(bought, 2, 3, 3)[END], [110, 120, 130])
    np.testing.assert_allclose(outcomes(bought, 8, 1, 3)[END], [260])


def test_origins_that_cannot_be_fitted_are_counted_and_explained():
    backtest = backtest_of(start=FIRM.launch, methods=["default"])
    assert [backtest.label(origin) for origin in backtest.failed] == ["2012Q1", "2012Q2", "2012Q3"]
    assert backtest.label(backtest.origins[0]) == "2012Q4"
    assert "3 more" in backtest.warnings[0]
    assert "too little history" in backtest.warnings[0]


def test_refusals_name_the_cause():
    history = valuation_of().fit.history
    with pytest.raises(InputError, match="too little history for a backtest"):
        choose_origins(history.until(FIRM.launch + 23).filings, None)
    with pytest.raises(InputError, match="well before 2017Q4"):
        choose_origins(history.filings, FIRM.last)
    with pytest.raises(InputError, match="not a period"):
        xlmodel.backtest(Grid("filings", filings()), start="soon", **SETTINGS)


def test_sirius_naive_errors_are_the_known_ones_and_the_default_beats_the_paper(shared_data):
    backtest = run_backtest(*real_firm(shared_data, "siriusxm"), methods=["default", "paper", "naive"])
    assert backtest.description == "Forecasts from 11 dates, 2010Q3 to 2013Q1, for 1 to 8 quarters ahead."
    mape = {method: backtest.score(method, *NEAR).mape[:REVENUE] for method in backtest.forecasts}
    np.testing.assert_allclose(100 * mape["naive"], [11.5, 4.6, 3.2], atol=0.06)
    assert np.mean(mape["default"] / mape["paper"]) < 1


def test_dish_default_beats_the_paper_at_two_years_and_ten(shared_data, monkeypatch):
    history, settings = real_firm(shared_data, "dish")
    origins = choose_origins(history.filings, None)
    assert len(origins) == 59
    monkeypatch.setattr("xlmodel.analysis.evidence.backtest.choose_origins", lambda *_: origins[::5])
    backtest = run_backtest(history, settings, methods=["default", "paper"])
    default, paper = (backtest.score(method, *NEAR).mape[:REVENUE] for method in backtest.forecasts)
    assert np.mean(default / paper) <= 0.85
    assert backtest.years_ahead("default", 10).median[END] <= backtest.years_ahead("paper", 10).median[END] / 2
