"""A save that does not finish leaves the original."""

import errno
import os
import subprocess
import sys

import pytest

from xlmodel.inputs.problems import InputError
from xlmodel.workbook.xlsx import save


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "modèle 1.xlsx"
    save(path, b"old", replace=False)
    return path


def test_an_existing_file_is_replaced_only_on_request(book):
    with pytest.raises(InputError, match="exists already"):
        save(book, b"new", replace=False)
    assert book.read_bytes() == b"old"
    save(book, b"new", replace=True)
    assert book.read_bytes() == b"new"
    assert list(book.parent.iterdir()) == [book]


@pytest.mark.parametrize("lock", ["~${}", ".~lock.{}#"])
def test_an_open_workbook_is_refused(book, lock):
    book.with_name(lock.format(book.name)).touch()
    with pytest.raises(InputError, match="open in a spreadsheet program"):
        save(book, b"new", replace=True)
    assert book.read_bytes() == b"old"


def test_a_read_only_file_is_refused(book):
    book.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        save(book, b"new", replace=True)


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="could not be saved"):
        save(tmp_path / "absent" / "book.xlsx", b"new", replace=False)


def test_a_full_disk_leaves_the_original_and_nothing_else(book, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        save(book, b"new", replace=True)
    assert book.read_bytes() == b"old"
    assert list(book.parent.iterdir()) == [book]


def test_a_killed_save_leaves_the_original(book):
    script = (
        "import os, sys; from xlmodel.workbook.xlsx import save; os.fsync = lambda _: os._exit(9);"
        "save(sys.argv[1], b'new', replace=True)"
    )
    assert subprocess.run([sys.executable, "-c", script, book], check=False).returncode == 9
    assert book.read_bytes() == b"old"


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions and links")
def test_permissions_and_links_are_kept(book):
    book.chmod(0o640)
    link = book.with_name("link.xlsx")
    link.symlink_to(book)
    save(link, b"new", replace=True)
    assert link.is_symlink()
    assert (book.read_bytes(), book.stat().st_mode & 0o777) == (b"new", 0o640)
