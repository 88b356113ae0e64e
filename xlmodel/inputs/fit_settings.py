"""The settings of the customer model. A change to any of them needs a refit."""

from xlmodel.inputs.setting import Section, Setting

_MODEL = (
    Setting(
        "launch",
        "First month of trading",
        "month",
        "month",
        "The month in which the first customer signed up, such as 1996-01. It says how old the customer base is. "
        "Leave it blank only if the filings start from zero customers.",
        refits=True,
    ),
    Setting(
        "estimator",
        "Forecasting method",
        "choice",
        "",
        "The default follows recent trends and starts from the last reported count. "
        "Choose paper for McCarthy, Fader and Hardie (2016) as published. For comparison, gls is Gupta, Lehmann and "
        "Stuart (2004) and ssw is Schulze, Skiera and Wiesel (2012), each also with seasons and drivers.",
        default="default",
        words=("default", "paper", "gls", "gls_covariates", "ssw", "ssw_covariates"),
        refits=True,
    ),
    Setting(
        "seasonality",
        "Seasonal pattern",
        "flag",
        "",
        "Whether sign-ups and churn differ by quarter of the year.",
        default=True,
        refits=True,
    ),
)

_MARKET = (
    Setting(
        "market_size",
        "Market size",
        "number",
        "customers",
        "How many homes, people or businesses could subscribe at the last filing, in the units of the customer counts. "
        "Needed unless the drivers have a population column, or gross adds are well past their peak.",
        low=0,
        refits=True,
    ),
    Setting(
        "market_growth",
        "Market growth",
        "rate",
        "a year",
        "Growth of the market. If blank, a population column keeps its long-run growth, and a market size stays flat.",
        low=0,
        high=0.25,
        refits=True,
    ),
)

_CHURN = (
    Setting(
        "churn",
        "Assumed churn",
        "rate",
        "a month",
        "The share of opening customers who leave each month. Used only if the filings show neither losses nor churn.",
        low=0.0001,
        high=0.5,
        refits=True,
    ),
    Setting(
        "churn_net_of_reactivations",
        "Churn is net of reactivations",
        "flag",
        "",
        "Switch on if the company takes returning customers off its churn. There is then no separate win-back.",
        default=False,
        refits=True,
    ),
    Setting(
        "winback_share",
        "Leavers who soon come back",
        "rate",
        "of customers lost",
        "The share of leavers who are only taking a break; the rest become ordinary prospects again. "
        "If blank, the default method estimates it and the paper's takes it as zero.",
        low=0,
        high=1,
        refits=True,
    ),
    Setting(
        "winback_rate",
        "Speed of their return",
        "rate",
        "a month",
        "The share of those on a break who sign up again each month.",
        default=0.1,
        low=0.001,
        high=0.9,
        refits=True,
    ),
)

_DRIVERS = (
    Setting(
        "acquisition_drivers",
        "Drivers of sign-ups",
        "text",
        "",
        "The driver columns that move gross adds: all, none, or their names with commas between.",
        default="all",
        refits=True,
    ),
    Setting(
        "retention_drivers",
        "Drivers of churn",
        "text",
        "",
        "The driver columns that move churn: all, none, or their names with commas between.",
        default="all",
        refits=True,
    ),
    Setting(
        "driver_half_life",
        "Drivers return to average",
        "number",
        "months",
        "After its last row, each driver closes half the gap to its historical average in this many months. "
        "If blank, it does so as fast as it has in the past. To take another view, add rows for future months.",
        low=0,
        high=1200,
        refits=True,
    ),
)

SECTIONS = (
    Section("Customer model", _MODEL),
    Section("Market", _MARKET),
    Section("Churn and win-back", _CHURN),
    Section("Drivers", _DRIVERS),
)
