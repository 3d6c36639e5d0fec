"""KubernetesPodOperator, plain and deferrable, on a real API server."""

import os
from contextlib import contextmanager

from . import FAIL, LEFT_TO_THE_TASK, RETRY, Case, Setup
from ._kubelet import Ending
from ._kubernetes import cluster
from ._outputs import CUT_OFF, HARMLESS, MISTYPED

PLAIN, DEFERRED = "KubernetesPodOperator", "KubernetesPodOperator, deferrable"
IMAGE = "registry.example.com/etl/load:2.1"
LOW = "The node was low on resource: memory. Threshold quantity: 100Mi, available: 51200Ki. "
SHUTDOWN = "Terminated", "Pod was terminated in response to imminent node shutdown."
MISSPELT = (
    'Failed to apply default image tag "etl/Load:2.1": couldn\'t parse image name "etl/Load:2.1": '
    "invalid reference format: repository name (etl/Load) must be lowercase"
)
UNPULLED = Ending(reason="InvalidImageName", message=MISSPELT, is_waiting=True)
ENDINGS = {
    Case("pod_evicted", PLAIN, "the node evicts it", RETRY, "low on resource"): Ending(
        137, HARMLESS, disruption=("Evicted", LOW), is_followed=True
    ),
    Case("pod_deleted", PLAIN, "it is deleted as it runs", RETRY, "not found"): Ending(
        output=HARMLESS, is_deleted=True, is_followed=True
    ),
    Case("pod_unschedulable", PLAIN, "no node has room", RETRY, "be scheduled", "too long to be"): None,
    Case("pod_out_of_memory", PLAIN, "it runs out of memory", LEFT_TO_THE_TASK, logged="OOMKilled"): Ending(
        137, HARMLESS, "OOMKilled", is_followed=True
    ),
    Case("pod_bad_image", PLAIN, "its image is misspelt", FAIL, "must be lowercase"): UNPULLED,
    Case("pod_cut_off", PLAIN, "its database is down", RETRY, "Connection refused"): Ending(
        1, CUT_OFF, is_followed=True
    ),
    Case("pod_mistyped", PLAIN, "its code has a bug", FAIL, "NameError"): Ending(
        1, MISTYPED, is_followed=True
    ),
    Case("pod_silent", PLAIN, "no cause is printed", LEFT_TO_THE_TASK, logged="'exit_code': 3"): Ending(
        3, HARMLESS, is_followed=True
    ),
    Case("deferred_pod_shut_down", DEFERRED, "its spot node goes", RETRY, "imminent node shutdown"): Ending(
        137, HARMLESS, disruption=SHUTDOWN
    ),
    Case("deferred_pod_deleted", DEFERRED, "it is deleted", RETRY, "not found"): Ending(is_deleted=True),
    Case("deferred_pod_bad_image", DEFERRED, "its image is misspelt", FAIL, "must be lowercase"): UNPULLED,
    Case("deferred_pod_cut_off", DEFERRED, "its database is down", RETRY, "Connection refused"): Ending(
        1, CUT_OFF
    ),
    Case("deferred_pod_mistyped", DEFERRED, "its code has a bug", FAIL, "NameError"): Ending(1, MISTYPED),
}
CASES = list(ENDINGS)


def tasks():
    from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
    from kubernetes.client import V1ResourceRequirements

    for case, ending in ENDINGS.items():
        KubernetesPodOperator(
            task_id=case.name,
            name="load",
            namespace="default",
            image="etl/Load:2.1" if ending == UNPULLED else IMAGE,
            cmds=["python", "load.py", "--timeout", "30"],
            env_vars={"ON_ERROR": "fail", "DB_PASSWORD": "dummy-password"},
            container_resources=V1ResourceRequirements(requests={"cpu": "10m" if ending else "64"}),
            config_file=os.environ["TEST_KUBECONFIG"],
            in_cluster=False,
            deferrable=case.operator == DEFERRED,
            schedule_timeout_seconds=600 if ending else 2,
            startup_timeout_seconds=600,
            startup_check_interval_seconds=1,
            poll_interval=1,
        )


@contextmanager
def serving(folder):
    by_task = {case.name: ending for case, ending in ENDINGS.items()}
    with cluster(folder, lambda pod: by_task[pod["metadata"]["labels"]["task_id"]]) as kubeconfig:
        yield Setup({"kubernetes_default": {"conn_type": "kubernetes"}}, {"TEST_KUBECONFIG": str(kubeconfig)})
