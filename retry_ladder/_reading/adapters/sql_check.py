"""A check of data that did not hold.

With `retry_on_failure=False` no policy is asked. So this one is meant to be retried, as late data needs.
"""

from ..._failure import Error
from ..failed_job import FailedJob
from ..reported import without_cause

_SUMMARIES = {
    ("Test failed.\nQuery:", "Test failed.\nResults:", "Test failed.\nPass value:"): "did not hold",
    ("The following tests have failed:", 'Threshold Check: "'): "did not hold",
    ("The following query returned zero rows", "The query returned None"): "returned no rows",
    ("No rows returned from sql query.", "The query returned empty results"): "returned no rows",
    ("Converting a result to float failed.\n",): "returned something other than a number",
}


def unwrap(raised: Error) -> FailedJob | None:
    ending = next((ending for leads, ending in _SUMMARIES.items() if raised.message.startswith(leads)), None)
    return without_cause(f"A SQL check {ending}. Its task is set to retry it.") if ending else None
