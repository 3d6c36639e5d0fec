"""The redaction and truncation in force, which must hold for text that is added later too."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple, TypeAlias

from .._redaction import RedactionRule, keep_end, keep_start
from .error import Error
from .record import TaskFailure


class Preparation(NamedTuple):
    shown: TaskFailure  # what the layers beneath are given
    uncut: TaskFailure  # the same texts, redacted but not truncated
    rules: tuple[RedactionRule, ...] = ()
    limit: int | None = None

    @classmethod
    def of(cls, failure: TaskFailure, above: Preparation | None) -> Preparation:
        """The failure, with all that is in force applied to it."""
        if above is None:
            return cls(failure, failure)
        if _texts(failure) == _texts(above.shown):  # a user's rule, applied twice, may give other text
            return above._replace(shown=failure)
        again = reduce(cls.redacted, above.rules, cls(failure, failure))
        return again if above.limit is None else again.truncated(above.limit)

    def redacted(self, rule: RedactionRule) -> Preparation:
        shown = _rewritten(self.shown, *[rule.apply] * 3)
        uncut = shown if self.limit is None else _rewritten(self.uncut, *[rule.apply] * 3)
        return Preparation(shown, uncut, (*self.rules, rule), self.limit)

    def truncated(self, limit: int) -> Preparation:
        safe = self if self.rules else self.redacted(RedactionRule())  # half a secret cannot be recognised
        shown = _rewritten(safe.shown, partial(keep_start, limit), partial(keep_end, limit), str)
        return safe._replace(shown=shown, limit=min(limit, self.limit or limit))


def _texts(failure: TaskFailure) -> object:
    return [(error.message, error._output, error._body) for error in failure._errors], failure._traceback


_Rewrite: TypeAlias = Callable[[str], str]


def _rewritten(failure: TaskFailure, message: _Rewrite, traceback: _Rewrite, body: _Rewrite) -> TaskFailure:
    def texts(error: Error) -> dict[str, Any]:
        return {
            "message": (text := message(error.message)),
            "_printed": (text, error._printed[1]),  # the evidence stands, though its words may be gone
            "_output": error._output and message(error._output),
            "_body": error._body and body(error._body),
        }

    causes = tuple(replace(cause, **texts(cause)) for cause in failure.causes)
    return replace(failure, **texts(failure), causes=causes, _traceback=lambda: traceback(failure.traceback))
