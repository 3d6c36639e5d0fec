"""How sure an error is to come back: certain, late (an input may still arrive), doubtful or transient.

What is looked up comes first, and the model has the rest.
"""

from collections.abc import Sequence

from .._failure import JobError
from .assessed_error import AssessedError, is_transient
from .model import PERMANENCE, load_weights
from .names import DATED
from .proofs import may_come_of_data, never_passes
from .table import SPECIFIC, TAUGHT, phrases

CERTAIN_THRESHOLD, _LATE_THRESHOLD = 0.7, 0.3  # a wrong "late" only keeps a task's retries
_CANNOT_RUN = (126, 127)  # the shell's exit codes
_NO_INPUT = phrases("""
    filenotfound | file_not_found | path_not_found | pathnotfound | nosuchfile | nosuchkey | blobnotfound
    enoent | no such file | no such object | no such key | no urls matched | status_object_name_not_found
    (404) when calling the headobject | (404) when calling the getobject | unable to infer schema
""")
_ABSENT = phrases(
    "not found | not exist | n't exist | not be found | no such | invalid object name | be present"
)
_INPUTS = (
    DATED,
    *(f"x.{kind}" for kind in ("csv", "tsv", "json", "parquet", "avro", "orc", "xls", "zip", "gz")),
)
# What is missing, but no upstream job will deliver.
_NOT_INPUT = phrases("""
    .py | .sh | .jar | .so | .dll | .exe | .yml | .yaml | .toml | .ini | .cfg | .conf | .env | .pem | .crt
    .p8 | .p12 | .jks | .keytab | .sock | /bin/x | executable | config file | configuration file
    credentials file | key file | keyfile | connection aborted | bucket does not exist | bad interpreter
    can't open lib | 'dbt' | 'java' | 'git' | 'docker' | 'kubectl' | 'psql' | 'gcloud' | 'gsutil'
    'spark-submit' | 'python | 'ssh' | 'ffmpeg'
""")


def permanence_of(chain: Sequence[AssessedError], text: str) -> str:
    """Of a root cause and what wraps it, whose words together are the text."""
    root = chain[0]
    if root.finding and root.weight == TAUGHT:
        return "certain" if root.finding.never_passes else "doubtful"
    is_reported = isinstance(root.error, JobError) and root.error.category in ("permanent", "data")
    if is_reported or any(link.error.exit_code in _CANNOT_RUN for link in chain):
        return "certain"
    if is_transient(root.finding) and root.weight >= SPECIFIC:
        return "transient"
    # A file that does not compile, whatever it quotes.
    is_syntax = root.error.exception_type == "SyntaxError" and ".py, line " in root.text
    if is_syntax or never_passes(root):
        return "certain"
    odds = load_weights(str(PERMANENCE)).probabilities(text)
    is_late = names_missing_input(text) or odds["late"] >= _LATE_THRESHOLD
    if is_late and not _says(text, _NOT_INPUT):
        return "late"
    is_certain = odds["certain"] >= CERTAIN_THRESHOLD and not may_come_of_data(text)
    return "certain" if is_certain else "doubtful"


def names_missing_input(text: str) -> bool:
    is_missing = _says(text, _NO_INPUT) or (_says(text, _ABSENT) and _says(text, _INPUTS))
    return is_missing and not _says(text, _NOT_INPUT)


def _says(text: str, listed: Sequence[str]) -> bool:
    return any(map(text.lower().__contains__, listed))
