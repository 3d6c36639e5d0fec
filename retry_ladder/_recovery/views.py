"""Causes, a plan and an outcome, as plain lines and as JSON."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from .._history import counted, page_of
from .._redaction import redact_line
from .causes import Trouble
from .choices import Pace, best_probe
from .listing import Case, Listing, Outage
from .members import Member
from .rerunning import Outcome
from .roster import Roster
from .tasks import Dag, Task

VERSION = 1
_MOST_LINKS, _MOST_NAMES = 3, 8
_ENDINGS = {
    "retries": "ran out of retries",
    "default_ladder": "ended by the default ladder",
    "variable_rule": "ended by a rule in the Variable",
    "author": "ended by an author's rule",
    "policy": "ended by a retry policy",
    "exception": "raised an error that is never retried",
    "outside": "ended from outside",
    "rerun": "stopped by rerun",
    "unknown": "with no known ending",
}


def as_json(listing: Listing, url: str) -> dict[str, Any]:
    return {"version": VERSION, "causes": [_cause(outage, listing.dags, url) for outage in listing.outages]}


def _cause(outage: Outage, dags: Mapping[str, Dag], url: str) -> dict[str, Any]:
    tasks = [_task(case, dags, url) for case in outage.failed]
    retrying = [_task(case, dags, url) | {"ended_by": None} for case in outage.retrying]
    return {
        "id": outage.cause.id,
        "error": outage.trouble.error,
        "place": outage.cause.place,
        "since": _time(min(outage.times, default=None)),
        "owners": sorted({task["owner"] for task in (*tasks, *retrying)} - {None}),
        "tasks": tasks,
        "retrying": retrying,
    }


def _task(case: Case, dags: Mapping[str, Dag], url: str) -> dict[str, Any]:
    task, failure = case
    settings = dags[task.dag_id].tasks.get(task.task_id)
    return {
        **task.address.instance._asdict(),
        "try_number": failure.try_number,
        "failed_at": _time(failure.failed_at),
        "error": failure.trouble.error,
        "ended_by": failure.ended_by,
        "retries": settings.retries if settings else None,
        "owner": redact_line(settings.owner) if settings and settings.owner else None,
        "link": page_of(url, task.address.instance, failure.try_number, dict(task.address.region)),
    }


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None


def describe_causes(report: Mapping[str, Any]) -> Iterator[str]:
    causes = report["causes"]
    if not causes:
        yield "No task is failed or retrying."
        return
    failed = sum(len(cause["tasks"]) for cause in causes)
    yield f"{counted(failed, 'failed task')}, {counted(len(causes), 'cause')}."
    for cause in causes:
        tasks, retrying = cause["tasks"], cause["retrying"]
        every = [*tasks, *retrying]
        still = f", {len(retrying):,} still retrying" if retrying else ""
        facts = {
            "Error": cause["error"],
            "At": cause["place"],
            "Since": cause["since"] and f"{datetime.fromisoformat(cause['since']):%Y-%m-%d %H:%M %Z}",
            "DAGs": _commonest(task["dag_id"] for task in every),
            "Owners": _commonest(task["owner"] for task in every if task["owner"]),
            "Ended": ", ".join(
                f"{count:,} {_ENDINGS[ending]}"
                for ending, count in Counter(task["ended_by"] for task in tasks).most_common()
            ),
        }
        yield f"\nCause {cause['id']}: {len(tasks):,} failed{still}"
        yield from (f"  {label:<7} {text}" for label, text in facts.items() if text)
        one_a_dag = {task["dag_id"]: task["link"] for task in reversed(every)}
        yield from (f"  {link}" for link in [*reversed(one_a_dag.values())][:_MOST_LINKS])
    yield "\nTo see what a rerun would do: retry-ladder rerun URL --cause ID"


def _commonest(names: Iterable[str]) -> str:
    counts = Counter(names).most_common()
    more = [f"and {len(counts) - _MOST_NAMES:,} more"] * (len(counts) > _MOST_NAMES)
    return ", ".join([*(f"{redact_line(name)} ({count:,})" for name, count in counts[:_MOST_NAMES]), *more])


def describe_plan(roster: Roster, pace: Pace) -> Iterator[str]:
    blocked = roster.blocked()
    probe = None if roster.having("cleared") else best_probe([*roster.members.values()], roster.dags)
    rest = [member.task for member in roster.having("waiting") if member is not probe]
    yield f"Cause {roster.cause_id}: {_trouble(roster.trouble)}"
    yield from _listed("Already cleared, and under way", [m.task for m in roster.having("cleared")])
    yield from _listed("To probe with, until it succeeds", [probe.task] if probe else [])
    yield from _listed(f"To clear after that, {pace.at_once} at a time", rest)
    yield from _listed("Downstream, to run as they succeed", blocked)
    yield from _listed("Still retrying, to clear if that fails", [m.task for m in roster.having("retrying")])
    yield from _reasons("Cannot be finished", roster.having("failed"))
    yield from _left(roster.having("left"))


def describe_outcome(outcome: Outcome, roster: Roster) -> Iterator[str]:
    def having(*roles: str) -> list[Member]:
        return [member for member in outcome.members if member.role in roles]

    yield from _left(having("left"))
    yield from _reasons("Failed", having("failed"))
    yield from _listed("Still failed", [member.task for member in having("waiting")])
    yield from _listed(
        "Still under way", [member.task for member in having("cleared", "retrying", "watched")]
    )
    states = Counter(outcome.runs.values()) if not outcome.stopped else Counter()
    runs = ", ".join(f"{count:,} {state}" for state, count in sorted(states.items()))
    yield f"\n{counted(len(having('succeeded')), 'task')} succeeded." + f" DAG runs: {runs}." * bool(runs)
    if outcome.stopped:
        yield f"{redact_line(outcome.stopped)} {how_to_go_on(roster)}"


def how_to_go_on(roster: Roster) -> str:
    return "To go on, run the same command" + f" with --since {roster.since}" * bool(roster.since) + "."


def _trouble(trouble: Trouble) -> str:
    return trouble.error + (f" (at {trouble.cause.place})" if trouble.cause.place else "")


def _listed(title: str, tasks: Sequence[Task]) -> Iterator[str]:
    if tasks:
        yield f"\n{title} ({len(tasks):,}):"
        yield from (f"  {redact_line(name)}" for name in sorted(task.name for task in tasks))


def _reasons(title: str, members: Sequence[Member]) -> Iterator[str]:
    if members:
        yield f"\n{title} ({len(members):,}):"
        yield from sorted(f"  {redact_line(member.task.name)}: {member.why}" for member in members)


def _left(members: Sequence[Member]) -> Iterator[str]:
    yield from _reasons("Left alone", members)
    if any(member.task.state == "failed" for member in members):
        yield "  To run one of them all the same, add --include DAG.TASK."
