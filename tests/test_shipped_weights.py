import pytest

from retry_ladder._knowledge.wording import cause_text
from retry_ladder._training.examples import corpus
from retry_ladder._training.fit import fit
from retry_ladder.layers._classifier.weights import BUILT_IN, load_weights

pytestmark = pytest.mark.slow


def test_the_shipped_weights_are_small_and_what_the_corpus_gives():
    assert BUILT_IN.stat().st_size <= 2_000_000
    examples = corpus()
    fresh, shipped = fit(examples), load_weights()
    assert fresh.hashes == shipped.hashes, "run make train"
    for text in (cause_text(example.failure) for example in examples[::20]):
        # Another processor may round a few weights the other way.
        assert fresh.probabilities(text) == pytest.approx(shipped.probabilities(text), abs=0.02)
