"""Writing a new workbook without ever replacing one that somebody has worked on."""

import hashlib
import io
import zipfile
from os import PathLike
from pathlib import Path
from typing import Literal

from xlmodel.inputs.problems import refusal
from xlmodel.workbook.draft import Draft
from xlmodel.workbook.xlsx import save

Kind = Literal["template", "valuation", "tenure", "comparison"]


def save_new(draft: Draft, kind: Kind, path: str | PathLike[str], overwrite: bool = False) -> None:
    save_sealed(draft.to_bytes(), kind, path, overwrite)


def save_sealed(data: bytes, kind: Kind, path: str | PathLike[str], overwrite: bool) -> None:
    """Without `overwrite`, a file is replaced only if it is exactly as written here, as a template or as this kind."""
    stream = io.BytesIO(data)
    with zipfile.ZipFile(stream, "a") as package:
        package.comment = _seal(package, kind)
    check_output(kind, path, overwrite)
    save(path, stream.getvalue(), replace=True)


def check_output(kind: Kind, path: str | PathLike[str], overwrite: bool) -> None:
    """Refuse a path that `save_new` would."""
    file = Path(path)
    if file.suffix.lower() != ".xlsx":
        raise refusal(str(path), "A new workbook's name must end in .xlsx.", f"Try {file.stem or 'BOOK'}.xlsx.")
    if file.exists() and not overwrite and not _is_untouched(file, kind):
        remedy = "Choose another name, refit it to keep your changes, or replace it with --force (overwrite=True)."
        raise refusal(str(path), "This file exists and may hold your work.", remedy)


def _seal(package: zipfile.ZipFile, kind: Kind) -> bytes:
    parts = repr([(part.filename, part.CRC, part.file_size) for part in package.infolist()])
    return f"xlmodel {kind} {hashlib.sha256(parts.encode()).hexdigest()}".encode()


def _is_untouched(file: Path, kind: Kind) -> bool:
    try:
        with zipfile.ZipFile(file) as package:
            return package.comment in (_seal(package, kind), _seal(package, "template"))
    except (OSError, zipfile.BadZipFile):
        return False
