"""However a table is damaged, it is read or refused with a list of problems. Nothing else is ever raised."""

import random
from contextlib import suppress
from datetime import date

import pytest

from tests.inputs.firm import CHURN, OPENING, grid, read, table, turned
from tests.inputs.test_cohorts import IN_COUNTS
from xlmodel.inputs.grid import UNCALCULATED, Percent
from xlmodel.inputs.problems import InputError

STRAYS = [
    *(None, None, "", "-", "$", "x", "Total", True, UNCALCULATED, float("nan"), Percent(0.5)),
    *(0, 0, 1, -1, 1e-30, 1e30, 42094, 2022, "1,5", "1.000", "100%", date(2022, 1, 1), date(1, 1, 1)),
    *("Q1", "FY2022", "H2 2021", "9M 2022", "2023E", "2022-05", "March 31,", "01/02/2022", "2150Q1"),
    *("period", "year", "end", "add", "churn", "opening", "adjustment", "population", "cohort", "size", "count"),
]
SAMPLES = {
    "filings": [table(), table("end", churn_pct=CHURN), table("add", "end", "net_add", opening=OPENING)],
    "drivers": [grid("month,population,price\n2020-01,100,1\n2020-02,101,0\n2020Q2,103,1\n2021,110,2").rows],
    "cohorts": [grid(rows).rows for rows in IN_COUNTS.values()],
}


def damaged(rows, chance):
    width = max(map(len, rows))
    rows = [[*row, *[None] * (width - len(row))] for row in rows]
    if chance.random() < 0.3:
        rows = rows[: chance.randint(1, 4)]
    if chance.random() < 0.3:
        rows = turned(rows)
    for _ in range(chance.randint(1, 5)):
        row, column, stray = chance.randrange(len(rows)), chance.randrange(len(rows[0])), chance.choice(STRAYS)
        rows[row][column] = stray
        if chance.random() < 0.15:
            for below in rows[row:]:
                below[column] = stray
    return rows


@pytest.mark.parametrize("kind", SAMPLES)
def test_what_is_read_from_a_damaged_table_reads_back(kind, seeds=range(200)):
    for seed in seeds:
        chance = random.Random(seed)
        found = None
        with suppress(InputError):
            found = getattr(read(**{kind: damaged(chance.choice(SAMPLES[kind]), chance)}), kind)
        if found is not None:
            assert getattr(read(**{kind: found.table}), kind).table == found.table, seed
