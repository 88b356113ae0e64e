"""Put a file in place whole or not at all."""

import os
import secrets
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from xlmodel.inputs.problems import refusal


def save(path: str | os.PathLike[str], data: bytes, *, replace: bool) -> None:
    """Raises InputError for a file that is open or read-only, or that exists when `replace` is false."""
    given = Path(path)
    # Renaming over a link would replace the link and leave its file as it was.
    target = Path(os.path.realpath(given))
    draft = target.with_name(f".xlmodel-{secrets.token_hex(4)}.tmp")
    try:
        exists = target.exists()
        if exists:
            _check_replaceable(given, target, replace)
        try:
            with draft.open("xb") as file:
                if exists:
                    _copy_access(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        remedy = "Close it if it is open, and check that the folder exists, has room and may be written to."
        raise refusal(str(given), f"The file could not be saved ({error.strerror}).", remedy) from error


def _check_replaceable(given: Path, target: Path, replace: bool) -> None:
    if not replace or not target.is_file():
        raise refusal(str(given), "This exists already.", "Choose another name, or move or delete it first.")
    for file in (given, target):
        # Excel's lock file, then LibreOffice's. Windows would refuse the rename, but macOS and Linux would not.
        for lock in (file.with_name("~$" + file.name), file.with_name(f".~lock.{file.name}#")):
            if lock.exists():
                remedy = f"Close it and try again. If nobody has it open, delete the lock file {lock.name} beside it."
                raise refusal(str(given), "The workbook is open in a spreadsheet program.", remedy)
    if not os.access(target, os.W_OK) or not target.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        raise refusal(str(given), "The file is read-only.", "Allow writing to it, or work on a copy.")


def _copy_access(original: Path, draft: Path) -> None:
    """Before any data is written, so that a private workbook is never readable by others."""
    shutil.copymode(original, draft)
    if hasattr(os, "chown"):
        status = original.stat()
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(PermissionError):  # Only an administrator may give a file away.
                os.chown(draft, owner, group)
