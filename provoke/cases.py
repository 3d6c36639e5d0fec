"""A command that is set up to fail, and what it printed."""

import re
import subprocess
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(__file__).with_name("programs")


class Case(NamedTuple):
    label: str  # of the fault that was set up, whatever the tool then says
    fault: str
    exit_code: int
    output: str


def run(label: str, fault: str, command: str, **variables: object) -> Case:
    """As BashOperator does: both streams in one, and no terminal."""
    exports = [f"{name}={value}" for name, value in variables.items()]
    done = subprocess.run(
        ["env", *exports, "bash", "-c", command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=600,
    )
    return Case(label, fault, done.returncode, done.stdout.decode(errors="replace"))


def rows(table: str) -> Iterator[tuple[str, str]]:
    """A label, then the rest of its line. Indented lines carry on."""
    for row in re.split(r"\n(?=\S)", textwrap.dedent(table).strip()):
        label, rest = row.split(maxsplit=1)
        yield label, re.sub(r"\n +", " ", rest)


def commands(table: str) -> Iterator[Case]:
    return (run(label, command, command) for label, command in rows(table))


def prepare(script: str) -> None:
    subprocess.run(["bash", "-ec", textwrap.dedent(script)], check=True, stdout=subprocess.DEVNULL)


def write(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(textwrap.dedent(text).lstrip("\n"))
