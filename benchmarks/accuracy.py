"""Coverage, accuracy and calibration of the offline rungs, as Markdown tables. `make accuracy` runs it."""

import json
import statistics
import sys
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from unittest.mock import patch

from retry_ladder import (
    TaskFailure,
    classifier,
    confidence_gate,
    default_ladder,
    is_certain,
    redactor,
    signals,
)
from retry_ladder._knowledge.model import features
from retry_ladder._knowledge.wording import cause_text
from retry_ladder._training.examples import KINDS, corpus, read, read_outputs
from retry_ladder._training.fit import by_library, fit, fold_of
from retry_ladder.layers._categories import should_retry

ERRORS = Path(__file__).with_name("errors")
OUTPUTS = Path(__file__).with_name("outputs")
BANDS = [(0.5, 0.7), (0.7, 0.9), (0.9, 0.99), (0.99, 1.001)]
RUNGS = signals() | classifier().gated_by(confidence_gate(0.7, fail=0.9))


def answers(examples, layer=RUNGS):
    """`retry` is the right action, or None if the error is unclear."""
    asked = {"rungs": layer, "default": default_ladder(), "classifier": classifier()}
    return [
        {
            **example._asdict(),
            **{name: ladder(example.failure).value_or(None) for name, ladder in asked.items()},
            "retry": should_retry(example.label),
        }
        for example in examples
    ]


def held_out(examples, models, layer=RUNGS):
    """Each example is judged by the model that saw nothing of its library."""
    rows = []
    for fold, model in enumerate(models):
        with patch("retry_ladder._knowledge.model.load_weights", return_value=model):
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
    """Input that may be late has no right action, so it has a table of its own."""
    clear = [row for row in rows if row["retry"] is not None and row["kind"] != "late"]
    retryable, permanent = ([row for row in clear if row["retry"] is retry] for retry in (True, False))
    decided = [row for row in clear if row["rungs"]]
    return {
        "Errors": len(rows),
        "Retryable, ended": share(failed(row["default"]) for row in retryable),
        "Permanent, ended": share(failed(row["default"]) for row in permanent),
        "Rungs decide": len(decided) / len(clear),
        "Rungs right": share(row["rungs"].should_retry == row["retry"] for row in decided),
        "Rungs' wrong FAILs": share(failed(row["rungs"]) for row in retryable),
    }


def fates(rows):
    """How permanent errors of one kind are sorted."""
    return {
        "Errors": len(rows),
        "`is_certain`": share(is_certain(row["failure"]) for row in rows),
        "Spared by `unless_late`": share(row["failure"]._assessment.may_be_late for row in rows),
        "Ended by the default": share(failed(row["default"]) for row in rows),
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


def shortfalls(name, found, decided, right):
    least = {"Rungs decide": decided, "Rungs right": right}
    yield from (f"{name}: {key} is under {goal:.0%}" for key, goal in least.items() if found[key] < goal)
    if found["Retryable, ended"] > 0.001:
        yield f"{name}: the default ends over 0.1% of retryable errors"


def report_proofs():
    rows = list(map(json.loads, (ERRORS / "proofs.jsonl").read_text().splitlines()))
    results = {}
    for want, title in {"fail": "Can never pass", "keep": "Can pass, though most look permanent"}.items():
        failures = [
            TaskFailure(
                exception_type=row["type"].rpartition(".")[2],
                message=row["message"],
                output="\n".join(row["log"]),
            )
            for row in rows
            if row["want"] == want
        ]
        results[title] = {
            "Failures": len(failures),
            "Rungs would fail": sum(failed(RUNGS(failure).value_or(None)) for failure in failures),
            "Default ends": sum(failed(default_ladder()(failure).value_or(None)) for failure in failures),
        }
    table("Written to mislead", results)
    if results[title]["Default ends"] > 0.05 * results[title]["Failures"]:
        yield "The default ends over 5% of the misleading failures that can pass"


def report_errors(models):
    sealed = list(read(ERRORS / "sealed.tsv"))
    sets = {
        "Sealed": answers(sealed),
        "Sealed, unlike the corpus": answers(unlike_the_corpus(sealed)),
        "Sealed, `signals()` alone": answers(sealed, signals()),
        "Posted": answers(read(ERRORS / "posted.tsv")),
        "Tuning": answers(read(ERRORS / "tuning.tsv")),
        "Posted, tuning": answers(read(ERRORS / "posted_tuning.tsv")),
        "Held-out libraries": held_out(corpus(), models),
        "Held-out libraries, redacted": held_out(corpus(), models, redactor() >> RUNGS),
    }
    results = {name: figures(rows) for name, rows in sets.items()}
    table("Set", results)
    judged = ("Sealed", "Held-out libraries")
    # The model of permanence has seen the whole corpus, so only the sealed set can judge it.
    kinds = {f"Sealed, {kind}": [row for row in sets["Sealed"] if row["kind"] == kind] for kind in KINDS}
    table("Kind", {name: fates(rows) for name, rows in kinds.items()})
    table("Claimed / right (errors)", {name: dict(calibration(sets[name])) for name in judged})
    # No tuning set is a gate.
    yield from shortfalls("Sealed", results["Sealed"], 0.88, 0.97)
    yield from shortfalls("Posted", results["Posted"], 0.88, 0.95)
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
    for name in list(results)[:2]:  # the shipped model was trained on the last
        yield from shortfalls(name, results[name], 0.75, 0.95)


if __name__ == "__main__":
    folds = [fit(seen) for seen, _ in by_library(corpus())]
    sys.exit("\n".join([*report_proofs(), *report_errors(folds), *report_outputs(folds)]) or 0)
