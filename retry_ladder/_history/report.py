"""The replay itself, as one JSON-ready object."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ..combinators import Layer
from ..combinators._text import tidy
from .records import Problems, Story
from .replaying import Replayer
from .tally import Tally, action_of

NOTES = (
    "A failed try with no later try has an unknown outcome.",
    "A later success may be a person's fix, after which the task was cleared.",
    "Logs keep only a bare class name and the message, so a live run can decide differently.",
)


def replay(
    stories: Iterable[Story], policies: Mapping[str, Layer], replayer: Replayer, problems: Problems
) -> dict[str, Any]:
    tallies = {name: Tally(tidy(name)) for name in policies}
    failures, outcomes, instances = [], Counter[bool | None](), 0
    for story in stories:
        traces = {name: list(replayer.traces(policy, story)) for name, policy in policies.items()}
        for name, tally in tallies.items():
            tally.add(story, traces[name])
        instances += bool(story.failures)
        for position, past in enumerate(story.failures):
            outcomes[past.later_try_succeeded] += 1
            actions = [action_of(some[position]) for some in traces.values()]
            failures.append(
                story.instance._asdict()
                | {
                    "try_number": past.try_number,
                    "exception_type": past.failure and past.failure.exception_type,
                    "later_try_succeeded": past.later_try_succeeded,
                    "action": actions[0],
                    "actions": actions,
                }
            )
    summary = {
        "failed_tries": len(failures),
        "task_instances": instances,
        "later_try_succeeded": outcomes[True],
        "later_tries_failed": outcomes[False],
        "outcome_unknown": outcomes[None],
        "unreadable": {"count": problems.count, "named": list(map(tidy, problems.named))},
        "model_calls_not_made": 0 if replayer.may_ask else len(replayer.questions),
        "model_calls_that_failed": sum(not isinstance(a, tuple) for a in replayer.questions.values())
        * replayer.may_ask,
        "rung_crashes": replayer.crashes,
        "policies": [tally.summary() for tally in tallies.values()],
        "notes": list(NOTES),
    }
    return {"version": 1, "summary": summary, "failures": failures}
