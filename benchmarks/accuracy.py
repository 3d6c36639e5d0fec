"""How often default_ladder() decides, and how often it is right, on errors that it was not trained on."""

import statistics
import sys
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from unittest.mock import patch

from retry_ladder import classifier, default_ladder, redactor, signals
from retry_ladder._failure import cause_text
from retry_ladder._training.examples import corpus, read, read_outputs
from retry_ladder._training.fit import by_library, fit, fold_of
from retry_ladder.layers._categories import should_retry
from retry_ladder.layers._classifier import features

ERRORS = Path(__file__).with_name("errors")
OUTPUTS = Path(__file__).with_name("outputs")
BANDS = [(0.5, 0.7), (0.7, 0.9), (0.9, 0.99), (0.99, 1.001)]
LAYERS = {"ladder": default_ladder(), "signals": signals(), "classifier": classifier()}
LAYERS["redacted"] = redactor() >> default_ladder()


def answers(examples):
    """Each example's right action (None if unclear), and each layer's decision."""
    return [
        {
            "library": example.library,
            "label": example.label,
            "retry": should_retry(example.label),
            **{name: layer(example.failure).value_or(None) for name, layer in LAYERS.items()},
        }
        for example in examples
    ]


def held_out(examples, models):
    """Each example is judged by the model that saw nothing of its library."""
    for fold, model in enumerate(models):
        with patch("retry_ladder.layers._classifier.rung.load_weights", return_value=model):
            yield from answers(example for example in examples if fold_of(example) == fold)


def outputs_in(folder):
    return [example for path in sorted(folder.glob("*.jsonl")) for example in read_outputs(path)]


def unlike_the_corpus(examples):
    """One model wrote both sets, and recalls the same famous errors. These share under 30% with any."""
    known = [features(cause_text(example.failure)) for example in corpus()]
    for example in examples:
        own = features(cause_text(example.failure))
        if all((shared := len(own & other)) < 0.3 * (len(own) + len(other) - shared) for other in known):
            yield example


def figures(rows, layer="ladder"):
    clear = [row for row in rows if row["retry"] is not None]
    decided = [row for row in clear if row[layer]]
    return {
        "Decided": statistics.mean(row[layer] is not None for row in clear),
        "Right": statistics.mean(row[layer].should_retry == row["retry"] for row in decided),
        "Wrong FAILs": statistics.mean(failed(row[layer]) for row in clear if row["retry"]),
        "Category right": statistics.mean(row[layer].category == row["label"] for row in decided),
        "Unclear failed": statistics.mean(failed(row[layer]) for row in rows if row["retry"] is None),
    }


def failed(decision):
    return decision is not None and not decision.should_retry


def meets_targets(found):
    return found["Decided"] >= 0.85 and found["Right"] >= 0.97 and found["Wrong FAILs"] <= 0.02


def calibration(rows):
    """For each band of confidence, what the classifier claimed and how often its action was right."""
    answered = [row for row in rows if row["classifier"]]
    for low, high in BANDS:
        band = [row for row in answered if low <= row["classifier"].confidence < high]
        claimed = statistics.mean(row["classifier"].confidence for row in band)
        right = statistics.mean(row["classifier"].should_retry == row["retry"] for row in band)
        yield f"{claimed:.1%} / {right:.1%} ({len(band)})"


def table(header, rows):
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, cells)) + " |")
    print()


def output_figures(rows):
    """Wrong FAILs are counted, as the target is none."""
    clear = [row for row in rows if row["retry"] is not None]
    decided = [row for row in clear if row["ladder"]]
    passing = [row for row in clear if row["retry"]]
    return {
        "Outputs": len(rows),
        "Decided": len(decided) / len(clear),
        "Right": statistics.mean(row["ladder"].should_retry == row["retry"] for row in decided),
        "Wrong FAILs": sum(failed(row["ladder"]) for row in passing),
        "Passing faults": len(passing),
    }


def report_outputs(models):
    """Print the tables for whole outputs, and return the sets that miss a target."""
    taught = outputs_in(OUTPUTS)
    unseen, seen = answers(outputs_in(OUTPUTS / "held_out")), answers(taught)
    sets = {
        "Held-out tools": output_figures(unseen),
        "Other tools, each left out of training": output_figures(list(held_out(taught, models))),
        "Other tools, as shipped": output_figures(seen),
    }
    by_tool = {
        tool + mark: output_figures(list(own))
        for rows, mark in ((seen, ""), (unseen, " (held out)"))
        for tool, own in groupby(rows, itemgetter("library"))
    }
    for title, results in (("Set", sets), ("Tool", by_tool)):
        table(
            [title, *sets["Held-out tools"]],
            [
                [
                    name,
                    *(
                        f"{value:.1%}" if key in ("Decided", "Right") else value
                        for key, value in found.items()
                    ),
                ]
                for name, found in results.items()
            ],
        )
    return [
        name
        for name, found in sets.items()
        if found["Decided"] < 0.75 or found["Right"] < 0.95 or found["Wrong FAILs"]
    ]


def main():
    models = [fit(seen) for seen, _ in by_library(corpus())]
    sealed = list(read(ERRORS / "sealed.tsv"))
    sets = {
        "Sealed": answers(sealed),
        "Sealed, unlike the corpus": answers(unlike_the_corpus(sealed)),
        "Tuning": answers(read(ERRORS / "tuning.tsv")),
        "Held-out libraries": list(held_out(corpus(), models)),
    }
    results = {name: figures(rows) for name, rows in sets.items()}
    alone = {"Sealed, `signals()` alone": figures(sets["Sealed"], "signals")}
    alone["Held-out libraries, redacted"] = figures(sets["Held-out libraries"], "redacted")
    table(
        ["Set", "Errors", *results["Sealed"]],
        [
            [
                name,
                len(sets.get(name) or sets[name.partition(",")[0]]),
                *(f"{share:.1%}" for share in found.values()),
            ]
            for name, found in (results | alone).items()
        ],
    )
    table(
        ["Claimed / right (errors)", *(f"{low:g} to {min(high, 1):g}" for low, high in BANDS)],
        [[name, *calibration(sets[name])] for name in ("Sealed", "Held-out libraries")],
    )
    missed = [name for name in ("Sealed", "Held-out libraries") if not meets_targets(results[name])]
    missed += report_outputs(models)
    sys.exit(f"The targets are missed on: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
