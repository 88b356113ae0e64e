"""Customers after the analyst's own view of adds and churn.

The view stays a cohort model. Churn above the fit's falls on all cohorts alike, so with D(t) the share that it has
spared by month t, a cohort acquired in month m is its fitted self times D(t) / D(m). With nothing typed D is 1 and
these lines repeat the fit. They do not feed back into the pools of prospects.
"""

from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance.formula import aged, at, given, known, largest, previous, ratio, smallest, where
from xlmodel.finance.line import Schedule
from xlmodel.finance.setting_lines import lever, typed

ADDS = Schedule("Gross adds")
_already = fitted.year_to_date_adds * fitted.calendar_year.equals(at(fitted.calendar_year, 1))
_viewed_adds = ADDS.monthly(
    "viewed_adds",
    "Fitted or typed, before changes and the scenario",
    "count",
    where(
        known(typed("adds_by_year")),
        largest(0, typed("adds_by_year") - _already) * fitted.adds_share,
        fitted.fitted_adds,
    ),
)
_adds = ADDS.monthly(
    "planned_adds",
    "After changes and the scenario",
    "count",
    _viewed_adds * (1 + given("adds_change")) * (1 + lever("adds")),
)

CHURN = Schedule("Churn")
_new_survivors = CHURN.monthly(
    "new_survivors",
    "Later adds still here, at the fit's churn",
    "count",
    fitted.survival_shape * aged("rebased_adds", fitted.survival_by_age),
)
_natural_retention = CHURN.monthly(
    "natural_retention",
    "Share retained at the fit's churn, given the mix of cohorts",
    "rate",
    ratio(previous("spared") * (fitted.fitted_existing + _new_survivors), previous("ending_customers")),
)
_viewed_churn = CHURN.monthly(
    "viewed_churn",
    "Monthly churn, fitted or typed",
    "rate",
    where(known(typed("churn_by_year")), typed("churn_by_year") * fitted.churn_shape, 1 - _natural_retention),
)
churn = CHURN.monthly(
    "monthly_churn",
    "Monthly churn after changes and the scenario",
    "rate",
    smallest(1, _viewed_churn * (1 + given("churn_change")) * (1 + lever("churn"))),
)
spared = CHURN.monthly(
    "spared",
    "Survival so far, over that at the fit's churn",
    "factor",
    where(_natural_retention > 0, previous("spared") * (1 - churn) / _natural_retention, previous("spared")),
    opening=1,
)

BASE = Schedule("Customer base")
opening = BASE.monthly("opening_customers", "Opening customers", "count", previous("ending_customers"))
gross_adds = BASE.monthly("gross_adds", "Plus gross adds", "count", _adds)
churned = BASE.monthly("churned", "Less customers lost", "count", opening * churn)
ending = BASE.monthly(
    "ending_customers",
    "Ending customers",
    "count",
    opening + gross_adds - churned,
    fitted.starting_customers,
    total=True,
)

AGEING = Schedule("Gross adds by month, for ageing")
rebased_adds = AGEING.monthly("rebased_adds", "Gross adds over survival so far", "count", ratio(gross_adds, spared))

MIX = Schedule("Mix")
average = MIX.monthly("average_customers", "Average customers", "count", (opening + ending) / 2)
existing = MIX.monthly(
    "existing_customers",
    "Ending customers who were here at the last filing",
    "count",
    spared * fitted.fitted_existing,
    fitted.starting_customers,
)

SCHEDULES = (ADDS, CHURN, BASE, AGEING, MIX)
