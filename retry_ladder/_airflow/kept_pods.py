"""Keeps `on_kill_action="keep_pod"` working under a ladder.

On an `execution_timeout`, KubernetesPodOperator leaves its pod running only if the task has no policy, since
a FAIL would orphan the pod. It looks before the policy is asked, and Airflow has no hook there. So a ladder
is hidden from that look, and is not asked about a try whose pod was kept.
"""

import sys
from types import ModuleType
from typing import Any

POD_MODULE = "airflow.providers.cncf.kubernetes.operators.pod"


def let_pods_be_kept(ladder_class: type, pod_module: ModuleType) -> None:
    operator = getattr(pod_module, "KubernetesPodOperator", None)
    if operator is not None and "retry_policy" not in vars(operator):
        operator.retry_policy = _PolicyOfAPod(ladder_class)


class _PolicyOfAPod:
    """The value stays in the task's `__dict__`, so copies, pickles and earlier tasks are unchanged."""

    def __init__(self, ladder_class: type) -> None:
        self.ladder_class = ladder_class

    def __set__(self, task: Any, policy: object) -> None:
        vars(task)["retry_policy"] = policy

    def __delete__(self, task: Any) -> None:
        vars(task).pop("retry_policy", None)

    def __get__(self, task: Any, owner: type | None = None) -> object:
        policy = None if task is None else vars(task).get("retry_policy")
        if not isinstance(policy, self.ladder_class) or getattr(task, "on_kill_action", None) != "keep_pod":
            return policy
        is_operator_asking = sys._getframe(1).f_globals.get("__name__") == POD_MODULE
        is_timing_out = any(cls.__name__ == "AirflowTaskTimeout" for cls in type(sys.exception()).__mro__)
        was_kept = getattr(task, "_keep_pod_after_timeout", False)
        return None if was_kept or (is_operator_asking and is_timing_out) else policy
