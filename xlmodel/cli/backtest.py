"""`xlmodel backtest` and `xlmodel bootstrap`."""

import argparse
import sys
from typing import TYPE_CHECKING

from xlmodel.cli import options

if TYPE_CHECKING:
    from xlmodel.api.backtesting import BacktestResult
    from xlmodel.api.bootstrapping import BootstrapResult
    from xlmodel.api.studies import Study

_IN_PLACE = "If INPUT is an xlmodel workbook, name it after -o as well to fill it in place, keeping your changes."


def declare(commands: options.Commands) -> None:
    for name, summary, run in (
        ("backtest", "test each forecasting method on the company's own past", _backtest),
        ("bootstrap", "show which estimates the value is least sure of", _bootstrap),
    ):
        command = options.add_command(commands, name, summary, epilog=_IN_PLACE)
        options.add_company(command)
        if name == "backtest":
            command.add_argument("--from", dest="start", metavar="PERIOD", help="the first period to forecast from")
        options.add_output(command)
        command.set_defaults(run=run)


def _backtest(arguments: argparse.Namespace) -> None:
    from xlmodel.api.backtesting import backtest_study

    _deliver(backtest_study(_study(arguments), arguments.start, progress=True), arguments)


def _bootstrap(arguments: argparse.Namespace) -> None:
    from xlmodel.api.bootstrapping import bootstrap_study

    _deliver(bootstrap_study(_study(arguments), progress=True), arguments)


def _study(arguments: argparse.Namespace) -> "Study":
    from xlmodel.api.studies import study_of

    tables = arguments.input, arguments.drivers, arguments.cohorts
    study = study_of(*tables, arguments.assumptions, options.given(arguments))
    if arguments.output:
        study.check_output(arguments.output, arguments.force)
    return study


def _deliver(result: "BacktestResult | BootstrapResult", arguments: argparse.Namespace) -> None:
    if arguments.output:
        result.to_excel(arguments.output, overwrite=arguments.force)
    options.show(result, arguments, arguments.output)
    if result.study.home and not arguments.output:
        print(f"The workbook is unchanged. To put this in it, add: -o {arguments.input}", file=sys.stderr)
