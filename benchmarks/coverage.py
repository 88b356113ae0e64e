"""How often the default's 80% range held the outcome, in rolling tests on real firms and on simulated ones."""

import numpy as np

from benchmarks.firms import BREAKS, REAL, data_folder, real_firm, simulated_firms
from xlmodel.analysis.evidence.forecasts import forecasts_at
from xlmodel.analysis.evidence.origins import HORIZONS, choose_origins, known_at
from xlmodel.analysis.evidence.outcomes import END, MEASURES, REVENUE, inside_range, outcomes
from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.history import History
from xlmodel.inputs.setting import Settings

QUARTERS = 40
UNBROKEN, BROKEN = 200, 40


def held_from(history: History, settings: Settings, origin: int, quarters: int = QUARTERS) -> Floats:
    """[measure, quarter], as `held` gives it."""
    made = forecasts_at(*known_at(history, settings, origin), (), quarters, 3)
    return inside_range(made.range, outcomes(history.filings, origin, quarters, 3))


def show(label: str, tests: list[Floats]) -> None:
    table = np.array(tests)
    near = table[..., :HORIZONS]
    parts = near[:, :REVENUE], *near.swapaxes(0, 1), table[:, END, 19], table[:, END, 39]
    shares = ("" if np.isnan(part).all() else f"{np.nanmean(part):.0%}" for part in parts)
    print(f"{label:32}{len(tests):>8}" + "".join(f"{share:>10}" for share in shares), flush=True)


def main() -> None:
    data = data_folder(__doc__)
    titles = "customers", *MEASURES, "end, 5y", "end, 10y"
    print(f"{'Horizons 1 to 8, then two more':32}{'origins':>8}" + "".join(f"{title:>10}" for title in titles))
    pooled = []
    for name in REAL:
        history, settings = real_firm(data, name)
        tests = [held_from(history, settings, origin) for origin in choose_origins(history.filings, None)]
        show(name, tests)
        pooled += tests
    show("the real firms, pooled", pooled)
    for kind in BREAKS:
        firms = simulated_firms(range(UNBROKEN if kind == "none" else BROKEN), kind, QUARTERS // 4)
        show(f"simulated, break: {kind}", [held_from(*firm) for firm in firms])


if __name__ == "__main__":
    main()
