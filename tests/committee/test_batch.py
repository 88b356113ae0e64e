"""Finding the companies in a folder, and valuing them."""

import json

import openpyxl
import pytest

import xlmodel
from tests import company, office
from xlmodel.analysis.committee.portfolio import FAILED, Holding, holding_of
from xlmodel.api import batching
from xlmodel.api.folders import companies_in
from xlmodel.cli import main
from xlmodel.inputs.problems import InputError
from xlmodel.workbook.committee.comparison import comparison_workbook
from xlmodel.workbook.output import save_new


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def write_toml(path, settings):
    path.write_text("".join(f"{key} = {value!r}\n" for key, value in settings.items()), encoding="utf-8")


def found(folder):
    companies, _ = companies_in(folder, folder / "out")
    return {one.name: bool(one.problems) or {role: path.name for role, path in one.files.items()} for one in companies}


def test_the_layouts_that_people_use(tmp_path):
    touch(tmp_path, "a/filings.csv", "a/Drivers.CSV", "a/assumptions.toml", "a/ratios.csv", "a/old.toml", "a/notes.txt")
    touch(
        tmp_path,
        "b.csv",
        "B.toml",
        "b_drivers.csv",
        "c.xlsx",
        "d/model.xlsx",
        "e inc.-filings.tsv",
        "e inc. cohorts.csv",
    )
    assert found(tmp_path) == {
        "a": {"filings": "filings.csv", "drivers": "Drivers.CSV", "assumptions": "assumptions.toml"},
        "B": {"filings": "b.csv", "drivers": "b_drivers.csv", "assumptions": "B.toml"},
        "c": {"filings": "c.xlsx"},
        "d": {"filings": "model.xlsx"},
        "e inc": {"filings": "e inc.-filings.tsv", "cohorts": "e inc. cohorts.csv"},
    }


def test_what_is_no_company_is_passed_over(tmp_path):
    touch(
        tmp_path,
        "a.csv",
        "~$a.xlsx",
        ".git/x.csv",
        "README.md",
        "notes/call.pdf",
        "comparison.xlsx",
        "assumptions.toml",
    )
    touch(tmp_path, "out/a.xlsx", "last week/a.xlsx", "last week/comparison.xlsx")
    assert list(found(tmp_path)) == ["a"]


def test_files_that_cannot_be_placed_are_problems(tmp_path):
    touch(tmp_path, "acme.csv", "acmee.toml", "two/one.csv", "two/other.csv")
    assert found(tmp_path) == {"acme": {"filings": "acme.csv"}, "acmee": True, "two": True}


def test_no_two_reports_share_a_name(tmp_path):
    touch(tmp_path, "a.csv", "A/filings.csv", "comparison.csv", "b.csv", "b.xlsx")
    assert list(found(tmp_path)) == ["a", "A (2)", "b.csv", "b.xlsx", "comparison (2)"]


@pytest.mark.parametrize(
    ("folder", "output", "options", "message"),
    [
        ("missing", "out", {}, "cannot be read as a folder"),
        ("empty", "out", {}, "no companies"),
        ("in", "in", {}, "holds inputs"),
        ("in", "in/a", {}, "holds inputs"),
        ("in", "mine", {}, "may hold your work"),
        ("in", "empty/notes.txt", {}, "cannot be made"),
        ("in", "out", {"wac": 0.1}, "Did you mean wacc"),
        ("in", "out", {"jobs": 0}, "1 or more"),
    ],
)
def test_what_would_spoil_the_whole_batch_is_refused_first(tmp_path, folder, output, options, message):
    touch(tmp_path, "in/a/filings.csv", "empty/notes.txt", "mine/comparison.xlsx")
    with pytest.raises(InputError, match=message):
        xlmodel.batch(tmp_path / folder, tmp_path / output, **options)
    assert not (tmp_path / "out").exists()


def test_one_bad_file_does_not_stop_the_rest(tmp_path, capsys):
    out = tmp_path / "out"
    out.mkdir()
    write_toml(tmp_path / "assumptions.toml", company.MARKET | company.ACCOUNTS | {"wacc": 0.2, "sac": 1})
    write_toml(tmp_path / "=1+1.toml", {"wacc": 0.09, "company": "@Home", "price": 20})
    for name in ("=1+1", "edited"):
        company.write_csv(tmp_path / f"{name}.csv", company.FILINGS[:-1])
    company.write_csv(tmp_path / "bad.csv", [["period", "end"], ["soon", "many"]])
    (out / "edited.xlsx").write_text("my work")

    assert main(["batch", str(tmp_path), "-o", str(out), "--set", "sac=200", "--jobs", "2", "--json"]) == 2
    printed = capsys.readouterr()
    good, bad, edited = json.loads(printed.out)["companies"]
    assert good["per_share"] == pytest.approx(company.report().valuation.values["value_per_share"][0])
    assert (good["status"], bad["status"], edited["status"]) == ("Valued", "Failed", "Report not written")
    assert "3/3" in printed.err and "bad.csv" in printed.err and "2 of the 3" in printed.err
    assert sorted(path.name for path in out.iterdir()) == ["=1+1.xlsx", "comparison.xlsx", "edited.xlsx"]
    assert (out / "edited.xlsx").read_text() == "my work"

    sheet = openpyxl.load_workbook(out / "comparison.xlsx")["Comparison"]
    assert [(cell.value, cell.data_type) for cell in sheet[6][:2]] == [("=1+1", "s"), ("@Home", "s")]
    assert sheet["E6"].value == pytest.approx(good["per_share"])


def test_a_fault_of_ours_costs_only_that_company(tmp_path, monkeypatch):
    company.write_csv(tmp_path / "a.csv")
    monkeypatch.setattr(batching, "appraise", lambda case: 1 / 0)
    portfolio = xlmodel.batch(tmp_path, tmp_path / "out", progress=False)
    assert "ZeroDivisionError" in portfolio.problems["a"][0] and portfolio.table.status["a"] == "Failed"


def test_the_comparison_is_valid_and_its_check_counts_failures(tmp_path, validate_ooxml):
    holdings = [holding_of("-a", company.report(price=20).committee), Holding("b", FAILED, problems=("+ \x07",))]
    save_new(comparison_workbook(holdings), "comparison", tmp_path / "comparison.xlsx")
    assert office.named(tmp_path / "comparison.xlsx", "master_check") == "Some companies have no report"
    validate_ooxml(tmp_path / "comparison.xlsx")
