"""A ladder with scripted models in place of its remote ones."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field, replace
from typing import Any, TypeAlias

from .._stores.store import MemoryStore
from .._support import Call, spell
from .._task_failure import TaskFailure
from ..combinators import Answer, Facts, Kind, Layer, Liftable, Trace, Wrapper, lift, scope
from ..layers._models import ModelLayer
from ._behaviours import Behaviour, answers, errs, hangs
from ._stand_in import Observations, Script

Part: TypeAlias = Behaviour | Callable[[str], Behaviour]


class Scripted(Wrapper):
    in_order: tuple[Part, ...] = field(hash=False)
    by_connection: Mapping[str, Part] = field(hash=False)
    prompts: list[str] = field(compare=False)
    _store: MemoryStore = field(compare=False)
    _models: list[ModelLayer] = field(compare=False)

    def _decide(self, failure: TaskFailure) -> Answer:
        outer = scope().stand_in
        script = outer if isinstance(outer, Script) else Script(self._behaviour, Observations(), self._store)
        with replace(script, behaviour=self._behaviour).playing(failure) as played:
            return self.layer(played)

    def _trace(self, answer: Any, steps: tuple[Trace, ...]) -> Trace:
        return steps[0] if steps else super()._trace(answer, steps)  # as it would be with real models

    def _facts(self) -> Facts:
        return self.layer._facts()

    def _behaviour(self, model: ModelLayer, prompt: str) -> Behaviour | None:
        self.prompts.append(prompt)
        part = self.by_connection.get(model.conn_id or "")
        if part is None and self.in_order:
            if not any(model is met for met in self._models):  # hidden in a function or a foreign policy
                self._models.append(model)
            position = next(i for i, met in enumerate(self._models) if met is model)
            part = self.in_order[min(position, len(self.in_order) - 1)]
        behaviour = part(prompt) if callable(part) else part
        if not (part is None or isinstance(behaviour, Behaviour)):
            kind = type(behaviour).__name__
            raise TypeError(f"the script returned {kind}, not answers(...), errs() or hangs()")
        return behaviour

    def _reason(self, trace: Trace) -> str | None:
        return self.layer._reason(trace)

    @property
    def _gives_whole_reasons(self) -> bool:
        return self.layer._gives_whole_reasons

    def _call(self) -> Call:
        return Call(with_models, self.layer, *self.in_order, **self.by_connection)


def scripted(layer: Layer, /, *in_order: Part, **by_connection: Part) -> Scripted:
    return Scripted(layer, in_order, by_connection, [], MemoryStore(), remote_models(layer))


def remote_models(ladder: Layer) -> list[ModelLayer]:
    return list({id(part): part for part in ladder._walk() if isinstance(part, ModelLayer)}.values())


def with_models(ladder: Liftable, /, *in_order: Part, **by_connection: Part) -> Scripted:
    """The same ladder, whose remote models follow a script. Its `.prompts` lists what they were sent.

    Behaviours go to the models in the ladder's order, the last one to all the rest; a keyword names a
    connection ID. A behaviour may be a function of the prompt.

    >>> from retry_ladder import llm
    >>> from retry_ladder.testing import answers
    >>> with_models(llm("gpt"), answers("auth"))(TaskFailure.of(OSError())).unwrap().should_retry
    False
    """
    layer = lift(ladder)
    for part in (*in_order, *by_connection.values()):
        if part in (answers, errs, hangs):
            raise TypeError(f"call it: {spell(part)}(...)")
        if not (isinstance(part, Behaviour) or callable(part)):
            kind = type(part).__name__
            raise TypeError(f"expected answers(...), errs(), hangs() or a function, not {kind}")
    if not any(part._kind is Kind.OWN_CODE for part in layer._walk()):  # those may hold more models
        models = remote_models(layer)
        if unknown := by_connection.keys() - {model.conn_id for model in models}:
            raise ValueError(f"no model uses the connection {min(unknown)!r}; the ladder's are {models}")
        if len(in_order) > max(len(models), 1):
            raise ValueError(f"there are {len(in_order)} behaviours, but the ladder's models are {models}")
    return scripted(layer, *in_order, **by_connection)
