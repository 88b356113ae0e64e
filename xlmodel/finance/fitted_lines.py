"""What the fit hands to the formulas. Python writes these values, and everything after them is live."""

import numpy as np

from xlmodel.customers.projection import Projection
from xlmodel.finance.arpu import ArpuForecast
from xlmodel.finance.evaluate import Values
from xlmodel.finance.line import Schedule
from xlmodel.inputs.arrays import Floats, divide
from xlmodel.inputs.months import date_serial, month_end

FACTS = Schedule("At the last filing")
filing_date = FACTS.figure("filing_date", "Date", "date", None)
starting_customers = FACTS.figure("starting_customers", "Customers", "count", None)
year_to_date_adds = FACTS.figure("year_to_date_adds", "Gross adds so far in the calendar year", "count", None)
starting_arpu = FACTS.figure("starting_arpu", "ARPU, seasonally adjusted", "price", None)
arpu_age = FACTS.figure("arpu_age", "Months since the middle of that ARPU's period", "factor", None)
arpu_grows = FACTS.figure("arpu_grows", "Your ARPU growth applies (1) or a fitted trend (0)", "whole", None)

CALENDAR = Schedule("Calendar")
month_ending = CALENDAR.monthly("month_ending", "Month", "date", None)
month_number = CALENDAR.monthly("month_number", "Months since the last filing", "whole", None)
forecast_year = CALENDAR.monthly("forecast_year", "Forecast year", "whole", None)
calendar_year = CALENDAR.monthly("calendar_year", "Calendar year", "whole", None)

CUSTOMERS = Schedule("Customers, before your own view")
fitted_adds = CUSTOMERS.monthly("fitted_adds", "Gross adds", "count", None)
fitted_churn = CUSTOMERS.monthly("fitted_churn", "Monthly churn", "rate", None)
fitted_ending = CUSTOMERS.monthly("fitted_ending", "Ending customers", "count", None)
fitted_existing = CUSTOMERS.monthly("fitted_existing", "Of whom, here at the last filing", "count", None)

SHAPES = Schedule("Shapes")
adds_share = SHAPES.monthly("adds_share", "Share of the calendar year's forecast adds", "rate", None)
churn_shape = SHAPES.monthly("churn_shape", "Churn over the calendar year's average", "factor", None)
survival_shape = SHAPES.monthly("survival_shape", "Season's and drivers' effect on new customers", "factor", None)
survival_age = SHAPES.monthly("survival_age", "Age in months, oldest first", "whole", None)
survival_by_age = SHAPES.monthly("survival_by_age", "Share of new customers left at that age", "rate", None)

ARPU = Schedule("ARPU, before growth and your own view")
fitted_arpu = ARPU.monthly("fitted_arpu", "Level or trend", "price", None)
arpu_season = ARPU.monthly("arpu_season", "Season", "factor", None)

MONTHLY = (CALENDAR, CUSTOMERS, SHAPES, ARPU)


def customer_values(
    first: int, opening: float | Floats, add: Floats, loss: Floats, existing: Floats, survival: Floats, months: int
) -> Values:
    """The customer rows for one forecast or many, each of the shape (at least `months`, cases).

    `first` is the first month. A forecast that runs on to the end of a calendar year gives that year's true shares.
    """
    ending = opening + np.cumsum(add - loss, axis=0)
    churn = divide(loss, ending - add + loss, 0.0)
    years = (first + np.arange(len(add))) // 12
    starts = np.flatnonzero(np.diff(years, prepend=0))
    index = years - years[0]
    sizes = np.bincount(index)[index, None]
    ages = np.subtract.outer(np.arange(months), np.arange(months))
    on_the_curve = np.where(ages > 0, survival[np.abs(ages)], 0.0) @ add[:months]
    survivors = np.maximum(ending - existing - add, 0.0)[:months]
    return {
        fitted_adds.key: add[:months],
        fitted_churn.key: churn[:months],
        fitted_ending.key: ending[:months],
        fitted_existing.key: existing[:months],
        adds_share.key: divide(add, np.add.reduceat(add, starts)[index], 1 / sizes)[:months],
        churn_shape.key: divide(churn * sizes, np.add.reduceat(churn, starts)[index], 1.0)[:months],
        survival_shape.key: divide(survivors, on_the_curve, 1.0),
    }


def fitted_values(projection: Projection, so_far: float, arpu: ArpuForecast, months: int) -> Values:
    """Every line of this module. `so_far` is the gross adds between January and the last filing."""
    steps = np.arange(months)
    calendar = projection.first + steps
    rows = {
        month_ending.key: [date_serial(month_end(month)) for month in calendar.tolist()],
        month_number.key: steps + 1,
        forecast_year.key: steps // 12 + 1,
        calendar_year.key: calendar // 12,
        survival_age.key: months - steps,
        survival_by_age.key: projection.survival[months:0:-1],
        fitted_arpu.key: arpu.path(months),
        arpu_season.key: arpu.season[calendar % 12],
    }
    facts = {
        filing_date.key: date_serial(month_end(projection.first - 1)),
        starting_customers.key: projection.opening,
        year_to_date_adds.key: so_far,
        starting_arpu.key: arpu.level,
        arpu_age.key: arpu.age,
        arpu_grows.key: arpu.model == "last",
    }
    add, loss, existing = (series[:, None] for series in (projection.add, projection.loss, projection.existing))
    return (
        {key: np.asarray(values, dtype=float)[:, None] for key, values in rows.items()}
        | {key: np.array([value], dtype=float) for key, value in facts.items()}
        | customer_values(projection.first, projection.opening, add, loss, existing, projection.survival, months)
    )
