"""`xlmodel batch`."""

import argparse
import sys
from pathlib import Path

from xlmodel.cli import options
from xlmodel.inputs.problems import refusal


def declare(commands: options.Commands) -> None:
    summary = "value a folder of companies, and compare them"
    layouts = (
        "Give each company a subfolder with filings.csv, assumptions.toml and any drivers.csv; or name its files "
        "NAME.csv, NAME.toml and NAME_drivers.csv; or use xlmodel workbooks. The exit status is 2 if any got no report."
    )
    command = options.add_command(commands, "batch", summary, epilog=layouts)
    command.add_argument("folder", metavar="FOLDER", type=Path)
    command.add_argument(
        "-o", "--output", metavar="FOLDER", type=Path, required=True, help="where to write the reports"
    )
    options.add_settings(command)
    command.add_argument("-j", "--jobs", type=int, metavar="N", help="processes; by default one for each core")
    options.add_force(command)
    options.add_json(command)
    command.set_defaults(run=_batch)


def _batch(arguments: argparse.Namespace) -> None:
    from xlmodel.api.batching import batch_given

    given = options.given(arguments)
    portfolio = batch_given(arguments.folder, arguments.output, given, arguments.jobs, True, arguments.force)
    options.show(portfolio, arguments, str(portfolio.comparison))
    for name, problems in portfolio.problems.items():
        print(f"{name} has no report:", *problems, sep="\n  ", file=sys.stderr)
    if portfolio.problems:
        message = f"No report was written for {len(portfolio.problems)} of the {len(portfolio.holdings)} companies."
        raise refusal(str(arguments.folder), message, "Mend what is listed above, and run the batch again.")
