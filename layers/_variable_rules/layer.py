"""Asking the Variable's rules before a layer."""

from ..._support import builds
from ..._task_failure import TaskFailure
from ...combinators import (
    Abstention,
    Answer,
    Cause,
    Decision,
    Facts,
    Kind,
    Layer,
    Liftable,
    Wrapper,
    lift,
    scope,
    within,
)
from ...combinators._trace import traced
from ...combinators._variables import LONGEST_VARIABLE_WAIT, Unreadable, checked_name, setting

RULES = "retry_ladder_rules"


class VariableRules(Wrapper):
    _kind = Kind.TASK_STATE  # the Variable may have changed by the next failure
    _decides_as = "variable_rule"

    variable: str

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        try:
            text = setting(self.variable)
        except Unreadable as trouble:  # a rule there may be all that stops a wrong FAIL
            return Abstention(Cause.NO_STORE, f"the Variable {self.variable} {trouble}")
        if text is None:
            return self.layer(failure)
        from .applying import apply_rules

        answer, problems = apply_rules(text, failure, self.variable)
        for problem in problems:
            self._add_step(Kind.STORE, Abstention(Cause.NO_STORE, problem))
        if answer is None:
            return self.layer(failure)
        self._add_step(Kind.TASK_STATE, answer)
        return answer if isinstance(answer, Decision) else None

    def _add_step(self, kind: Kind, answer: Decision | Abstention) -> None:
        step = traced(self.variable, kind, self, answer, ())
        scope().steps[object()] = lambda: step

    @property
    def _own_words(self) -> tuple[str, ...]:
        return (self.variable,)

    def _facts(self) -> Facts:
        inner = super()._facts()
        return inner._replace(longest_wait=inner.longest_wait + LONGEST_VARIABLE_WAIT.total_seconds())


@builds(VariableRules)
def with_variable_rules(layer: Liftable, variable: str = RULES) -> Layer:
    """Ask the rules in that Airflow Variable, a JSON list, and then the layer.

    The first rule that matches says `retry`, `fail` or `leave`. With `leave` this abstains, and the layer is
    not asked. A rule that is bad or has expired is skipped, and named in the task's log.
    """
    return VariableRules(lift(layer), checked_name(variable))


class _Trying(Wrapper):
    text: str

    def _decide(self, failure: TaskFailure) -> Answer:
        with within(scope()._replace(variables={RULES: self.text})):
            return self.layer(failure)

    def _around(self, inner: str) -> str:
        return f"trying_rules({inner})"


@builds(_Trying)
def trying_rules(layer: Layer, text: str) -> Layer:
    """The ladder as if the Variable held that text. Where it asks no such rules, they are put in front."""
    return _Trying(layer if reads_the_variable(layer) else with_variable_rules(layer), text)


def reads_the_variable(ladder: Layer) -> bool:
    return any(isinstance(part, VariableRules) and part.variable == RULES for part in ladder._walk())
