"""Fill a workbook's Backtest sheet, or its table of bootstraps, from its own inputs.

The workbook is refitted too, so that the tables are of the fit that it shows.
"""

from xlmodel.analysis.evidence.backtest import Backtest, run_backtest
from xlmodel.analysis.evidence.bootstrap import Bootstrap, run_bootstrap
from xlmodel.analysis.evidence.sharing import Progress
from xlmodel.workbook.book import Book
from xlmodel.workbook.evidence import backtest, bootstrap
from xlmodel.workbook.valuation.refit import report_of, write_report


def fill_backtest(book: Book, progress: Progress = iter) -> Backtest:
    report = report_of(book)
    result = run_backtest(report.valuation.fit.history, report.valuation.settings, progress=progress)
    write_report(book, report, backtest.blocks(result))
    return result


def fill_bootstrap(book: Book, progress: Progress = iter) -> Bootstrap:
    report = report_of(book)
    result = run_bootstrap(report.valuation, progress)
    write_report(book, report, bootstrap.blocks(result))
    return result
