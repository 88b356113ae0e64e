"""Rolling forecast errors of every method on the real firms, and of the two estimators on simulated ones."""

import numpy as np

from benchmarks.firms import BREAKS, REAL, data_folder, real_firm, simulated_firms
from xlmodel.analysis.evidence.backtest import Backtest, run_backtest
from xlmodel.analysis.evidence.forecasts import forecasts_at
from xlmodel.analysis.evidence.origins import HORIZONS, known_at
from xlmodel.analysis.evidence.outcomes import END, MEASURES, REVENUE, outcomes
from xlmodel.inputs.arrays import Floats

NEAR = range(1, HORIZONS + 1)
SIMULATED = 40


def ratios(backtest: Backtest, rival: str, *horizons: int) -> Floats:
    """[measure]: the default's MAPE over the rival's."""
    return backtest.score("default", *horizons).mape / backtest.score(rival, *horizons).mape


def simulated_mape(kind: str) -> Floats:
    """[default or paper, measure], over horizons 1 to 8."""
    errors = []
    for history, settings, origin in simulated_firms(range(SIMULATED), kind, years=2):
        made = forecasts_at(*known_at(history, settings, origin), ("default", "paper"), HORIZONS, 3)
        errors.append(np.array(list(made.points.values())) / outcomes(history.filings, origin, HORIZONS, 3) - 1)
    return np.abs(errors).mean(axis=(0, 3))


def show(label: str, figures: Floats, form: str = ".1%") -> None:
    print(f"{label:44}" + "".join(f"{'' if np.isnan(one) else format(one, form):>9}" for one in figures))


def main() -> None:
    data = data_folder(__doc__)
    print(f"{'MAPE over horizons 1 to 8':44}" + "".join(f"{measure:>9}" for measure in MEASURES) + f"{'mean':>9}")
    for name in REAL:
        backtest = run_backtest(*real_firm(data, name))
        print(f"\n{name}: {backtest.description} {len(backtest.failed)} failed.")
        for method in backtest.forecasts:
            show(method, backtest.score(method, *NEAR).mape)
        for label, horizons in (("", NEAR), (", horizon 8 alone", [HORIZONS])):
            over = ratios(backtest, "paper", *horizons)
            show(f"default over paper{label}", np.append(over, over[:REVENUE].mean()), ".2f")
        show("default over naive", ratios(backtest, "naive", *NEAR), ".2f")
        if name == "dish":
            since_1999 = np.array(backtest.origins) >= 12 * 1999
            for method in "default", "paper":
                median = np.nanmedian(np.abs(backtest.errors[method][since_1999, END, -1]))
                show(f"{method}, median at ten years, from 1999", np.array([np.nan, np.nan, median]))
    for kind in BREAKS:
        print(f"\n{SIMULATED} simulated firms, break: {kind}")
        for method, mape in zip(("default", "paper"), simulated_mape(kind), strict=True):
            show(method, mape)


if __name__ == "__main__":
    main()
