"""Labelled errors, in the format that corpus/README.md describes."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .._failure import UNCLEAR
from .._task_failure import TaskFailure
from ..layers import DEFAULT_CATEGORIES

LABELS = (*DEFAULT_CATEGORIES, UNCLEAR)
KINDS = ("certain", "doubtful", "late")


class Example(NamedTuple):
    library: str
    label: str
    failure: TaskFailure
    kind: str = ""  # of a lasting error, where it is labelled: one of KINDS


def corpus() -> list[Example]:
    paths = sorted(Path(__file__).with_name("corpus").glob("*.tsv"))
    return [example for path in paths for example in read(path)]


def read(path: Path) -> Iterator[Example]:
    for number, line in enumerate(path.read_text("utf-8").rstrip("\n").split("\n"), 1):
        fields = line.split("\t")
        label, _, kind = "".join(fields[1:2]).partition(":")
        if len(fields) != 3 or label not in LABELS or kind not in ("", *KINDS):
            where = f"{path.name}:{number}"
            raise ValueError(f"{where}: expected a library, a label and an error, with tabs between")
        library, _, error = fields
        dotted, _, message = error.replace("\\n", "\n").partition(":")
        name, message = dotted.rpartition(".")[2], message.strip()  # logs keep only the bare name
        yield Example(library, label, TaskFailure(exception_type=name, message=message), kind)


def read_outputs(path: Path) -> Iterator[Example]:
    """What one tool printed, each as the failure of a Bash task."""
    for case in map(json.loads, path.read_text("utf-8").splitlines()):
        message = f"Bash command failed. The command returned a non-zero exit code {case['exit_code']}."
        failure = TaskFailure(exception_type="AirflowException", message=message, output=case["output"])
        yield Example(path.stem, case["label"], failure)
