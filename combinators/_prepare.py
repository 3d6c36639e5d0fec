"""`>>`: changing the failure that a layer sees."""

from __future__ import annotations

from abc import abstractmethod
from functools import reduce
from operator import rshift
from typing import overload

from .._support import Built, Call, Frozen
from .._task_failure import TaskFailure
from ._decision import Answer, Decision, Option
from ._layer import Layer, Liftable, Wrapper, functions_in
from ._lift import lift
from ._or_else import OrElse
from ._preparation import Preparation
from ._scope import scope, within


class Preparer(Built):
    """A function of `(failure, next_layer)`. `preparer >> layer` supplies the layer."""

    _usage = "{!r} >> layer"

    def __call__(self, failure: TaskFailure, next_layer: Liftable) -> Option[Decision]:
        return (self >> next_layer)(failure)

    @overload
    def __rshift__(self, beneath: Preparer) -> Preparer: ...

    @overload
    def __rshift__(self, beneath: Liftable) -> Layer: ...

    def __rshift__(self, beneath: Preparer | Liftable) -> Preparer | Layer:
        if isinstance(beneath, Preparer):
            self._check(*beneath._stages)
            return Pipeline(self._stages + beneath._stages)
        layer = lift(beneath)
        for part in layer._walk():
            self._check(part, *(part.preparer._stages if isinstance(part, Prepared) else ()))
        if isinstance(layer, Prepared):
            return Prepared(layer.layer, self >> layer.preparer)
        return Prepared(layer, self)

    @abstractmethod
    def _prepare(self, given: Preparation) -> Preparation: ...

    @abstractmethod
    def _check(self, *beneath: Preparer | Layer) -> None:
        """Raise if it would be unsafe for any of these to run after this preparer."""

    def _taught(self, failure: TaskFailure) -> TaskFailure:
        return failure

    @property
    def _stages(self) -> tuple[Preparer, ...]:
        return (self,)

    @property
    def _own_words(self) -> tuple[str, ...]:
        return ()


class Pipeline(Frozen, Preparer):
    stages: tuple[Preparer, ...]

    def _prepare(self, given: Preparation) -> Preparation:
        return reduce(lambda so_far, stage: stage._prepare(so_far), self.stages, given)

    def _check(self, *beneath: Preparer | Layer) -> None:
        for stage in self.stages:
            stage._check(*beneath)

    @property
    def _stages(self) -> tuple[Preparer, ...]:
        return self.stages

    def _call(self) -> Call:
        return Call(reduce, rshift, self.stages)

    def __repr__(self) -> str:
        return " >> ".join(map(repr, self.stages))


class Prepared(Wrapper):
    preparer: Preparer

    def _decide(self, failure: TaskFailure) -> Answer:
        outer = scope()
        prepared = self.preparer._prepare(Preparation.of(failure, outer.preparation))
        with within(outer._replace(preparation=prepared, unprepared=outer.unprepared or failure)):
            return self.layer(prepared.shown)

    @property
    def _functions(self) -> list[object]:
        return [function for stage in self.preparer._stages for function in functions_in(stage)]

    @property
    def _own_words(self) -> tuple[str, ...]:
        return tuple(word for stage in self.preparer._stages for word in stage._own_words)

    def _call(self) -> Call:
        return Call(rshift, self.preparer, self.layer)

    def _around(self, inner: str) -> str:
        several = isinstance(self.layer, OrElse) and self.layer.rungs
        return f"{self.preparer!r} >> " + (f"({inner})" if several else inner)

    @property
    def _heading(self) -> str:
        return f"{self.preparer!r} >> ..."

    def __repr__(self) -> str:
        return self._around(repr(self.layer))


def as_taught(ladder: Layer, failure: TaskFailure) -> TaskFailure:
    """Known as the layers beneath each `knowing` in the ladder will know it."""
    stages = (
        stage for part in ladder._walk() if isinstance(part, Prepared) for stage in part.preparer._stages
    )
    return reduce(lambda so_far, stage: stage._taught(so_far), stages, failure)
