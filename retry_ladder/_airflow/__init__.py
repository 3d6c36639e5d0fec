"""The boundary with Airflow. Building a ladder and deciding offline never import Airflow itself."""

from .context import is_running_task, task_facts, task_state
from .log_file import END_OF_OUTPUT, read_own_log
from .masker import register_secret, registered_secrets
from .metrics import count_decision, count_model_error, record_latency
from .policy import (
    action_name,
    ask_policy,
    can_reschedule,
    is_policy,
    is_rule,
    register_policy,
    retry_decision,
    same_policy,
)
from .recording import recorded_output
