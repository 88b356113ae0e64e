"""Histories for the tests: the real firms, and simulated ones with their filings altered."""

from xlmodel.inputs import filing_settings, fit_settings
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.history import read_history
from xlmodel.inputs.settings import from_keywords, resolve


def settings_of(**given):
    settings, problems = resolve(from_keywords(given), filing_settings.SECTIONS + fit_settings.SECTIONS)
    assert not problems
    return settings


def history_of(filings, settings, drivers=None, cohorts=None):
    return read_history(
        Grid("filings", filings), drivers and Grid("drivers", drivers), settings, cohorts and Grid("cohorts", cohorts)
    )
