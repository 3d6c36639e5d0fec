"""Fitting the classifier to a team's own errors, on top of the corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import chain
from typing import NamedTuple

from .._default import FAIL_THRESHOLD, RETRY_THRESHOLD
from .._failure import UNCLEAR, root_positions
from .._history import PastFailure, SourceError
from .._knowledge.assessment import ACTIONS
from .._knowledge.model import Weights, load_weights
from .._redaction import RedactionRule
from .._task_failure import TaskFailure
from ..combinators._preparation import Preparation
from ..layers import DEFAULT_CATEGORIES
from .examples import LABELS, Example, corpus
from .fit import fit_and_fold, fold_of

FEWEST = 10  # distinct errors
_COPIES = 8  # of each distinct error, so that it outweighs the corpus where the two disagree
_MOST_CATEGORIES = 30


class Score(NamedTuple):
    """On distinct errors that the model was not trained on, behind the usual gate."""

    clear: int
    decided: int
    right: int
    retryable: int
    wrong_fails: int


def likely_slips(failures: Iterable[PastFailure]) -> Iterator[tuple[str, str]]:
    """Each new label that is spelt almost as a built-in or a commoner one, and that other."""
    known = list(LABELS)
    counts = Counter(past.label for past in failures if past.label and past.label not in LABELS)
    for label, _ in counts.most_common(_MOST_CATEGORIES):
        yield from ((label, close) for close in get_close_matches(label, known, n=1, cutoff=0.75))
        known.append(label)


def train_on(failures: Iterable[PastFailure]) -> tuple[Weights, Score, Score]:
    """The new model, its score, and the built-in model's score on the same errors."""
    groups: dict[str, list[PastFailure]] = defaultdict(list)
    for past in failures:
        if past.failure and past.is_shown_to_policies and (past.label or past.would_pass is not None):
            groups[past.failure._fingerprint].append(past)
    if len(groups) < FEWEST:
        raise SourceError(f"only {len(groups)} distinct errors have a label or an outcome; it takes {FEWEST}")
    actions = _own_actions(chain.from_iterable(groups.values()))
    if len(actions) > _MOST_CATEGORIES:
        raise SourceError(f"there are {len(actions)} new categories; the most is {_MOST_CATEGORIES}")
    own = {key: list(_examples(key, alike)) for key, alike in groups.items()}
    weights, folds = fit_and_fold([*corpus(), *chain.from_iterable(own.values())], actions, reads_names=True)
    firsts = [copies[0] for copies in own.values()]
    ours, theirs = [folds[fold_of(example)] for example in firsts], [load_weights()] * len(firsts)
    return weights, _score(firsts, ours, weights), _score(firsts, theirs, weights)


def _own_actions(rows: Iterable[PastFailure]) -> dict[str, bool]:
    """A new category fails only if some of its rows say so and none says otherwise."""
    said = defaultdict(set)
    for past in rows:
        if past.label and past.label not in LABELS:
            said[past.label].add(past.would_pass)
    return {name: answers - {None} != {False} for name, answers in sorted(said.items())}


def _examples(key: str, alike: list[PastFailure]) -> Iterator[Example]:
    """One recurring error counts once, however often it came, and is never on both sides of a split."""
    labelled = [past for past in alike if past.label]
    rows, recovers = labelled or alike, any(past.would_pass for past in alike)
    for copy in range(_COPIES):
        past = rows[copy * len(rows) // _COPIES]
        assert past.failure is not None
        assessment = Preparation.of(past.failure, None).redacted(RedactionRule()).shown._assessment
        root = root_positions(assessment.errors)[0]
        name, _, message = assessment.chain_text(root, with_names=True).partition(": ")
        label = past.label or _likeliest(load_weights().probabilities(assessment.chain_text(root)), recovers)
        yield Example(key, label, TaskFailure(exception_type=name, message=message))


def _likeliest(odds: Mapping[str, float], retry: bool) -> str:
    fitting = (name for name, category in DEFAULT_CATEGORIES.items() if category.retry == retry)
    return max(fitting, key=odds.__getitem__)


def _score(examples: list[Example], models: list[Weights], final: Weights) -> Score:
    pairs = []
    for example, model in zip(examples, models, strict=True):
        if example.label != UNCLEAR:
            verdict = example.failure._assessment.by_model(model, ACTIONS | dict(model.own_actions))
            is_sure = verdict and verdict.confidence >= (
                RETRY_THRESHOLD if verdict.may_pass else FAIL_THRESHOLD
            )
            wanted = (ACTIONS | dict(final.own_actions))[example.label]
            pairs.append((wanted, verdict.may_pass if verdict and is_sure else None))
    decided = [pair for pair in pairs if pair[1] is not None]
    right, retryable = sum(want == got for want, got in decided), sum(want for want, _ in pairs)
    return Score(len(pairs), len(decided), right, retryable, pairs.count((True, False)))
