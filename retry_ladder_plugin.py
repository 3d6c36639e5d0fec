"""Airflow's entry points into retry-ladder.

Every Airflow process imports this as it starts. It stands outside the package, so that nothing of that loads
until `[retry_ladder] every_task` is set.
"""

import logging
from typing import Any

import pluggy

_hookimpl = pluggy.HookimplMarker("airflow.policy")


@_hookimpl(trylast=True)  # after the deployment's own, which may give the task a policy
def task_policy(task: Any) -> None:
    try:
        if target := _option("every_task"):
            from retry_ladder._every_task import give_ladder

            give_ladder(task, target, _option("spot_check"))
    except Exception as error:  # Airflow would drop the whole DAG
        message = "[retry_ladder] every_task gives no ladder to %s: %s"
        logging.getLogger("retry_ladder").error(message, task.task_id, type(error).__name__)


def _option(name: str) -> str:
    from airflow.configuration import conf

    return conf.get("retry_ladder", name, fallback="").strip()


def provider_info() -> dict[str, Any]:
    every_task = {
        "description": "A ladder, as module:name or /path/file.py:name, for every task that has no retry "
        "policy. It is in shadow until the Variable retry_ladder says live.",
        "type": "string",
        "example": "retry_ladder:default_ladder",
        "default": "",
    }
    spot_check = {
        "description": "The share of task instances, from 0 to 1, that keep their retries although the "
        "every_task ladder would fail them. Those that recover show that it was wrong.",
        "type": "float",
        "example": None,
        "default": "0.05",
    }
    options: dict[str, Any] = {"every_task": every_task, "spot_check": spot_check}
    section = {
        "description": "Retry policies that read the failure.",
        "options": {name: {**option, "version_added": None} for name, option in options.items()},
    }
    return {
        "package-name": "retry-ladder",
        "name": "retry-ladder",
        "description": "Composable retry policies for Apache Airflow",
        "config": {"retry_ladder": section},
    }
