"""Logistic regression over hashed features, calibrated on libraries that it has not seen."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_matrix
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from .._knowledge.wording import cause_text
from ..layers import should_retry
from ..layers._classifier import UNKNOWN_EMPHASIS, Weights, features
from .examples import Example

Action = Callable[[str], bool | None]  # whether a label retries

_FOLDS = 5
_LOOSENESS = 30  # scikit-learn's C
_LEADS = (
    "",
    "",
    "Error: ",
    "An error occurred: ",
    "Job failed: ",
    "Failed to load the data: ",
    "Could not run: ",
)


def fold_of(example: Example) -> int:
    return crc32(example.library.encode()) % _FOLDS


def by_library(examples: Sequence[Example]) -> Iterator[tuple[list[Example], list[Example]]]:
    """Pairs of examples to learn from and to hold out, with no library on both sides."""
    for fold in range(_FOLDS):
        yield [e for e in examples if fold_of(e) != fold], [e for e in examples if fold_of(e) == fold]


def fit(examples: Sequence[Example]) -> Weights:
    return fit_and_fold(examples, {})[0]


def fit_and_fold(examples: Sequence[Example], actions: Mapping[str, bool]) -> tuple[Weights, list[Weights]]:
    """A model of all the examples, and for each fold one that did not see it."""

    def action(label: str) -> bool | None:
        return actions.get(label, should_retry(label))

    def finished(weights: Weights) -> Weights:
        return weights._replace(
            biases=tuple(round(bias * sharpness, 3) for bias in weights.biases),
            scale=round(weights.scale * sharpness, 5),
            own_actions=tuple(actions.items()),
        )

    folds = [_regress(seen, action) for seen, _ in by_library(examples)]
    sharpness = _sharpness(examples, folds, action)
    return finished(_regress(examples, action)), list(map(finished, folds))


def _regress(examples: Sequence[Example], action: Action) -> Weights:
    found = [features(cause_text(example.failure)) for example in examples]
    counts = Counter(feature for present in found for feature in present)
    hashes = sorted(feature for feature, count in counts.items() if count > 1)
    frequency = np.array([counts[feature] for feature in hashes])
    rarity = (1 + np.log(len(examples) / frequency)) / (1 + math.log(len(examples)))
    leaning = _leaning([action(example.label) for example in examples], found, hashes)
    emphases = np.minimum(np.round(UNKNOWN_EMPHASIS * rarity * (1 + leaning)), 255)
    printed = list(_as_printed(examples))
    matrix = _matrix([*found, *(features(text) for _, text in printed)], hashes, emphases)
    labels = [*(example.label for example in examples), *(label for label, _ in printed)]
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


def _as_printed(examples: Sequence[Example]) -> Iterator[tuple[str, str]]:
    """Labels and texts, for some errors as a job prints one that it caught: without the class."""
    for example in examples:
        message = cause_text(example.failure).partition(": ")[2]
        is_skipped, lead = divmod(crc32(message.encode(errors="replace")) % (2 * len(_LEADS)), len(_LEADS))
        # In a few words, it was the class that told.
        if not is_skipped and len(message.split()) > 3 and example.failure.exception_type != "Exception":
            yield example.label, f"Exception: {_LEADS[lead]}{message}"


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


def _sharpness(examples: Sequence[Example], folds: list[Weights], action: Action) -> float:
    """The factor on the scores that makes held-out actions likeliest: temperature scaling."""
    labels = sorted({example.label for example in examples})

    def scores(example: Example) -> list[float]:
        fold = folds[fold_of(example)]
        by_label = dict(zip(fold.labels, fold.scores(cause_text(example.failure)), strict=True))
        # A category with one distinct error is unknown to the fold that holds it out.
        return [by_label.get(label, -100) for label in labels]

    held_out = np.array(list(map(scores, examples)))
    acceptable = [[action(label) is action(example.label) for label in labels] for example in examples]

    def surprise(factor: float) -> float:
        return float(-np.log((softmax(held_out * factor, axis=1) * acceptable).sum(axis=1)).mean())

    return round(float(minimize_scalar(surprise, bounds=(0.1, 5)).x), 2)
