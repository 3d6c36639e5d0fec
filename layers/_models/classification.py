"""The form that an LLM fills in. Imported on demand, because pydantic is slow to load."""

from pydantic import BaseModel


class ErrorClassification(BaseModel):
    """A verdict on one failed try of a task."""

    __module__ = "retry_ladder.policies"  # the name that a pickle stores

    category: str
    should_retry: bool
    suggested_delay_seconds: int = 0
    reasoning: str
