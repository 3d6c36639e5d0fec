"""`classifier()`, and the built-in text model: its features, its weights and its guess."""

from .hashing import features
from .rung import CLASSIFIER_INSTRUCTIONS, Classifier, OfflineClassifier, classifier
from .scoring import chain_text, guess
from .weights import BUILT_IN, UNKNOWN_EMPHASIS, Weights, load_weights
