"""`retry-ladder check`."""

import math
import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from .._redaction import redact_line
from .._review import mistakes
from .loading import POLICY_FORM, load_policy


def check(policy: Annotated[str, typer.Argument(metavar=POLICY_FORM, help="The ladder to check.")]) -> None:
    """Draw a ladder and warn of mistakes in its structure. Exits with 1 if there are any."""
    with redirect_stdout(sys.stderr):  # DAG files print, and Airflow logs there
        ladder = load_policy(policy, "POLICY")
    facts, warnings = ladder._facts(), mistakes(ladder)
    own, delay = ", ".join(rung._label for rung in facts.untimed), facts.longest_delay
    delays = {0: "the task's own", math.inf: "unknown, as your own code sets it; with_backoff would cap it"}
    print(f"{ladder._outline()}\n")
    wait = f"Worst-case wait for a decision: {facts.longest_wait:g} s"
    print(redact_line(wait + (own and f", plus {own}, untimed")))
    print(f"Longest retry delay: {delays.get(delay, f'{delay:.10g} s')}\n")
    print("\n".join(f"Warning: {redact_line(warning)}" for warning in warnings) or "No mistakes found.")
    raise typer.Exit(1 if warnings else 0)
