"""Where the value comes from: free cash flow regrouped by who earns it and what it is spent on."""

from xlmodel.finance import cash_lines as cash
from xlmodel.finance import customer_lines as customers
from xlmodel.finance import revenue_lines as sales
from xlmodel.finance import value_lines as value
from xlmodel.finance.formula import Expr, given, largest, previous, ratio, sum_product, where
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

SOURCES = Schedule("Present value, terminal value included")


def _source(key: str, label: str, formula: Expr, total: bool = False, note: str = "") -> Line:
    return SOURCES.figure(f"source_{key}", label, "money", formula, when=value.can_value, total=total, note=note)


# A terminal value grows the last year for ever, which no cohort does. Today's customers get their own run-off.
existing = _source(
    "existing",
    "Existing customers",
    where(
        value.terminal_multiple > 0,
        sum_product(_from_existing, cash.discount_factor),
        sum_product(_from_existing, cash.horizon_factor),
    ),
    note="Revenue less variable cost, until they leave.",
)
future = _source(
    "future",
    "Future customers",
    value.worth(contribution) - existing + value.worth(sales.hardware) - value.worth(cash.hardware_costs),
    note="The same, with any margin on hardware.",
)
sac = _source("sac", "SAC to win them", -value.worth(cash.sac_spent), note="Expensed or capitalised.")
overheads = _source("overheads", "Overheads", -value.worth(cash.fixed_costs), note="Fixed cost.")
tax = _source(
    "tax",
    "Tax",
    -sum_product(cash.tax, cash.horizon_factor)
    - value.terminal_multiple * given("tax_rate") * largest(0, sum_product(cash.ebit, cash.closing_factor)),
)
investment = _source(
    "investment",
    "Investment",
    -value.worth(cash.capex) - value.worth(cash.working_capital_increase),
    note="Capex and working capital.",
)
operating = _source("operating", "Operating assets", existing + future + sac + overheads + tax + investment, total=True)
non_operating = _source("non_operating", "Non-operating assets", value.non_operating)
claims = _source(
    "claims",
    "Debt and other claims",
    -value.net_debt - value.leases - value.minorities - value.convertibles,
    note="Net debt, leases, minorities and convertibles.",
)
roll_forward = _source("roll_forward", "Return to the price's date", value.roll_forward)
equity = _source("equity", "Equity", operating + non_operating + claims + roll_forward, total=True)

FUTURE = Schedule("Of which")
future_net = FUTURE.figure(
    "source_future_net", "Future customers, net of SAC", "money", future + sac, when=value.can_value
)

SCHEDULES = (MONTHLY, SOURCES, FUTURE)
