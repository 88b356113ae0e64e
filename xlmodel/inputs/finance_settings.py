"""The settings that turn a customer forecast into a value."""

from xlmodel.inputs.setting import Kind, Section, Setting

MAX_HORIZON_YEARS = 100
MONEY = "money, as in the filings"
SHARES = "shares, on the share scale"
OF_REVENUE = "of revenue"

# fmt: off
COMPANY = Section("Company", (
    Setting("company", "Company", "text", "", "The name shown on the Summary."),
    Setting("units", "Units", "text", "", "A line for the Summary, such as: Customers and US dollars in thousands."),
    Setting("price", "Share price", "number", "per share",
            "The market price, for comparison and for what it implies.", low=0),
    Setting("price_date", "Date of the share price", "date", "date",
            "Value is rolled forward to this date at WACC. Blank values at the last filing."),
))

DISCOUNTING = Section("Discounting and tax", (
    Setting("wacc", "WACC", "rate", "a year",
            "The annual effective discount rate. Leave it blank to build it from the five parts below.",
            low=0, high=1, required=True),
    Setting("risk_free_rate", "Risk-free rate", "rate", "a year", "For a built WACC.", low=-0.05, high=0.5),
    Setting("beta", "Equity beta", "number", "", "For a built WACC.", low=0, high=10),
    Setting("equity_premium", "Equity risk premium", "rate", "a year", "For a built WACC.", low=0, high=0.5),
    Setting("cost_of_debt", "Cost of debt, before tax", "rate", "a year",
            "For a built WACC, and for the interest on net debt up to the date of the share price.", low=0, high=0.5),
    Setting("debt_weight", "Debt as a share of capital", "rate", "of capital", "For a built WACC.", low=0, high=1),
    Setting("tax_rate", "Tax rate", "rate", "of EBIT", "Losses earn no refund; they are carried forward.",
            low=0, high=0.9, required=True),
    Setting("tax_losses", "Tax losses brought forward", "number", MONEY,
            "The losses themselves, not their tax value.", default=0, low=0),
    Setting("horizon_years", "Forecast horizon", "whole", "years",
            "Years of cash flow before the terminal value. A workbook holds 50, or the horizon it was made with.",
            default=50, low=2, high=MAX_HORIZON_YEARS),
    Setting("terminal_growth", "Terminal growth", "rate", "a year",
            "Blank takes the model's closing growth, capped at ARPU growth. 'none' ends the value at the horizon.",
            low=-0.5, high=0.5, words=("none",)),
))

REVENUE = Section("Revenue", (
    Setting("arpu_growth", "ARPU growth", "rate", "a year",
            "Growth from the last reported ARPU. The trend and drift models of ARPU find their own.",
            default=0.02, low=-0.5, high=0.5),
    Setting("hardware_revenue", "Hardware revenue per gross add", "number", "per add",
            "One-off revenue that is not in the filings' revenue column. It grows with costs.", default=0, low=0),
    Setting("hardware_cost", "Cost of hardware", "rate", "of its revenue",
            "Above 100% for a subsidy that is not already in SAC. Needed if there is hardware revenue.", low=0, high=5),
    Setting("other_revenue", "Other revenue per customer", "number", "per customer a month",
            "Such as advertising, if it is not in the filings' revenue column. It grows with ARPU.", default=0, low=0),
    Setting("other_cost", "Cost of other revenue", "rate", "of its revenue",
            "Needed if there is other revenue.", low=0, high=5),
))

COSTS = Section("Costs and investment", (
    Setting("variable_cost", "Variable cost", "rate", OF_REVENUE,
            "On subscription revenue. Includes stock pay; excludes SAC and depreciation.",
            low=0, high=1.5, required=True),
    Setting("fixed_cost", "Fixed cost", "number", "money a year",
            "On the filings' money scale. Includes stock pay; excludes SAC and depreciation.", low=0, required=True),
    Setting("overhead_elasticity", "How far fixed cost follows customers", "number", "0 to 1",
            "At 1 it moves in step with the customer count once it is no longer held; at 0, never.",
            default=1, low=0, high=2),
    Setting("overhead_years", "Years for which fixed cost is held", "whole", "years",
            "Until then it grows only with inflation.", default=5, low=1, high=50),
    Setting("sac", "Subscriber acquisition cost (SAC)", "number", "per add",
            "In single currency units for each gross add.", low=0, required=True),
    Setting("sac_capitalised", "Share of SAC that is capex", "rate", "of SAC",
            "This share is depreciated, not expensed.", default=0, low=0, high=1),
    Setting("sac_life_years", "Life of capitalised SAC", "whole", "years",
            "Straight line, from the month after it is spent.", default=4, low=1, high=30),
    Setting("cost_inflation", "Growth of SAC and fixed cost", "rate", "a year",
            "Blank follows base-case ARPU, which holds margins steady. Few inputs move value more.",
            low=-0.5, high=0.5),
    Setting("capex", "Capex", "rate", OF_REVENUE, "Excludes capitalised SAC.", low=0, high=1.5, required=True),
    Setting("depreciation", "Depreciation", "rate", OF_REVENUE,
            "Excludes that of SAC capitalised after the last filing.", low=0, high=1.5, required=True),
    Setting("working_capital", "Working capital", "rate", "of annual revenue",
            "Negative where customers pay in advance.", default=0, low=-1, high=1),
    Setting("variable_cost_target", "Variable cost: target", "rate", OF_REVENUE,
            "Reached in a straight line. Blank stays at today's level.", low=0, high=1.5),
    Setting("capex_target", "Capex: target", "rate", OF_REVENUE, "Likewise.", low=0, high=1.5),
    Setting("depreciation_target", "Depreciation: target", "rate", OF_REVENUE, "Likewise.", low=0, high=1.5),
    Setting("target_years", "Years to reach the targets", "whole", "years",
            "Counted from the last filing.", default=5, low=1, high=50),
))

BRIDGE = Section("From operating assets to value per share", (
    Setting("non_operating_assets", "Non-operating assets", "number", MONEY,
            "Investments and other assets whose income is not in the forecast.", required=True),
    Setting("net_debt", "Net debt", "number", MONEY,
            "Debt less cash. Leave it blank to give the two apart.", required=True),
    Setting("debt", "Debt", "number", MONEY, "Used if net debt is blank. Excludes convertibles.", low=0),
    Setting("cash", "Cash", "number", MONEY, "Used if net debt is blank.", low=0),
    Setting("leases", "Lease liabilities", "number", MONEY,
            "Only leases whose payments are not in the costs above.", default=0, low=0),
    Setting("minorities", "Minority interests", "number", MONEY, "At market value.", default=0),
    Setting("shares", "Shares outstanding", "number", SHARES, "Basic shares.", low=1e-9, required=True),
    Setting("share_scale", "Share scale", "number", "shares per unit",
            "1000 if shares are in thousands. Leave all three scales at 1 if everything is on the same one.",
            default=1, low=1e-9),
    Setting("restricted_stock", "Restricted stock", "number", SHARES, "Counted in full.", default=0, low=0),
    Setting("options", "Options", "number", SHARES,
            "Counted by the treasury method, at the model's own value per share.", default=0, low=0),
    Setting("option_strike", "Average strike", "number", "per share", "Needed if there are options.", low=0),
    Setting("convertible_debt", "Convertibles: face value", "number", MONEY,
            "Debt, unless converting is worth more to the holders.", default=0, low=0),
    Setting("convertible_shares", "Convertibles: shares on conversion", "number", SHARES,
            "For all the convertibles together.", default=0, low=0),
))

COMPARISONS = Section("For comparison", (
    Setting("ltm_revenue", "Revenue, last twelve months", "number", MONEY, "As reported, for the tie-out.", low=0),
    Setting("ltm_ebitda", "EBITDA, last twelve months", "number", MONEY, "After stock pay and expensed SAC."),
    Setting("ltm_capex", "Capex, last twelve months", "number", MONEY, "Including capitalised SAC.", low=0),
    Setting("entry_price", "Buyer's entry price", "number", "per share",
            "For the buyer's return. Blank takes the share price.", low=0),
    Setting("exit_multiple", "Buyer's exit multiple", "number", "times EBITDA",
            "Enterprise value over the fifth year's EBITDA.", low=0, high=200),
))

CHANGES = Section("Changes to every month, in every scenario", (
    Setting("churn_change", "Churn", "rate", "of churn", "10% turns 2.0% a month into 2.2%.",
            default=0, low=-0.9, high=3),
    Setting("adds_change", "Gross adds", "rate", "of adds", "-100% values the existing customers alone.",
            default=0, low=-1, high=10),
    Setting("arpu_change", "ARPU", "rate", "of ARPU", "SAC and fixed cost do not follow it.",
            default=0, low=-0.9, high=10),
    Setting("variable_cost_change", "Variable cost", "rate", "points of revenue", "1% turns 58% into 59%.",
            default=0, low=-1, high=1),
))

ARPU_MODEL = Section("ARPU model", (
    Setting("arpu_model", "ARPU model", "choice", "",
            "'last' grows the last reported ARPU. 'linear' and 'log' are trends and 'drift' a random walk; 'adf' "
            "tests which of linear and drift suits. Blank is 'last', or 'adf' with the paper's estimator.",
            words=("last", "linear", "log", "drift", "adf"), refits=True),
    Setting("arpu", "Starting ARPU", "number", "per customer a month",
            "Blank takes it from the filings. Needed if they give no revenue.", low=0, refits=True),
))

OUTLOOK = Section("Your own view, by calendar year", (
    Setting("adds_by_year", "Gross adds", "number", "customers a year",
            "The whole year's, including any already reported.", low=0, by_year=True),
    Setting("churn_by_year", "Churn", "rate", "a month",
            "Losses over opening customers, averaged over the year's forecast months.", low=0, high=0.5, by_year=True),
    Setting("arpu_by_year", "ARPU", "number", "per customer a month",
            "Averaged over the year's forecast months. Later years grow from the last that you type.",
            low=0, by_year=True),
    Setting("variable_cost_by_year", "Variable cost", "rate", OF_REVENUE,
            "In place of the path to the target.", low=0, high=1.5, by_year=True),
    Setting("fixed_cost_by_year", "Fixed cost", "number", "money a year",
            "In that year's money.", low=0, by_year=True),
    Setting("sac_by_year", "SAC", "number", "per add", "In that year's money.", low=0, by_year=True),
    Setting("capex_by_year", "Capex", "rate", OF_REVENUE,
            "In place of the path to the target.", low=0, high=1.5, by_year=True),
    Setting("depreciation_by_year", "Depreciation", "rate", OF_REVENUE,
            "In place of the path to the target.", low=0, high=1.5, by_year=True),
))
# fmt: on

SCENARIOS = ("base", "bull", "bear", "own")
SCENARIO = Setting("scenario", "Scenario", "choice", "", "The one that the model runs.", "base", words=SCENARIOS)

# Each lever's label, kind, unit, range, and where the bull case starts. The bear case starts at its opposite.
LEVERS: dict[str, tuple[str, Kind, str, float, float, float | None]] = {
    "from": ("From calendar year", "whole", "blank for at once", 1900, 2300, None),
    "churn": ("Churn", "rate", "of churn", -0.9, 3, -0.05),
    "adds": ("Gross adds", "rate", "of adds", -1, 10, 0.05),
    "arpu": ("ARPU", "rate", "of ARPU", -0.9, 10, 0.02),
    "margin": ("Margin", "rate", "points of revenue", -1, 1, 0.01),
    "sac": ("SAC", "rate", "of SAC", -1, 10, -0.05),
    "wacc": ("WACC", "rate", "points", -0.5, 0.5, 0),
}


def _lever(scenario: str, lever: str) -> Setting:
    label, kind, unit, low, high, bull = LEVERS[lever]
    default = None if bull is None else {"bull": bull, "bear": -bull, "own": 0}[scenario]
    text = f"The {scenario} scenario's " + ("first year." if bull is None else f"change to {label}.")
    return Setting(f"{scenario}_{lever}", label, kind, unit, text, default, low, high)


SCENARIO_LEVERS = Section("Scenarios", (SCENARIO, *(_lever(name, lever) for name in SCENARIOS[1:] for lever in LEVERS)))
