"""Processes that exit, under Bash, SSH, WinRM, a virtualenv and `subprocess`."""

import signal
import subprocess
import sys

import pytest
from support import error_from
from wrapped_jobs import BASH_FAILED, assert_decides, failure

from retry_ladder import TaskFailure

WRAPPERS = [
    BASH_FAILED,
    "SSH operator error: exit status = {}",
    "Remote job failed with exit code: {}",
    "Failed to submit remote job. Exit code: {}. Error: ",
    "Error running cmd: load.exe --on-timeout retry --invalid-rows 401, return code: {}, error: ",
    "Process returned non-zero exit status {}.\n",
    "Command '['load', '--on', 'connection refused']' returned non-zero exit status {}.",
]
CONNECT_TO_A_CLOSED_PORT = """
import socket
held = socket.socket()
held.bind(("127.0.0.1", 0))
socket.create_connection(held.getsockname())
"""
SCRIPTS = {
    "import orders_sdk": ("fail", "No module named 'orders_sdk'"),
    "def load(:": ("fail", "SyntaxError"),
    CONNECT_TO_A_CLOSED_PORT: ("retry", "Connection refused"),
    "print('Connecting with timeout=30'); raise SystemExit(1)": (None, ""),
}


def run(code, **options):
    return error_from(subprocess.run, [sys.executable, "-c", code], check=True, **options)


@pytest.fixture(scope="module", params=SCRIPTS, ids=range(len(SCRIPTS)))
def script(request):
    """Its exception, which holds its output, and the right answer."""
    return run(request.param, stdout=subprocess.PIPE, stderr=subprocess.STDOUT), SCRIPTS[request.param]


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_the_output_decides(wrapper, script):
    error, answer = script
    assert_decides(failure(wrapper.format(1), error.output.decode()), *answer)


@pytest.mark.parametrize("wrapper", [lead for lead in WRAPPERS if lead.endswith((": ", "\n"))])
def test_output_in_the_message_decides(wrapper, script):
    error, answer = script
    assert_decides(failure(wrapper.format(1) + error.output.decode()), *answer)


def test_output_that_the_exception_holds_decides(script):
    error, answer = script
    assert_decides(failure(error), *answer)


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize(
    ("code", "action"), [(1, None), (2, None), (127, "fail"), (137, None), (143, "retry")]
)
def test_without_output_only_the_exit_code_counts(wrapper, code, action):
    for failed in (
        failure(wrapper.format(code)),
        TaskFailure.from_text(f"AirflowException: {wrapper.format(code)}"),
    ):
        assert failed.exit_code == code
        assert_decides(failed, action)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGRTMIN + 1] if sys.platform == "linux" else [9])
def test_a_killed_process_is_not_failed_on_what_it_printed(number):
    error = run(f"import os; os.kill(os.getpid(), {int(number)})")
    failed = failure(f"{error}", "NameError: name 'rows' is not defined")
    assert failed.exit_code == -number
    assert_decides(failed, None)


def test_a_dropped_ssh_session_is_not_failed_on_what_it_printed():
    assert_decides(
        failure("SSH operator error: exit status = -1", "bash: line 1: jq: command not found"), None
    )


def test_a_command_that_ran_out_of_time_is_not_judged_by_its_words():
    error = run("import time; time.sleep(60)  # permission denied: syntax error", timeout=0.01)
    assert_decides(failure(error), None)
