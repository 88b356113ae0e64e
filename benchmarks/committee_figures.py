"""The committee's figures on DISH against McCarthy, Fader and Hardie's, and how exactly they add up."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import xlmodel
from benchmarks.firms import data_folder
from tests import office
from xlmodel.analysis.committee import Committee
from xlmodel.analysis.committee.sources import cohort_gap
from xlmodel.api.valuing import Result
from xlmodel.finance.arpu import ArpuForecast
from xlmodel.finance.fitted_lines import fitted_values
from xlmodel.finance.valuation import Forecast, value_forecast
from xlmodel.inputs.finance_settings import SCENARIOS
from xlmodel.inputs.setting import Settings
from xlmodel.inputs.sources import read_grid

PUBLISHED_VALUE, PUBLISHED_SAC, PUBLISHED_DRIFT = 1426, 854, 0.246


def at_published_value(forecast: Forecast, settings: Settings) -> Committee:
    """With the paper's drift in ARPU, and the margin that gives its value of a new customer."""
    arpu = ArpuForecast("drift", forecast.arpu.level, slope=PUBLISHED_DRIFT)
    forecast = replace(forecast, values=fitted_values(forecast.projection, 0, arpu, forecast.months))

    def with_margin(margin: float) -> Committee:
        costs = {"variable_cost": 1 - margin, "fixed_cost": 0, "sac": PUBLISHED_SAC}
        return Committee(value_forecast(forecast, {**settings, **costs}))

    return with_margin(PUBLISHED_VALUE / with_margin(1).units.new_customer().lifetime_value)


def dish(data: Path, dropped: int = 0, **settings: Any) -> Result:
    filings = read_grid(data / "dish" / "filings.csv", "filings")
    filings = replace(filings, rows=filings.rows[: len(filings.rows) - dropped])
    return xlmodel.value(
        filings, data / "dish" / "drivers.csv", assumptions=data / "dish" / "assumptions.toml", **settings
    )


def against_libreoffice(result: Result, folder: Path) -> list[float]:
    """The relative error in each scenario's value, when LibreOffice calculates the workbook with it selected."""
    soffice = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    path, errors = folder / "dish.xlsx", []
    result.to_excel(path, overwrite=True)
    for name, column in zip(SCENARIOS, office.named(path, "scenario_results")[0], strict=True):
        office.set_cells(path, {"scenario": name})
        errors.append(office.named(office.recalculate(soffice, path), "value_per_share") / column - 1)
    return errors


def main() -> None:
    data = data_folder(__doc__)
    print(f"{'years left: new, 10':>30}{'customers by tenure, %':>26}{'customer equity, %':>26}{'never repays':>14}")
    print(f"{'published':<10}{'5.5   9.4':>20}{'31    31    25    12':>26}{'28    29    27    16':>26}{'41%':>14}")
    for estimator in ("paper", "default"):
        valuation = dish(data, estimator=estimator).valuation
        units = at_published_value(valuation.forecast, valuation.settings).units
        years = "".join(f"{one.years:6.2f}" for one in units.by_tenure() if one.tenure in ("New", "10 years"))
        sizes = "".join(f"{100 * one.customer_share:6.1f}" for one in units.bands())
        equity = "".join(f"{100 * one.equity_share:6.1f}" for one in units.bands())
        print(f"{estimator:<10}{years:>20}{sizes:>26}{equity:>26}{units.new_customer().chance_of_loss:>14.1%}")

    view: dict[str, Any] = {
        "churn_by_year": {2016: 0.019},
        "adds_by_year": {2017: 2600},
        "scenario": "bear",
        "horizon_years": 20,
    }
    print("\nLargest relative error, plain and with a view, a scenario and a 20-year horizon")
    errors: dict[str, list[float]] = {"by cohort against by month": [], "bridge": [], "implied input, typed back": []}
    cohorts, bridge, typed_back = errors.values()
    for settings in ({}, view):
        result = dish(data, **settings)
        gap = cohort_gap(result.valuation, result.report.committee.cohorts) or 0
        cohorts.append(gap / result.committee.sources.value["operating"])
        steps = xlmodel.what_changed(dish(data, 1, **settings, wacc=0.075), result).bridge.per_share
        bridge.append(steps.iloc[:-1].sum() / result.per_share - 1)
        for one in result.report.committee.implied:
            typed_back.append(
                dish(data, 0, **settings, **{one.setting: one.value}).per_share / result.valuation.settings["price"] - 1
            )
    if shutil.which("soffice"):
        with tempfile.TemporaryDirectory() as folder:
            levers = {"own_from": 2018, "own_churn": 0.2, "own_sac": -0.1, "own_wacc": 0.01}
            errors["scenarios against LibreOffice"] = against_libreoffice(dish(data, 0, **view, **levers), Path(folder))
    for label, found in errors.items():
        print(f"{label:<30}{np.abs(found).max():10.1e}")


if __name__ == "__main__":
    main()
