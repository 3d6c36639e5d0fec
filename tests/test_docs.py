"""The examples in the README and docs run, and print what they show."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from retry_ladder._cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda page: page.name
)
def test_examples(page, tmp_path):
    names = {"__name__": "example"}
    for kind, code in BLOCK.findall(page.read_text()):
        if kind == "python":
            (source := tmp_path / "example.py").write_text(code)  # Airflow reads a task's source
            exec(compile(code, source, "exec"), names)
        elif kind == "pycon":
            session = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
            assert doctest.DocTestRunner(verbose=False).run(session, clear_globs=False).failed == 0
            names = session.globs
        else:
            command, shown = code.split("\n", 1)
            assert CliRunner().invoke(app, shlex.split(command)[2:]).stdout == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text("utf-8"))
        assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)]
