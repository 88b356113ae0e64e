"""What a caller gave, gathered into one company's case."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from xlmodel.analysis.report import Case
from xlmodel.inputs.grid import Grid
from xlmodel.inputs.problems import InputError, Problem, refusal
from xlmodel.inputs.settings import Given, from_toml
from xlmodel.inputs.sources import read_bytes, read_grid

if TYPE_CHECKING:
    from pandas import DataFrame

    from xlmodel.workbook.xlsx import FileBook

FilePath: TypeAlias = str | PathLike[str]
Table: TypeAlias = "FilePath | DataFrame | Grid"


def open_book(source: Table) -> "tuple[FileBook, str] | None":
    """The workbook and its kind, if `source` is one of ours."""
    if not isinstance(source, str | PathLike) or Path(source).suffix.lower() not in (".xlsx", ".xlsm"):
        return None
    from xlmodel.workbook.checks import kind_of
    from xlmodel.workbook.xlsx import FileBook

    book = FileBook(read_bytes(Path(source)), Path(source).name)
    kind = kind_of(book)
    return None if kind is None else (book, kind)


def gather(
    filings: Table,
    drivers: "Table | None",
    cohorts: "Table | None",
    assumptions: FilePath | None,
    given: Sequence[Given],
) -> "tuple[Case, FileBook | None]":
    """The case, and the workbook if `filings` is one of ours. What is given beside a workbook overrides it."""
    problems: list[Problem] = []
    tables: dict[str, Grid] = {}
    opened = open_book(filings)
    sources = {} if opened else {"filings": filings}
    sources |= {what: source for what, source in (("drivers", drivers), ("cohorts", cohorts)) if source is not None}
    for what, source in sources.items():
        try:
            tables[what] = read_grid(source, what)
        except InputError as error:
            problems += error.problems
    try:
        given = [*(from_toml(assumptions) if assumptions is not None else ()), *given]
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(problems)
    if not opened:
        return Case(tables["filings"], tables.get("drivers"), tables.get("cohorts"), given), None

    from xlmodel.workbook.valuation.layout import read_case

    book, kind = opened
    if kind != "valuation":
        raise refusal(book.name, f"This is a {kind} workbook.", f"Use xlmodel {kind}, or xlmodel refit.")
    own = read_case(book)
    drivers, cohorts = tables.get("drivers", own.drivers), tables.get("cohorts", own.cohorts)
    return replace(own, drivers=drivers, cohorts=cohorts, given=[*own.given, *given]), book
