"""The form that an LLM fills in. Imported on demand, because pydantic is slow to load."""

from pydantic import BaseModel


class ErrorClassification(BaseModel):
    """A verdict on one failed try of a task."""

    category: str
    should_retry: bool
    suggested_delay_seconds: int = 0
    reasoning: str
