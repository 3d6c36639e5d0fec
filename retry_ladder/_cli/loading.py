"""The policy, or the file of rules, that an argument names."""

import sys
from pathlib import Path

import typer

from .._loading import NoSuchPolicy, named_policy
from .._redaction import redact_line
from .._support.decoding import decoded
from ..combinators import Layer
from ..layers._variable_rules.parsing import MOST_CHARACTERS, parse_rules

POLICY_FORM = "MODULE:NAME | FILE.py:NAME"
_MOST_BYTES = 4 * (MOST_CHARACTERS + 1)


def load_policy(target: str, argument: str = "--policy") -> Layer:
    if not target.rpartition(":")[0].endswith(".py"):
        sys.path.insert(0, str(Path.cwd()))
    try:
        return named_policy(target)
    except NoSuchPolicy as problem:
        raise typer.BadParameter(redact_line(str(problem)), param_hint=argument) from None


def read_rules(path: Path, argument: str) -> str:
    try:
        with path.open("rb") as file:
            return decoded(file.read(_MOST_BYTES))
    except OSError as error:
        raise typer.BadParameter(f"{path} cannot be read: {error.strerror}", param_hint=argument) from None


def load_rules(path: Path, argument: str) -> str:
    """The text of a file whose rules are all valid."""
    text = read_rules(path, argument)
    if problems := parse_rules(text).problems:
        raise typer.BadParameter(redact_line(f"in {path}, {'. '.join(problems)}"), param_hint=argument)
    return text
