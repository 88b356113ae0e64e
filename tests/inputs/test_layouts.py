"""However a table of filings is laid out and labelled, it gives the same figures."""

from datetime import date, timedelta

import numpy as np
import pytest

from tests.inputs.firm import (
    ADD,
    CHURN,
    END,
    LABELS,
    LAST,
    LOSS,
    OPENING,
    REVENUE,
    assert_true_figures,
    problems,
    read,
    table,
    turned,
)  # fmt: skip
from xlmodel.inputs.grid import CellError, Percent
from xlmodel.inputs.labels import meaning_of
from xlmodel.inputs.months import month_end

ENDS = [month_end(month) for month in LAST]
STARTS = [month_end(month - 2).replace(day=1) for month in LAST]
PERIODS = {
    "1Q21": [f"{label[-1]}Q{label[2:4]}" for label in LABELS],
    "dates": ENDS,
    "serials": [(day - date(1899, 12, 30)).days for day in ENDS],
    "Mar-21": [day.strftime("%b-%y") for day in ENDS],
    "Mar-21 made a date": [day.replace(day=1) for day in ENDS],
    "first days": STARTS,
    "first days, day first": [day.strftime("%d/%m/%Y") for day in STARTS],
    "first days, month first": [day.strftime("%m/%d/%Y") for day in STARTS],
    "13-week quarters": [date(2021, 4, 3) + timedelta(91 * quarter) for quarter in range(12)],
    "2021.1": [float(label.replace("Q", ".")) for label in LABELS],
    "typed on below": [*LABELS[:10], date(2023, 9, 1), "2023-12-31"],
}


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize("style", PERIODS)
def test_periods_in_any_style_and_direction(style, across):
    header, *rows = table(periods=PERIODS[style])
    for ordered in (rows, rows[::-1], rows[5:] + rows[:5]):
        assert_true_figures(read(turned([header, *ordered]) if across else [header, *ordered]).filings)


LABEL_MEANINGS = {
    "add": ["Gross additions", "Gross new subscriber activations (in thousands)", "GrossAdds", "New customers", "ADD"],
    "loss": ["Deactivations", "Disconnects", "Churned subscribers", "Less: cancellations", "Customers lost", "Losses"],
    "end": [
        "Subscribers, end of period", "Ending Connected Fitness Subscriptions", "End of period", "Subs (000s)",
        "Paid memberships at end of period", "Period-end subscribers", "Closing base", "EOP subs", "Total customers",
        "Ending logos", "Paid circulation", "Policies in force",
    ],
    "opening": ["Beginning subscribers", "Subscribers, beginning of period", "Opening balance", "BOP"],
    "net_add": [
        "Net additions", "Net subscriber additions (losses)", "Paid net membership additions", "Net adds",
        "Net new customers", "Net change in subscribers", "net_add",
    ],
    "churn_pct": ["Average monthly churn", "Churn %", "Churn rate", "Average Net Monthly Connected Fitness Churn"],
    "revenue": ["Revenues", "Subscriber-related revenue", "Net sales", "Total revenue ($m)", "Service revenue"],
    "adjustment": ["Adjustments", "Subscriber base adjustment", "M&A"],
    None: [
        "Net loss", "Operating loss", "Net income (loss)", "Average subscribers", "Average revenue per user", "ARPU",
        "Subscriber acquisition costs", "Cost of revenue", "Deferred revenue", "Equipment revenue", "Revenue growth",
        "Subscribers y/y %", "Free trials", "Adjusted EBITDA", "Net revenue retention", "Revenue churn", "Period end",
        "Sales and marketing", "Accounts receivable", "Subscriber-related expenses", "Gain on sale", "Market share",
        "Cost per gross add", "Cash, end of period", "Additions to property and equipment", "Housing starts",
        "Annual recurring revenue", "LTM revenue", "Revenue / subscriber", "Subscriber revenue per month",
    ],
}  # fmt: skip


@pytest.mark.parametrize("measure", LABEL_MEANINGS)
def test_the_usual_labels(measure):
    meanings = {label: (meaning := meaning_of(label)) and meaning.measure for label in LABEL_MEANINGS[measure]}
    assert meanings == dict.fromkeys(meanings, measure)


def test_those_who_pay_outrank_the_audience():
    lines = {"Total Monthly Active Users (MAUs)": 3 * END, "Premium Subscribers": END}
    lines |= {"Total Revenue": 2 * REVENUE, "Premium Revenue": REVENUE}
    assert_true_figures(read(table("add", "loss", **lines)).filings)


def test_a_tier_is_not_taken_for_the_whole_company():
    lines = {"Premium subscribers": END // 3, "Total subscribers": END}
    lines |= {"Premium revenue": REVENUE // 2, "Total revenue": REVENUE}
    assert_true_figures(read(table("add", "loss", **lines)).filings)


def printed(figures, form="{:,}"):
    return [form.format(figure) for figure in figures]


def with_years(figures, year):
    """Four quarters, then their year."""
    return [cell for at in (0, 4, 8) for cell in (*figures[at : at + 4], year(figures[at : at + 4]))]


def test_an_investor_relations_spreadsheet():
    rows = [
        ["Example Corp. subscribers and revenue"],
        [None, None, "(unaudited)"],
        [],
        [None, None, 2021, *[None] * 4, 2022, *[None] * 4, 2023],
        [None, None, *["Q1", "Q2", "Q3", "Q4", "FY"] * 3, None, "Y/Y"],
        [None, "Subscribers"],
        [None, "  Gross additions (1)", *printed(with_years(ADD, sum)), None, "5%"],
        [None, "  Deactivations", *printed(with_years(LOSS, sum), "({:,})")],
        [None, "  Net additions", *printed(with_years(ADD - LOSS, sum))],
        [None, "Subscribers,\u00a0end of period*", *printed(with_years(END, max))],
        [None, "  % growth", *["3%"] * 15],
        [],
        [None, "Revenue:"],
        [None, "  Hardware", *[5000] * 15],
        [None, "  Subscription", *printed(with_years(REVENUE, sum), "$ {:,}")],
        [None, "Total revenue", *printed(with_years(REVENUE + 5000, sum))],
        [None, "Cost of revenue:"],
        [None, "  Subscription", *[777] * 15],
        [None, "Net loss", *["(42)"] * 15],
        ["(1) Gross additions include returning subscribers."],
    ]
    history = read(rows)
    assert_true_figures(history.filings)
    assert all(any(name in warning for warning in history.warnings) for name in ("Hardware", "Net loss", "2022"))


def test_a_paste_from_a_quarterly_report():
    """Dollar signs take a cell of their own, and the year stands under the day."""
    rows = [
        [None, "Three Months Ended"],
        [None, *(cell for day in ENDS for cell in (f"{day:%B} {day.day},", None, None))],
        [None, *(cell for day in ENDS for cell in (day.year, None, None))],
        ["Gross additions", *(cell for figure in printed(ADD) for cell in (figure, None, None))],
        ["Deactivations", *(cell for figure in printed(LOSS) for cell in (None, f"({figure}", ")"))],
        ["Ending subscribers", *(cell for figure in printed(END) for cell in (figure, None, None))],
        ["Subscriber revenue", *(cell for figure in printed(REVENUE) for cell in ("$", figure, None))],
    ]
    assert_true_figures(read(rows).filings)


def test_a_data_terminal_export():
    """The dates place the fiscal quarters, and the forecast is left out."""
    fiscal = [f"Q{(at + 2) % 4 + 1} {2021 + (at + 2) // 4}" for at in range(12)]
    rows = [
        ["Example Corp (EXM US) - Key metrics"],
        ["In Thousands of USD", None, *fiscal, "Q3 2024 Est"],
        ["3 Months Ending", None, *(day.strftime("%m/%d/%Y") for day in ENDS), "03/31/2024"],
        ["Revenue", "SALES_REV_TURN", *REVENUE.tolist(), 1_700_000],
        ["Gross Adds", "GROSS_ADDS", *ADD.tolist(), "#N/A N/A"],
        ["Customers Lost", "DISCONNECTS", *LOSS.tolist(), "—"],
        ["Subscribers", "NUM_SUBS", *END.tolist(), 25_000],
        ["Source: a data terminal"],
    ]
    history = read(rows)
    assert_true_figures(history.filings)
    assert any("estimates" in warning for warning in history.warnings)


@pytest.mark.parametrize(
    "columns",
    [
        {"Year": [day.year for day in ENDS], "Quarter": [1, 2, 3, 4] * 3},
        {"Quarter": ["Q1", "Q2", "Q3", "Q4"] * 3, "Year": [day.year for day in ENDS]},
        {
            "": [2021, None, None, None, 2022, None, None, None, 2023, None, None, None],
            " ": ["Q1", "Q2", "Q3", "Q4"] * 3,
        },
        {"year": [day.year for day in ENDS], "month": [day.month for day in ENDS]},
        {"period_start": STARTS, "period_end": ENDS},
        {"start": STARTS, "end date": ENDS},
        {"Filing date": [day + timedelta(40) for day in ENDS], "Period": LABELS},
        {"": list(range(12)), "Ticker": ["EXM"] * 12, "Quarter ended": ENDS},
        {"FiscalDateEnding": ENDS},
    ],
    ids=lambda columns: "+".join(columns),
)
def test_periods_spread_over_columns(columns):
    rows = turned([*([name, *cells] for name, cells in columns.items()), *turned(table())[1:]])
    assert_true_figures(read(rows).filings)


def test_a_row_for_each_period_and_measure():
    header, *rows = table()
    long = [["EXM", row[0], name, figure] for row in rows for name, figure in zip(header[1:], row[1:], strict=True)]
    assert_true_figures(read([["ticker", "period", "metric", "value"], *long]).filings)


def test_our_own_block_with_spare_rows_and_sources():
    rows = table(
        churn_pct=[Percent(rate / 100) for rate in CHURN],
        adjustment=[CellError("#N/A")] * 12,
        source=["10-Q, p. 4"] * 12,
    )
    history = read([*rows, ["2024Q1", *[None] * 7], *[[None] * 8] * 20])
    assert_true_figures(history.filings)
    np.testing.assert_allclose(history.filings.disclosed["churn_pct"], CHURN)
    assert history.warnings == ()


def test_segments_give_way_to_the_total():
    halves = {"US subscribers": END // 2, "International subscribers": END - END // 2}
    assert_true_figures(read(table("add", "loss", "revenue", **halves, **{"Total subscribers": END})).filings)
    (problem,) = problems(table("revenue", **halves))
    assert "could both be ending customers" in problem


def test_a_bare_churn_label_is_settled_by_its_figures():
    assert_true_figures(read(table("add", "end", "revenue", Churn=LOSS)).filings)
    np.testing.assert_allclose(read(table("end", Churn=CHURN)).filings.loss[1:], LOSS[1:])


def test_units_in_labels():
    mixed = {"Subscribers (000s)": END, "Gross adds (millions)": ADD / 1000}
    assert_true_figures(read(table("loss", "revenue", **mixed)).filings)
    rows = table("add", "loss", **{"Subscribers (thousands)": END, "Revenue ($m)": REVENUE / 1000})
    assert any("customer_scale = 1000 and money_scale = 1000000" in problem for problem in problems(rows))
    assert read(rows, customer_scale=1000, money_scale=1e6).filings.revenue[0] == REVENUE[0] / 1000


def test_opening_counts_give_the_period_before():
    filings = read(table("opening", "add", "end")).filings
    assert (filings.labels[0], filings.end[0]) == ("2020Q4", OPENING[0])
    assert filings.loss[1:].tolist() == LOSS.tolist()


def test_fiscal_labels():
    labels = [f"FY{label[2:4]} {label[4:]}" for label in LABELS]
    history = read(table(periods=labels), fiscal_year_end="June")
    assert_true_figures(history.filings, shift=-6)
    assert (history.filings.labels[0], history.warnings) == ("FY2021Q1", ())
    assert "fiscal_year_end" in read(table(periods=labels)).warnings[0]
    titled = [["Fiscal year ends June 30"], *table(periods=labels)]
    assert "fiscal_year_end = june" in problems(titled)[0]


@pytest.mark.parametrize("dated", [False, True])
def test_years_then_halves_then_quarters(dated):
    spans = {"FY2021": (0, 4), "1H22": (4, 6), "2H22": (6, 8), "1Q23": (8, 9), "3Q23": (10, 11), "4Q23": (11, 12)}
    rows = [
        [
            ENDS[stop - 1] if dated else label,
            int(ADD[start:stop].sum()),
            int(END[stop - 1]),
            int(REVENUE[start:stop].sum()),
        ]
        for label, (start, stop) in spans.items()
    ]
    filings = read([["period", "add", "end", "revenue"], *rows]).filings
    assert filings.labels == ("2021", "2022H1", "2022H2", "2023Q1", "2023Q3", "2023Q4")
    np.testing.assert_array_equal(filings.loss, [np.nan, LOSS[4:6].sum(), LOSS[6:8].sum(), LOSS[8], np.nan, LOSS[11]])


def test_a_fourth_quarter_is_what_remains_of_its_year():
    rows = table()
    for at in (0, 4, 8):
        year = slice(at, at + 4)
        rows[at + 4] = [
            f"FY{LABELS[at][:4]}",
            *(int(n) for n in (sum(ADD[year]), sum(LOSS[year]), END[at + 3], sum(REVENUE[year]))),
        ]
    assert_true_figures(read(rows).filings)


def test_labelled_years_to_date_are_taken_apart():
    labels = [f"{span} {year}" for year in (2021, 2022, 2023) for span in ("Q1", "H1", "9M", "FY")]
    running = {
        name: line.reshape(3, 4).cumsum(axis=1).ravel()
        for name, line in (("add", ADD), ("loss", LOSS), ("revenue", REVENUE))
    }
    assert_true_figures(read(table("end", periods=labels, **running)).filings)


def test_a_full_year_under_the_date_of_its_last_quarter():
    rows = table(periods=ENDS)
    rows.insert(5, [ENDS[3], *(int(n) for n in (sum(ADD[:4]), sum(LOSS[:4]), END[3], sum(REVENUE[:4])))])
    assert_true_figures(read(rows).filings)


def test_one_month_typed_below_labelled_quarters():
    for typed in (date(2023, 12, 1), date(2023, 10, 1), "Dec-23"):
        assert_true_figures(read(table(periods=[*LABELS[:11], typed])).filings)


def test_customers_who_come_back_join_the_new_ones():
    lines = {"New customers": ADD - 200, "Reactivations": [200] * 12}
    assert_true_figures(read(table("loss", "end", "revenue", **lines)).filings)


def test_flows_that_are_given_only_by_year():
    quarters = table("end", "revenue", add=[None] * 12, churn_pct=[None] * 12)
    filings = read([*quarters, ["FY2022", None, None, int(ADD[4:8].sum())], ["FY2023", None, None, None, 1.6]]).filings
    assert (filings.labels[4], filings.loss[4], filings.revenue[4]) == ("2022", LOSS[4:8].sum(), REVENUE[4:8].sum())
    np.testing.assert_allclose(filings.churn[5:], [0.016] * 4)


def test_a_last_quarter_of_14_weeks_is_pointed_out():
    days = PERIODS["13-week quarters"]
    (warning,) = read(table(periods=[*days[:11], days[11] + timedelta(7)])).warnings
    assert "14 weeks" in warning


def test_sections_that_each_repeat_the_periods():
    counts, (periods, revenue) = turned(table("add", "loss", "end")), turned(table("revenue"))
    assert_true_figures(read([*counts, [], ["Income statement", *LABELS], revenue]).filings)
    assert "do not line up" in problems([*counts, [], [None, *LABELS[::-1]], revenue])[0]
    assert "do not line up" in problems(turned([*counts, ["period", *periods[:0:-1]], revenue]))[0]


def test_a_title_with_commas_is_not_the_header():
    assert_true_figures(read([["Subscribers", "adds", "losses", "churn", "net adds", "revenue"], *table()]).filings)


def test_rows_marked_as_forecasts_are_left_out():
    rows = [*table(status=["Actual"] * 12), ["2024Q1", 1700, 1200, 25_000, 1_600_000, "Forecast"]]
    assert_true_figures(read(rows).filings)
