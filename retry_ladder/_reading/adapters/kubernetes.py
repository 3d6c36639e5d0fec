"""KubernetesPodOperator's "Pod x returned a failure", with its dump of the pod, and KubernetesJobOperator."""

import re
from dataclasses import replace
from functools import partial

from ..._failure import Error
from ..._redaction import CUT
from ..failed_job import FailedJob
from .containers import PlatformVerdict, cut_short, lost, undecided
from .dumps import Dump, read_dump
from .pod_status import Pod, dumped_pod, logged_pod, verdict_of, why_waiting

_OPERATOR = "KubernetesPodOperator"
_POD_FAILED = r"(Pod Launching failed: )?Pod (?:\S{1,300} )?returned a failure(?:[.:]|$)"
_JOB_FAILED = (
    r"(?:Kubernetes job '\S{1,300}' is failed with error '|Job failed with error: )"
    r"(BackoffLimitExceeded|DeadlineExceeded|PodFailurePolicy|MaxFailedIndexesExceeded|FailedIndexes)'?\s*$"
)
# All that a trigger says of a pod that failed. The operator's clean-up then raises the dump.
_FROM_A_TRIGGER = ("pod failed", "Container state failed", "Container failed")
_DUMP = r"(?m)^remote_pod: ?|\s(?:remote_pod: )?(?=\{'api_version'|api_version=(?:None|'v1') kind=)"
_RAN = r"(?m)^(?:Pod has reached Running phase|\[[a-z0-9-]{1,63}\] )"
_SCHEDULED = r"(?m)^(?:Waiting \d+s to get the POD running|Pod has reached |\[base\] )"


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if lead := re.match(_POD_FAILED, message):
        job = replace(_failed_pod(message[lead.end() :]), _operator=_OPERATOR)
        return replace(job, _behind="unrelated") if lead[1] else job  # which repeats the error behind it
    if job_lead := re.match(_JOB_FAILED, message):
        late = undecided("The job ran past its deadline") if job_lead[1] == "DeadlineExceeded" else ()
        return FailedJob(_parsed=late, _operator="KubernetesJobOperator")
    return FailedJob() if raised.exception_type == "AirflowException" and message in _FROM_A_TRIGGER else None


def _failed_pod(rest: str) -> FailedJob:
    said, printed = _split(rest)
    dump = read_dump(printed)
    pod = dumped_pod(_last_status(printed) or dump)
    code = pod.culprit.exit_code
    job = FailedJob(
        _parsed=verdict_of(pod),
        output=said or pod.culprit.message,
        exit_code=code or None,
        _summary=_summary(pod, said),
    )
    if code is None:  # the clean-up hides what interrupted the operator, and dumps the pod as last seen
        job = replace(job, _behind="cause", _logged=partial(_unfinished, pod) if printed else _undumped)
    is_whole = not printed or (dump.is_whole and isinstance(dump.at("status").value, dict))
    return job if is_whole and CUT not in said and not said.endswith("(truncated)") else cut_short(job)


def _split(rest: str) -> tuple[str, str]:
    """The container's termination message, and the dump. Early providers did not label it."""
    said, dump, *_ = *re.split(_DUMP, rest, maxsplit=1), ""
    return said.strip(), "" if dump.strip() == "None" else dump


def _last_status(printed: str) -> Dump | None:
    """A long message loses its middle, and the status comes last."""
    _, is_cut, after = printed.rpartition(CUT)
    *before, status = re.split(r"(?: status=|\n 'status': )(?=\{)", after if is_cut else "")
    return Dump({"status": read_dump(status).value}) if before else None


def _undumped(output: str) -> PlatformVerdict:
    pod = logged_pod(output)
    return verdict_of(pod) or why_waiting(pod, output)


def _unfinished(pod: Pod, output: str) -> PlatformVerdict:
    if verdict := _undumped(output) or why_waiting(pod, output):
        return verdict
    if pod.unschedulable and not re.search(_SCHEDULED, output):
        return lost("The pod could not be scheduled", pod.unschedulable)
    # Whatever then went wrong between the operator and the API was no fault of the job.
    return undecided("The operator lost sight of the pod") if re.search(_RAN, output) else ()


def _summary(pod: Pod, said: str) -> str:
    own = pod.culprit
    ending = f" Its container ended with exit code {own.exit_code} ({own.reason or 'no reason'})."
    return f"The pod failed.{ending * (own.exit_code is not None)}\n{said}".strip()
