"""Write the files that are made from the code: templates/, examples/, docs/settings.md and docs/functions.md.

Run from the top of the repository: python -m scripts.generate
"""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path

import numpy as np

import xlmodel
from xlmodel.api.example import example_case
from xlmodel.api.tenure_books import simulate_model_1
from xlmodel.customers.simulate import Firm
from xlmodel.inputs import catalogue, tenure_settings
from xlmodel.inputs.months import month_end, month_label
from xlmodel.inputs.reference import reference
from xlmodel.udfs.reference import reference_page

ROOT = Path(__file__).parents[1]
TEMPLATES = {
    f"templates/{'tenure' if tenure else 'valuation'}{'-example' * example}{'-live' * live}.xlsx": {
        "tenure": tenure,
        "example": example,
        "live": live,
    }
    for tenure, example, live in product((False, True), repeat=3)
}
_RECORDS = 3_000


def texts() -> dict[str, str]:
    """Each generated text file, by its path."""
    case, firm = example_case(), Firm()
    settings = {given.key: given.value for given in case.given}
    smaller = settings | {"company": "Smaller Market Co. (simulated data)", "market_size": 20_000}
    months = range(firm.launch - 1, firm.last + 1)
    homes = [
        [month_label(m), round(firm.market_size * (1 + firm.market_growth) ** ((m - firm.last) / 12))] for m in months
    ]
    filings = _csv(case.filings.rows)
    return {
        "examples/filings.csv": filings,
        "examples/assumptions.toml": _toml(settings),
        "examples/drivers.csv": _csv([["month", "population"], *homes]),
        "examples/records.csv": _csv(_records(firm.last)),
        "examples/portfolio/example/filings.csv": filings,
        "examples/portfolio/example/assumptions.toml": _toml(settings),
        "examples/portfolio/smaller-market/filings.csv": filings,
        "examples/portfolio/smaller-market/assumptions.toml": _toml(smaller),
        "docs/settings.md": _settings_page(),
        "docs/functions.md": reference_page(),
    }


def main() -> None:
    for name, text in texts().items():
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_text(text, encoding="utf-8", newline="\n")
    (ROOT / "templates").mkdir(exist_ok=True)
    for name, kind in TEMPLATES.items():
        xlmodel.new(ROOT / name, overwrite=True, **kind)


def _records(as_of: int) -> list[list[str]]:
    random = np.random.default_rng(2)
    observed = random.integers(20, 28, _RECORDS)
    cells = simulate_model_1(observed, random)
    seen = as_of - observed
    months = zip(seen, seen + cells.wait, seen + cells.wait + cells.active, strict=True)
    rows = [["first_seen", "start_date", "end_date", "channel"]]
    for dates, started, ended in zip(months, cells.started, cells.ended, strict=True):
        days = [
            month_end(month).isoformat() if known else ""
            for month, known in zip(dates, (True, started, ended), strict=True)
        ]
        rows.append([*days, str(random.choice(["web", "store"]))])
    return rows


def _settings_page() -> str:
    return (
        "# Settings\n\n"
        "A setting has one name everywhere: a cell on the workbook's input sheets, `--set NAME=VALUE`, a line of an\n"
        "assumptions file, and a Python keyword. Write a rate as `0.072` or `7.2%`. `xlmodel settings` prints these\n"
        "tables, and `python -m scripts.generate` writes this page.\n\n"
        "A setting by year takes `2026:1.8%,2027:2%`, a TOML table or a Python dict.\n\n"
        f"## Valuation\n\n{reference(catalogue.SECTIONS)}\n## Tenure model\n\n{reference(tenure_settings.SECTIONS)}"
    )


def _csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _toml(settings: dict[str, object]) -> str:
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    return "".join(["# A simulated company with made-up accounts.\n", *lines])


if __name__ == "__main__":
    main()
