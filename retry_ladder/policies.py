"""Prebuilt ladders that stand in for `airflow.providers.common.ai.policies.retry`.

Each class builds `.ladder` from public parts. It adds only the wording of the reason.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

from . import layers
from ._airflow import is_policy
from ._redaction import redact_registered_secrets
from ._support import Call, Duration, positive_duration, positive_int, probability
from ._task_failure import TaskFailure
from ._wording import classifier_reason, llm_reason, rule_reason
from .combinators import Answer, Facts, Foreign, Kind, Layer, Trace, abstain, lift, rungs_of, with_timeout
from .combinators._prepare import Preparer
from .layers import CLASSIFIER_INSTRUCTIONS, DEFAULT_CATEGORIES, DEFAULT_INSTRUCTIONS, ErrorCategory
from .layers._categories import checked_categories
from .layers._models import classification_form
from .layers._redactor import Redactor

if TYPE_CHECKING:
    from airflow.sdk import RetryPolicy, RetryRule

    from .layers._models.classification import ErrorClassification

__all__ = [
    "CLASSIFIER_INSTRUCTIONS",
    "DEFAULT_CATEGORIES",
    "DEFAULT_INSTRUCTIONS",
    "ClassifierRetryPolicy",
    "ErrorCategory",
    "ErrorClassification",
    "LLMRetryPolicy",
    "redact_registered_secrets",
]


@dataclass(frozen=True, repr=False)
class _Prebuilt(Layer):
    _kind = Kind.COMBINATOR

    llm_conn_id: str
    model_id: str | None = None
    instructions: str | None = None
    fallback_rules: Sequence[RetryRule] | None = field(default=None, hash=False)
    timeout: Duration = 30.0
    _: KW_ONLY
    redactor: Callable[[str], str] | Preparer | None = field(default=None, hash=False)
    redact_exception: bool = True
    max_exception_length: int = 4096
    include_traceback: bool = False
    ladder: Layer = field(init=False, compare=False)

    def __post_init__(self) -> None:
        if not self.redact_exception and self.redactor is not None:
            raise ValueError("redact_exception=False would leave the redactor unused; remove one of the two")
        if not isinstance(self.fallback_rules, Sequence | None):
            raise TypeError("fallback_rules must be a list of RetryRules")
        if not isinstance(self.llm_conn_id, str):
            raise TypeError("llm_conn_id must be a connection ID, such as 'pydanticai_default'")
        positive_int(self.max_exception_length, "max_exception_length")
        positive_duration(self.timeout, "timeout")
        for name, default in self._defaults().items():
            object.__setattr__(self, name, getattr(self, name) or default)
        last_rung = layers.rules(*self.fallback_rules) if self.fallback_rules else abstain
        object.__setattr__(self, "ladder", self._above_the_rules() | last_rung)

    @abstractmethod
    def _above_the_rules(self) -> Layer: ...

    def _defaults(self) -> dict[str, Any]:
        """What an argument left as None stands for."""
        return {"redactor": layers.redactor() if self.redact_exception else None}

    def _guarded(self, build: Callable[..., Layer], **options: object) -> Layer:
        """The model that `build` makes from the shared settings, redacted, truncated and timed."""
        prompt = {"instructions": self.instructions, "include_traceback": self.include_traceback}
        model = build(self.llm_conn_id, self.model_id, **prompt, **options)
        prepare = self._redaction() >> layers.truncator(self.max_exception_length)
        return with_timeout(prepare >> model, self.timeout)

    def _redaction(self) -> Preparer:
        """A plain function replaces the default, as it does the provider's."""
        given = self.redactor
        if not isinstance(given, Preparer):
            return layers.redactor(given, builtin=False)
        redacts = any(isinstance(stage, Redactor) for stage in given._stages)
        return given if redacts else layers.redactor() >> given

    def _decide(self, failure: TaskFailure) -> Answer:
        return next(filter(None, (rung(failure) for rung in rungs_of(self.ladder))), None)  # a step for each

    def _facts(self) -> Facts:
        return self.ladder._facts()

    @property
    def _gives_whole_reasons(self) -> bool:
        """Whoever asks for the provider's masking gets the provider's reasons."""
        return self.redactor is redact_registered_secrets

    def _floor_reason(self, trace: Trace) -> str | None:
        reached = self.fallback_rules and len(trace.steps) == len(rungs_of(self.ladder))
        return rule_reason(trace.steps[-1]) if reached else None

    @property
    def _parts(self) -> tuple[Layer, ...]:
        return (self.ladder,)

    def _brief_call(self) -> Call:
        return Call(type(self), self.llm_conn_id)

    def _call(self) -> Call:
        usual, given = self._defaults(), {f.name: getattr(self, f.name) for f in fields(self)[1:] if f.init}
        return Call(type(self), self.llm_conn_id, **{k: v for k, v in given.items() if v != usual.get(k)})


@dataclass(frozen=True, repr=False)
class LLMRetryPolicy(_Prebuilt):
    """A language model decides. If it cannot be asked in time, `fallback_rules` do."""

    def _defaults(self) -> dict[str, Any]:
        return {**super()._defaults(), "instructions": DEFAULT_INSTRUCTIONS}

    def _above_the_rules(self) -> Layer:
        return self._guarded(layers.llm)

    def _reason(self, trace: Trace) -> str | None:
        return llm_reason(trace, self._floor_reason(trace))


@dataclass(frozen=True, repr=False, kw_only=True)
class ClassifierRetryPolicy(_Prebuilt):
    """A model names one of `categories`, whose entry gives the action and the delay.

    If it is unsure or cannot be asked in time, `fallback_policy` decides, and then `fallback_rules`.
    """

    categories: Mapping[str, ErrorCategory] | None = field(default=None, hash=False)
    min_confidence: float | None = None
    fallback_policy: RetryPolicy | None = field(default=None, compare=False)
    _escalation: Layer = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "categories", checked_categories(self.categories))
        if self.min_confidence is not None:
            object.__setattr__(self, "min_confidence", probability(self.min_confidence, "min_confidence"))
        elif self._bars:
            names = ", ".join(self._bars)
            raise ValueError(f"{names}: a category's bar needs the policy's min_confidence too")
        policy = self.fallback_policy
        if not (policy is None or isinstance(policy, Layer) or is_policy(policy)):
            raise TypeError(f"fallback_policy is a {type(policy).__name__}, which is not a RetryPolicy")
        object.__setattr__(self, "_escalation", abstain if policy is None else lift(policy))
        super().__post_init__()

    def _defaults(self) -> dict[str, Any]:
        own = {"instructions": CLASSIFIER_INSTRUCTIONS, "categories": DEFAULT_CATEGORIES}
        return {**super()._defaults(), **own}

    @property
    def _gives_whole_reasons(self) -> bool:
        """Not with a ladder to fall back on, which may quote a job's output."""
        last = self._escalation
        is_plain = last is abstain or isinstance(last, Foreign) or last._gives_whole_reasons
        return super()._gives_whole_reasons and is_plain

    @property
    def _table(self) -> Mapping[str, ErrorCategory]:
        return self.categories or DEFAULT_CATEGORIES

    @property
    def _bars(self) -> dict[str, float]:
        return {name: c.min_confidence for name, c in self._table.items() if c.min_confidence is not None}

    def _above_the_rules(self) -> Layer:
        without_bars = {name: replace(c, min_confidence=None) for name, c in self._table.items()}
        model = self._guarded(layers.classifier, categories=without_bars)
        if self.min_confidence is not None:
            model = model.gated_by(layers.confidence_gate(self.min_confidence, per_category=self._bars))
        return model | self._escalation

    def _reason(self, trace: Trace) -> str | None:
        category = trace.decision.map(lambda decision: decision.category).value_or(None)
        bar = self._bars.get(category or "", self.min_confidence)
        return classifier_reason(trace, self._floor_reason(trace), bar, self._escalation)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name != "ErrorClassification":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return classification_form()
