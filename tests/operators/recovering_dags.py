"""The tasks of test_recovering.py. Providers are imported late, as each try parses its DAG again."""

import os
import signal
from datetime import timedelta
from pathlib import Path

import retry_ladder as ladders

RULES = ladders.fail_on(BaseException)
OFFLINE = ladders.signals() | ladders.classifier()
POLICIES = {
    "no_policy": None,
    "default": ladders.default_ladder(),
    "rules": RULES,
    "prebuilt": ladders.ClassifierRetryPolicy("absent", fallback_policy=RULES),
    "shadow": ladders.shadow(RULES),
    "off": ladders.switchable(RULES),
}
KEPT = [*POLICIES, "grouped.by_default_args", "by_partial", "by_expand", "by_cluster_policy", "decorated"]
LOCAL_SETTINGS = """\
from retry_ladder import fail_on


def task_policy(task):
    if task.task_id == "by_cluster_policy":
        task.retry_policy = fail_on(BaseException)
"""


def pods():
    from airflow.providers.cncf.kubernetes.callbacks import KubernetesPodOperatorCallback
    from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
    from airflow.sdk import ExceptionRetryPolicy, TaskGroup, task

    class FirstTryTimesOut(KubernetesPodOperatorCallback):
        @staticmethod
        def on_pod_starting(*, context, **_):
            if context["ti"].try_number == 1:
                signal.raise_signal(signal.SIGALRM)  # Airflow's own alarm, at a moment that is certain

    class FirstTryIsLockedOut(KubernetesPodOperatorCallback):
        @staticmethod
        def on_pod_starting(*, context, client, **_):
            if context["ti"].try_number == 1:
                settings = client.api_client.configuration
                settings.refresh_api_key_hook = None  # it would put the host back
                settings.host = f"{os.environ['FAILING_SITE']}/403"

    class TeamsPod(KubernetesPodOperator):
        def execute(self, context):
            return super().execute(context)

    def load():
        pass

    basics = {
        "namespace": "default",
        "image": "etl",
        "config_file": os.environ["TEST_KUBECONFIG"],
        "in_cluster": False,
        "execution_timeout": timedelta(hours=1),
        "startup_timeout_seconds": 600,
        "startup_check_interval_seconds": 1,
    }
    slow, keep = basics | {"callbacks": FirstTryTimesOut}, {"on_kill_action": "keep_pod"}
    for name, policy in POLICIES.items():
        KubernetesPodOperator(task_id=name, retry_policy=policy, **slow, **keep)
    with TaskGroup("grouped", default_args={"retry_policy": RULES, **keep}):
        TeamsPod(task_id="by_default_args", **slow)
    KubernetesPodOperator.partial(task_id="by_partial", retry_policy=RULES, **slow, **keep).expand(name=["a"])
    TeamsPod.partial(task_id="by_expand", retry_policy=RULES, **slow).expand(on_kill_action=["keep_pod"])
    KubernetesPodOperator.partial(task_id="by_cluster_policy", **slow, **keep).expand(name=["a"])
    task.kubernetes(task_id="decorated", retry_policy=RULES, **slow, **keep)(load)()

    KubernetesPodOperator(task_id="locked_out", retry_policy=OFFLINE, callbacks=FirstTryIsLockedOut, **basics)
    KubernetesPodOperator(task_id="crashing", retry_policy=RULES, **basics, **keep)
    KubernetesPodOperator(task_id="not_durable", retry_policy=RULES, durable=False, **slow, **keep)
    KubernetesPodOperator(task_id="foreign", retry_policy=ExceptionRetryPolicy(rules=[]), **slow, **keep)


def watcher():
    from airflow.sdk import task
    from cosmos import (
        DbtTaskGroup,
        ExecutionConfig,
        ExecutionMode,
        ProfileConfig,
        ProjectConfig,
        RenderConfig,
    )
    from cosmos.constants import LoadMode

    project = Path(os.environ["DBT_PROJECT"])
    models = DbtTaskGroup(
        group_id="shop",
        project_config=ProjectConfig(project, install_dbt_deps=False),
        profile_config=ProfileConfig("shop", "dev", profiles_yml_filepath=project / "profiles.yml"),
        execution_config=ExecutionConfig(execution_mode=ExecutionMode.WATCHER),
        render_config=RenderConfig(load_method=LoadMode.CUSTOM, emit_datasets=False),
        operator_args={"deferrable": False, "poke_interval": 1},
        default_args={"retry_policy": OFFLINE},
    )
    models >> task(task_id="publish")(lambda: None)()
