"""The redaction and truncation in force, which must hold for text that is added later too."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple, TypeAlias

from .._failure import Error, Evidence
from .._redaction import RedactionRule, keep_end, keep_start
from .._task_failure import TaskFailure, text_of


class Preparation(NamedTuple):
    shown: TaskFailure  # what the layers beneath are given
    uncut: TaskFailure  # the same texts, redacted but not truncated
    rules: tuple[RedactionRule, ...] = ()
    limit: int | None = None
    words: frozenset[str] = frozenset()  # that the author says are harmless

    @classmethod
    def of(cls, failure: TaskFailure, above: Preparation | None) -> Preparation:
        """The failure, with all that is in force applied to it."""
        if above is None:
            return cls(failure, failure)
        if _texts(failure) != _texts(above.shown):  # else a user's rule, applied twice, might garble it
            is_another = failure._traceback is not above.shown._traceback  # no opt-out was meant for it
            rules = (RedactionRule(),) * is_another + above.rules
            afresh = cls(failure, failure, words=above.words)
            return reduce(cls.redacted, rules, afresh).truncated(above.limit)
        names = ("message", "causes", "output", "_output", "_traceback")
        texts = {name: getattr(above.uncut, name) for name in names}
        uncut = replace(failure, **texts, _printed=(above.uncut._text, failure._printed[1]))
        return above._replace(shown=failure, uncut=uncut)

    def redacted(self, rule: RedactionRule) -> Preparation:
        hidden = _rewritten(self.uncut, rule.apply, rule.apply, is_cut=False)
        return Preparation(hidden, hidden, (*self.rules, rule), words=self.words).truncated(self.limit)

    def truncated(self, limit: int | None) -> Preparation:
        if limit is None:
            return self
        safe = self if self.rules else self.redacted(RedactionRule())  # half a secret cannot be recognised
        limit = min(limit, self.limit or limit)
        shown = _rewritten(safe.uncut, partial(keep_start, limit), partial(keep_end, limit), is_cut=True)
        return safe._replace(shown=shown, limit=limit)


def _texts(failure: TaskFailure) -> object:
    return [(error._text, error._output, error._body) for error in failure._errors], failure._traceback


_Rewrite: TypeAlias = Callable[[str], str]


def _rewritten(failure: TaskFailure, message: _Rewrite, ending: _Rewrite, is_cut: bool) -> TaskFailure:
    """`ending` rewrites the texts whose last lines matter most."""

    def texts(error: Error, output: str = "") -> dict[str, Any]:
        text = message(error.message)
        whole = text_of(text, output)
        return {
            "message": text,
            # Evidence whose words may have been cut off must not give way to what is left.
            "_printed": (whole, Evidence() if is_cut and whole != error._text else error._printed[1]),
            "_output": error._output and ending(error._output),
            "_body": error._body if is_cut else error._body and message(error._body),
        }

    causes = tuple(replace(cause, **texts(cause)) for cause in failure.causes)
    output = failure.output and ending(failure.output)
    own = texts(failure, output)
    return replace(failure, **own, output=output, causes=causes, _traceback=lambda: ending(failure.traceback))
