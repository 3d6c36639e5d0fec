"""Logistic regression over hashed features, calibrated on libraries that it has not seen."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_matrix
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from .._failure import UNCLEAR
from .._knowledge.assessed_error import AssessedError
from .._knowledge.model import UNKNOWN_EMPHASIS, Weights, features
from .._knowledge.permanence import names_missing_input
from ..layers._categories import should_retry
from .examples import Example

Action = Callable[[str], bool | None]  # whether a label retries

_FOLDS = 5
_LOOSENESS = 30  # scikit-learn's C
_WRAPPER = r"(?i)(?!.*(?:memory|disk|space|time|kill|json|limit))(?=.*(?:fail|error occ|exit))[ -~]*"
_LEADS = (
    "",
    "",
    "Error: ",
    "An error occurred: ",
    "Job failed: ",
    "Failed to load the data: ",
    "Could not run: ",
)


class _Row(NamedTuple):
    label: str
    fold: int
    features: set[int]
    copy: set[int] | None  # the features of the same error, told in another way


def fold_of(example: Example) -> int:
    return crc32(example.library.encode()) % _FOLDS


def by_library(examples: Sequence[Example]) -> Iterator[tuple[list[Example], list[Example]]]:
    """Pairs of examples to learn from and to hold out, with no library on both sides."""
    for fold in range(_FOLDS):
        yield [e for e in examples if fold_of(e) != fold], [e for e in examples if fold_of(e) == fold]


def fit(examples: Sequence[Example]) -> Weights:
    return fit_and_fold(examples, {}, reads_names=False)[0]


def fit_and_fold(
    examples: Sequence[Example], actions: Mapping[str, bool], *, reads_names: bool
) -> tuple[Weights, list[Weights]]:
    """A model of all the examples, and for each fold one that did not see it."""

    def action(label: str) -> bool | None:
        return actions.get(label, should_retry(label))

    def finished(weights: Weights) -> Weights:
        return _sharpened(weights, sharpness)._replace(
            own_actions=tuple(actions.items()), reads_names=reads_names
        )

    assessed = (AssessedError(example.failure) for example in examples)
    texts = [error.text_with_names if reads_names else error.text for error in assessed]
    rows = _rows([(example, example.label, text) for example, text in zip(examples, texts, strict=True)])
    folds = [_regress([row for row in rows if row.fold != fold], action) for fold in range(_FOLDS)]
    sharpness = _sharpness(rows, folds, action)
    return finished(_regress(rows, action)), list(map(finished, folds))


def fit_permanence(examples: Sequence[Example]) -> Weights:
    """A model of how sure an error is to come back."""
    worded = ((example, AssessedError(example.failure).text) for example in examples)
    rows = _rows([(example, kind, text) for example, text in worded if (kind := _permanence(example, text))])
    return _sharpened(_regress(rows, lambda kind: kind != "certain"), 1)._replace(reads_names=False)


def _permanence(example: Example, text: str) -> str | None:
    """Tools' output has no kinds. It is labelled by the fault that was set up, which mostly tells."""
    if example.kind:
        return example.kind
    if should_retry(example.label) or example.label == UNCLEAR:
        return "doubtful"
    if names_missing_input(text):
        return "late"
    return {"permanent": "certain", "resource": "doubtful"}.get(example.label)


def _sharpened(weights: Weights, factor: float) -> Weights:
    biases = tuple(round(bias * factor, 3) for bias in weights.biases)
    return weights._replace(biases=biases, scale=round(weights.scale * factor, 5))


def _rows(labelled: Sequence[tuple[Example, str, str]]) -> list[_Row]:
    """Of examples, each with the label to learn and its text.

    Some are also learned as a job prints an error that it caught, without the class. The rest may also be
    learned behind an error that only says that something failed, so that a wrapper does not drown its cause.
    """
    wrappers = [text for _, label, text in labelled if label == UNCLEAR and re.fullmatch(_WRAPPER, text)]

    def copy_of(label: str, text: str) -> str | None:
        name, _, message = text.partition(": ")
        chance = crc32(message.encode(errors="replace"))
        is_skipped, lead = divmod(chance % (2 * len(_LEADS)), len(_LEADS))
        if len(message.split()) <= 3:  # it was the class that told
            return None
        if not is_skipped and name != "Exception":
            return f"Exception: {_LEADS[lead]}{message}"
        return f"{wrappers[chance % len(wrappers)]}\n{text}" if wrappers and label != UNCLEAR else None

    return [
        _Row(
            label,
            fold_of(example),
            features(text),
            features(copy) if (copy := copy_of(label, text)) else None,
        )
        for example, label, text in labelled
    ]


def _regress(rows: Sequence[_Row], action: Action) -> Weights:
    found = [row.features for row in rows]
    counts = Counter(feature for present in found for feature in present)
    hashes = sorted(feature for feature, count in counts.items() if count > 1)
    frequency = np.array([counts[feature] for feature in hashes])
    rarity = (1 + np.log(len(rows) / frequency)) / (1 + math.log(len(rows)))
    leaning = _leaning([action(row.label) for row in rows], found, hashes)
    emphases = np.minimum(np.round(UNKNOWN_EMPHASIS * rarity * (1 + leaning)), 255)
    matrix = _matrix([*found, *(row.copy for row in rows if row.copy)], hashes, emphases)
    labels = [*(row.label for row in rows), *(row.label for row in rows if row.copy)]
    with threadpool_limits(1):  # the order of additions, and so the result, would vary with the cores
        model = LogisticRegression(solver="newton-cg", tol=1e-6)
        # A weight on every example does what `C` does, which scikit-learn is renaming.
        model.fit(matrix, labels, np.full(len(labels), _LOOSENESS))
    scale = float(np.abs(model.coef_).max()) / 127
    return Weights(
        labels=tuple(map(str, model.classes_)),
        biases=tuple(map(float, model.intercept_)),
        scale=scale,
        hashes=tuple(hashes),
        emphases=emphases.astype(np.uint8).tobytes(),
        table=np.round(model.coef_.T / scale).astype(np.int8).tobytes(),
    )


def _matrix(found: list[set[int]], hashes: list[int], emphases: NDArray[np.float64]) -> csr_matrix:
    """A row for each example, of unit length once its unknown features are counted."""
    column = {feature: position for position, feature in enumerate(hashes)}
    known = [sorted(column[feature] for feature in present if feature in column) for present in found]
    values = []
    for row, present in zip(known, found, strict=True):
        unknown = len(present) - len(row)
        values.append(emphases[row] / math.sqrt((emphases[row] ** 2).sum() + unknown * UNKNOWN_EMPHASIS**2))
    return csr_matrix((np.concatenate(values), np.concatenate(known), np.cumsum([0, *map(len, known)])))


def _leaning(actions: list[bool | None], found: list[set[int]], hashes: list[int]) -> NDArray[np.float64]:
    """How strongly each feature goes with one action or the other: a naive Bayes log ratio."""
    shares = []
    for action in (True, False):
        alike = (present for own, present in zip(actions, found, strict=True) if own is action)
        counts = Counter(feature for present in alike for feature in present)
        smoothed = np.array([counts[feature] + 1 for feature in hashes])
        shares.append(np.log(smoothed / smoothed.sum()))
    return np.asarray(abs(shares[0] - shares[1]), np.float64)


def _sharpness(rows: Sequence[_Row], folds: list[Weights], action: Action) -> float:
    """The factor on the scores that makes held-out actions likeliest: temperature scaling."""
    labels = sorted({row.label for row in rows})

    def scores(row: _Row) -> list[float]:
        fold = folds[row.fold]
        by_label = dict(zip(fold.labels, fold.scores(row.features), strict=True))
        # A category with one distinct error is unknown to the fold that holds it out.
        return [by_label.get(label, -100) for label in labels]

    held_out = np.array(list(map(scores, rows)))
    acceptable = [[action(label) is action(row.label) for label in labels] for row in rows]

    def surprise(factor: float) -> float:
        return float(-np.log((softmax(held_out * factor, axis=1) * acceptable).sum(axis=1)).mean())

    return round(float(minimize_scalar(surprise, bounds=(0.1, 5)).x), 2)
