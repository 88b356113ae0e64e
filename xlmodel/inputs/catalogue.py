"""Every setting of a valuation, grouped by where the workbook holds it."""

from xlmodel.inputs import filing_settings, fit_settings
from xlmodel.inputs import finance_settings as finance

LIVE_SECTIONS = (
    finance.COMPANY,
    finance.DISCOUNTING,
    finance.REVENUE,
    finance.COSTS,
    finance.BRIDGE,
    finance.COMPARISONS,
    finance.CHANGES,
)
FIT_SECTIONS = (*fit_settings.SECTIONS, finance.ARPU_MODEL, *filing_settings.SECTIONS)
SECTIONS = (*LIVE_SECTIONS, *FIT_SECTIONS, finance.OUTLOOK, finance.SCENARIO_LEVERS)
SETTINGS = {setting.key: setting for section in SECTIONS for setting in section.settings}
