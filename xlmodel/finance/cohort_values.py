"""The value summed cohort by cohort. The lines sum it month by month, so each is a check on the other."""

from dataclasses import dataclass

import numpy as np

from xlmodel.finance import cash_lines as cash
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance import value_lines as value
from xlmodel.finance.lifetime import monthly_margin
from xlmodel.finance.setting_lines import money_per_unit
from xlmodel.finance.valuation import Valuation
from xlmodel.inputs.arrays import Floats


@dataclass(frozen=True)
class CohortValues:
    """One entry for each month's cohort from the launch to the horizon, then one for all who join later.

    `customers` is those left at the last filing or, for a later cohort, its gross adds. `contribution` and `sac` are
    present values, before overheads and tax.
    """

    customers: Floats
    contribution: Floats
    sac: Floats


def cohorts_in_use(valuation: Valuation) -> Floats:
    """[cohort, month]: C(·,·) after the view and the scenario. Cohorts run from launch, months from the last filing."""
    forecast, spared = valuation.forecast, np.append(1, valuation.series(customers.spared))
    age, steps = forecast.fit.last - forecast.fit.launch, np.arange(forecast.months)
    existing = forecast.projection.cohorts[: age + 1, age : age + 1 + forecast.months] * spared

    curve = np.append(0, valuation.series(fitted.survival_by_age)[::-1])
    later = np.outer(valuation.series(customers.rebased_adds), valuation.series(fitted.survival_shape) * spared[1:])
    later *= curve[np.maximum(steps - steps[:, None], 0)]
    later[steps, steps] = valuation.series(customers.gross_adds)
    return np.vstack([existing, np.pad(later, ((0, 0), (1, 0)))])


def value_by_cohort(valuation: Valuation) -> CohortValues:
    """For a valuation that has a value."""
    series, months = valuation.series, valuation.forecast.months
    multiple = valuation.number(value.terminal_multiple)
    with_terminal = series(cash.horizon_factor) + multiple * series(cash.closing_factor)
    run_off = series(cash.discount_factor if multiple > 0 else cash.horizon_factor)
    margin = monthly_margin(valuation, overheads=False) * valuation.number(money_per_unit)

    cohorts = cohorts_in_use(valuation)
    known, horizon = len(cohorts) - months, 12 * valuation.settings["horizon_years"]
    earned = (cohorts[: known + horizon, 1:] + cohorts[: known + horizon, :-1]) / 2 * margin

    def on_joining(flows: Floats) -> Floats:
        by_horizon, in_all = (flows * run_off)[:horizon], flows @ with_terminal
        return np.concatenate([np.zeros(known), by_horizon, [in_all - by_horizon.sum()]])

    # What the terminal value holds beyond the run-off of these cohorts comes from those who replace them.
    recurring = np.append(earned @ run_off, earned.sum(axis=0) @ (with_terminal - run_off))
    return CohortValues(
        np.concatenate([cohorts[:known, 0], series(customers.gross_adds)[:horizon], [np.nan]]),
        recurring + on_joining(series(sales.hardware) - series(cash.hardware_costs)),
        on_joining(series(cash.sac_spent)),
    )
