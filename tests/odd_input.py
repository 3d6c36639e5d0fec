"""Failures built to exhaust or trip a policy. benchmarks/odd_inputs.py times them."""

from functools import reduce

from support import Unprintable, caused, while_handling

from retry_ladder import (
    ClassifierRetryPolicy,
    Decision,
    LLMRetryPolicy,
    cached,
    classifier,
    default_ladder,
    fail_on,
    fail_on_repeat,
    lift,
    llm,
    redactor,
    signals,
    truncator,
)

HUGE = 100_000_000
# Each starts a secret or a code, and never finishes it.
FRAGMENTS = [
    *(
        "password=",
        "password='",
        'token: "\\',
        "pwd={",
        "a://b:",
        "mysql://a:1/",
        "pwd: |\n a\n",
        "a@",
        "a.",
        "a-",
        "1 ",
        "4",
        "-----BEGIN A-----",
    ),
    *(
        "Authorization: ",
        "Cookie: a=",
        "mysql ",
        "login -",
        "curl -u ",
        "[parameters: ",
        ")=(",
        "eyJ",
        "sk-",
        "\\",
    ),
    *("key", "'", " ", "\n", "Key (", "(404, b'", "404, message=", "Command '", "retry in 1", "/a", "host "),
]


class Hostile(Exception):
    def __getattribute__(self, name):
        if name.startswith("__") and name not in ("__dict__", "__notes__"):
            return super().__getattribute__(name)
        raise RuntimeError("no")


def cycle():
    one, other = OSError("one"), KeyError("other")
    return while_handling(one, caused(other, one))


def with_note(note):
    error = OSError("noted")
    error.add_note(note)
    return error


def chain(depth, message):
    return reduce(lambda inner, _: caused(RuntimeError(message), inner), range(depth), OSError("root"))


ERRORS = {
    "a 100 MB message": lambda: RuntimeError("lorem ipsum 42 " * (HUGE // 15)),
    "a 100 MB word": lambda: RuntimeError("x" * HUGE),
    "a 100 MB note": lambda: with_note("x" * HUGE),
    "a chain 10,000 deep": lambda: chain(10_000, "wrapped, token=abc123"),
    "a chain of 100 MB messages": lambda: chain(10_000, "HTTP 500 " * (HUGE // 9)),
    "a cycle": cycle,
    "a group of 100,000": lambda: ExceptionGroup("many", [OSError(n) for n in range(100_000)]),
    "groups 10,000 deep": lambda: reduce(lambda e, _: ExceptionGroup("g", [e]), range(10_000), OSError()),
    "a __str__ that raises": Unprintable,
    "attributes that raise": Hostile,
    "surrogates and NULs": lambda: RuntimeError("\ud800\x00\udfff" * 1000),
}
LAYERS = [
    fail_on(KeyboardInterrupt, matching=r"\d+ never") | fail_on(matching=r"(?i)never\s+said"),
    signals(),
    classifier(),
    fail_on_repeat(),
    default_ladder("gpt"),
    cached(llm("gpt", include_traceback=True)),
    redactor(str.lower) >> truncator() >> classifier("decider"),
    truncator() >> llm("gpt"),
    lift(lambda failure: Decision.retry(reason=failure.message)),
    LLMRetryPolicy("gpt", include_traceback=True),
    ClassifierRetryPolicy("decider"),
]
