"""Builders that the tests of limits share."""

from datetime import timedelta

from retry_ladder import TaskFailure
from retry_ladder._stand_ins import TaskState, task_context
from retry_ladder.testing import simulate

REFUSED = ConnectionRefusedError(111, "Connection refused")
THROTTLED = "HTTPError: 429 Client Error: Too Many Requests"
OPAQUE = "AirflowException: Bash command failed. The command returned a non-zero exit code 1."
KILLED = "AirflowException: Bash command failed. The command returned a non-zero exit code 137."


def actions(ladder, failures, retries=9, **settings):
    return " ".join(one.action for one in simulate(ladder, failures, retries, **settings).tries)


def delays(ladder, failures, retries=3, **settings):
    return [delay.total_seconds() for delay in simulate(ladder, failures, retries, **settings).delays]


def asking_to_wait(seconds):
    return TaskFailure(
        exception_type="HTTPError", message="429", http_status=429, retry_after=timedelta(seconds=seconds)
    )


class Task:
    """A task instance that Airflow runs and clears, with a state store that outlives its tries."""

    def __init__(self, retries=3, state=None, map_index=-1, **settings):
        self.state, self.retries, self.settings = state or TaskState(), retries, settings
        self.number, self.max_tries, self.map_index = 0, retries, map_index

    def starts(self):
        self.number += 1
        self.context = {**task_context(self.number, self.max_tries, self.map_index, **self.settings)}
        self.context["task"].retries, self.context["task_state_store"] = self.retries, self.state
        return self.context

    def fails(self, ladder, error):
        return ladder.evaluate(error, self.number + 1, self.max_tries, self.starts())

    def is_cleared(self):
        self.max_tries = self.number + self.retries
