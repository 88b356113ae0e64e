"""A table gives the same figures from any file or DataFrame, and a file past a limit is refused."""

import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest

from tests.inputs.firm import ADD, END, LABELS, TRUTH, assert_true_figures, problems, read, table
from xlmodel.inputs import limits
from xlmodel.inputs.problems import InputError
from xlmodel.inputs.sources import read_grid


def filings(source):
    return read(read_grid(source, "filings")).filings


def saved(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("delimiter", "thousands", "newline"),
    [(",", "", "\n"), (";", ".", "\r\n"), (";", "\u00a0", "\n"), ("\t", ",", "\r"), ("|", ",", "\n")],
)
def test_text_files(tmp_path, encoding, delimiter, thousands, newline):
    header, *rows = table()
    lines = [delimiter.join([row[0], *(f"{cell:,}".replace(",", thousands) for cell in row[1:])]) for row in rows]
    text = newline.join(["Société Exemple, abonnés – en milliers, €", "", delimiter.join(header), *lines])
    (tmp_path / "filings.csv").write_bytes(text.encode(encoding))
    assert_true_figures(filings(tmp_path / "filings.csv"))


def test_semicolons_with_decimal_commas(tmp_path):
    (tmp_path / "f.csv").write_text("sep=;\nperiod;end;churn_pct\n2021Q1;2.080,86;0,31\n2021Q2;2.330;0,7")
    found = filings(tmp_path / "f.csv")
    assert (found.end.tolist(), found.disclosed["churn_pct"].tolist()) == ([2080.86, 2330], [0.31, 0.7])


def test_thousands_commas_without_quotes(tmp_path):
    (tmp_path / "f.csv").write_text("period,end,revenue\n2021Q1,987,950\n2021Q2,1,034,970")
    with pytest.raises(InputError, match="row 3, column 4: This row has more figures"):
        filings(tmp_path / "f.csv")


FRAME = pd.DataFrame(TRUTH, index=pd.PeriodIndex(LABELS, freq="Q"))
FRAMES = {
    "periods": FRAME,
    "first days": FRAME.to_timestamp(),
    "last instants": FRAME.to_timestamp(how="end").tz_localize("UTC"),
    "fiscal periods": FRAME.set_axis(FRAME.index.asfreq("Q-JUN")),
    "a column": FRAME.reset_index(names="period").sample(frac=1, random_state=0),
    "an unnamed column": FRAME.reset_index().astype({"add": "Int64", "loss": "float32", "end": str}),
    "year and quarter": FRAME.set_axis(
        pd.MultiIndex.from_arrays([FRAME.index.year, FRAME.index.quarter], names=["year", "quarter"])
    ),
    "turned": FRAME.T,
}


@pytest.mark.parametrize("form", FRAMES)
def test_data_frames(form):
    assert_true_figures(filings(FRAMES[form]))


def test_a_sheet_among_others(tmp_path):
    others = {"Cover": [["Example Corp"]], "Balance sheet": [["item", 2022, 2023], ["Cash", 5, 6]]}
    assert_true_figures(filings(saved(tmp_path / "a.xlsx", **others, KPIs=table())))
    assert_true_figures(filings(saved(tmp_path / "b.xlsx", Old=table("end"), Filings=table())))
    with pytest.raises(InputError, match="any of the sheets US and UK"):
        filings(saved(tmp_path / "c.xlsx", US=table(), UK=table()))


def test_a_cell_formatted_as_a_percentage_is_read_as_shown(tmp_path):
    book = openpyxl.load_workbook(saved(tmp_path / "a.xlsx", Data=table("end", churn_pct=[0.0046, *[0.46] * 11])))
    book.active["C2"].number_format, book.active["C3"].number_format = "0.00%", '0.00"%"'
    book.save(tmp_path / "a.xlsx")
    assert filings(tmp_path / "a.xlsx").disclosed["churn_pct"].tolist() == [0.46] * 12


def test_formulas_are_read_from_their_saved_results(tmp_path, soffice):
    path = saved(tmp_path / "a.xlsx", Data=[*table(add=[f"={figure}+0" for figure in ADD]), [None, '=""']])
    subprocess.run(
        [*soffice, "--convert-to", "xlsx", "--outdir", tmp_path / "out", path], check=True, capture_output=True
    )
    assert_true_figures(filings(tmp_path / "out" / "a.xlsx"))


def test_a_formula_with_no_saved_result_is_not_a_blank(tmp_path):
    path = saved(tmp_path / "a.xlsx", Data=table(end=[*END[:11].tolist(), "=D12+B13-C13"]))
    (problem,) = problems(read_grid(path, "filings"))
    assert problem.startswith("Data!D13: This cell holds a formula that was saved without its result")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("absent.csv", None, "no such file"),
        ("a.xlsx", b"period,end", "not an .xlsx"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "save it as .xlsx"),
        ("a.csv", b"period,end\n", "holds no filings"),
        ("a.csv", bytes(range(256)), "neither text"),
        ("a.csv", b'period,end\n"2021Q1' + b",1\n" * 70_000, "quotation mark"),
        ("a.csv", b"2021Q1,1\n" * (limits.TABLE_ROWS + 2), "limited to 5,000 rows"),
        ("a.csv", b"1," * (limits.COLUMNS + 1), "2,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_are_refused(tmp_path, name, content, expected):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=expected):
        read_grid(tmp_path / name, "filings")


def test_oversize_files_are_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 100 MB"):
        read_grid(tmp_path / "a.csv", "records")
    with zipfile.ZipFile(saved(tmp_path / "a.xlsx", Data=table()), "a") as package:
        package.writestr("xl/padding.xml", "")
        package.getinfo("xl/padding.xml").file_size = limits.UNPACKED_BYTES
    with pytest.raises(InputError, match="Unpacked"):
        read_grid(tmp_path / "a.xlsx", "filings")


def test_files_are_read_without_pandas(tmp_path):
    (tmp_path / "a.csv").write_text("period,end\n2021Q1,5")
    script = (
        "import sys, xlmodel.inputs.history, xlmodel.inputs.sources as sources\n"
        "for path in sys.argv[1:]: sources.read_grid(path, 'filings')\n"
        "sys.exit('pandas' in sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", script, tmp_path / "a.csv", saved(tmp_path / "a.xlsx", Data=table())], check=True
    )
