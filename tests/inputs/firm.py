"""A small invented firm whose counts add up, and ways to read tables as a user's files would be read."""

import csv

import numpy as np
import pytest

from xlmodel.inputs.filing_settings import SECTIONS
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.history import read_history
from xlmodel.inputs.problems import InputError
from xlmodel.inputs.settings import from_keywords, resolve

LABELS = [f"{year}Q{quarter}" for year in (2021, 2022, 2023) for quarter in (1, 2, 3, 4)]
LAST = 12 * 2021 + 2 + 3 * np.arange(12)
ADD = np.array([1412, 1338, 1467, 1621, 1503, 1429, 1574, 1718, 1592, 1486, 1633, 1809])
LOSS = np.array([871, 913, 962, 934, 988, 1021, 1087, 1043, 1096, 1138, 1192, 1154])
OPENING = 18_203 + np.r_[0, np.cumsum(ADD - LOSS)[:-1]]
END = OPENING + ADD - LOSS
REVENUE = np.round(3 * 21.4 * (OPENING + END) / 2).astype(int)
CHURN = 100 * LOSS / 3 / ((OPENING + END) / 2)
TRUTH = {"add": ADD, "loss": LOSS, "end": END, "revenue": REVENUE}


def table(*columns, periods=LABELS, **others):
    """A header and a row for each period: the true figures of `columns`, then any others."""
    known = {**TRUTH, "net_add": ADD - LOSS, "churn_pct": CHURN, "opening": OPENING}
    lines = {name: known[name] for name in columns or TRUTH} | others
    cells = [line.tolist() if isinstance(line, np.ndarray) else line for line in lines.values()]
    return [["period", *lines], *map(list, zip(periods, *cells, strict=True))]


def turned(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def grid(rows, name="filings"):
    """From rows, or from the text of a CSV file."""
    if isinstance(rows, str):
        rows = [[cell or None for cell in row] for row in csv.reader(map(str.strip, rows.strip().splitlines()))]
    return rows if rows is None or isinstance(rows, Grid) else Grid(name, rows, on_sheet=True)


def read(filings=None, drivers=None, cohorts=None, **keywords):
    settings, faults = resolve(from_keywords(keywords), SECTIONS)
    assert not faults
    return read_history(grid(filings or table()), grid(drivers, "drivers"), settings, grid(cohorts, "cohorts"))


def problems(*tables, **keywords):
    with pytest.raises(InputError) as error:
        read(*tables, **keywords)
    return [str(problem) for problem in error.value.problems]


def assert_true_figures(filings, shift=0):
    assert filings.last.tolist() == (LAST + shift).tolist()
    assert filings.months.tolist() == [3] * 12
    for name, truth in TRUTH.items():
        np.testing.assert_allclose(getattr(filings, name), truth, rtol=1e-12, err_msg=name)
