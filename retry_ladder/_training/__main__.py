"""Rebuild the built-in models' weights from the corpus."""

from .._knowledge.model import BUILT_IN, PERMANENCE
from .examples import corpus
from .fit import fit, fit_permanence

if __name__ == "__main__":
    examples = corpus()
    for path, fitter in ((PERMANENCE, fit_permanence), (BUILT_IN, fit)):
        size = path.write_bytes(fitter(examples).to_bytes())
        print(f"Wrote {path.name}: {size:,} bytes, from {len(examples):,} errors")
