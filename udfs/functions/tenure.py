"""Worksheet functions for a company's own customer records."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from xlmodel.inputs.grid import CellError, Grid, Rows
from xlmodel.inputs.problems import refusal
from xlmodel.inputs.setting import Setting
from xlmodel.inputs.settings import Given
from xlmodel.inputs.tenure_options import read_options
from xlmodel.inputs.tenure_settings import FIT_SECTIONS, SECTIONS, TABLE_MONTHS
from xlmodel.tenure import tables
from xlmodel.tenure.cautions import cautions
from xlmodel.tenure.fit import TenureFit
from xlmodel.udfs import arguments
from xlmodel.udfs.declaration import Argument, Function, declared
from xlmodel.udfs.memory import remembered
from xlmodel.workbook.tenure import data
from xlmodel.workbook.tenure.columns import rows_of
from xlmodel.workbook.tenure.refit import fit_inputs

_KEYS = [setting.key for section in SECTIONS for setting in section.settings]
_RECORDS = arguments.table(
    "records",
    "records",
    "The records with their header, as dates or as durations. Not needed if the settings hold a model's parameters.",
    "records",
)
_SETTINGS = arguments.settings(
    "settings",
    'Two columns, of names and values, or text such as "margin=6; promotion_months=2".',
    _KEYS,
    "tenure_settings",
)
_CHANGES = arguments.settings("changes", 'More settings, which win over the first, such as "margin="&B2.', _KEYS)
_SIGNUP = arguments.single(
    Setting(
        "signup_month",
        "Month of sign-up",
        "whole",
        "",
        f"The month of sign-up, from 1 to {TABLE_MONTHS}, for one number. Blank gives the whole table.",
        low=1,
        high=TABLE_MONTHS,
    )
)


def _records_function(*own: Argument) -> Callable[[Callable[..., Rows]], Function]:
    """Declares a function of a `TenureFit` and its own arguments, which come after the settings."""

    def declare(compute: Callable[..., Rows]) -> Function:
        def of_cells(records: Grid | None, settings: Sequence[Given], *rest: Any) -> Rows:
            *values, changes = rest
            return compute(fit_of(records or Grid("records", data.BLANK), [*settings, *changes]), *values)

        return declared(compute, (_RECORDS, _SETTINGS, *own, _CHANGES), of_cells)

    return declare


@remembered(16)
def fit_of(records: Grid, given: Sequence[Given]) -> TenureFit:
    """A change of margin or discount rate leaves the fit alone."""
    options = read_options(given)
    return replace(_fitted(records, arguments.canonical(options.settings, FIT_SECTIONS)), options=options)


_fitted = remembered(8)(fit_inputs)


@_records_function()
def tenure_fit(fit: TenureFit) -> Rows:
    """The models of signing up and leaving that were fitted to the records, with the best by BIC first."""
    return _rows(tables.models(fit))


@_records_function()
def tenure_parameters(fit: TenureFit) -> Rows:
    """The chosen model's estimates, with their standard errors."""
    return _rows(tables.parameters(fit, fit.model))


@_records_function(_SIGNUP)
def et(fit: TenureFit, month: int | None) -> Rows:
    """Expected tenure: the months that a customer stays after the first, by month of sign-up, with 95% limits. Where
    it is infinite, the table's mean over ten years is the figure to use."""
    return _by_month(fit, month, "expected_tenure", "tenure_10_years")


@_records_function(_SIGNUP)
def dev(fit: TenureFit, month: int | None) -> Rows:
    """Discounted expected value of a customer, at the month in which the prospect was first seen, by month of
    sign-up, with 95% limits."""
    return _by_month(fit, month, "dev")


@_records_function()
def prospects(fit: TenureFit) -> Rows:
    """What a prospect who has not signed up yet is worth, and the most to spend on one, by the months waited."""
    return _rows(tables.by_months_waited(fit))


@_records_function()
def tenure_warnings(fit: TenureFit) -> Rows:
    """What to distrust in the tenure model, one sentence to a row."""
    return [[text] for text in cautions(fit) or ("No warnings.",)]


def _by_month(fit: TenureFit, month: int | None, *figures: str) -> Rows:
    table = tables.by_signup_month(fit)
    if month is None:
        return _rows({name: column for name, column in table.items() if name.startswith(("month", *figures))})
    number = table[figures[0]][month - 1]
    if math.isinf(number):
        remedy = "Leave out the month to see the whole table, with the mean over ten years."
        raise refusal(figures[0], "It is infinite under this model.", remedy)
    return [[number]]


def _rows(table: tables.Table) -> Rows:
    """An infinite figure is #NUM!, since SUM would skip a word."""
    columns = ([CellError("#NUM!") if cell == math.inf else cell for cell in column] for column in table.values())
    return [list(table), *rows_of(*columns)]
