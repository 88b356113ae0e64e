"""The docs' examples run, in order, in a copy of examples/, and their links lead somewhere."""

import re
import shlex
import shutil

import pytest

from scripts.generate import ROOT
from xlmodel.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """(language, code) for each Python block, and for each xlmodel command in a shell block."""
    found = []
    for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
        commands = re.findall(r"^xlmodel (.*)", code.replace("\\\n", ""), re.M)
        found += [(language, code)] if language == "python" else [(language, command) for command in commands]
    return found


@pytest.mark.slow
@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples", tmp_path / "examples"))
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        else:
            assert main(shlex.split(code, comments=True)) == 0, code


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
