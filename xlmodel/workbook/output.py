"""Writing a new workbook without ever replacing one that somebody has worked on."""

import hashlib
import io
import zipfile
from os import PathLike
from pathlib import Path

from xlmodel.inputs.problems import refusal
from xlmodel.workbook.draft import Draft
from xlmodel.workbook.xlsx import save


def save_new(draft: Draft, path: str | PathLike[str], overwrite: bool = False) -> None:
    """A file already there is replaced only on request, or if it is exactly as an earlier call wrote it."""
    check_output(path, overwrite)
    stream = io.BytesIO(draft.to_bytes())
    with zipfile.ZipFile(stream, "a") as package:
        package.comment = _seal(package)
    save(path, stream.getvalue(), replace=overwrite or _is_untouched(Path(path)))


def check_output(path: str | PathLike[str], overwrite: bool) -> None:
    """Refuse before any work is done."""
    file = Path(path)
    if file.suffix.lower() != ".xlsx":
        raise refusal(str(path), "A new workbook's name must end in .xlsx.", f"Try {file.stem or 'BOOK'}.xlsx.")
    if file.exists() and not overwrite and not _is_untouched(file):
        remedy = "Choose another name, refit it to keep your changes, or replace it with --force (overwrite=True)."
        raise refusal(str(path), "This file exists and may hold your work.", remedy)


def _seal(package: zipfile.ZipFile) -> bytes:
    parts = repr([(part.filename, part.CRC, part.file_size) for part in package.infolist()])
    return b"xlmodel " + hashlib.sha256(parts.encode()).hexdigest().encode()


def _is_untouched(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as package:
            return package.comment == _seal(package)
    except (OSError, zipfile.BadZipFile):
        return False
