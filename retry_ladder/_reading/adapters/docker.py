"""DockerOperator and DockerSwarmOperator."""

import re

from .containers import killed, undecided
from .job import Job, Raised


def unwrap(raised: Raised) -> Job | None:
    message = raised.message
    if message.startswith(("Docker container failed: {", "docker container failed: {")):
        # Before the exception had `logs`, they followed the result.
        result, *log = re.split(r"\} ?lines ", message, maxsplit=1)
        found = re.search(r"'StatusCode': (-?\d{1,10})", result)
        code = int(found[1]) if found else None
        return Job(killed(code), "".join(log), code, operator="DockerOperator")
    if message.startswith("Service did not complete: {"):
        return Job(operator="DockerSwarmOperator")
    if raised.name == "ImageNotFound" and "No such image: " in message and "/containers/create" in message:
        # The registry would have refused the pull itself. The operator overlooks one that breaks off.
        return Job(undecided("The image is missing after its pull", message), http_status=404)
    return None
