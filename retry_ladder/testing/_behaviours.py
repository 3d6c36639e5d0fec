"""What a scripted model does when it is asked."""

from collections.abc import Iterable
from typing import TypeAlias

from hypothesis import strategies as st

from .._support import Built, Call, Duration, Frozen, builds
from ..layers import DEFAULT_CATEGORIES


class Answers(Frozen, Built):
    category: str
    confidence: float | None
    retry: bool | None
    delay: Duration | None
    reasoning: str | None


class Errs(Frozen, Built):
    message: str | None

    def _call(self) -> Call:
        return Call(errs, *filter(None, [self.message]))


class Hangs(Frozen, Built):
    pass


Behaviour: TypeAlias = Answers | Errs | Hangs


@builds(Answers)
def answers(
    category: str,
    confidence: float | None = None,
    *,
    retry: bool | None = None,
    delay: Duration | None = None,
    reasoning: str | None = None,
) -> Behaviour:
    """A classifier reads `category` and `confidence`, and an LLM the rest, which default to the category's.

    The numbers are not checked, as a real model's are not.
    """
    if not isinstance(category, str):
        raise TypeError(f"answers() takes a category's name, such as 'auth', not {type(category).__name__}")
    return Answers(category, confidence, retry, delay, reasoning)


def errs(message: str | None = None) -> Behaviour:
    """The request fails."""
    return Errs(message)


@builds(Hangs)
def hangs() -> Behaviour:
    """No answer comes before the deadline. It takes no real time."""
    return Hangs()


def model_behaviours(categories: Iterable[str] = DEFAULT_CATEGORIES) -> st.SearchStrategy[Behaviour]:
    """Any answer, sensible or not, an error or a hang."""
    names = [categories] if isinstance(categories, str) else list(categories)
    any_answer = st.builds(
        answers,
        st.sampled_from([*names, "unheard_of"]),
        confidence=st.none() | st.just(1.0) | st.floats(0, 1) | st.sampled_from([1.5, -1.0, float("nan")]),
        retry=st.none() | st.booleans(),
        delay=st.none() | st.integers(0, 600) | st.sampled_from([-1, 86_400, 10**12]),
        reasoning=st.none() | st.text(max_size=40),
    )
    faults = st.sampled_from([errs(), hangs(), None, None])
    return faults.flatmap(lambda fault: any_answer if fault is None else st.just(fault))
