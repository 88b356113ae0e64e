"""`xlmodel settings`."""

import argparse

from xlmodel.cli import options


def declare(commands: options.Commands) -> None:
    command = options.add_command(commands, "settings", "list the settings, with their units and defaults")
    command.add_argument("--tenure", action="store_true", help="those of the tenure model")
    command.set_defaults(run=_list)


def _list(arguments: argparse.Namespace) -> None:
    from xlmodel.inputs import catalogue, tenure_settings
    from xlmodel.inputs.reference import reference

    print(reference(tenure_settings.SECTIONS if arguments.tenure else catalogue.SECTIONS))
