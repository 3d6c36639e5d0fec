"""`retry-ladder check`."""

import math
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from .._redaction import redact_line
from .._review import mistakes, mistakes_in_rules
from .._runtime import time_allowed
from .._stores.task_memory import LONGEST_STATE_WAIT
from .._stores.task_runs import LONGEST_HISTORY_WAIT
from .._support import utc_now
from ..layers._variable_rules.parsing import parse_rules
from .loading import POLICY_FORM, load_policy, read_rules

_HELP = "A ladder, or a file of rules for the Variable retry_ladder_rules."


def check(policy: Annotated[str, typer.Argument(metavar=f"{POLICY_FORM} | RULES.json", help=_HELP)]) -> None:
    """Warn of mistakes in a ladder's structure, or in a file of rules. Exits with 1 if there are any."""
    is_file = policy.lower().endswith(".json") or (os.path.isfile(policy) and not policy.endswith(".py"))
    warnings = _check_rules(Path(policy)) if is_file else _check_ladder(policy)
    print("\n".join(f"Warning: {redact_line(warning)}" for warning in warnings) or "No mistakes found.")
    raise typer.Exit(1 if warnings else 0)


def _check_rules(path: Path) -> list[str]:
    rules = parse_rules(read_rules(path, "POLICY")).at(utc_now())
    print(f"Rules that apply: {len(rules.numbered)}\n")
    with redirect_stdout(sys.stderr):
        return mistakes_in_rules(rules)


def _check_ladder(policy: str) -> list[str]:
    with redirect_stdout(sys.stderr):  # DAG files print, and Airflow logs there
        ladder = load_policy(policy, "POLICY")
        warnings = mistakes(ladder)  # this imports the classes that rules name
    facts = ladder._facts()
    own, delay = ", ".join(rung._label for rung in facts.untimed), facts.longest_delay
    delays = {0: "the task's own", math.inf: "unknown, as your own code sets it; with_backoff would cap it"}
    print(f"{ladder._outline()}\n")
    allowed = time_allowed(ladder).total_seconds()
    keeps_runs = any(part._facts().keeps_runs for part in ladder._walk())  # beneath a switch too
    saving = (LONGEST_STATE_WAIT * facts.keeps_state + LONGEST_HISTORY_WAIT * keeps_runs).total_seconds()
    wait = f"Worst-case wait for a decision: {min(facts.longest_wait, allowed) + saving:g} s"
    print(redact_line(wait + (own and f", plus {own}, within {allowed:g} s in all")))
    more = ", or what is left of the task's own retry window" * (facts.keeps_window and delay < math.inf)
    more += ", or the task's own" * (facts.keeps_schedule and delay < math.inf)
    print(f"Longest retry delay: {delays.get(delay, f'{delay:.10g} s')}{more}\n")
    return warnings
