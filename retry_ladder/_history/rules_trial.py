"""A file of rules, replayed beside the policies that it would be for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..combinators import Layer
from ..layers._variable_rules import trying_rules
from .change import in_all


def with_and_without(policies: Mapping[str, Layer], rules: str, name: str) -> dict[str, Layer]:
    """Each policy, followed by itself with those rules."""
    pairs = (
        {title: policy, f"{title} with {name}": trying_rules(policy, rules)}
        for title, policy in policies.items()
    )
    return {title: policy for pair in pairs for title, policy in pair.items()}


def trial(at: int, policy: str, change: Counter[str], failures: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Of the policy at that place among the rows' actions."""
    tries = [
        position for position, row in enumerate(failures) if row["actions"][at] != row["actions"][at + 1]
    ]
    counts = Counter(tuple(failures[position]["actions"][at : at + 2]) for position in tries)
    actions = [{"without": old, "with": new, "count": n} for (old, new), n in counts.most_common()]
    return {"policy": policy, **in_all(change), "actions": actions, "tries": tries}
