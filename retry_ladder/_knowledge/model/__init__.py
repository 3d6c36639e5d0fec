"""Linear text models: `weights.bin` tells an error's category, and `permanence.bin` how permanent it is."""

from .hashing import features
from .weights import BUILT_IN, PERMANENCE, UNKNOWN_EMPHASIS, Weights, load_weights
