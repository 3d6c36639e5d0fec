"""The boundary with Airflow. Building a ladder and deciding offline never import Airflow itself."""

from .context import (
    first_rescheduled_at,
    in_plain_sight,
    is_after_a_failure,
    is_running_task,
    reschedules,
    task_facts,
    task_settings,
    task_state,
    tries_in_a_callback,
)
from .delays import OwnDelays, own_delays
from .masker import register_secret, registered_secrets
from .policy import (
    action_name,
    ask_policy,
    can_reschedule,
    is_policy,
    is_rule,
    record_under_dag_test,
    register_policy,
    retry_decision,
    same_policy,
)
from .recording import recorded_output
from .run_starts import PRE_EXECUTE, RESCHEDULED, RUN_MARKS, RunStarts
from .variables import has_supervisor, variable, variable_in_environment
