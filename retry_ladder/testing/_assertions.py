"""Assertions about one failure, whose messages show the trace."""

from typing import cast

from .._support import Duration, duration
from ..combinators import Decision, Liftable, action
from ._run import AnyFailure, as_failure, as_layer, run


def assert_retries(
    policy: Liftable, failure: AnyFailure, *, delay: Duration | None = None, category: str | None = None
) -> Decision:
    """The policy retries this exception, error text or `TaskFailure`, and no rung crashes."""
    __tracebackhide__ = True
    return cast(Decision, _expect(policy, failure, True, delay, category))


def assert_fails(policy: Liftable, failure: AnyFailure, *, category: str | None = None) -> Decision:
    """The policy fails the task, and no rung crashes."""
    __tracebackhide__ = True
    return cast(Decision, _expect(policy, failure, False, None, category))


def assert_abstains(policy: Liftable, failure: AnyFailure) -> None:
    """The policy leaves it to the task's own settings, and not because a rung crashed."""
    __tracebackhide__ = True
    _expect(policy, failure, None, None, None)


def _expect(
    policy: Liftable, failure: AnyFailure, retry: bool | None, delay: Duration | None, category: str | None
) -> Decision | None:
    __tracebackhide__ = True
    outcome = run(as_layer(policy), as_failure(failure))
    decision = outcome.decision
    if crash := outcome.crash():
        raise outcome.problem(crash)
    wanted = None if retry is None else Decision(retry, None if delay is None else duration(delay, "delay"))
    agrees = (decision and decision.should_retry) == retry
    if not agrees or (decision and wanted and delay is not None and decision.delay != wanted.delay):
        expected, got = (action(choice) if choice else "abstain" for choice in (wanted, decision))
        raise outcome.problem(f"Expected the policy to {expected}, but it chose to {got}")
    if decision and category not in (None, decision.category):
        raise outcome.problem(f"Expected the category {category!r}, but it was {decision.category!r}")
    return decision
