"""DockerOperator and DockerSwarmOperator."""

import re

from ..._failure import Error
from ..failed_job import FailedJob
from .containers import killed, undecided


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if message.startswith(("Docker container failed: {", "docker container failed: {")):
        # Before the exception had `logs`, they followed the result.
        result, *log = re.split(r"\} ?lines ", message, maxsplit=1)
        found = re.search(r"'StatusCode': (-?\d{1,10})", result)
        code = int(found[1]) if found else None
        return FailedJob(
            _parsed=killed(code), output="".join(log), exit_code=code, _operator="DockerOperator"
        )
    if message.startswith("Service did not complete: {"):
        return FailedJob(_operator="DockerSwarmOperator")
    if (
        raised.exception_type == "ImageNotFound"
        and "No such image: " in message
        and "/containers/create" in message
    ):
        # The registry would have refused the pull itself. The operator overlooks one that breaks off.
        return FailedJob(_parsed=undecided("The image is missing after its pull", message), _http_status=404)
    return None
