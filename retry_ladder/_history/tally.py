"""What one policy would have done, added up as the stories stream by."""

import builtins
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, takewhile
from typing import Any

from ..combinators import TaskFailure, Trace
from ..combinators._decision import verdict
from ..combinators._reason import deciding_rung, summarize
from ..combinators._sharing.likeness import likeness
from ..combinators._text import clip, tidy
from .records import PastFailure, Story

ACTIONS = ("retry", "fail", "default", "not_asked", "unknown")
_COMMONEST = 10
_ENOUGH_TO_FAIL = 3  # futile failures, with no recovery, before a rule to fail is suggested


def action_of(past: PastFailure, trace: Trace | None) -> str:
    if trace is None:
        return "unknown" if past.is_unread else "not_asked"
    return verdict(trace.decision.value_or(None))


@dataclass
class _Undecided:
    exception_type: str
    message: str  # redacted
    first_line: str  # as it was, only to try patterns on
    outcomes: Counter[bool | None] = field(default_factory=Counter)


@dataclass
class Tally:
    policy: str
    actions: Counter[str] = field(default_factory=Counter)
    rungs: Counter[tuple[str, str]] = field(default_factory=Counter)
    saved: Counter[str] = field(default_factory=Counter)
    wrongly_failed: list[dict[str, Any]] = field(default_factory=list)
    failed_with_unknown_outcome: int = 0
    undecided: dict[str, _Undecided] = field(default_factory=dict)

    def add(self, story: Story, traces: Sequence[Trace | None]) -> None:
        has_ended = False
        for past, trace in zip(story.failures, traces, strict=True):
            self.actions[action := action_of(past, trace)] += 1
            if trace is None or past.failure is None:
                continue
            if rung := deciding_rung(trace):
                self.rungs[rung, action] += 1
            else:
                if (key := likeness(past.failure)) not in self.undecided:
                    first_line = past.failure.message.strip().partition("\n")[0]
                    self.undecided[key] = _Undecided(
                        past.failure.exception_type, tidy(past.failure.message), first_line[:500]
                    )
                self.undecided[key].outcomes[past.later_try_succeeded] += 1
            if action == "fail" and not has_ended:  # the task would have ended at its first FAIL
                has_ended = True
                self._ended(story, past, past.failure, trace)

    def _ended(self, story: Story, past: PastFailure, failure: TaskFailure, trace: Trace) -> None:
        if past.later_try_succeeded:
            error = clip(tidy(f"{failure.exception_type}: {failure.message}"), 200)
            details = {"try_number": past.try_number, "error": error, "reason": summarize(trace)}
            self.wrongly_failed.append(story.instance._asdict() | details)
        self.failed_with_unknown_outcome += past.later_try_succeeded is None
        self.saved.update(past.waste._asdict())

    def absorb(self, other: "Tally") -> None:
        self.actions.update(other.actions)
        self.rungs.update(other.rungs)
        self.saved.update(other.saved)
        self.wrongly_failed += other.wrongly_failed
        self.failed_with_unknown_outcome += other.failed_with_unknown_outcome
        for key, alike in other.undecided.items():
            self.undecided.setdefault(key, replace(alike, outcomes=Counter())).outcomes.update(alike.outcomes)

    def summary(self) -> dict[str, Any]:
        recovered = [alike.first_line for alike in self.undecided.values() if alike.outcomes[True]]
        commonest = sorted(self.undecided.values(), key=lambda alike: -alike.outcomes.total())[:_COMMONEST]
        return {
            "policy": self.policy,
            "actions": {action: self.actions[action] for action in ACTIONS},
            "retries_saved": self.saved["retries"],
            "task_seconds_saved": round(self.saved["task_seconds"], 1),
            "waiting_seconds_saved": round(self.saved["waiting_seconds"], 1),
            "wrongly_failed": self.wrongly_failed,
            "failed_with_unknown_outcome": self.failed_with_unknown_outcome,
            "rungs": [
                {"rung": rung, "action": action, "count": n} for (rung, action), n in self.rungs.most_common()
            ],
            "undecided": [
                {
                    "error": clip(tidy(f"{alike.exception_type}: {alike.message}"), 200),
                    "count": alike.outcomes.total(),
                    "recovered": alike.outcomes[True],
                    "never_recovered": alike.outcomes[False],
                    "rule": _rule(alike, recovered),
                }
                for alike in commonest
            ],
        }


def _rule(alike: _Undecided, recovered: list[str]) -> str:
    """A rule that matches these look-alikes by their first words, with a wildcard for each that varies.

    It fails only on several futile failures, and if it matches none of the `recovered` lines.
    """
    name, words = tidy(alike.exception_type), alike.message.split()[:20]
    parts = [_pattern_for(word, before) for before, word in zip(["", *words], words, strict=False)]
    gap = r"\s+" if re.search(r"\s\s|\t", alike.first_line) else " "
    fitting = accumulate(parts, lambda before, part: before + gap + part)
    pattern = ["", *takewhile(lambda longer: re.search(longer, alike.first_line), fitting)][-1]
    if not re.search(r"[^\W\d]{2}", pattern):  # the class is all there is to go by, and too little to fail on
        return f"when(lambda f: f.exception_type == {name!r}, always(Decision.retry()))"
    fails = alike.outcomes[False] >= _ENOUGH_TO_FAIL and not any(
        re.search(pattern, line) for line in recovered
    )
    is_built_in = isinstance(cls := getattr(builtins, name, None), type) and issubclass(cls, BaseException)
    return f"{'fail_on' if fails else 'retry_on'}({f'{name}, ' * is_built_in}matching={pattern!r})"


def _pattern_for(word: str, before: str) -> str:
    is_code = re.fullmatch(r"\W*(?:[45]\d\d|[A-Z]+-\d+)\W*|'\w+'", word) or (
        re.search(r"(?i)code|status|err|state", before) and re.fullmatch(r"\W*\d+\W*", word)
    )
    if is_code:
        return re.escape(word) + r"\b" * word[-1].isalnum()
    return r"\S+" if re.search(r"[\d/@=]|\*\*\*|\w\.\w", word) or len(word) > 40 else re.escape(word)
