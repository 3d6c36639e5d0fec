"""Small builders that several test files share."""

import subprocess
import sys
import traceback
from types import SimpleNamespace

import pytest
from pydantic_ai.messages import ModelResponse, ToolCallPart
from pydantic_ai.models.function import FunctionModel

import retry_ladder
from retry_ladder import (
    TaskFailure,
    classifier,
    confidence_gate,
    confirmed,
    gated_by,
    is_certain,
    keep_window,
    signals,
    unless_late,
    with_backoff,
)

FAILURE = TaskFailure.of(RuntimeError("boom"))
RUNGS = signals() | gated_by(classifier(), confidence_gate(0.7, fail=0.9))
# It goes by the rungs' guesses, with quick retries and a second try for a doubtful error.
GUESSING = keep_window(with_backoff(confirmed(unless_late(RUNGS), unless=is_certain)))


def decided(layer, exception, *args):
    """The layer's decision, or None."""
    return layer(TaskFailure.of(exception, *args)).value_or(None)


def outcome(decision):
    return decision.action.value, decision.retry_delay, decision.reason


def caused(exception, cause):
    exception.__cause__ = cause
    return exception


def while_handling(exception, handled):
    exception.__context__ = handled
    return exception


def raised(exception):
    """The exception, with a traceback."""
    try:
        raise exception
    except BaseException as caught:
        return caught


def context(max_retry_delay=None, **identity):
    instance = {"dag_id": "etl", "task_id": "load", "run_id": "run", "map_index": -1, **identity}
    return {"ti": SimpleNamespace(**instance), "task": SimpleNamespace(max_retry_delay=max_retry_delay)}


def crash(failure):
    raise RuntimeError("this rung is broken")


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError("no text")


def recording_model():
    """An in-process LLM that always says retry, and the list of prompts that it received."""
    prompts = []

    async def answer(messages, info):
        prompts.append(messages[0].parts[-1].content)
        verdict = {"category": "network", "should_retry": True, "reasoning": "scripted"}
        return ModelResponse([ToolCallPart(info.output_tools[0].name, verdict)])

    return FunctionModel(answer), prompts


def python(code, **options):
    """What `code` prints in a fresh interpreter."""
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def error_from(action, *args, **options):
    try:
        action(*args, **options)
    except Exception as error:
        return error
    pytest.fail("nothing was raised")


def category(error):
    """What signals() makes of a live exception, or of its text."""
    failure = TaskFailure.from_text(error) if isinstance(error, str) else TaskFailure.of(error)
    trace = signals().explain(failure)
    assert trace.outcome != "crashed", trace
    return trace.decision.map(lambda decision: decision.category).value_or(None)


def assert_read_in_every_form(error, expected):
    """Live, as a log keeps it, and as an operator flattens it."""
    forms = {
        "live": error,
        "wrapped": caused(RuntimeError("load failed"), error),
        "logged": f"{type(error).__name__}: {error}",
        "traceback": "".join(traceback.format_exception(error)),
        "flattened": RuntimeError(f"Job failed: {error}"),
    }
    assert {name: category(form) for name, form in forms.items()} == dict.fromkeys(forms, expected), repr(
        error
    )


def public_names():
    """What `from retry_ladder import *` gives."""
    return {name: getattr(retry_ladder, name) for name in retry_ladder.__all__}
