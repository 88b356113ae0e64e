"""An earlier forecast as it would stand at a later filing, had everything in between gone as forecast.

It is built from the forecast's own values, as those are all that a workbook keeps of an earlier fit.
"""

import numpy as np

from xlmodel.finance import customer_lines as customers
from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance.evaluate import Values
from xlmodel.inputs.arrays import Floats, divide

# The rest of what a fit supplies is the calendar and ARPU.
CUSTOMER_LINES = (fitted.starting_customers, fitted.year_to_date_adds, *fitted.CUSTOMERS.lines, *fitted.SHAPES.lines)
_BY_AGE = fitted.survival_age, fitted.survival_by_age


def last_month(values: Values) -> int:
    """The month of the filing that a forecast starts from."""
    years = values[fitted.calendar_year.key][:12, 0]
    return 12 * int(years[0]) + 11 - int(np.sum(years == years[0]))


def rolled_on(old: Values, in_use: Values, later: Values) -> Values:
    """The fitted values `old` on the calendar of `later`. `in_use` is all the old lines, with the analyst's view."""
    months = last_month(later) - last_month(old)
    if not months:
        return old
    moving = (line for schedule in (fitted.CUSTOMERS, fitted.SHAPES, fitted.ARPU) for line in schedule.lines)
    rolled = (
        old
        | {line.key: _moved_up(old[line.key], months) for line in moving if line not in _BY_AGE}
        | {line.key: later[line.key] for line in (fitted.filing_date, *fitted.CALENDAR.lines)}
    )

    years, passed = later[fitted.calendar_year.key], old[fitted.calendar_year.key][:months]
    this_year, shares = years == years[0], rolled[fitted.adds_share.key]
    so_far = old[fitted.year_to_date_adds.key] * (passed[0] == years[0])
    return rolled | {
        fitted.starting_customers.key: in_use[customers.ending.key][months - 1],
        fitted.fitted_existing.key: _moved_up(_here_by(old, in_use, months), months),
        fitted.year_to_date_adds.key: so_far + in_use[customers.gross_adds.key][:months][passed == years[0]].sum(),
        fitted.adds_share.key: np.where(this_year, shares / (shares[this_year].sum() or 1), shares),
        fitted.starting_arpu.key: old[fitted.fitted_arpu.key][months - 1],
        fitted.arpu_age.key: old[fitted.arpu_age.key] + months,
    }


def _here_by(old: Values, in_use: Values, months: int) -> Floats:
    """Those who had joined within `months` and remain in each later month, at the fit's churn from then on."""
    curve = np.append(0, old[fitted.survival_by_age.key][::-1, 0])
    joined = np.convolve(in_use[customers.rebased_adds.key][:months, 0], curve)[: len(curve) - 1, None]
    return in_use[customers.spared.key][months - 1] * (
        old[fitted.fitted_existing.key] + old[fitted.survival_shape.key] * joined
    )


def _moved_up(row: Floats, months: int) -> Floats:
    """Without its first months. As many are added at the far end, each growing on the year before as the last did."""
    last, before = row[-12:], row[-24:-12]
    growth = divide(last, before, 1)
    further = np.vstack([last * growth**years for years in range(1, months // 12 + 2)])
    return np.vstack([row[months:], further[:months]])
