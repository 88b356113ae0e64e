"""`xlmodel new` and `xlmodel refit`."""

import argparse

from xlmodel.cli import options


def declare(commands: options.Commands) -> None:
    command = options.add_command(commands, "new", "write a blank template or a worked example")
    command.add_argument("book", metavar="BOOK.xlsx")
    command.add_argument("--example", action="store_true", help="fill it with a simulated company")
    command.add_argument("--tenure", action="store_true", help="for customer records, in place of a valuation")
    command.add_argument("--live", action="store_true", help="refit by itself, through the add-in's functions")
    options.add_force(command)
    command.set_defaults(run=_new)

    command = options.add_command(commands, "refit", "update a workbook in place, keeping your changes")
    command.add_argument("book", metavar="BOOK.xlsx")
    options.add_json(command)
    command.set_defaults(run=_refit)


def _new(arguments: argparse.Namespace) -> None:
    from xlmodel.api.books import new

    new(
        arguments.book,
        tenure=arguments.tenure,
        example=arguments.example,
        live=arguments.live,
        overwrite=arguments.force,
    )
    options.say_written(arguments.book)


def _refit(arguments: argparse.Namespace) -> None:
    from xlmodel.api.books import refit

    options.show(refit(arguments.book), arguments, arguments.book)
