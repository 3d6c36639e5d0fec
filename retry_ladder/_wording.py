"""The reasons that the prebuilt policies give, read off a trace with one step per rung.

People search and alert on these strings, so they match the AI provider's.
"""

from .combinators import Cause, Decision, Foreign, Layer, Trace
from .layers._categories import two_places
from .layers._rules import DEFAULT_RULE


def rule_reason(step: Trace) -> str | None:
    """The reason of the rule that matched, a DEFAULT one included."""
    return step.why[len(DEFAULT_RULE) :] if step._cause is Cause.DEFAULT_RULE else _stated(step)


def llm_reason(trace: Trace, ruled: str | None) -> str | None:
    return _stated(trace) or ruled or _setup_problem(trace)


def classifier_reason(trace: Trace, ruled: str | None, bar: float | None, escalation: Layer) -> str:
    asked, *later = trace.steps or (trace,)
    if asked.decision:
        return _verdict(asked.decision.unwrap(), bar)
    why = _why_not_applied(asked)
    if trace.decision and not ruled:
        parts = [f"escalated ({why})", _escalated(escalation, later)]
    else:
        rest = [ruled] if ruled else ["task retry settings apply", _setup_problem(trace)]
        parts = [f"classifier answer not applied ({why})", *rest]
    return "; ".join(filter(None, parts))


def _stated(trace: Trace) -> str | None:
    return trace.decision.map(lambda decision: decision.reason).value_or(None)


def _verdict(decision: Decision, bar: float | None) -> str:
    delay = "task default" if decision.delay is None else f"{decision.delay.total_seconds():g}s"
    action = f"retry delay={delay}" if decision.should_retry else "fail"
    return f"{decision.reason} threshold={two_places(bar)} action={action}"


def _why_not_applied(asked: Trace) -> str:
    if asked._cause is not Cause.VETOED:
        return "model_error"
    return "missing_confidence" if asked.steps[0].decision.unwrap().confidence is None else "below_threshold"


def _escalated(escalation: Layer, steps: list[Trace]) -> str | None:
    """What the fallback policy's own `evaluate` would have said."""
    if isinstance(escalation, Foreign):
        return _stated(steps[0])
    whole = steps[0] if len(steps) == 1 else escalation._trace(steps[-1].decision.unwrap(), tuple(steps))
    return escalation._reason(whole)


def _setup_problem(trace: Trace) -> str | None:
    """Why the model, which is the first rung, could not even be asked."""
    while trace.steps:
        trace = trace.steps[0]
    return trace.why if trace._cause is Cause.NOT_CONFIGURED else None
