"""A pod's `retry_policy` is an ordinary attribute to all but the operator's own check on a timeout."""

import copy
import pickle
import subprocess
import sys

import pytest

from retry_ladder import abstain, signals

pytestmark = pytest.mark.operators


@pytest.mark.parametrize("action", ["keep_pod", "delete_pod"])
@pytest.mark.parametrize("policy", [None, abstain, signals()], ids=repr)
def test_it_is_set_copied_and_serialized_as_on_any_operator(action, policy):
    from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
    from airflow.sdk import DAG
    from airflow.serialization.serialized_objects import DagSerialization

    pod = KubernetesPodOperator(task_id="load", on_kill_action=action, retry_policy=policy)
    copies = copy.deepcopy(pod), pickle.loads(pickle.dumps(pod)), pod.prepare_for_execution()
    assert [task.retry_policy for task in (pod, *copies)] == [policy] * 4
    (dag := DAG("pods")).add_task(pod)
    stored = DagSerialization.from_dict(DagSerialization.to_dict(dag))
    assert stored.get_task("load").has_retry_policy == (policy is not None)
    assert KubernetesPodOperator.retry_policy is None


def test_a_provider_that_was_imported_first_is_hooked_too():
    script = """
from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
pod = KubernetesPodOperator(task_id="load", on_kill_action="keep_pod")
from retry_ladder import abstain
pod.retry_policy = abstain
before, pod._keep_pod_after_timeout = pod.retry_policy, True
print(before, pod.retry_policy)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "abstain None"
