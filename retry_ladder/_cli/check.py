"""`retry-ladder check`."""

import math
import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from .._review.mistakes import mistakes
from .._review.waits import longest_delay, longest_wait, untimed
from ..combinators._text import tidy
from .loading import load_policy


def check(
    policy: Annotated[str, typer.Argument(metavar="MODULE:NAME | FILE.py:NAME", help="The ladder to check.")],
) -> None:
    """Draw a ladder and warn of mistakes in its structure. Exits with 1 if there are any."""
    with redirect_stdout(sys.stderr):  # DAG files print, and Airflow logs there
        ladder = load_policy(policy, "POLICY")
    own = ", ".join(rung._label for rung in untimed(ladder))
    delay, warnings = longest_delay(ladder), mistakes(ladder)
    delays = {0: "the task's own", math.inf: "unknown, as your own code sets it; with_backoff would cap it"}
    print(f"{ladder._outline()}\n")
    print(
        tidy(
            f"Worst-case wait for a decision: {longest_wait(ladder):g} s" + (own and f", plus {own}, untimed")
        )
    )
    print(f"Longest retry delay: {delays.get(delay, f'{delay:.10g} s')}\n")
    print("\n".join(f"Warning: {tidy(warning)}" for warning in warnings) or "No mistakes found.")
    raise typer.Exit(1 if warnings else 0)
