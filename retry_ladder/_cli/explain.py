"""`retry-ladder explain`."""

import io
import json
import os
import re
import sys
from contextlib import redirect_stdout
from typing import Annotated, Any

from rich.console import Console
from rich.text import Text
from typer import Argument, BadParameter, Option

from .._default import default_ladder
from .._history import GivenLog, read_given, unknown_in_words
from .._reading.adapters import job_behind
from .._redaction import redact_line
from .._support import seconds
from .._task_failure import TaskFailure
from ..combinators import Decision, Layer, Trace, action, bounds_of, verdict
from .loading import POLICY_FORM, load_policy
from .outlook import Outlook, outlook

_TEXT_HELP = (
    "An error line, a traceback, or a file such as a task's log. With - it is read from standard input."
)
_POLICY_HELP = "The policy to ask, if not default_ladder()."
_CAVEAT = "A live run may decide differently."
_NOTHING = dict.fromkeys(
    ("exception_type", "delay_seconds", "category", "confidence", "if_repeated", "trace")
) | {
    "unknown_facts": list[str](),
    "action": "default",
    "reason": "no failure found: this log holds no exception that a policy would be asked about",
}


def explain(
    text: Annotated[str | None, Argument(help=_TEXT_HELP)] = None,
    policy: Annotated[str | None, Option(metavar=POLICY_FORM, help=_POLICY_HELP)] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show what a policy decides about an error, and how."""
    failure, facts = _input(text)
    if not failure.traceback:
        print(json.dumps(_NOTHING, indent=2) if as_json else f"{_NOTHING['reason']}.")
        return
    with redirect_stdout(sys.stderr):  # DAG files print, and Airflow logs there
        ladder = default_ladder() if policy is None else load_policy(policy)
        seen = outlook(ladder, failure, facts)
    if seen.unknown:
        names = unknown_in_words(seen.unknown)
        print(f"Warning: the policy reads {names}, which this text does not tell. {_CAVEAT}", file=sys.stderr)
    if as_json:
        print(json.dumps(_report(ladder, failure, seen), indent=2))
    else:
        _show(failure, seen)


def _input(text: str | None) -> GivenLog:
    try:
        given = _given(text)
    except OSError as error:
        raise BadParameter(f"{text or '-'} cannot be read: {error.strerror}", param_hint="TEXT") from None
    except ValueError as error:
        raise BadParameter(f"this reply of the REST API cannot be read: {error}", param_hint="TEXT") from None
    if given is None:
        raise BadParameter("there is no error to explain; pass its text, or pipe it in", param_hint="TEXT")
    return given


def _given(text: str | None) -> GivenLog | None:
    if text == "-" or (text is None and not sys.stdin.isatty()):
        return _read(sys.stdin.buffer)
    if text and (os.path.exists(text) or re.fullmatch(r"\S+\.(?:log|txt|jsonl?)", text)):
        return _read(open(text, "rb"))
    return read_given(io.StringIO(text))


def _read(source: Any) -> GivenLog | None:
    """As a stream, since a log may not fit in memory."""
    with io.BufferedReader(source) as stream:
        encoding = json.detect_encoding(stream.peek())
        return read_given(io.TextIOWrapper(stream, encoding, errors="replace", newline="\n"))


def _show(failure: TaskFailure, seen: Outlook) -> None:
    decision = seen.first.decision.value_or(None)
    if decision is None:
        headline = Text("DEFAULT: no rung decided, so the task's own settings apply", "bold yellow")
    else:
        word, _, rest = action(decision).partition(" ")
        style = "bold green" if decision.should_retry else "bold red"
        headline = Text(f"{word.upper()} {rest}".strip(), style)
    causes = dict.fromkeys(cause.exception_type for cause in failure.causes)
    behind = redact_line(f", with {', '.join(causes)} behind it") if causes else ""
    console = Console(soft_wrap=True)
    console.print(Text.assemble(("Read as   ", "dim"), redact_line(failure.exception_type), behind))
    if failure._class is None and job_behind(failure, failure._all_adapters) is None:
        caveat = "          That class is not loaded, so it is matched by name, without its bases."
        console.print(Text(caveat, "dim"))
    console.print(Text.assemble(("Decision  ", "dim"), headline))
    for sentence in filter(None, [seen.now, seen.if_repeated]):
        console.print(Text(f"          {sentence}"))
    console.print(Text(f"\n{seen.first}"))


def _report(ladder: Layer, failure: TaskFailure, seen: Outlook) -> dict[str, Any]:
    trace = seen.first
    decision: Decision | None = trace.decision.value_or(None)
    return {
        "exception_type": redact_line(failure.exception_type),
        "action": verdict(decision),
        "delay_seconds": decision and seconds(decision.delay),
        **({} if decision is None else bounds_of(decision)),
        "reason": ladder._reason(trace),
        "category": decision and decision.category,
        "confidence": decision and decision.confidence,
        "if_repeated": seen.if_repeated and {"action": verdict(seen.later), "try_number": seen.later_try},
        "trace": _step(trace),
        "unknown_facts": sorted(seen.unknown),
    }


def _step(trace: Trace) -> dict[str, Any]:
    steps = [_step(step) for step in trace.steps]
    return {"layer": trace.layer, "outcome": trace.outcome, "why": trace.why, "steps": steps}
