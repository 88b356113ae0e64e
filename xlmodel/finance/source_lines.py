"""Where the value comes from: free cash flow regrouped by who earns it and what it is spent on."""

from xlmodel.finance import cash_lines as cash
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance import value_lines as value
from xlmodel.finance.formula import Expr, given, largest, previous, ratio, sum_product
from xlmodel.finance.line import Line, Schedule
from xlmodel.finance.setting_lines import ready

MONTHLY = Schedule("For the sources of value")
contribution = MONTHLY.monthly(
    "recurring_contribution",
    "Recurring revenue less its variable cost",
    "money",
    ready * (sales.subscription + sales.other) - cash.subscription_costs - cash.other_costs,
)
_from_existing = MONTHLY.monthly(
    "existing_contribution",
    "Of which from customers who were here at the last filing",
    "money",
    contribution * ratio((previous(customers.existing.key) + customers.existing) / 2, customers.average),
)
_net_of_sac = MONTHLY.monthly(
    "contribution_after_sac",
    "From all customers, with hardware and after SAC",
    "money",
    contribution + ready * sales.hardware - cash.hardware_costs - cash.sac_spent,
)

SOURCES = Schedule("Present value, terminal value included")


def _source(key: str, label: str, formula: Expr, total: bool = False, schedule: Schedule = SOURCES) -> Line:
    return schedule.figure(f"source_{key}", label, "money", formula, when=value.can_value, total=total)


# A terminal value grows the last year for ever, which no cohort does. Today's customers get their own run-off.
existing = _source(
    "existing",
    "Existing customers",
    (value.terminal_multiple > 0) * sum_product(_from_existing, cash.discount_factor)
    + (value.terminal_multiple <= 0) * sum_product(_from_existing, cash.horizon_factor),
)
future = _source("future", "Future customers, net of SAC", value.worth(_net_of_sac) - existing)
overheads = _source("overheads", "Overheads", -value.worth(cash.fixed_costs))
tax = _source(
    "tax",
    "Tax",
    -sum_product(cash.tax, cash.horizon_factor)
    - value.terminal_multiple * given("tax_rate") * largest(0, sum_product(cash.ebit, cash.closing_factor)),
)
investment = _source("investment", "Investment", -value.worth(cash.capex) - value.worth(cash.working_capital_increase))
operating = _source("operating", "Operating assets", existing + future + overheads + tax + investment, total=True)
_non_operating = _source("non_operating", "Non-operating assets", value.non_operating)
_claims = _source(
    "claims", "Debt and other claims", -value.net_debt - value.leases - value.minorities - value.convertibles
)
_roll_forward = _source("roll_forward", "Return to the price's date", value.roll_forward)
_source("equity", "Equity", operating + _non_operating + _claims + _roll_forward, total=True)

FUTURE = Schedule("Future customers")
_sac = _source("sac", "SAC to win them", -value.worth(cash.sac_spent), schedule=FUTURE)
_source("future_gross", "What they then earn", future - _sac, schedule=FUTURE)

SCHEDULES = (MONTHLY, SOURCES, FUTURE)
