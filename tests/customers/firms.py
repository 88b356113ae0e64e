"""Histories for the tests."""

from benchmarks.firms import real_firm
from xlmodel.customers.fit import fit_customers
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.history import read_history
from xlmodel.inputs.months import month_label


def history_of(filings, settings, drivers=None, cohorts=None):
    drivers, cohorts = drivers and Grid("drivers", drivers), cohorts and Grid("cohorts", cohorts)
    return read_history(Grid("filings", filings), drivers, settings, cohorts)


def fit_of(filings, settings, drivers=None, cohorts=None):
    return fit_customers(history_of(filings, settings, drivers, cohorts), settings)


def real_fit(data, name, **changes):
    return fit_customers(*real_firm(data, name, **changes))


def driver_rows(first, **columns):
    months = enumerate(zip(*columns.values(), strict=True), first)
    return [
        ["month", *columns],
        *(
            [month_label(month), *(None if value is None else float(value) for value in values)]
            for month, values in months
        ),
    ]


def cohort_rows(run, counts=True):
    """Each January's cohort of a simulated firm, followed quarter by quarter."""
    firm, ages = run.firm, range(0, 73, 3)
    r, alpha, c = (firm.retention[key] for key in ("r", "alpha", "c"))
    rows = [["cohort", *(f"month {age}" for age in ages)]]
    for month in range(firm.launch, firm.last - 3, 12):
        shares = [(alpha / (alpha + age**c)) ** r for age in ages if month + age <= firm.last]
        rows.append([month_label(month), *(1000 * share if counts else f"{100 * share:.4f}%" for share in shares)])
    return rows
