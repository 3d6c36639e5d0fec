"""`retry-ladder check`."""

import math
import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from .._redaction import redact_line
from .._review import mistakes
from .._runtime import time_allowed
from .._stores.task_memory import LONGEST_STATE_WAIT
from .._stores.task_runs import LONGEST_HISTORY_WAIT
from .loading import POLICY_FORM, load_policy


def check(policy: Annotated[str, typer.Argument(metavar=POLICY_FORM, help="The ladder to check.")]) -> None:
    """Draw a ladder and warn of mistakes in its structure. Exits with 1 if there are any."""
    with redirect_stdout(sys.stderr):  # DAG files print, and Airflow logs there
        ladder = load_policy(policy, "POLICY")
        warnings = mistakes(ladder)  # this imports the classes that rules name
    facts = ladder._facts()
    own, delay = ", ".join(rung._label for rung in facts.untimed), facts.longest_delay
    delays = {0: "the task's own", math.inf: "unknown, as your own code sets it; with_backoff would cap it"}
    print(f"{ladder._outline()}\n")
    allowed = time_allowed(ladder).total_seconds()
    saving = (
        LONGEST_STATE_WAIT * facts.keeps_state + LONGEST_HISTORY_WAIT * facts.keeps_runs
    ).total_seconds()
    wait = f"Worst-case wait for a decision: {min(facts.longest_wait, allowed) + saving:g} s"
    print(redact_line(wait + (own and f", plus {own}, within {allowed:g} s in all")))
    more = ", or what is left of the task's own retry window" * (facts.keeps_window and delay < math.inf)
    more += ", or the task's own" * (facts.keeps_schedule and delay < math.inf)
    print(f"Longest retry delay: {delays.get(delay, f'{delay:.10g} s')}{more}\n")
    print("\n".join(f"Warning: {redact_line(warning)}" for warning in warnings) or "No mistakes found.")
    raise typer.Exit(1 if warnings else 0)
