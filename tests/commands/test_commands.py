"""The command line and the Python calls, as users meet them."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import xlmodel
from tests import company, office
from xlmodel.cli import main


@pytest.fixture
def filings(tmp_path):
    return company.write_csv(tmp_path / "filings.csv")


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_json_is_what_python_gives_from_a_frame(filings, capsys):
    assert main(["value", str(filings), *company.options(), "--json"]) == 0
    printed = strict(capsys.readouterr().out)
    result = xlmodel.value(pd.read_csv(filings), **company.MARKET, **company.ACCOUNTS)
    assert printed == result.to_dict()
    assert len(printed["months"]) == 600
    assert printed["months"][0].keys() == {"month", "add", "loss", "end", "arpu", "revenue", "fcf"}
    assert printed["months"][0]["month"] == "2025-01"
    assert printed["fit"]["retention"]["c"]["std_error"] > 0
    assert printed["valuation"]["per_share"] == pytest.approx((printed["valuation"]["operating_assets"] - 8e5) / 1e5)
    assert result.years["revenue"].sum() == pytest.approx(result.months["revenue"].sum())


def test_the_forecast_starts_from_the_last_reported_count(filings):
    forecast = xlmodel.fit(filings, **company.MARKET).forecast(quarters=8)
    assert list(forecast.index[:2]) == ["2025Q1", "2025Q2"]
    assert list(forecast["end"]) == pytest.approx(
        list(company.FILINGS[-1][3] + (forecast["add"] - forecast["loss"]).cumsum())
    )


@pytest.mark.parametrize("by", ["month", "quarter", "year"])
def test_cohorts_only_shrink_and_sum_to_the_customers(filings, by):
    result = xlmodel.value(filings, **company.MARKET)
    cohorts = result.cohorts(by)
    assert cohorts["2024-12"].sum() == pytest.approx(company.FILINGS[-1][3])
    assert cohorts["2040-12"].sum() == pytest.approx(result.months["end"]["2040-12"])
    assert (cohorts.loc["2020-12", "2020-12":].diff().dropna() < 0).all()


def test_without_accounts_there_is_a_forecast_and_no_value(filings):
    printed = xlmodel.value(filings, **company.MARKET, wacc=0.08).to_dict()
    assert printed["valuation"]["per_share"] is printed["months"][0]["fcf"] is None
    assert printed["months"][0]["revenue"] > 0
    assert printed["warnings"][0].startswith("Waiting for tax_rate, variable_cost")


def test_the_scales_change_nothing_but_units(filings):
    in_units = pd.read_csv(filings)
    in_units[["add", "loss", "end"]] *= 1000
    in_units["revenue"] /= 1000
    accounts = company.ACCOUNTS | {
        key: company.ACCOUNTS[key] / 1000 for key in ("fixed_cost", "non_operating_assets", "net_debt")
    }
    market = company.MARKET | {"market_size": 4e7}
    scaled = xlmodel.value(in_units, **market, **accounts, money_scale=1e6, share_scale=1000)
    assert scaled.per_share == pytest.approx(
        xlmodel.value(filings, **company.MARKET, **company.ACCOUNTS).per_share, rel=1e-4
    )


def test_every_problem_is_listed_with_its_place(tmp_path, capsys):
    rows = [list(row) for row in company.FILINGS]
    rows[5][1], rows[9][0], rows[20][3] = -3, rows[8][0], 9_999
    filings = company.write_csv(tmp_path / "bad.csv", rows)
    assert main(["value", str(filings), *company.options(terminal_growth="12%", wac=0.1), "--json"]) == 2
    out, err = capsys.readouterr()
    assert out == ""
    for expected in (
        "row 6",
        "row 10",
        "--set wac: ",
        "Did you mean wacc?",
        "--set terminal_growth: ",
        "not below the WACC",
    ):
        assert expected in err


def test_too_little_history_and_a_missing_file_are_refused(tmp_path, capsys):
    short = company.write_csv(tmp_path / "short.csv", company.FILINGS[:3])
    assert main(["value", str(short), *company.options()]) == 2
    assert main(["refit", str(tmp_path / "nowhere.xlsx")]) == 2
    assert "no such file" in capsys.readouterr().err


def test_no_command_overwrites_the_users_work_unasked(filings, tmp_path):
    book = tmp_path / "book.xlsx"
    command = ["value", str(filings), *company.options(), "-o", str(book)]
    assert main(["new", str(book)]) == 0
    assert main(command) == main(command) == 0
    assert main(["new", str(book)]) == 2
    office.set_cells(book, {"company": "Mine"})
    worked_on = book.read_bytes()
    assert main(command) == main(["new", str(book)]) == main(["value", str(book), "-o", str(book)]) == 2
    assert main(["value", str(filings), *company.options(), "-o", str(filings), "--force"]) == 2
    assert book.read_bytes() == worked_on
    assert main([*command, "--force"]) == 0
    assert office.named(book, "company") is None


@pytest.mark.parametrize(
    ("arguments", "slow"), [(["--help"], "numpy"), (["new", "book.xlsx", "--example"], "pandas statsmodels xlwings")]
)
def test_slow_libraries_load_only_where_needed(tmp_path, arguments, slow):
    command = [sys.executable, "-X", "importtime", "-m", "xlmodel", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "xlmodel.cli" in loaded
    assert not loaded & set(slow.split())


def test_an_untouched_live_template_is_replaced_like_any_other(tmp_path):
    command = ["new", str(tmp_path / "live.xlsx"), "--tenure"]
    assert main([*command, "--live"]) == 0
    assert main(command) == 0
