"""`failure.root_causes`."""

from dataclasses import replace

from support import caused, while_handling

from retry_ladder import TaskFailure, redactor

BASH = TaskFailure.from_text(
    "AirflowException: Bash command failed. The command returned a non-zero exit code 1."
)


def causes(failure):
    return [(cause.exception_type, cause.message, cause.was_handled) for cause in failure.root_causes]


def test_they_are_the_innermost_errors_with_handled_ones_last():
    group = ExceptionGroup("both", [caused(RuntimeError("load"), OSError("down")), KeyError("id")])
    failure = TaskFailure.of(while_handling(group, ValueError("earlier")))
    assert causes(failure) == [
        ("KeyError", "'id'", False),
        ("OSError", "down", False),
        ("ValueError", "earlier", True),
    ]


def test_a_jobs_error_stands_in_place_of_its_operators():
    printed = "Traceback (most recent call last):\n  File \"job.py\", line 1, in <module>\nKeyError: 'id'"
    assert causes(replace(BASH, output=printed)) == [("KeyError", "'id'", False)]


def test_with_no_cause_in_sight_it_is_the_operators_own():
    assert causes(BASH) == [(BASH.exception_type, BASH.message, False)]


def test_beneath_a_redactor_they_are_masked():
    seen, failure = [], replace(BASH, output="OSError: refused, password=hunter2-secret")
    (redactor() >> seen.append)(failure)
    assert "hunter2" in str(causes(failure))
    assert "hunter2" not in str(causes(seen[0]))
    assert seen[0].root_causes[0].exception_type == "OSError"
