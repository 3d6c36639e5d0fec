"""What Kubernetes says became of a pod: in the operator's dump of it, or in the lines that it logs."""

import re
from typing import NamedTuple

from .containers import PlatformVerdict, killed, lost, not_started, permanent, undecided
from .dumps import Dump

_LOST = (
    r"Evicted|Preempt\w+|(?:Node)?Shutdown|Terminated|NodeLost|NodeAffinity|OutOf\S+|UnexpectedAdmissionError"
    r"|TaintManagerEviction"
)
_OVER_ITS_OWN_LIMIT = r"exceed(?:s|ed) (?:the total limit|the limit|its local ephemeral storage limit)"
_SIDECARS = ("istio-proxy", "linkerd-proxy", "airflow-xcom-sidecar", "vault-agent")
_UNPULLED = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
_EVENT = r"(?m)^(?:WARNING )?(?:The Pod has an Event: |Pod Event: (\w+) - )(.*)"
_STATE = r"(?m)^(?:WARNING )?Container '(\S+)': state='\w+', reason='(\w*)'(?:, exit_code=(-?\d{1,10}))?(.*)"


class Container(NamedTuple):
    name: str = ""
    reason: str = ""
    message: str = ""
    exit_code: int | None = None  # None unless it has ended


class Pod(NamedTuple):
    reason: str = ""
    message: str = ""
    disruption: str = ""  # why the cluster took it away
    unschedulable: str = ""  # why no node would have it
    base: Container = Container()
    inits: tuple[Container, ...] = ()
    sidecars: tuple[Container, ...] = ()

    @property
    def culprit(self) -> Container:
        """The job's own container, unless one that runs before it failed."""
        failed = (init for init in self.inits if init.exit_code and self.base.exit_code is None)
        return next(failed, self.base)


def dumped_pod(dump: Dump) -> Pod:
    def condition(kind: str, status: str) -> str:
        of_kind = (held for held in dump.each("status.conditions") if held.text("type") == kind)
        met = (held for held in of_kind if held.text("status") == status)
        return next((held.text("message") or held.text("reason") or kind for held in met), "")

    # Statuses are sorted by name. In the spec the job's container is first, but for those that were injected.
    names = [spec.text("name") for spec in dump.each("spec.containers")]
    containers = [_container(status) for status in dump.each("status.container_statuses")]
    base = _base(containers, [name for name in names if name not in _SIDECARS])
    is_deleted = dump.at("metadata.deletion_timestamp").value is not None
    return Pod(
        dump.text("status.reason"),
        dump.text("status.message"),
        condition("DisruptionTarget", "True") or "it was being deleted" * is_deleted,
        condition("PodScheduled", "False"),
        base,
        tuple(_container(status) for status in dump.each("status.init_container_statuses")),
        tuple(container for container in containers if container is not base),
    )


def logged_pod(output: str) -> Pod:
    """As far as `log_events_on_failure` shows it."""
    containers = [
        Container(
            name, reason, rest.removeprefix(", message='").removesuffix("'"), int(code) if code else None
        )
        for name, reason, code, rest in re.findall(_STATE, output)
    ]
    reasons = [(reason, said) for reason, said in re.findall(_EVENT, output) if re.fullmatch(_LOST, reason)]
    reasons += [(reason, "") for reason in re.findall(r"(?m)^Pod phase: \w+, reason: (\S+)", output)]
    base = _base(containers, [])
    earlier = containers[: containers.index(base)] if containers else []
    reason, message = next(iter(reasons), ("", ""))
    return Pod(reason, message, base=base, inits=tuple(earlier))


def verdict_of(pod: Pod) -> PlatformVerdict:
    said, own = ": ".join(filter(None, [pod.reason, pod.message])), pod.culprit
    if pod.reason == "DeadlineExceeded" or re.search(_OVER_ITS_OWN_LIMIT, pod.message):
        return undecided("The pod went over a limit of its own", said)
    if re.fullmatch(_LOST, pod.reason):
        return lost("The pod was lost", said)
    if pod.disruption:
        return lost("The pod was lost", pod.disruption)
    if own.reason in ("ContainerStatusUnknown", "Unknown"):
        return lost("The container was lost", own.message or own.reason)
    if own.reason in ("StartError", "ContainerCannotRun"):
        return not_started("The container could not start", own.message)
    if own.exit_code == 0 and any(container.exit_code for container in pod.sidecars):
        return undecided("The job succeeded, but another container in its pod failed")
    return killed(own.exit_code, own.reason == "OOMKilled")


def why_waiting(pod: Pod, output: str) -> PlatformVerdict:
    """What keeps a pod on a node from starting."""
    for container in (*pod.inits, pod.base, *pod.sidecars) if pod.culprit.exit_code is None else ():
        if container.reason in _UNPULLED:
            return unpulled(container.reason, container.message, output)
        if container.reason.startswith("CreateContainer"):
            return undecided("The container could not be made", container.message)
    return ()


def unpulled(reason: str, message: str, output: str) -> PlatformVerdict:
    """Before Kubernetes 1.32 a back-off did not say why the pull had failed, but an event did."""
    what = "The image cannot be pulled"
    if reason in ("InvalidImageName", "ErrImageNeverPull"):
        return permanent(what, f"{reason}: {message}")
    is_bare = re.fullmatch(r'(?:Back-off pulling image "\S*")?', message.strip())
    return not_started(what, (is_bare and last_event(output, "Failed to pull image")) or message or reason)


def last_event(output: str, pattern: str) -> str:
    events = (said for _, said in reversed(re.findall(_EVENT, output)) if re.match(pattern, said))
    return re.sub(r" from (?:None|spec\.\S+)$", "", next(events, ""))


def _container(status: Dump) -> Container:
    state = status.at("state.terminated" if status.at("state.terminated").value else "state.waiting")
    return Container(
        status.text("name"), state.text("reason"), state.text("message"), state.number("exit_code")
    )


def _base(containers: list[Container], in_spec: list[str]) -> Container:
    by_name = {container.name: container for container in containers}
    others = [name for name in by_name if name not in _SIDECARS]
    return next((by_name[name] for name in ("base", *in_spec, *others) if name in by_name), Container())
