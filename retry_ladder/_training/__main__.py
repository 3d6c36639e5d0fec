"""Rebuild the built-in classifier's weights from the corpus."""

from ..layers._classifier import BUILT_IN
from .examples import corpus
from .fit import fit

if __name__ == "__main__":
    examples = corpus()
    size = BUILT_IN.write_bytes(fit(examples).to_bytes())
    print(f"Wrote {BUILT_IN.name}: {size:,} bytes, from {len(examples):,} errors")
