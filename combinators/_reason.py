"""A trace told in the one line that Airflow stores."""

from dataclasses import replace

from ._decision import action
from ._text import REASON_LIMIT, clip
from ._trace import Trace, headline

_SHORTEST_ACCOUNT = 90


def summarize(trace: Trace) -> str:
    """Which rung decided, then why the earlier ones did not."""
    rungs = _rungs(trace)
    if decision := trace.decision.value_or(None):
        lead, joint = f"{rungs.pop().layer}: {decision.reason or action(decision)}", "after "
    else:
        lead, joint = "no rung decided, so the task's own settings apply", ""
    if not rungs:
        return clip(lead, REASON_LIMIT)
    room = REASON_LIMIT - len(f" ({joint})")
    earlier = _account(rungs, room - min(len(lead), room // 2))
    return f"{clip(lead, room - len(earlier))} ({joint}{earlier})"


def deciding_rung(trace: Trace) -> str | None:
    if not trace.decision:
        return None
    while trace.steps:
        trace = trace.steps[-1]
    return trace.layer


def _rungs(trace: Trace) -> list[Trace]:
    """The leaves in order. A wrapper that overruled one, such as a gate, speaks for it."""
    if not trace.steps:
        return [trace]
    rungs = [rung for step in trace.steps for rung in _rungs(step)]
    return [*rungs[:-1], replace(trace, layer=rungs[-1].layer)] if trace.why else rungs


def _account(rungs: list[Trace], room: int) -> str:
    """Every rung if they fit; otherwise those that met trouble, and a count of the rest."""
    whole = "; ".join(map(headline, rungs))
    if len(whole) <= room:
        return whole
    troubled = [rung for rung in rungs if rung.outcome != "no match"]
    told = troubled[-(room // _SHORTEST_ACCOUNT) :]
    counts = {"no match": len(rungs) - len(troubled), "see the task log": len(troubled) - len(told)}
    tallies = [f"{count} rung{'s' * (count > 1)}: {what}" for what, count in counts.items() if count]
    share = (room - len("; ".join(tallies))) // max(len(told), 1) - len("; ")
    brief = (replace(rung, layer=clip(rung.layer, share // 2)) for rung in told)
    return "; ".join([*tallies, *(clip(headline(rung), share) for rung in brief)])
