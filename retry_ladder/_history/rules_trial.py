"""A file of rules, replayed beside the policies that it would be for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..combinators import Layer


def with_and_without(policies: Mapping[str, Layer], rules: str, name: str) -> dict[str, Layer]:
    """Each policy, followed by itself with those rules."""
    from ..layers._variable_rules import trying_rules

    pairs = (
        {title: policy, f"{title} with {name}": trying_rules(policy, rules)}
        for title, policy in policies.items()
    )
    return {title: policy for pair in pairs for title, policy in pair.items()}


def reads_the_variable(policy: Layer) -> bool:
    from ..layers._variable_rules.layer import RULES, VariableRules

    return any(isinstance(part, VariableRules) and part.variable == RULES for part in policy._walk())


def changes(policies: Sequence[dict[str, Any]], failures: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """From the report's rows, where the policies are paired as above."""
    return [_change(at, *policies[at : at + 2], failures) for at in range(0, len(policies), 2)]


def _change(
    at: int, without: dict[str, Any], with_rules: dict[str, Any], failures: Sequence[dict[str, Any]]
) -> dict[str, Any]:
    def more(*names: str) -> Any:
        return round(sum(with_rules[name] - without[name] for name in names), 1)

    tries = [
        position for position, row in enumerate(failures) if row["actions"][at] != row["actions"][at + 1]
    ]
    counts = Counter(tuple(failures[position]["actions"][at : at + 2]) for position in tries)
    return {
        "policy": without["policy"],
        "runs_saved": -more("runs_lost"),
        "runs_maybe_saved": -more("runs_maybe_lost"),
        "retries_saved": more("retries_saved", "retries_saved_live"),
        "waiting_seconds_added": more("waiting_seconds_added"),
        "actions": [{"without": old, "with": new, "count": n} for (old, new), n in counts.most_common()],
        "tries": tries,
    }
