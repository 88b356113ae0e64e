"""`xlmodel tenure`."""

import argparse
from pathlib import Path

from xlmodel.cli import options
from xlmodel.inputs.problems import refusal


def declare(commands: options.Commands) -> None:
    command = options.add_command(
        commands, "tenure", "find tenure and lifetime value from a company's own customer records"
    )
    command.add_argument(
        "input",
        metavar="INPUT",
        nargs="?",
        help="records: a CSV, a plain sheet or an xlmodel workbook; not needed for typed-in parameters",
    )
    options.add_assumptions(command)
    command.add_argument("--scores", metavar="FILE.csv", help="write a score for each record")
    options.add_output(command)
    command.set_defaults(run=_tenure)


def _tenure(arguments: argparse.Namespace) -> None:
    from xlmodel.api.tenure import tenure_from
    from xlmodel.inputs.settings import from_toml

    if arguments.scores and arguments.input and Path(arguments.scores).resolve() == Path(arguments.input).resolve():
        raise refusal(arguments.scores, "The scores would replace the records.", "Choose another name.")
    if arguments.output:
        from xlmodel.workbook.output import check_output

        check_output("tenure", arguments.output, arguments.force)
    given = [*(from_toml(arguments.assumptions) if arguments.assumptions else ()), *options.given(arguments)]
    result = tenure_from(arguments.input, given)
    if arguments.scores:
        result.scores_to_csv(arguments.scores, overwrite=arguments.force)
        options.say_written(arguments.scores)
    if arguments.output:
        result.to_excel(arguments.output, overwrite=arguments.force)
    options.show(result, arguments, arguments.output)
