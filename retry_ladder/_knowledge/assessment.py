"""What a failure's errors come to. A question gives a verdict on each, and `combine` makes them one."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from .._failure import MOST_READ, UNCLEAR, Error, Link, root_positions, walk_errors, wrappers_of
from .._failure.job_errors import JobError, WrapperError
from . import RETRY_THRESHOLD
from .assessed_error import AssessedError, is_permanent, is_transient
from .table import FINAL, GENERAL, RETRYABLE, TAUGHT
from .vendor_codes import VendorCodes

if TYPE_CHECKING:
    from .model import Weights

# Whether each of the default categories is retried.
ACTIONS = {name: name in RETRYABLE for name in (*sorted(RETRYABLE), "auth", "resource", "data", "permanent")}
LIKELY = 0.5
_BY_DELAY = {"rate_limit": 2, "transient": 1}
# Code catches these as control flow, so one that was being handled says nothing about the failure.
_ROUTINE = (LookupError, AttributeError, StopIteration)
_NO_CONNECTION = (
    r"(?i)\btimed out\b|\bconnection (?:error|failed|broken|lost)|temporary failure resolving"
    r"|(?:could ?n[o']t|cannot|can't|failed to|unable to) (?:connect|reach|resolve host)"
)


class Verdict(NamedTuple):
    """On the error at a position, or on the failure that it decides. With no confidence, an objection."""

    position: int
    may_pass: bool = False
    confidence: float = 0
    category: str = UNCLEAR
    evidence: str = ""


@dataclass(frozen=True)
class Assessment:
    assessed: tuple[AssessedError, ...]
    is_whole: bool  # or there were too many errors to read

    @cached_property
    def errors(self) -> tuple[Error, ...]:
        return tuple(assessed.error for assessed in self.assessed)

    def combine(self, verdicts: Iterable[Verdict]) -> Verdict | None:
        """One cause that may pass is enough to retry. To fail, all must be permanent.

        An error that was only being handled can always prevent a FAIL, as the next try may not come to the
        handler. It is retried only if the failure's own errors do not look permanent.
        """
        verdicts = list(verdicts)
        likely = [verdict for verdict in verdicts if verdict.confidence >= LIKELY]
        own = [verdict for verdict in likely if not self.errors[verdict.position].was_handled]
        permanent = [verdict for verdict in own if not verdict.may_pass]
        if transient := [verdict for verdict in (own if permanent else likely) if verdict.may_pass]:
            return max(transient, key=self._patience)
        is_agreed = all(verdict.confidence >= LIKELY and not verdict.may_pass for verdict in verdicts)
        if not (permanent and is_agreed and self.is_whole) or any(e.must_not_fail for e in self.assessed):
            return None
        heaviest = max(permanent, key=lambda verdict: self.assessed[verdict.position].weight)
        return heaviest._replace(confidence=min(verdict.confidence for verdict in verdicts))

    def _patience(self, verdict: Verdict) -> tuple[float, bool, timedelta, int]:
        """Of errors that are equally sure to pass, the one that asks for the longest wait decides."""
        wait = self.errors[verdict.position].retry_after
        return verdict.confidence, wait is not None, wait or timedelta(0), _BY_DELAY.get(verdict.category, 0)

    def chain(self, root: int) -> list[AssessedError]:
        """A root cause, then what wraps it."""
        return [self.assessed[position] for position in (root, *wrappers_of(self.errors, root))]

    def chain_text(self, root: int, *, with_names: bool = False) -> str:
        worded = (link for link in self.chain(root) if not isinstance(link.error, WrapperError))
        return "\n".join(link.text_with_names if with_names else link.text for link in worded)

    @cached_property
    def by_codes(self) -> Verdict | None:
        """What vendors' codes, statuses and classes say. It needs no model."""
        verdict = self.combine(self._verdicts_of_codes())
        is_weak = verdict and not verdict.may_pass and self.assessed[verdict.position].weight == GENERAL
        return (
            None if is_weak and any("transient" in assessed.hints for assessed in self.assessed) else verdict
        )

    @property
    def taught_codes(self) -> list[str]:
        return [error.finding.evidence for error in self.assessed if error.finding and error.weight == TAUGHT]

    @property
    def has_permanent_code(self) -> bool:
        return any(is_permanent(e.finding) and not e.error.was_handled for e in self.assessed)

    def _verdicts_of_codes(self) -> Iterator[Verdict]:
        overruled = {
            wrapper
            for position, cause in enumerate(self.assessed)
            if is_permanent(cause.finding) and not cause.error.was_handled
            for wrapper in wrappers_of(self.errors, position)
            if self.assessed[wrapper].weight < cause.weight and not self.assessed[wrapper].must_not_fail
        }
        known = set()
        for position, assessed in enumerate(self.assessed):
            if (finding := assessed.finding) and finding.category != UNCLEAR and position not in overruled:
                known.add(position)
                yield Verdict(position, is_transient(finding), 1, finding.category, finding.evidence)
        for root in root_positions(self.errors):
            chain = [root, *wrappers_of(self.errors, root)]
            top = self.errors[chain[-1]]
            is_routine = top._place.link == "context" and issubclass(top._class or Exception, _ROUTINE)
            if known.isdisjoint(chain) and not is_routine:
                yield Verdict(root)

    @cached_property
    def by_classifier(self) -> Verdict | None:
        from .model import load_weights

        return self.by_model(load_weights(), ACTIONS)

    def by_model(self, weights: "Weights", actions: Mapping[str, bool]) -> Verdict | None:
        """What a text model says. Its confidence is that the category's action is the right one."""

        def verdict(position: int, text: str) -> Verdict:
            assessed = self.assessed[position]
            if isinstance(assessed.error, WrapperError) and assessed.weight < FINAL:
                return Verdict(position)
            settled = assessed.error.category if isinstance(assessed.error, JobError) else None
            settled = assessed.finding.category if assessed.finding and assessed.weight >= FINAL else settled
            odds = {settled: 1.0} if settled else weights.probabilities(text)
            sides = {
                retry: [name for name in actions if actions[name] == retry and name in odds]
                for retry in (True, False)
            }
            confidence, retry = max((sum(map(odds.__getitem__, sides[retry])), retry) for retry in sides)
            category = max(sides[retry], key=odds.__getitem__, default=UNCLEAR)
            return Verdict(position, retry, confidence, category)

        roots, names = root_positions(self.errors), weights.reads_names
        verdicts = [verdict(root, self.chain_text(root, with_names=names)) for root in roots]
        for position in {wrapper for root in roots for wrapper in wrappers_of(self.errors, root)}:
            wrapper = self.assessed[position]
            alone = verdict(position, wrapper.text_with_names if names else wrapper.text)
            if alone.may_pass and alone.confidence > LIKELY:
                verdicts.append(Verdict(position))
        if not any(error.message.strip() for error in self.errors):
            verdicts.append(Verdict(0))
        return self.combine(verdicts)

    @property
    def is_transient(self) -> bool:
        """Whether the default ladder's rungs would retry it."""
        return self._may_pass is True

    @property
    def is_permanent(self) -> bool:
        """Whether they would fail it, were no proof needed."""
        return self._may_pass is False

    @property
    def _may_pass(self) -> bool | None:
        verdict = self.by_codes or self.by_classifier
        return verdict.may_pass if verdict and round(verdict.confidence, 3) >= RETRY_THRESHOLD else None

    @cached_property
    def _permanence(self) -> dict[int, str]:
        """Of each of the failure's own root causes."""
        from .permanence import permanence_of

        # An HTTP hook logs the body of its client's error. Read from a log, that error is a bare repeat.
        told = {error.http_status for error in self.errors if isinstance(error, JobError)} - {None}
        roots = {root: self.errors[root] for root in root_positions(self.errors)}
        return {
            root: permanence_of(self.chain(root), self.chain_text(root))
            for root, error in roots.items()
            if not error.was_handled and (isinstance(error, JobError) or error.http_status not in told)
        }

    @property
    def is_certain(self) -> bool:
        """Whether it says in so many words what no retry mends."""
        verdicts = (Verdict(root, False, kind == "certain") for root, kind in self._permanence.items())
        return self.combine(verdicts) is not None

    @property
    def may_be_late(self) -> bool:
        """Whether an input is missing that something upstream may still deliver."""
        verdicts = (Verdict(root, True, kind == "late") for root, kind in self._permanence.items())
        return self.combine(verdicts) is not None

    @cached_property
    def proof(self) -> str | None:
        """What is wrong, in a few words, if every error behind the failure shows that no retry can pass."""
        from .proof import proofs_in

        proofs = proofs_in(self.assessed).items()
        verdict = self.combine(Verdict(root, False, bool(says), evidence=says or "") for root, says in proofs)
        return verdict.evidence if verdict else None

    @property
    def left_nothing_running(self) -> bool:
        """It has to hold for every error behind the failure, those that were being handled included."""
        from .in_flight import is_over, may_go_on

        roots = (self.assessed[root] for root in root_positions(self.errors))
        return self.is_whole and not any(map(may_go_on, self.assessed)) and all(map(is_over, roots))


def assess(errors: tuple[Error, ...], vendor_codes: tuple[VendorCodes, ...] = ()) -> Assessment:
    assessed = tuple(AssessedError(error, vendor_codes) for error in errors[:MOST_READ])
    is_whole = len(errors) <= MOST_READ
    return Assessment(_without_fallout(assessed) if is_whole and len(errors) > 1 else assessed, is_whole)


def _without_fallout(assessed: tuple[AssessedError, ...]) -> tuple[AssessedError, ...]:
    """Without the errors behind one whose code is final, as are a network's behind a malformed address."""
    if all(error.weight < FINAL for error in assessed):
        return assessed

    def behind(parent: int) -> list[tuple[Link, int]]:
        places = (error.error._place for error in assessed)
        return [(place.link, position) for position, place in enumerate(places) if place.parent == parent]

    def links(position: int) -> list[tuple[Link, int]]:
        below = walk_errors(position, behind)[1:]
        stays = any(place.link == "member" or assessed[at].weight == TAUGHT for at, place in below)
        return behind(position) if assessed[position].weight < FINAL or stays else []

    kept = ((assessed[position], place) for position, place in walk_errors(0, links))
    return tuple(replace(old, error=replace(old.error, _place=place)) for old, place in kept)


def is_known_transient(error: Error) -> bool:
    """Whether a vendor's code, or plain trouble with a connection, says that this one error may pass."""
    assessed = AssessedError(error)
    return any(map(is_transient, assessed.findings)) or bool(re.search(_NO_CONNECTION, assessed.text))
