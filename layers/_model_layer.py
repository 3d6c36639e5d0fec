"""What the model rungs share: a pure prompt, one call, and a pure reading of the answer."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import field
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from ..combinators import Layer, TaskFailure, Trace
from ..combinators._arguments import optional_text
from ..combinators._edges import clock
from ..combinators._frozen import Frozen
from ..combinators._spelling import Code, call, seconds
from ._edges import CallFailed, NotConfigured, Reply, is_model, loading_sdks
from ._redactor import redactor
from ._truncator import truncator

if TYPE_CHECKING:
    from pydantic_ai.models import Model

DEFAULT_TIMEOUT = timedelta(seconds=30)


class ModelLayer(Frozen, Layer):
    _factory: ClassVar[str]
    _default_instructions: ClassVar[str]

    conn_id: str | None
    model_id: str | None
    model: Model | str | None = field(hash=False)
    instructions: str | None
    include_traceback: bool

    def __post_init__(self) -> None:
        if self.conn_id is not None and not (isinstance(self.conn_id, str) and self.conn_id.strip()):
            raise TypeError("the connection ID must be a non-empty string; pass a model as model=")
        if (self.conn_id is None) == (self.model is None):
            raise TypeError(f"{self._factory}() takes either an Airflow connection ID or model=")
        if self.model is not None and self.model_id is not None:
            raise TypeError("model_id overrides a connection's model, so it does not go with model=")
        if not (self.model is None or (isinstance(self.model, str) and self.model) or is_model(self.model)):
            raise TypeError(f"model must be a pydantic-ai model or its name, not {type(self.model).__name__}")
        optional_text(self.model_id, "model_id")
        optional_text(self.instructions, "instructions")

    @abstractmethod
    def _output(self) -> type | Mapping[str, str]:
        """A pydantic model to fill, or described names to choose from."""

    @abstractmethod
    def _read(self, reply: Reply, failure: TaskFailure) -> Trace: ...

    def _explain(self, failure: TaskFailure) -> Trace:
        deadline = failure._deadline or clock.Deadline(DEFAULT_TIMEOUT)
        # Always on a thread of its own, since the caller's may be running an event loop.
        trace, on_time = clock.run_until(deadline, lambda: self._consult(failure, deadline))
        if trace and on_time:
            return trace
        return self._abstain(
            "timed out", "" if failure._deadline else f"no answer within {seconds(DEFAULT_TIMEOUT)}s"
        )

    def _consult(self, failure: TaskFailure, deadline: clock.Deadline) -> Trace | None:
        question = prompt(failure, self.include_traceback)
        try:
            if failure._rehearsal:
                reply = failure._rehearsal.ask(self, failure, question, deadline)
            else:
                reply = self._ask(question, deadline, failure._metered)
        except NotConfigured as problem:
            return self._warn("skipped", str(problem))
        except CallFailed as problem:
            return self._warn("crashed", str(problem))
        return None if reply is None else self._read(reply, failure)

    def _ask(self, question: str, deadline: clock.Deadline, once: bool = False) -> Reply | None:
        with loading_sdks():
            from ._edges import agent, connections

        source = connections.source(self.conn_id, self.model_id, self.model)
        instructions = self.instructions or self._default_instructions
        return agent.ask(source, instructions, question, self._output(), deadline, once)

    def _spell(self, **options: Any) -> str:
        # A model's own repr may show its settings, and so its headers.
        model = (
            Code(f"{type(self.model).__name__}({self.model.model_name!r})")
            if is_model(self.model)
            else self.model
        )
        return call(
            self._factory, *filter(None, [self.conn_id]), model_id=self.model_id, model=model, **options
        )

    def _options(self) -> dict[str, Any]:
        return {"instructions": self.instructions, "include_traceback": self.include_traceback or None}

    @cached_property
    def _label(self) -> str:
        return self._spell()

    def __repr__(self) -> str:
        return self._spell(**self._options())


def prompt(failure: TaskFailure, include_traceback: bool) -> str:
    """All that a model sees of a failure. Whatever preparation is missing above is done here."""
    if not failure._redactors:
        failure = redactor()._prepare(failure)
    if not failure._truncated:
        failure = truncator()._prepare(failure)
    error = failure.traceback if include_traceback else f"{failure.exception_type}: {failure.message}"
    if output := next((error._output for error in failure._errors if error._output), ""):
        error += f"\n\nThe last line of its output was:\n{output}"
    text = (
        f"An Airflow task failed on attempt {failure.try_number} of {failure.max_tries + 1} with:\n\n{error}"
    )
    return text.encode(errors="replace").decode()  # no SDK can send a lone surrogate
