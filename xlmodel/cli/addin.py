"""`xlmodel addin` and `xlmodel doctor`."""

import argparse
import sys
from pathlib import Path

from xlmodel.cli import options
from xlmodel.inputs.problems import refusal

_FOUND_FAULTS = 1


def declare(commands: options.Commands) -> None:
    actions = options.add_command(commands, "addin", "build, install or remove the Excel add-in").add_subparsers(
        required=True, metavar="ACTION"
    )
    actions.add_parser("install", help="build it for this Python, where Excel loads it").set_defaults(run=_install)
    actions.add_parser("remove", help="undo install").set_defaults(run=_remove)
    for name, summary, file, run in (
        ("build", "write the add-in to a file", "FILE.xlam", _build),
        ("self-test", "write a workbook that tests every worksheet function", "BOOK.xlsx", _self_test),
    ):
        action = options.add_command(actions, name, summary)
        action.add_argument("-o", "--output", metavar=file, required=True, type=Path)
        options.add_force(action)
        action.set_defaults(run=run)

    command = options.add_command(commands, "doctor", "find what keeps the add-in from working")
    command.add_argument(
        "book", metavar="BOOK.xlsx", nargs="?", type=Path, help="check a workbook too, before sharing it"
    )
    command.set_defaults(run=_doctor)


def _install(_: argparse.Namespace) -> None:
    from xlmodel.udfs.addin.install import install

    print(f"Installed {install()}\nRestart Excel, and look for the xlmodel tab.", file=sys.stderr)


def _remove(_: argparse.Namespace) -> None:
    from xlmodel.udfs.addin.install import remove

    print("Removed the add-in." if remove() else "The add-in was not installed.", file=sys.stderr)


def _build(arguments: argparse.Namespace) -> None:
    from xlmodel.udfs.addin.build import build

    _write(arguments, ".xlam", build())


def _self_test(arguments: argparse.Namespace) -> None:
    from xlmodel.udfs.self_test import self_test_workbook

    _write(arguments, ".xlsx", self_test_workbook())


def _write(arguments: argparse.Namespace, suffix: str, data: bytes) -> None:
    from xlmodel.workbook.xlsx import save

    path = arguments.output
    if path.suffix.lower() != suffix:
        raise refusal(str(path), f"Excel needs this file's name to end in {suffix}.", f"Try {path.stem}{suffix}.")
    save(path, data, replace=arguments.force)
    options.say_written(path)


def _doctor(arguments: argparse.Namespace) -> int:
    from xlmodel.udfs.addin.doctor import examine
    from xlmodel.udfs.addin.install import has_excel

    findings = list(examine(arguments.book))
    for finding in findings:
        print(f"ok    {finding.subject}" if finding.ok else f"NOT   {finding.subject}\n      {finding.remedy}")
    if has_excel():
        print("To test it within Excel, press Self-test on the xlmodel tab.")
    else:
        print("Excel does not run on this system, so there is no add-in to check. All other commands work without it.")
    return 0 if all(finding.ok for finding in findings) else _FOUND_FAULTS
