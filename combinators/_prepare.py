"""`>>`: changing the failure that a layer sees."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import overload

from ._decision import Decision, Option
from ._failure import TaskFailure
from ._frozen import Frozen
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._or_else import OrElse
from ._trace import Trace


class Preparer(ABC):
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
    def _prepare(self, failure: TaskFailure) -> TaskFailure: ...

    @abstractmethod
    def _check(self, *beneath: Preparer | Layer) -> None:
        """Raise if it would be unsafe for any of these to run after this preparer."""

    @property
    def _stages(self) -> tuple[Preparer, ...]:
        return (self,)


class Pipeline(Frozen, Preparer):
    stages: tuple[Preparer, ...]

    def _prepare(self, failure: TaskFailure) -> TaskFailure:
        for stage in self.stages:
            failure = stage._prepare(failure)
        return failure

    def _check(self, *beneath: Preparer | Layer) -> None:
        for stage in self.stages:
            stage._check(*beneath)

    @property
    def _stages(self) -> tuple[Preparer, ...]:
        return self.stages

    def __repr__(self) -> str:
        return " >> ".join(map(repr, self.stages))


class Prepared(Wrapper):
    preparer: Preparer

    def _explain(self, failure: TaskFailure) -> Trace:
        return self._relay(self.layer.explain(self.preparer._prepare(failure)))

    def _spell(self, inner: str) -> str:
        several = isinstance(self.layer, OrElse) and self.layer.rungs and inner != "..."
        return f"{self.preparer!r} >> " + (f"({inner})" if several else inner)
