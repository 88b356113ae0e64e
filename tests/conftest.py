"""Things that a fresh clone may lack. A test that needs one skips without it, except in CI, where it fails."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("XLMODEL_NO_SKIPS") else pytest.skip)(f"{what} is not here")
    return found


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real filings, which are not ours to publish."""
    folder = Path(os.environ.get("XLMODEL_DATA", Path(__file__).parents[2] / "shared" / "data"))
    return need(folder.is_dir() and folder, "The folder of real filings")


@pytest.fixture(scope="session")
def soffice(tmp_path_factory):
    """The start of a command line for a headless LibreOffice with a profile of its own."""
    program = need(shutil.which("soffice"), "LibreOffice")
    return [program, f"-env:UserInstallation={tmp_path_factory.mktemp('office').as_uri()}", "--headless"]


@pytest.fixture(scope="session")
def validate_ooxml():
    """A function that fails the test unless a file passes Microsoft's schema validator."""
    program = need(shutil.which("ooxml-validator"), "The OOXML validator")

    def validate(path):
        run = subprocess.run([program, str(path)], capture_output=True, text=True, check=False)
        assert run.returncode == 0, (run.stdout + run.stderr)[:3000]

    return validate
