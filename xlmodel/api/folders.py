"""Which companies a folder holds, and each one's files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from xlmodel.inputs.problems import InputError, Problem, listing, refusal

COMPARISON = "comparison.xlsx"
# The last three cannot be read. They count, so that they are refused with a remedy and not passed over.
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_ROLES = ("filings", "drivers", "cohorts", "assumptions")
_NAME_AND_ROLE = re.compile(rf"(?:(.*?)[-_. ]+)?({'|'.join(_ROLES)})", re.IGNORECASE)


@dataclass(frozen=True)
class Company:
    """`name` is unique in its folder whatever the case of its letters. `files` is by role."""

    name: str
    files: dict[str, Path]
    problems: tuple[Problem, ...] = ()


def companies_in(folder: Path, output: Path) -> tuple[list[Company], Path | None]:
    """The companies by name, and any assumptions.toml that stands beside them and so applies to all."""
    groups = _grouped(folder)
    unnamed, shared = groups.pop("", {}), None
    if "filings" not in unnamed and len(unnamed.get("assumptions", ())) == 1:
        (shared,) = unnamed.pop("assumptions")
    found = [one for name, files in groups.items() for one in _companies(name, files)]
    if unnamed:
        found.append(_company(folder.resolve().name, unnamed))
    for inner in _entries(folder):
        if inner.is_dir():
            found += _subfolder(inner, output)
    if not found:
        remedy = "Give each a subfolder with filings.csv and assumptions.toml, or name them NAME.csv and NAME.toml."
        raise refusal(str(folder), "There are no companies in this folder.", remedy)
    return _named_apart(found), shared


def _entries(folder: Path) -> list[Path]:
    """Hidden files, and Excel's lock files, are left out."""
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    except OSError as error:
        remedy = "Name a folder of companies that you can open."
        raise refusal(str(folder), f"This cannot be read as a folder: {error.strerror}.", remedy) from None


def _grouped(folder: Path) -> dict[str, dict[str, list[Path]]]:
    """Files by name and role, from NAME.csv, NAME.toml or NAME_drivers.csv. That of drivers.csv has no name."""
    groups: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    spelled: dict[str, str] = {}
    for path in _entries(folder):
        suffix = path.suffix.lower()
        if suffix in (*_TABLES, ".toml") and path.name.lower() != COMPARISON and not path.is_dir():
            match = _NAME_AND_ROLE.fullmatch(path.stem)
            name, role = (match[1] or "", match[2].lower()) if match else (path.stem, "filings")
            name = spelled.setdefault(name.casefold(), name)
            groups[name]["assumptions" if suffix == ".toml" else role].append(path)
    return groups


def _companies(name: str, files: dict[str, list[Path]]) -> list[Company]:
    """NAME.csv and NAME.xlsx are valued apart, each under its whole name."""
    tables = files.get("filings", [])
    if len(tables) < 2:
        return [_company(name, files)]
    return [_company(table.name, files | {"filings": [table]}) for table in tables]


def _subfolder(folder: Path, output: Path) -> Iterator[Company]:
    """One company. A file named filings is its filings, and failing that the only table that has no other role."""
    try:
        groups = _grouped(folder)
    except InputError as error:
        yield Company(folder.name, {}, error.problems)
        return
    files: dict[str, list[Path]] = {}
    for role in _ROLES:
        paths = [path for group in groups.values() for path in group.get(role, ())]
        if paths := [path for path in paths if path.stem.lower().endswith(role)] or paths:
            files[role] = paths
    is_output = (folder / COMPARISON).exists() or folder.resolve() == output.resolve()
    all_reports = all(path.suffix == ".xlsx" and path.stem != "filings" for paths in files.values() for path in paths)
    if files and not (is_output and all_reports):
        yield _company(folder.name, files)


def _company(name: str, files: dict[str, list[Path]]) -> Company:
    problems = [
        Problem(
            name,
            f"Any of {listing(path.name for path in paths)} could be the {role}.",
            f"Name just one of them {role}.",
        )
        for role, paths in files.items()
        if len(paths) > 1
    ]
    if "filings" not in files:
        others = listing(path.name for paths in files.values() for path in paths)
        problems.append(
            Problem(name, f"There are no filings to go with {others}.", "Add them, or check the files' names.")
        )
    return Company(name, {role: paths[0] for role, paths in files.items()}, tuple(problems))


def _named_apart(companies: list[Company]) -> list[Company]:
    """Each name is that of a report, on a disk that may not tell capitals apart."""
    taken, named = {Path(COMPARISON).stem}, []
    for company in sorted(companies, key=lambda one: one.name.casefold()):
        # A file's name need not be valid text, and a cell's must be.
        base = company.name.encode(errors="replace").decode()
        name = next(
            one for one in (f"{base} ({n})" if n > 1 else base for n in count(1)) if one.casefold() not in taken
        )
        taken.add(name.casefold())
        named.append(replace(company, name=name))
    return named
