"""A trace in one line, which is the reason that Airflow is given."""

from dataclasses import replace

from .._redaction import REASON_LIMIT, clip
from .._support import in_words
from ._decision import action
from ._trace import ANSWERS, Cause, Kind, Trace

_SHORTEST_ACCOUNT = 90


def summarize(trace: Trace) -> str:
    """Which rung decided, then why the earlier ones did not."""
    rungs = [rung for rung in _rungs(trace) if not rung.decision]
    if decision := trace.decision.value_or(None):
        lead, joint = f"{trace._decider().layer}: {decision.reason or action(decision)}", "after "
    elif trace._own_delay:
        lead, joint = f"no rung decided, so the task is retried in {in_words(trace._own_delay)}", ""
    else:
        lead, joint = "no rung decided, so the task's own settings apply", ""
    if not rungs:
        return clip(lead, REASON_LIMIT)
    room = REASON_LIMIT - len(f" ({joint})")
    earlier = _account(rungs, room - min(len(lead), room // 2))
    return f"{clip(lead, room - len(earlier))} ({joint}{earlier})"


def _rungs(trace: Trace) -> list[Trace]:
    """The steps to name in a reason, in order. A combinator that overruled a rung is named in its place."""
    rungs = [rung for step in trace.steps for rung in _rungs(step)]
    if rungs and (trace.decision or not trace.why):
        return rungs
    overrules = trace._kind in (Kind.COMBINATOR, Kind.TASK_STATE) and trace._cause in (
        *ANSWERS,
        Cause.TIMED_OUT,
    )
    return [*rungs[:-1], replace(trace, layer=rungs[-1].layer)] if rungs and overrules else [*rungs, trace]


def _headline(trace: Trace) -> str:
    return str(replace(trace, steps=()))


def _account(rungs: list[Trace], room: int) -> str:
    """Every rung if they fit; otherwise those that met trouble, and a count of the rest."""
    whole = "; ".join(map(_headline, rungs))
    if len(whole) <= room:
        return whole
    troubled = [
        rung
        for rung in rungs
        if rung._cause not in (Cause.NO_MATCH, Cause.DEFAULT_RULE, Cause.IDLE_IN_SHADOW)
    ]
    told = troubled[-(room // _SHORTEST_ACCOUNT) :]
    counts = {"no match": len(rungs) - len(troubled), "see the task log": len(troubled) - len(told)}
    tallies = [f"{count} rung{'s' * (count > 1)}: {what}" for what, count in counts.items() if count]
    share = (room - len("; ".join(tallies))) // max(len(told), 1) - len("; ")
    brief = (replace(rung, layer=clip(rung.layer, share // 2)) for rung in told)
    return "; ".join([*tallies, *(clip(_headline(rung), share) for rung in brief)])
