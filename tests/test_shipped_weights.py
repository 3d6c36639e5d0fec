import pytest

from retry_ladder._knowledge.model import BUILT_IN, PERMANENCE, load_weights
from retry_ladder._training.examples import corpus
from retry_ladder._training.fit import fit, fit_permanence

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("path", "fitter"), [(BUILT_IN, fit), (PERMANENCE, fit_permanence)])
def test_the_shipped_weights_are_small_and_what_the_corpus_gives(path, fitter):
    assert path.stat().st_size <= 2_000_000
    examples = corpus()
    fresh, shipped = fitter(examples), load_weights(str(path))
    assert fresh.hashes == shipped.hashes, "run make train"
    for text in (example.failure._assessment.assessed[0].text for example in examples[::20]):
        # Another processor may round a few weights the other way.
        assert fresh.probabilities(text) == pytest.approx(shipped.probabilities(text), abs=0.02)
