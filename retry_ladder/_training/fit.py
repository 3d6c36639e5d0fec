"""Logistic regression over hashed features, calibrated on libraries that it has not seen."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_matrix
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from ..layers._gist import gist
from ..layers._offline.features import features
from ..layers._offline.weights import UNKNOWN_EMPHASIS, Weights
from .examples import Example, should_retry

_FOLDS = 5
_LOOSENESS = 30  # scikit-learn's C


def by_library(examples: Sequence[Example]) -> Iterator[tuple[list[Example], list[Example]]]:
    """Pairs of examples to learn from and to hold out, with no library on both sides."""
    folds = [crc32(example.library.encode()) % _FOLDS for example in examples]
    for fold in range(_FOLDS):
        pairs = list(zip(examples, folds, strict=True))
        yield [e for e, f in pairs if f != fold], [e for e, f in pairs if f == fold]


def fit(examples: Sequence[Example]) -> Weights:
    weights = _regress(examples)
    sharpness = _sharpness(examples, weights.labels)
    return weights._replace(
        biases=tuple(round(bias * sharpness, 3) for bias in weights.biases),
        scale=round(weights.scale * sharpness, 5),
    )


def _regress(examples: Sequence[Example]) -> Weights:
    found = [features(gist(example.failure)) for example in examples]
    counts = Counter(feature for present in found for feature in present)
    hashes = sorted(feature for feature, count in counts.items() if count > 1)
    column = {feature: position for position, feature in enumerate(hashes)}
    rarity = (1 + np.log(len(examples) / np.array([counts[h] for h in hashes]))) / (
        1 + math.log(len(examples))
    )
    emphases = np.minimum(np.round(UNKNOWN_EMPHASIS * rarity * (1 + _leaning(examples, found, hashes))), 255)
    known = [sorted(column[feature] for feature in present if feature in column) for present in found]
    values = [
        emphases[row]
        / math.sqrt((emphases[row] ** 2).sum() + (len(present) - len(row)) * UNKNOWN_EMPHASIS**2)
        for row, present in zip(known, found, strict=True)
    ]
    matrix = csr_matrix((np.concatenate(values), np.concatenate(known), np.cumsum([0, *map(len, known)])))
    with threadpool_limits(1):  # the order of additions, and so the result, would vary with the cores
        model = LogisticRegression(C=_LOOSENESS, solver="newton-cg", tol=1e-6)
        model.fit(matrix, [example.label for example in examples])
    scale = float(np.abs(model.coef_).max()) / 127
    return Weights(
        labels=tuple(map(str, model.classes_)),
        biases=tuple(map(float, model.intercept_)),
        scale=scale,
        hashes=tuple(hashes),
        emphases=emphases.astype(np.uint8).tobytes(),
        table=np.round(model.coef_.T / scale).astype(np.int8).tobytes(),
    )


def _leaning(examples: Sequence[Example], found: list[set[int]], hashes: list[int]) -> NDArray[np.float64]:
    """How strongly each feature goes with one action or the other: a naive Bayes log ratio."""
    shares = []
    for action in (True, False):
        alike = (
            present for e, present in zip(examples, found, strict=True) if should_retry(e.label) is action
        )
        counts = Counter(feature for present in alike for feature in present)
        smoothed = np.array([counts[feature] + 1 for feature in hashes])
        shares.append(np.log(smoothed / smoothed.sum()))
    return np.asarray(abs(shares[0] - shares[1]), np.float64)


def _sharpness(examples: Sequence[Example], labels: tuple[str, ...]) -> float:
    """The factor on the scores that makes held-out actions likeliest: temperature scaling."""
    scores, acceptable = [], []
    for seen, unseen in by_library(examples):
        weights = _regress(seen)
        scores += [weights.scores(gist(example.failure)) for example in unseen]
        acceptable += [[should_retry(label) is should_retry(e.label) for label in labels] for e in unseen]
    held_out = np.array(scores)

    def surprise(factor: float) -> float:
        return float(-np.log((softmax(held_out * factor, axis=1) * acceptable).sum(axis=1)).mean())

    return round(float(minimize_scalar(surprise, bounds=(0.1, 5)).x), 2)
