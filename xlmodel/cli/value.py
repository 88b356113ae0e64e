"""`xlmodel value`."""

import argparse

from xlmodel.cli import options


def declare(commands: options.Commands) -> None:
    command = options.add_command(commands, "value", "value a company from its filings")
    options.add_company(command)
    options.add_output(command)
    command.set_defaults(run=_value)


def _value(arguments: argparse.Namespace) -> None:
    from xlmodel.api.valuing import value_given

    tables = arguments.input, arguments.drivers, arguments.cohorts
    result = value_given(*tables, arguments.assumptions, options.given(arguments))
    if arguments.output:
        result = result.to_excel(arguments.output, overwrite=arguments.force)
    options.show(result, arguments, arguments.output)
