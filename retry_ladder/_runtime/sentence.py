"""What was decided and why, in one sentence that fits Airflow's log view. The trace has the rest."""

import re
from itertools import chain

from .._redaction import redact_line
from .._support import in_words
from .._task_failure import TaskFailure
from ..combinators import OUTAGES, Cause, Decision, Trace, evidence
from .outcome import Outcome

LONGEST_SENTENCE = 180
_TROUBLE = OUTAGES | {Cause.NOT_CONFIGURED}
_WORKINGS = re.compile(r' \(\d+% sure\)(?:, from the words(?: "[^"]*")+)?')
_PROVEN = re.compile(r"(?:.*?, in: |.*?, from )?(?P<sign>.*); (?P<point>[^;]+, so the same code cannot pass)")
_ADVISING = re.compile(r"(?P<point>[^()]+) \((?P<sign>.*)\)(?P<advice>\. [^().]+)")
_QUOTING = re.compile(
    r"(?P<point>[^()]*?)(?:, from .*?)?, in: (?P<sign>.*?)(?P<limit>; (?:its|the|this) [^;]+)?"
)
_GAP, _SHORTEST_SIGN = " ... ", 30


def sentence(failure: TaskFailure, outcome: Outcome) -> str:
    left = max(failure.max_tries - failure.try_number + 1, 0)
    if outcome.mode == "off":
        return "Retry ladder is switched off, so the task's own retry settings apply."
    stands = outcome.applied if outcome.whole.decision else None
    decision, decider = stands or outcome.decision, outcome.decider
    why = _why(decision, decider) if decision and decider else _why_not(outcome.step)
    lead = f"Retry ladder {_deed(outcome, stands, left)}: "
    return f"{lead}{_fitted(redact_line(why, 900), LONGEST_SENTENCE - len(lead) - 1)}."


def _deed(outcome: Outcome, stands: Decision | None, left: int) -> str:
    retries = f"{left} {'retry' if left == 1 else 'retries'}"
    if stands and stands._bounds:
        return f"runs this task again {_when(stands)}, without using a retry"
    held = outcome.decision
    if not left and not (held and held._bounds and not stands):
        return "changed nothing, as this task has no retry left"
    if stands and stands.should_retry:
        return f"retries this task {_when(stands)} ({retries} left)"
    if stands:
        return f"failed this task and skipped {retries}"
    if held is None:
        moved = f", with its next try {_when(outcome.applied)}" if outcome.applied else ""
        return f"left this task to its own retry settings{moved}"
    excuse = "it is in shadow" if outcome.mode == "shadow" else "this task is a spot check"
    would = f"retry this task {_when(held)}" if held.should_retry else "fail this task"
    return f"would {would}, but {excuse}"


def _when(decision: Decision) -> str:
    return "after its own delay" if decision.delay is None else f"in {in_words(decision.delay)}"


def _why(decision: Decision, decider: Trace) -> str:
    return re.sub("^matched ", "a rule matched ", evidence(decision)) if decision.reason else decider.layer


def _why_not(trace: Trace) -> str:
    """Trouble in a rung is the likeliest thing to need a person."""
    told = [step for step in trace._walk() if step.why and not step.decision]
    troubled = (f"{step.layer} {step.outcome}, {step.why}" for step in told if step._cause in _TROUBLE)
    doubts = (Cause.DEFAULT_RULE, Cause.VETOED, Cause.NO_STORE, Cause.NO_MATCH)
    others = (step.why for cause in doubts for step in told if step._cause is cause)
    return next(chain(troubled, others), "no rule had an answer for this failure")


def _fitted(why: str, room: int) -> str:
    """The point comes first and whole, then any advice, and as much as fits of the sign that showed it."""
    why = _WORKINGS.sub("", why).rstrip(". ")
    shapes = (_PROVEN, _ADVISING, _QUOTING) if len(why) > room else (_PROVEN,)
    parts = next((found.groupdict("") for shape in shapes if (found := shape.fullmatch(why))), None)
    if parts is None:
        return _shortened(why, room)
    point, sign, advice = parts["point"] + parts.get("limit", ""), parts["sign"], parts.get("advice", "")
    room_for_sign = room - len(f"{point} (){advice}")
    if room_for_sign >= min(_SHORTEST_SIGN, len(sign)):
        return f"{point} ({_shortened(sign, room_for_sign)}){advice}"
    return point + advice if len(point + advice) <= room else _shortened(point, room)


def _shortened(text: str, room: int) -> str:
    """What failed is told first and why last, so both ends stay. It is cut between words, if it has any."""
    if len(text) <= room:
        return text
    half = (room - len(_GAP)) // 2
    start = text[: half + 1].rpartition(" ")[0] or text[:half]
    rest = room - len(_GAP) - len(start)
    return start + _GAP + (text[-rest - 1 :].partition(" ")[2] or text[-rest:])
