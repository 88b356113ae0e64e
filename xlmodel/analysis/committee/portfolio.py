"""One company's line in a comparison of many."""

import math
from dataclasses import dataclass

from xlmodel.analysis.committee import Committee
from xlmodel.finance import comparison_lines, source_lines, value_lines
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import fitted_lines as fitted
from xlmodel.finance import revenue_lines as sales
from xlmodel.inputs.months import month_label

VALUED, WAITING, NOT_WRITTEN, FAILED = "Valued", "Waiting for inputs", "Report not written", "Failed"


@dataclass(frozen=True)
class Holding:
    """Growth, churn and ARPU are the first forecast year's. `existing_share` is of the value of all customers.

    A company with `problems` has no new report, and may have no figures.
    """

    name: str
    status: str
    company: str | None = None
    last_filing: str | None = None
    per_share: float = math.nan
    price: float = math.nan
    upside: float = math.nan
    bear: float = math.nan
    bull: float = math.nan
    implied_wacc: float = math.nan
    times_ebitda: float = math.nan
    customer_growth: float = math.nan
    monthly_churn: float = math.nan
    arpu: float = math.nan
    value_over_sac: float = math.nan
    payback_month: float = math.nan
    existing_share: float = math.nan
    report: str | None = None
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def holding_of(name: str, committee: Committee) -> Holding:
    """Only figures that compare across scales: amounts for one share or one customer, rates and ratios."""
    valuation = committee.valuation
    scenarios, new = {one.scenario: one.per_share for one in committee.scenarios}, committee.units.new_customer()
    existing, future = valuation.number(source_lines.existing), valuation.number(source_lines.future)
    opening = valuation.number(fitted.starting_customers)
    return Holding(
        name,
        VALUED if committee.has_value else WAITING,
        company=valuation.settings["company"],
        last_filing=month_label(valuation.fit.last),
        per_share=valuation.number(value_lines.per_share),
        price=valuation.settings["price"] or math.nan,
        upside=valuation.number(value_lines.upside),
        bear=scenarios["bear"],
        bull=scenarios["bull"],
        implied_wacc=next((one.implied for one in committee.implied if one.setting == "wacc"), math.nan),
        times_ebitda=valuation.number(comparison_lines.ASSETS_PER["ebitda"]),
        customer_growth=float(valuation.series(customers.ending)[11]) / opening - 1 if opening > 0 else math.nan,
        monthly_churn=float(valuation.series(customers.churn)[:12].mean()),
        arpu=float(valuation.series(sales.arpu)[:12].mean()),
        value_over_sac=new.value_over_sac,
        payback_month=new.payback_month,
        existing_share=existing / (existing + future) if existing > 0 and future > 0 else math.nan,
    )
