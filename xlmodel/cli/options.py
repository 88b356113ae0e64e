"""The options that several commands take, and how a result is printed."""

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

if TYPE_CHECKING:
    from xlmodel.inputs.settings import Given

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


class Printable(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def add_command(commands: Commands, name: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
    return commands.add_parser(name, help=summary, description=summary, epilog=epilog)


def add_company(command: argparse.ArgumentParser) -> None:
    command.add_argument("input", metavar="INPUT", help="filings: a CSV, a plain sheet or an xlmodel workbook")
    command.add_argument("--drivers", metavar="FILE", help="population and other drivers, by month")
    command.add_argument("--cohorts", metavar="FILE", help="the company's own cohort table or subscriber records")
    add_assumptions(command)


def add_assumptions(command: argparse.ArgumentParser) -> None:
    command.add_argument("--assumptions", metavar="FILE.toml", help="settings, one to a line")
    add_settings(command)


def add_settings(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--set", metavar="KEY=VALUE", action="append", default=[], help="one setting; xlmodel settings lists them"
    )


def add_output(command: argparse.ArgumentParser) -> None:
    command.add_argument("-o", "--output", metavar="BOOK.xlsx", help="write a workbook")
    add_force(command)
    add_json(command)


def add_force(command: argparse.ArgumentParser) -> None:
    command.add_argument("--force", action="store_true", help="replace the file even if it holds your work")


def add_json(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print the full result as JSON")


def given(arguments: argparse.Namespace) -> "list[Given]":
    from xlmodel.inputs.settings import from_pairs

    return from_pairs(arguments.set)


def show(result: Printable, arguments: argparse.Namespace, written: str | None = None) -> None:
    """The result goes to standard output, and word of a file to standard error."""
    print(json.dumps(result.to_dict(), allow_nan=False) if arguments.json else result)
    if written:
        say_written(written)


def say_written(path: object) -> None:
    print(f"Wrote {path}", file=sys.stderr)
