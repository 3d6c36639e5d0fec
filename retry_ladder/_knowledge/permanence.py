"""How sure an error is to come back: certain, late (an input may still arrive), doubtful or transient.

What is looked up comes first, and the model has the rest.
"""

from collections.abc import Sequence

from .._failure.job_errors import JobError
from .assessed_error import AssessedError, is_transient
from .model import PERMANENCE, load_weights
from .names import DATED
from .proofs import may_come_of_data, never_passes
from .table import SPECIFIC, TAUGHT, phrases

_CERTAIN_THRESHOLD, _LATE_THRESHOLD = 0.7, 0.3  # a wrong "late" only keeps a task's retries
_CANNOT_RUN = (126, 127)  # the shell's exit codes
_NO_INPUT = phrases("""
    filenotfound | file_not_found | path_not_found | pathnotfound | nosuchfile | nosuchkey | blobnotfound
    enoent | no such file | no such object | no such key | file not found | no urls matched | not landed
    not arrived | status_object_name_not_found | unable to infer schema | (404) when calling the headobject
    (404) when calling the getobject
""")
_ABSENT = phrases("not found | not exist | n't exist | not be found | no such | invalid object | be present")
_INPUTS = (DATED, *phrases("x.csv | x.tsv | x.json | x.parquet | x.avro | x.orc | x.xls | x.zip | x.gz"))
# What is missing, but no upstream job will deliver.
_NOT_INPUT = phrases("""
    x.py | x.sh | x.jar | x.so | x.dll | x.exe | x.yml | x.yaml | x.toml | x.ini | x.cfg | x.conf | x.env
    x.pem | x.crt | x.p8 | x.p12 | x.jks | x.keytab | /bin/x | executable | config file | configuration file
    credentials file | key file | keyfile | connection aborted | bucket does not exist | bad interpreter
    can't open lib | 'dbt' | 'java' | 'git' | 'docker' | 'kubectl' | 'psql' | 'gcloud' | 'gsutil' | 'python
    'spark-submit' | 'ssh' | 'ffmpeg'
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
    is_certain = odds["certain"] >= _CERTAIN_THRESHOLD and not may_come_of_data(text)
    return "certain" if is_certain else "doubtful"


def names_missing_input(text: str) -> bool:
    is_missing = _says(text, _NO_INPUT) or (_says(text, _ABSENT) and _says(text, _INPUTS))
    return is_missing and not _says(text, _NOT_INPUT)


def _says(text: str, listed: Sequence[str]) -> bool:
    return any(map(text.lower().__contains__, listed))
