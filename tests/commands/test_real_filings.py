"""Real companies, each valued by one command."""

import json

import pytest

from tests import office
from xlmodel.cli import main

# Illustrative: these two publish no comparable set of assumptions.
ACCOUNTS = {
    "wacc": 0.09,
    "tax_rate": 0.2,
    "capex": 0.02,
    "depreciation": 0.02,
    "non_operating_assets": 0,
    "net_debt": 0,
}
SETTINGS = {
    "netflix": ACCOUNTS
    | {
        "launch": "2007-01",
        "churn": 0.03,
        "market_size": 900_000,
        "variable_cost": 0.55,
        "fixed_cost": 4e6,
        "sac": 25,
        "shares": 430_000,
    },
    "peloton": ACCOUNTS
    | {
        "launch": "2014-01",
        "market_size": 45_000,
        "variable_cost": 0.32,
        "fixed_cost": 5e5,
        "sac": 600,
        "shares": 400_000,
    },
}


@pytest.mark.parametrize("firm", ["dish", "siriusxm", "netflix", "peloton"])
def test_the_workbook_shows_a_sane_value(shared_data, tmp_path, capsys, firm):
    folder, book = shared_data / firm, tmp_path / "book.xlsx"
    given = [f"--set={key}={value}" for key, value in SETTINGS.get(firm, {}).items()]
    files = [] if given else [f"--drivers={folder / 'drivers.csv'}", f"--assumptions={folder / 'assumptions.toml'}"]
    assert main(["value", str(folder / "filings.csv"), *given, *files, "-o", str(book), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert office.named(book, "master_check") == "OK"
    assert office.named(book, "value_per_share") == pytest.approx(printed["valuation"]["per_share"], rel=1e-9)
    months = printed["months"]
    assert 0.01 < months[-1]["end"] / months[0]["end"] < 4
    assert 0.5 < printed["valuation"]["operating_assets"] / sum(month["revenue"] for month in months[:12]) < 12
