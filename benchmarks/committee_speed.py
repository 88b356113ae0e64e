"""What the committee's analyses and sheets add to a DISH report, in CPU time on one thread."""

import gc
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from unittest.mock import patch

from benchmarks.committee_figures import dish
from benchmarks.firms import data_folder
from benchmarks.timing import timed
from xlmodel.analysis.committee import Committee, changes
from xlmodel.analysis.report import Report
from xlmodel.inputs.lean import lean
from xlmodel.workbook import committee
from xlmodel.workbook.valuation import layout, summary

REPEATS = 7


def workbook_seconds(report: Report, with_committee: bool) -> float:
    """Drawing, calculating and saving, with every analysis already done. The Summary quotes the committee's sheets."""
    with ExitStack() as stack:
        stack.enter_context(patch.object(summary, "draw"))
        if not with_committee:
            stack.enter_context(patch.multiple(committee, draw=lambda draft: None, blocks=lambda _: {}, CHECKS=()))
        gc.collect()
        return timed(lambda: layout.new_workbook(report).to_bytes())[1].cpu


def main() -> None:
    data = data_folder(__doc__)
    report, earlier = dish(data).report, changes.position_of(dish(data, 1).valuation)
    valuation = report.valuation
    jobs: dict[str, Callable[[], object]] = {
        name: partial(lambda name: getattr(Committee(valuation), name), name)
        for name in ("units", "churn_cuts", "cohorts", "scenarios", "tornado", "two_way", "implied")
    }
    with lean():
        seconds = {name: timed(job, REPEATS)[1].cpu for name, job in jobs.items()}
        pairs = [[workbook_seconds(report, flag) for flag in (False, True)] for _ in range(REPEATS)]
        without, with_sheets = map(min, zip(*pairs, strict=True))
        seconds["the sheets"] = with_sheets - without
        seconds["added to a report"] = sum(seconds.values())
        seconds["a refit adds the bridge"] = timed(lambda: changes.compare(earlier, valuation), REPEATS)[1].cpu
        seconds["the rest of the workbook"] = without
    for name, figure in seconds.items():
        print(f"{name:<28}{figure:7.3f} s")


if __name__ == "__main__":
    main()
