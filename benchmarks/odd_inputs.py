"""How long the slowest layer takes on odd input, and how redaction grows on adversarial repeats."""

import itertools
import logging
import sys
import time

from odd_input import ERRORS, FRAGMENTS, LAYERS

from retry_ladder._redaction.text import redact_secrets
from retry_ladder.testing import answers, with_models


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def slowest_layer(error):
    return max(timed(with_models(layer, answers("network")).evaluate, error, 1, 3) for layer in LAYERS)


def repeats(unit, length):
    return unit * (length // len(unit))


def main():
    logging.disable()
    slowest_layer(RuntimeError("load what loads once"))
    results = {name: slowest_layer(make()) for name, make in ERRORS.items()}
    results["128 KB of adversarial repeats"] = max(
        slowest_layer(OSError(repeats(f, 131_000))) for f in FRAGMENTS
    )
    groups = (ExceptionGroup("g", [OSError(repeats(f, 8000)) for _ in range(60)]) for f in FRAGMENTS)
    results["a group of 60 such messages of 8 KB"] = max(map(slowest_layer, groups))
    print("| Input | Slowest layer, seconds |\n|---|---|")
    for name, seconds in results.items():
        print(f"| {name} | {seconds:.2f} |")

    pairs = map("".join, itertools.product(FRAGMENTS, ["", *FRAGMENTS]))
    worst = sorted(pairs, key=lambda unit: timed(redact_secrets, repeats(unit, 4000)))[-10:]
    growth = max(
        min(timed(redact_secrets, repeats(unit, 500_000)) for _ in range(2))
        / min(timed(redact_secrets, repeats(unit, 50_000)) for _ in range(2))
        for unit in worst
    )
    print(f"\nTen times the text takes at most {growth:.1f} times as long to redact, on the slowest repeats.")
    sys.exit(
        "An input took over a second, or growth is not linear"
        if max(results.values()) > 1 or growth > 15
        else 0
    )


if __name__ == "__main__":
    main()
