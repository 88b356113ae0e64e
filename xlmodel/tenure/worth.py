"""What customers and prospects are worth, given a margin and a discount rate. The workbook has this in formulas."""

from dataclasses import dataclass

import numpy as np

from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.tenure_options import Money
from xlmodel.inputs.tenure_settings import TABLE_MONTHS
from xlmodel.tenure.chances import discount_factors
from xlmodel.tenure.outlook import GRID, SIGNUP_MONTHS, Outlook


@dataclass(frozen=True, eq=False)
class Prospects:
    """Entry t is for a prospect who has not signed up after t months, valued at that time."""

    value: Floats  # The most that is worth spending on one, in all.
    next_month: Floats  # What the coming month alone is expected to bring.
    # The months of pursuit that earn most, if sign-ups stop when pursuit does. None without a cost of pursuit.
    stop_month: int | None


def margins(money: Money, signup_months: Floats) -> Floats:
    """Later sign-ups earn the margin of the table's last month."""
    return money.margins[np.minimum(signup_months, TABLE_MONTHS).astype(int) - 1]


def discounted_months(outlook: Outlook, discount_rate: float) -> Floats:
    """The value at sign-up of a margin of one a month, for each of SIGNUP_MONTHS."""
    if discount_rate == 0:
        return outlook.expected_tenure
    return outlook.retained[:, 1:] @ (GRID.weights * discount_factors(discount_rate, GRID.elapsed))[1:]


def value_at_signup(outlook: Outlook, money: Money) -> Floats:
    return margins(money, SIGNUP_MONTHS) * discounted_months(outlook, money.discount_rate)


def dev(outlook: Outlook, money: Money) -> Floats:
    """Equation 19, which discounts to the month in which the prospect was first seen."""
    return value_at_signup(outlook, money) * discount_factors(money.discount_rate, SIGNUP_MONTHS)


def new_customer(outlook: Outlook, by_signup_month: Floats) -> float:
    """The average over all who will ever sign up."""
    weights = GRID.weights * outlook.signup
    return float(np.average(by_signup_month[weights > 0], weights=weights[weights > 0]))


def prospects_of(outlook: Outlook, money: Money) -> Prospects:
    brought = GRID.weights * outlook.signup * dev(outlook, money)
    still_open = (outlook.waiting * discount_factors(money.discount_rate, GRID.elapsed))[:TABLE_MONTHS]
    to_come = np.cumsum(brought[::-1])[::-1][:TABLE_MONTHS]
    brought, stop_month = brought[:TABLE_MONTHS], None
    if money.prospect_cost is not None:
        stop_month = int(np.argmax([0, *np.cumsum(brought - money.prospect_cost * still_open)]))
    still_open = np.maximum(still_open, 1e-300)
    return Prospects(to_come / still_open, brought / still_open, stop_month)
