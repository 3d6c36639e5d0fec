"""The rungs that ask a remote model. Only `agent` and `connections` import pydantic-ai."""

from .choice import CLASSIFIER_INSTRUCTIONS, Classifier
from .language import DEFAULT_INSTRUCTIONS, LLM, classification_form, llm
from .reply import CallFailed, NotConfigured, Reply, is_model
from .rung import DEFAULT_TIMEOUT, ModelLayer
