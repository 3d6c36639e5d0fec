"""KubernetesPodOperator, which reattaches to a pod that its last try neither marked nor deleted."""

from .failed_try import FailedTry

_OPERATOR = "kubernetes/operators/pod.py"


def recovery(failed: FailedTry) -> str:
    if failed.errors[0].exception_type == "AirflowTaskTimeout" and _was_kept(failed):
        return "the next try reattaches to the pod, which was left running"
    # Its clean-up goes through the API that has just failed, and hides its own errors.
    if _lost_sight_of_it(failed) and failed.setting("reattach_on_restart") is not False:
        return "the next try reattaches to the pod if it is still there"
    return ""


def _was_kept(failed: FailedTry) -> bool:
    is_logged = "so the next try can reattach" in failed.output
    return is_logged or failed.setting("_keep_pod_after_timeout") is True


def _lost_sight_of_it(failed: FailedTry) -> bool:
    """The API failed, once there was a pod, and not by saying that the pod is gone."""
    is_starting = failed.passed_through(_OPERATOR, "get_or_create_pod", "build_pod_request_obj")
    is_reattaching = failed.passed_through(_OPERATOR, "_get_pod_from_task_state_store")
    return (
        failed.passed_through(_OPERATOR, "execute_sync", "trigger_reentry")
        and any("kubernetes/client/" in frame.file for stack in failed.stacks for frame in stack)
        and (is_reattaching or not is_starting)
        and not failed.says(r"^\(404\)")
        and not any(error.exception_type == "AirflowTaskTimeout" for error in failed.errors)
    )
