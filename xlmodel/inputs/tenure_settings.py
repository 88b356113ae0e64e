"""The settings of the tenure model."""

from xlmodel.inputs.setting import Section, Setting

# The tables run this many months of sign-up, and an infinite expected tenure is shown over this horizon.
TABLE_MONTHS = 120
MOST_CLASSES = 6
BASELINE_NAMES = ("log-logistic", "weibull", "expo-power")
# The settings that name a column of the records, by the column's usual heading.
COLUMN_SETTINGS = {
    "first_seen": "first_seen_column",
    "start_date": "start_column",
    "end_date": "end_column",
    "customer_id": "id_column",
}


def _text(key: str, label: str, help: str) -> Setting:
    return Setting(key, label, "text", "", help, refits=True)


def _baseline(key: str, label: str, help: str) -> Setting:
    return Setting(key, label, "choice", "", help, words=BASELINE_NAMES, refits=True)


def _months(key: str, label: str, help: str) -> Setting:
    return Setting(key, label, "whole", "months", help, default=0, low=0, high=60, refits=True)


MARGIN = Setting(
    "margin",
    "Margin per customer",
    "number",
    "a month",
    "What a customer pays each month, less the cost of serving them. At 1, values read as months of margin.",
    default=1.0,
    low=-1e12,
    high=1e12,
)
MONEY = Section(
    "The business",
    (
        Setting("company", "Company or service", "text", "", "The title of the Summary."),
        MARGIN,
        Setting(
            "discount_rate",
            "Discount rate",
            "rate",
            "a year",
            "Annual and effective. The default is the rate in Schweidel, Fader and Bradlow (2008).",
            default=0.15,
            low=0,
            high=1,
        ),
        Setting(
            "prospect_cost",
            "Cost of pursuing a prospect",
            "number",
            "a month",
            "What it costs to keep marketing to one prospect for a month. It sets the month at which to stop.",
            low=0,
            high=1e12,
        ),
    ),
)
# The workbook holds this one as a column, with a cell for each month.
MARGIN_STEPS = Section(
    "Margin by month of sign-up",
    (
        Setting(
            "margin_by_month",
            "Margin from this month of sign-up on",
            "text",
            "a month",
            "Where the margin depends on how long the prospect waited: 4:5.5, 13:4 is 5.5 from month 4 and 4 from 13.",
        ),
    ),
)
RECORDS = Section(
    "Reading the records",
    (
        Setting(
            "as_of",
            "Records run to",
            "date",
            "date",
            "The day on which the records were exported. Needed for dated records, and for campaigns.",
            refits=True,
        ),
        Setting(
            "later_dates",
            "Dates after that day",
            "choice",
            "",
            "Choose ignore to treat them as not having happened yet, as with a cancellation booked for next month.",
            default="refuse",
            words=("refuse", "ignore"),
            refits=True,
        ),
        _text("first_seen_column", "Column: first seen", "Its heading, if that is not first_seen."),
        _text("start_column", "Column: sign-up date", "Its heading, if that is not start_date."),
        _text("end_column", "Column: leaving date", "Its heading, if that is not end_date."),
        _text(
            "id_column",
            "Column: customer",
            "The heading of what identifies a customer, if that is not customer_id. It finds repeat subscribers; "
            "none takes every row as a different customer.",
        ),
    ),
)
_CAMPAIGN_HELP = (
    "Calendar months, as 2024-03, 2024-11 to 2024-12. For separate effects: spring: 2024-03; sale: 2024-11."
)
EFFECTS = Section(
    "What else affects signing up and leaving",
    (
        _months("promotion_months", "Introductory offer", "How many of a customer's first months it covers."),
        _months(
            "acquisition_promotion_months", "Offer to new prospects", "How many of a prospect's first months it covers."
        ),
        _text("acquisition_campaigns", "Campaigns to win prospects", _CAMPAIGN_HELP),
        _text("retention_campaigns", "Campaigns or price changes for customers", _CAMPAIGN_HELP),
        _text("acquisition_covariates", "Columns that affect signing up", "Their headings, as channel, region."),
        _text("retention_covariates", "Columns that affect leaving", "Their headings, as channel, plan."),
        _text(
            "segment", "Show the tables for", "Values of those columns, as channel=web, plan=pro. Blank is everybody."
        ),
    ),
)
SEARCH = Section(
    "Which models to try",
    (
        _baseline("baseline", "Shape over time", "How signing up and leaving change with time. Blank tries all three."),
        _baseline("acquisition_baseline", "Shape for signing up", "Only where it should differ from the above."),
        _baseline("retention_baseline", "Shape for leaving", "Only where it should differ from the above."),
        Setting(
            "classes",
            "Hidden groups",
            "whole",
            "classes",
            "How many kinds of customer to allow for, which the records do not label. Blank tries 1 to the most.",
            low=1,
            high=MOST_CLASSES,
            refits=True,
        ),
        Setting(
            "most_classes",
            "Most hidden groups to try",
            "whole",
            "classes",
            "Used when the number above is blank.",
            default=3,
            low=1,
            high=MOST_CLASSES,
            refits=True,
        ),
        Setting(
            "correlated",
            "Tenure depends on the wait",
            "flag",
            "",
            "Whether, within a group, the time taken to sign up tells how long a customer stays. Blank tries both.",
            refits=True,
        ),
    ),
)
_EACH = "One number for each hidden group."
TYPED = Section(
    "Typed-in parameters, in place of a fit",
    (
        _text("class_share", "Share of each hidden group", "As 0.7, 0.3. Blank is one group."),
        _text("acquisition_z", "Share open to signing up (z)", f"{_EACH} Blank models leaving alone."),
        _text("acquisition_gamma", "Signing up: speed (γ)", _EACH),
        _text("acquisition_alpha", "Signing up: change over time (α)", _EACH),
        _text("acquisition_theta", "Signing up: late bend (θ)", f"{_EACH} Expo-power only."),
        _text("acquisition_promotion", "Signing up: effect of the offer (β)", _EACH),
        _text("retention_gamma", "Leaving: speed (γ)", _EACH),
        _text("retention_alpha", "Leaving: change over time (α)", _EACH),
        _text("retention_theta", "Leaving: late bend (θ)", f"{_EACH} Expo-power only."),
        _text("retention_promotion", "Leaving: effect of the offer (β)", _EACH),
        _text("omega", "Correlation of wait and tenure (ω)", f"{_EACH} Blank is none."),
    ),
)
FIT_SECTIONS = (RECORDS, EFFECTS, SEARCH, TYPED)
SECTIONS = (MONEY, MARGIN_STEPS, *FIT_SECTIONS)
