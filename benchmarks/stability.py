"""How steady each estimator's long run is on DISH: moves in value from one more quarter, and ten-year errors."""

import numpy as np

from benchmarks.firms import data_folder, real_firm
from xlmodel.customers.fit import fit_customers
from xlmodel.finance import value_lines
from xlmodel.finance.arpu import arpu_by_period
from xlmodel.finance.valuation import make_forecast, months_for, value_forecast
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.history import History
from xlmodel.inputs.setting import Settings


def operating_assets(history: History, settings: Settings, since: int) -> Floats:
    """At each filing from the month `since`, with ARPU held at the last filing's, so that only customers move it.

    The cost assumptions belong to the last filing. With the lower ARPU of earlier years they would put the value near
    zero, where a move in percent means nothing.
    """
    held = {**settings, "arpu": arpu_by_period(fit_customers(history, settings))[-1]}
    fits = (fit_customers(history.until(origin), held) for origin in history.filings.last if origin >= since)
    valuations = (value_forecast(make_forecast(fit, months_for(held)), held) for fit in fits)
    return np.array([valuation.figure(value_lines.operating_assets) for valuation in valuations], dtype=float)


def ten_year_errors(history: History, settings: Settings, since: int) -> Floats:
    """In customers, from each quarterly filing from the month `since` that has an outcome."""
    filings = history.filings
    return np.array(
        [
            fit_customers(history.until(origin), settings).project(120).end[-1] / outcome - 1
            for origin, outcome in zip(filings.last, filings.end[40:], strict=False)
            if origin >= since
        ]
    )


def main() -> None:
    history, given = real_firm(data_folder(__doc__), "dish")
    print("          move in operating assets since 2005    ten-year error in customers since 1999")
    print(f"{'largest':>28}{'median':>17}{'median':>25}{'largest':>17}")
    for estimator in ("paper", "default"):
        settings = {**given, "estimator": estimator}
        values = operating_assets(history, settings, 12 * 2005)
        moves, errors = np.abs(values[1:] / values[:-1] - 1), np.abs(ten_year_errors(history, settings, 12 * 1999))
        print(f"{estimator:10}{moves.max():18.1%}{np.median(moves):17.1%}{np.median(errors):25.1%}{errors.max():17.1%}")


if __name__ == "__main__":
    main()
