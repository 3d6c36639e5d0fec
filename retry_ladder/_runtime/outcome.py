"""What became of a ladder's decision: whether it was applied or held back, and whose it was."""

from typing import NamedTuple

from ..combinators import Cause, Decision, Trace, as_applied

_MODES = {Cause.IN_SHADOW: "shadow", Cause.IDLE_IN_SHADOW: "shadow", Cause.SPOT_CHECK: "spot_check"}


class Outcome(NamedTuple):
    mode: str
    step: Trace  # whose decision it is, even if that was held back
    applied: Decision | None
    whole: Trace

    @property
    def decision(self) -> Decision | None:
        return as_applied(self.step.decision.value_or(None))

    @property
    def decider(self) -> Trace | None:
        """Of the decision that stands, or else of the one that was held back."""
        step = self.whole if self.whole.decision else self.step
        return step._decider() if step.decision else None

    @property
    def decided_by(self) -> str | None:
        return _author(self.whole, decider) if (decider := self.decider) else None


def outcome_of(trace: Trace) -> Outcome:
    applied, steps = trace._applied(), trace._walk()
    held = [step for step in steps if step._cause in _MODES and step.why and step.steps]
    if held:
        decided = [step.steps[-1] for step in held if step.steps[-1].decision]
        return Outcome(_MODES[held[0]._cause], (decided or held[0].steps)[0], applied, trace)
    is_off = not applied and any(step._cause is Cause.SWITCHED_OFF for step in steps)
    return Outcome("off" if is_off else "live", trace, applied, trace)


def _author(whole: Trace, decider: Trace) -> str:
    if decider._maker()._decides_as == "variable_rule":
        return "variable_rule"
    defaults = (step for step in whole._walk() if step._maker()._decides_as == "default_ladder")
    is_the_defaults = any(inner is decider for step in defaults for inner in step._walk())
    return "default_ladder" if is_the_defaults else "author"
