"""`xlmodel tenure`, and the file of scores."""

import csv
import json

import pytest

from tests.tenure.samples import AS_OF, MODEL_1, dated, durations, form_of
from xlmodel.api.tenure import fit_tenure
from xlmodel.cli import main

NARROW = form_of(MODEL_1) | {"as_of": AS_OF}


def sets(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


@pytest.fixture
def export(tmp_path):
    frame = dated(durations(size=800))
    frame.loc[:4, "customer_id"] = ["=SUM(A1)", "+44 20", "-1", "@home", 'Zoë "Z", Jr']
    frame.loc[800] = frame.loc[7]
    frame.to_csv(tmp_path / "records.csv", index=False)
    return tmp_path / "records.csv"


def test_json_is_alone_on_standard_output_and_is_what_python_gives(export, capsys):
    assert main(["tenure", str(export), *sets(NARROW), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == fit_tenure(export, **NARROW).to_dict()


def test_typed_parameters_need_no_records(capsys):
    assert main(["tenure", *sets(MODEL_1)]) == 0
    assert "10.30" in capsys.readouterr().out
    assert main(["tenure"]) == 2
    assert "There are no records" in capsys.readouterr().err


def test_scores_have_a_row_for_each_record_and_keep_names_as_text(export, tmp_path):
    path = tmp_path / "scores.csv"
    assert main(["tenure", str(export), *sets(NARROW), "--scores", str(path)]) == 0
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["customer_id"] for row in rows[:5]] == ["'=SUM(A1)", "'+44 20", "'-1", "'@home", 'Zoë "Z", Jr']
    assert [int(row["row"]) for row in rows] == list(range(2, 803))
    assert (rows[-1]["status"], rows[-1]["remaining_value"]) == ("same spell as another row", "")
    expected = fit_tenure(export, **NARROW).scores()["remaining_value"][:-1]
    assert [float(row["remaining_value"]) for row in rows[:-1]] == pytest.approx(expected.tolist(), rel=1e-5)


@pytest.mark.filterwarnings("error")
def test_customers_alone_are_scored_around_empty_rows(tmp_path):
    path = tmp_path / "customers.csv"
    frame = dated(durations(size=800)).query("start_date != ''").drop(columns="first_seen")
    path.write_text(frame.to_csv(index=False, lineterminator="\n").replace("\n", "\n\n", 2))
    scores = fit_tenure(path, **NARROW).scores()
    assert scores.index[:3].tolist() == [3, 5, 6] and len(scores) == len(frame)
    assert ((scores["remaining_value"] > 0) == (scores["status"] == "active")).all()


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_scores_never_replace_the_records(export, force, capsys):
    before = export.read_bytes()
    assert main(["tenure", str(export), *sets(NARROW), "--scores", str(export), *force]) == 2
    assert export.read_bytes() == before and "Choose another name" in capsys.readouterr().err
