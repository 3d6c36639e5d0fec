"""The examples in the README and docs run, and print what they show."""

import ast
import doctest
import logging
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import retry_ladder
from retry_ladder import TaskFailure, default_ladder, testing
from retry_ladder._cli import app
from retry_ladder._runtime.announcement import announce

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
CORPUS = ROOT / "retry_ladder/_training/corpus/README.md"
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


@pytest.mark.parametrize("page", [*PAGES, CORPUS], ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        text = (page.parent / (target or page.name)).read_text("utf-8")
        headings = (re.sub(r"[^\w -]", "", heading) for heading in re.findall(r"(?m)^#+ (.*)", text))
        assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)], target


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\]\((docs/[^)#]+)", PAGES[0].read_text())
    assert {ROOT / target for target in linked} == set(PAGES[2:])


def test_every_public_name_is_used_in_an_example():
    """An import alone is no use of it."""
    blocks = [block for page in PAGES for block in BLOCK.findall(page.read_text())]
    sources = [code for kind, code in blocks if kind == "python"]
    sources += [doctest.script_from_examples(code) for kind, code in blocks if kind == "pycon"]
    used = {node.id for code in sources for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    assert {*retry_ladder.__all__, *testing.__all__} - used == set()


def test_the_readme_quotes_what_is_logged_for_real_dbt_output(caplog):
    printed = (ROOT / "tests/adapters/captured/dbt/test.txt").read_text()
    raised = "AirflowException: Bash command failed. The command returned a non-zero exit code 1."
    failure = TaskFailure.from_text(printed + raised)
    with caplog.at_level(logging.INFO, "retry_ladder"):
        announce(failure, default_ladder().explain(failure))
    assert " ".join(re.findall(r"(?m)^> (.*)", PAGES[0].read_text())) == caplog.messages[-1]
