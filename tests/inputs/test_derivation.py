"""Whatever mix is disclosed, what is derived is true, and nothing comes from the future."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.inputs.firm import ADD, CHURN, END, LAST, LOSS, OPENING, TRUTH, read, table
from xlmodel.inputs.sources import read_grid

# 1,000 opening, 600 added and 300 lost.
MONTHLY = {"opening": 10.0, "average": 100 / 11.5, "opening_plus_adds": 6.25}


@pytest.mark.parametrize("known", [{"end": 1300}, {"add": 600}, {"net_add": 300}])
@pytest.mark.parametrize(("span", "months"), [("monthly", 1), ("quarterly", 3), ("annual", 12)])
@pytest.mark.parametrize("base", MONTHLY)
def test_churn_on_each_basis(base, span, months, known):
    rows = [
        ["period", "end", "add", "net_add", "churn_pct"],
        ["2020Q4", 1000],
        ["2021Q1", *(known.get(name) for name in ("end", "add", "net_add")), MONTHLY[base] * months],
    ]
    filings = read(rows, churn_basis=f"{span}_{base}").filings
    assert [filings.add[1], filings.loss[1], filings.end[1], filings.churn[1]] == pytest.approx(
        [600, 300, 1300, 1 / 11.5]
    )


@pytest.mark.parametrize("base", MONTHLY)
def test_churn_gives_the_opening_count(base):
    rows = [["period", "add", "end", "churn_pct"], ["2021Q1", 600, 1300, MONTHLY[base]]]
    assert read(rows, churn_basis=f"monthly_{base}").filings.opening[0] == pytest.approx(1000)


def test_a_rate_without_its_counts_is_still_put_on_the_common_basis():
    ends = [END[row] if row % 4 == 3 else None for row in range(12)]
    rows = table(*["revenue"], end=[end and int(end) for end in ends], churn_pct=100 * LOSS / (OPENING + ADD))
    filings = read(rows, churn_basis="quarterly_opening_plus_adds").filings
    assert np.isnan(filings.loss).all()
    np.testing.assert_allclose(100 * filings.churn[4:], CHURN[4:], rtol=0.01)


def test_a_label_that_names_the_span_of_churn_is_believed():
    np.testing.assert_allclose(read(table("end", **{"Annualized churn": 12 * CHURN})).filings.loss[1:], LOSS[1:])


MIXES = st.lists(st.lists(st.booleans(), min_size=6, max_size=6), min_size=12, max_size=12)


def mixed(shown):
    header, *rows = table("add", "loss", "end", "revenue", "net_add", "churn_pct")
    shown[0][2] = shown[-1][2] = True
    return [
        header,
        *(
            [row[0], *(cell if show else None for cell, show in zip(row[1:], mask, strict=True))]
            for row, mask in zip(rows, shown, strict=True)
        ),
    ]


@given(MIXES)
def test_any_mix_gives_only_true_figures(shown):
    history = read(mixed(shown))
    for name, truth in TRUTH.items():
        figures = getattr(history.filings, name)
        np.testing.assert_allclose(figures, np.where(np.isnan(figures), np.nan, truth), rtol=1e-9)
    for row, (add, loss, end, _, net_add, churn) in enumerate(shown):
        has_net = net_add or (row > 0 and end and shown[row - 1][2])
        if add + loss + has_net >= 2 or (churn and end and (add or has_net)):
            assert not np.isnan(history.filings.add[row] + history.filings.loss[row])
    assert history.warnings == ()


@given(MIXES, st.integers(1, 11))
def test_cutting_the_history_equals_never_having_the_rest(shown, periods):
    shown[periods - 1][2] = True
    rows = mixed(shown)
    cut, short = read(rows).until(LAST[periods - 1] + 2).filings, read(rows[: periods + 1]).filings
    for name in ("last", "opening", "add", "loss", "net_add", "end", "churn"):
        np.testing.assert_array_equal(getattr(cut, name), getattr(short, name))


@given(MIXES, st.integers(1, 12))
def test_the_clean_table_reads_back(shown, year_end):
    filings = read(mixed(shown), fiscal_year_end=year_end).filings
    again = read(filings.table, fiscal_year_end=year_end).filings
    assert (again.table, again.derived, again.first.tolist()) == (
        filings.table,
        filings.derived,
        filings.first.tolist(),
    )


def test_tiny_churn_with_a_percent_sign_reads_back():
    filings = read(table("end", churn_pct=["0.05%"] * 12)).filings
    assert read(filings.table).filings.churn.tolist() == pytest.approx([0.0005] * 12)


def test_an_adjustment_is_not_organic():
    bought = 5000 * (np.arange(12) >= 6)
    filings = read(table("add", end=END + bought, adjustment=[None] * 6 + [5000] + [None] * 5)).filings
    assert filings.loss[1:].tolist() == LOSS[1:].tolist()
    assert filings.derived[6] == "loss"


@pytest.mark.parametrize("unit", [1, 1000, 0.001])
@pytest.mark.parametrize("columns", [("add", "loss", "end"), ("end",), ("loss",)])
def test_rounding_to_100_000_trips_nothing(columns, unit):
    rows = table("add", "loss", "end", "net_add")
    rounded = [
        [
            round((round(cell, -2) if name in columns else cell) * unit, 3)
            for name, cell in zip(rows[0][1:], row[1:], strict=True)
        ]
        for row in rows[1:]
    ]
    assert read([rows[0], *([row[0], *cells] for row, cells in zip(rows[1:], rounded, strict=True))]).warnings == ()


@pytest.mark.parametrize(("firm", "periods"), [("dish", 77), ("siriusxm", 27), ("netflix", 48), ("peloton", 26)])
def test_real_filings_read_without_a_warning(shared_data, firm, periods):
    history = read(read_grid(shared_data / firm / "filings.csv", "filings"))
    assert (len(history.filings.labels), history.warnings) == (periods, ())


def test_reported_churn_gives_the_losses_that_a_real_firm_disclosed(shared_data):
    filings, ratios = (
        read_grid(shared_data / "dish" / name, "filings").rows for name in ("filings.csv", "reported_ratios.csv")
    )
    rows = [[row[0], row[3], *ratio[1:2]] for row, ratio in zip(filings, ratios, strict=True)]
    errors = np.abs(read(rows).filings.loss / read(filings).filings.loss - 1)
    assert np.isfinite(errors).sum() == 40
    assert np.nanmedian(errors) < 0.01


def test_rounding_in_the_early_years_alone_trips_nothing():
    rows = [["period", "add", "loss", "end"], ["2020Q4", None, None, 1000], ["2021Q1", 400, 100, 1200]]
    rows += [["2021Q2", 300, 200, 1500], ["2021Q3", 412, 133, 1779], ["2021Q4", 398, 161, 2016]]
    assert read(rows).filings.end[2] == 1500
