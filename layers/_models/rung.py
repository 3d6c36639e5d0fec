"""What the model rungs share: a pure prompt, one call, and a pure reading of the answer."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import field
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from ..._airflow import registered_secrets
from ..._redaction import DEFAULT_LIMIT, MARGIN, RedactionRule, keep_end, keep_start, only_known
from ..._support import Call, Deadline, Frozen, optional_text, run_until, seconds
from ..._task_failure import TaskFailure
from ...combinators import Abstention, Cause, Decision, Kind, Layer, scope
from ...combinators._preparation import Preparation
from .reply import CallFailed, NotConfigured, Reply, is_model

if TYPE_CHECKING:
    from pydantic_ai.models import Model

DEFAULT_TIMEOUT = timedelta(seconds=30)


class ModelLayer(Frozen, Layer):
    _kind = Kind.MODEL
    _default_instructions: ClassVar[str]

    conn_id: str | None
    model_id: str | None
    model: Model | str | None = field(hash=False)
    instructions: str | None
    include_traceback: bool
    include_output: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        if self.conn_id is not None and not (isinstance(self.conn_id, str) and self.conn_id.strip()):
            raise TypeError("the connection ID must be a non-empty string; pass a model as model=")
        if (self.conn_id is None) == (self.model is None):
            raise TypeError("give either an Airflow connection ID or model=")
        if self.model is not None and self.model_id is not None:
            raise TypeError("model_id overrides a connection's model, so it does not go with model=")
        if not (self.model is None or (isinstance(self.model, str) and self.model) or is_model(self.model)):
            raise TypeError(f"model must be a pydantic-ai model or its name, not {type(self.model).__name__}")
        optional_text(self.model_id, "model_id")
        optional_text(self.instructions, "instructions")
        if not isinstance(self.include_output, bool):
            raise TypeError(f"include_output must be True or False, not {self.include_output!r}")

    @abstractmethod
    def _output(self) -> type | Mapping[str, str]:
        """A pydantic model to fill, or described names to choose from."""

    @abstractmethod
    def _read(self, reply: Reply, failure: TaskFailure) -> Decision | Abstention: ...

    def _decide(self, failure: TaskFailure) -> Decision | Abstention:
        outer = scope()
        deadline = outer.deadline or Deadline(DEFAULT_TIMEOUT, within=outer.end)
        ask = partial(outer.stand_in.ask, self) if outer.stand_in else self._ask
        try:
            # Always on a thread of its own, since the caller's may be running an event loop.
            reply, on_time = run_until(deadline, lambda: ask(failure, deadline))
        except NotConfigured as problem:
            return Abstention(Cause.NOT_CONFIGURED, str(problem))
        except CallFailed as problem:
            return Abstention(Cause.CALL_FAILED, str(problem))
        if reply and on_time:
            return self._read(reply, failure)
        own_limit = f"no answer within {seconds(DEFAULT_TIMEOUT)}s"
        return Abstention(Cause.TIMED_OUT, "" if outer.deadline else own_limit)

    def _ask(self, failure: TaskFailure, deadline: Deadline) -> Reply | None:
        from .agent import ask_models
        from .connections import source_of

        source = source_of(self.conn_id, self.model_id, self.model)
        instructions = self.instructions or self._default_instructions
        prompt = self._prompt(failure, source.keys)
        return ask_models(source, instructions, prompt, self._output(), deadline, scope().is_metered)

    def _prompt(self, failure: TaskFailure, keys: Iterable[str] = ()) -> str:
        """All that a model sees of a failure. It is prepared last, so no layer between can add a secret."""
        from ..._reading.brief import brief_message, brief_traceback, telling_output

        prepared = Preparation.of(failure, scope().preparation)
        if not prepared.rules:
            prepared = prepared.redacted(RedactionRule())
        is_guarded = any(rule.builtin for rule in prepared.rules)
        # Secrets may have been registered since, by reading a connection.
        late = {*keys, *(registered_secrets() if is_guarded else ())}
        uncut, limit = prepared.uncut, prepared.limit or DEFAULT_LIMIT
        known = failure._own_names.with_names([*prepared.words, *self._own_words])

        def sent(keep: Callable[[int, str, Iterable[str]], str], text: str) -> str:
            if is_guarded:  # judged before the cut, which could leave a harmless-looking part of a value
                text = only_known(keep(limit + MARGIN, text, late), known)
            return keep(limit, text, late)

        if self.include_traceback:
            error = sent(keep_end, brief_traceback(uncut._errors, uncut.traceback, uncut._all_adapters))
        else:
            name = failure.exception_type
            for rule in () if name.isidentifier() else prepared.rules:  # replace() can put any text there
                name = rule.apply(name)
            name = only_known(name, known) if is_guarded else name
            error = f"{name}: {sent(keep_start, brief_message(uncut._errors, uncut._all_adapters))}"
        if self.include_output and (output := telling_output(uncut._diagnosis, uncut._any_output, limit)):
            error += f"\n\nFrom its output:\n{sent(keep_end, output)}"
        lead = f"An Airflow task failed on attempt {failure.try_number} of {failure.max_tries + 1} with:"
        return f"{lead}\n\n{error}".encode(errors="replace").decode()  # no SDK can send a lone surrogate

    @property
    def _own_words(self) -> tuple[str, ...]:
        """The model is sent them anyway, and a hint about a code is no use if that code is masked."""
        categories = getattr(self, "categories", ())
        return (self.instructions or "", *(f"{name} {one.description}" for name, one in categories))

    def _call_of(self, factory: Callable[..., Layer], **options: object) -> Call:
        options |= {"instructions": self.instructions, "include_traceback": self.include_traceback}
        options |= {"include_output": self.include_output}
        options = {"model_id": self.model_id, "model": self.model, **options}
        return Call(factory, *filter(None, [self.conn_id]), **options)

    def _brief_call(self) -> Call:
        call = self._call()
        return Call(call.function, *call.args, model_id=self.model_id, model=self.model)
