"""The settings that say how to read a company's filings."""

from xlmodel.inputs.months import MONTH_NAMES
from xlmodel.inputs.setting import Section, Setting, Settings

CHURN_MONTHS = {"monthly": 1, "quarterly": 3, "annual": 12}
# The weights of opening customers, closing customers and gross adds in the count that a churn rate is a share of.
CHURN_BASES = {"average": (0.5, 0.5, 0.0), "opening": (1.0, 0.0, 0.0), "opening_plus_adds": (1.0, 0.0, 1.0)}

SECTIONS = (
    Section(
        "How the filings are stated",
        (
            Setting(
                "customer_scale",
                "Customers are counted in",
                "number",
                "customers",
                "1000 if counts are in thousands. Leave all scales at 1 if customers, money and shares share one.",
                default=1.0,
                low=1e-6,
                high=1e12,
                refits=True,
            ),
            Setting(
                "money_scale",
                "Money is counted in",
                "number",
                "currency units",
                "1000000 if revenue and other totals are in millions. Amounts per customer or share are never scaled.",
                default=1.0,
                low=1e-6,
                high=1e12,
                refits=True,
            ),
            Setting(
                "fiscal_year_end",
                "Fiscal year ends in",
                "choice",
                "month",
                "Places labels such as FY15 Q1 or 2015Q1; a fiscal year is named for the year in which it ends. "
                "Leave blank for calendar quarters or dates.",
                words=MONTH_NAMES,
                refits=True,
            ),
            Setting(
                "churn_basis",
                "Reported churn is",
                "choice",
                "",
                "The company's definition of churn_pct: losses per month, quarter or year, over average customers, "
                "opening customers, or opening customers plus gross adds.",
                default="monthly_average",
                words=tuple(f"{span}_{base}" for span in CHURN_MONTHS for base in CHURN_BASES),
                refits=True,
            ),
            Setting(
                "unusual_arpu",
                "Revenue per customer is unusual",
                "flag",
                "yes or no",
                "Yes to accept revenue per customer so low or high that it would otherwise be taken for a wrong scale.",
                default=False,
                refits=True,
            ),
            Setting(
                "as_of",
                "Subscriber records run to",
                "date",
                "date",
                "Only for subscriber records given in place of a cohort table. Blank means their latest date.",
                refits=True,
            ),
        ),
    ),
)


def year_end_of(settings: Settings) -> int:
    """The calendar month, from 1 to 12, in which the firm's year ends."""
    return MONTH_NAMES.index(settings["fiscal_year_end"] or "december") + 1
