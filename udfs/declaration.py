"""The declaration of one worksheet function. Its VBA, its help, the reference page and the self-test all read it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from xlmodel.inputs.grid import Grid, Rows
from xlmodel.inputs.problems import InputError, Problem


class Waiting(InputError):
    """Nothing is wrong, but an input that the result needs is still blank."""


@dataclass(frozen=True)
class Argument:
    """`read` turns the cells into what the function takes. `example` is the argument in the self-test workbook."""

    name: str
    help: str
    read: Callable[[Grid], Any]
    example: str
    optional: bool = False


@dataclass(frozen=True)
class Declared:
    name: str
    help: str
    arguments: tuple[Argument, ...]

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(f'[{a.name}]' if a.optional else a.name for a in self.arguments)})"


@dataclass(frozen=True)
class Function(Declared):
    compute: Callable[..., Rows]

    def __call__(self, *grids: Grid) -> Rows:
        """Raises InputError with the faults of all the arguments."""
        values = []
        problems: list[Problem] = []
        for argument, grid in zip(self.arguments, grids, strict=True):
            try:
                values.append(argument.read(grid))
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(problems)
        return self.compute(*values)


def worksheet_function(*arguments: Argument) -> Callable[[Callable[..., Rows]], Function]:
    return lambda compute: declared(compute, arguments, compute)


def declared(
    definition: Callable[..., Rows], arguments: tuple[Argument, ...], compute: Callable[..., Rows]
) -> Function:
    """`def survival` becomes XM_SURVIVAL, and its docstring is the help."""
    return Function("XM_" + definition.__name__.upper(), help_of(definition), arguments, compute)


def help_of(definition: Callable[..., object]) -> str:
    return " ".join((inspect.getdoc(definition) or "").split())
