"""Coverage, accuracy and calibration of the offline rungs, as Markdown tables. `make accuracy` runs it."""

import statistics
import sys
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from unittest.mock import patch

from retry_ladder import classifier, default_ladder, redactor, signals
from retry_ladder._failure import cause_text
from retry_ladder._stand_ins import TaskState
from retry_ladder._training.examples import KINDS, corpus, read, read_outputs
from retry_ladder._training.fit import by_library, fit, fold_of
from retry_ladder.layers._categories import should_retry
from retry_ladder.layers._classifier import features

ERRORS = Path(__file__).with_name("errors")
OUTPUTS = Path(__file__).with_name("outputs")
BANDS = [(0.5, 0.7), (0.7, 0.9), (0.9, 0.99), (0.99, 1.001)]
LADDER = default_ladder()


def two_tries(layer, failure):
    """Its decision at first sight, and the one that stands once the same error has ended a second try."""
    context = {"task_state_store": TaskState()}
    first = layer(replace(failure, context=context)).value_or(None)
    if first is None or not first.should_retry:
        return first, first
    return first, layer(replace(failure, context=context, try_number=2)).value_or(None)


def answers(examples, layer=LADDER):
    """`retry` is the right action, or None if the error is unclear."""
    return [
        {
            **example._asdict(),
            **dict(zip(("first", "second"), two_tries(layer, example.failure), strict=True)),
            "retry": should_retry(example.label),
            "classifier": classifier()(example.failure).value_or(None),
        }
        for example in examples
    ]


def held_out(examples, models, layer=LADDER):
    """Each example is judged by the model that saw nothing of its library."""
    rows = []
    for fold, model in enumerate(models):
        with patch("retry_ladder.layers._classifier.rung.load_weights", return_value=model):
            rows += answers((example for example in examples if fold_of(example) == fold), layer)
    return rows


def outputs_in(folder):
    return [example for path in sorted(folder.glob("*.jsonl")) for example in read_outputs(path)]


def unlike_the_corpus(examples):
    """One model wrote both sets, and recalls the same famous errors. These share under 30% with any."""
    known = [features(cause_text(example.failure)) for example in corpus()]
    for example in examples:
        own = features(cause_text(example.failure))
        if all((shared := len(own & other)) < 0.3 * (len(own) + len(other) - shared) for other in known):
            yield example


def failed(decision):
    return decision is not None and not decision.should_retry


def share(verdicts):
    verdicts = list(verdicts)
    return float(statistics.mean(verdicts)) if verdicts else None


def figures(rows):
    """Input that may be late is rightly left to the task, so it has a table of its own."""
    clear = [row for row in rows if row["retry"] is not None and row["kind"] != "late"]
    passing, lasting = ([row for row in clear if row["retry"] is retry] for retry in (True, False))
    decided = [row for row in clear if row["second"]]
    return {
        "Errors": len(rows),
        "Wrong FAILs at first sight": share(failed(row["first"]) for row in passing),
        "Lasting, failed at once": share(failed(row["first"]) for row in lasting),
        "Decided by try 2": len(decided) / len(clear),
        "Right": share(row["second"].should_retry == row["retry"] for row in decided),
        "Wrong FAILs by try 2": share(failed(row["second"]) for row in passing),
        "Unclear failed": share(failed(row["second"]) for row in rows if row["retry"] is None),
    }


def fates(rows):
    """What becomes of lasting errors of one kind."""
    return {
        "Errors": len(rows),
        "Failed at once": share(failed(row["first"]) for row in rows),
        "Failed on try 2": share(failed(row["second"]) and not failed(row["first"]) for row in rows),
        "Left to the task": share(row["second"] is None for row in rows),
        "Retried": share(bool(row["second"]) and not failed(row["second"]) for row in rows),
    }


def calibration(rows):
    """For each band of confidence, what the classifier claimed and how often its action was right."""
    answered = [row for row in rows if row["classifier"]]
    for low, high in BANDS:
        band = [row for row in answered if low <= row["classifier"].confidence < high]
        claimed = statistics.mean(row["classifier"].confidence for row in band)
        right = statistics.mean(row["classifier"].should_retry == row["retry"] for row in band)
        yield f"{low} to {min(high, 1)}", f"{claimed:.1%} / {right:.1%} ({len(band)})"


def table(title, results):
    def cell(value):
        return f"{value:.1%}" if isinstance(value, float) else "" if value is None else str(value)

    header = [title, *next(iter(results.values()))]
    rows = ([name, *map(cell, found.values())] for name, found in results.items())
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(cells) + " |")
    print()


def shortfalls(name, found, decided, right, at_once=0):
    least = {"Decided by try 2": decided, "Right": right, "Lasting, failed at once": at_once}
    yield from (f"{name}: {key} is under {bar:.0%}" for key, bar in least.items() if found[key] < bar)
    if found["Wrong FAILs at first sight"] > 0.01:
        yield f"{name}: over 1% of retryable errors are failed at first sight"


def report_errors(models):
    sealed = list(read(ERRORS / "sealed.tsv"))
    sets = {
        "Sealed": answers(sealed),
        "Sealed, unlike the corpus": answers(unlike_the_corpus(sealed)),
        "Sealed, `signals()` alone": answers(sealed, signals()),
        "Tuning": answers(read(ERRORS / "tuning.tsv")),
        "Held-out libraries": held_out(corpus(), models),
        "Held-out libraries, redacted": held_out(corpus(), models, redactor() >> LADDER),
    }
    results = {name: figures(rows) for name, rows in sets.items()}
    table("Set", results)
    judged = ("Sealed", "Held-out libraries")
    kinds = {
        f"{name}, {kind}": [r for r in sets[name] if r["kind"] == kind] for name in judged for kind in KINDS
    }
    table("Kind", {name: fates(rows) for name, rows in kinds.items()})
    table("Claimed / right (errors)", {name: dict(calibration(sets[name])) for name in judged})
    yield from shortfalls("Sealed", results["Sealed"], 0.88, 0.97, at_once=0.4)
    # Much of the corpus misleads on purpose, so less is asked of it.
    yield from shortfalls("Held-out libraries", results["Held-out libraries"], 0.85, 0.97)


def report_outputs(models):
    taught = outputs_in(OUTPUTS)
    unseen, seen = answers(outputs_in(OUTPUTS / "held_out")), answers(taught)
    results = {
        "Tools that were never trained on": figures(unseen),
        "Other tools, each left out of training": figures(held_out(taught, models)),
        "Other tools, as shipped": figures(seen),
    }
    table("Real output", results)
    table("Tool", {tool: figures(list(rows)) for tool, rows in groupby(seen + unseen, itemgetter("library"))})
    for name, found in results.items():
        yield from shortfalls(name, found, 0.75, 0.95)


if __name__ == "__main__":
    folds = [fit(seen) for seen, _ in by_library(corpus())]
    sys.exit("\n".join([*report_errors(folds), *report_outputs(folds)]) or 0)
