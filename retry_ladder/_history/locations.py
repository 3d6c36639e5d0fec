"""Where a try is: the path of its log, and its page in Airflow's UI."""

import re
from collections.abc import Mapping
from urllib.parse import quote, urlencode, urlsplit

from .records import Instance

LAYOUT = "dag_id=D/run_id=R/task_id=T/attempt=K.log or D/T/DATE/K.log"
_FOLDER = re.compile(r"dag_id=([^/]+)/run_id=([^/]+)/task_id=([^/]+)(?:/map_index=(-?\d+))?$")
_BEFORE_2_3 = re.compile(r"(?:^|/)([^/]+)/([^/]+)/(\d{4}-\d\d-\d\dT[^/]+)$")
_IN_A_LOOP = re.compile(
    r"(?:/(?:pass|map)=\d+(?:\.\d+)?){1,9}$"
)  # after a clear, `pass=2` becomes `pass=2.2`
_FILE = re.compile(r"(?:attempt=)?(\d+)\.log(?:\.gz)?")


def instance_at(folder: str) -> Instance | None:
    position = loop_position(folder)
    folder = folder.removesuffix(position)
    loop_pass = next(map(int, reversed(re.findall(r"pass=(\d+)", position))), None)
    if named := _FOLDER.search(folder):
        return Instance(named[1], named[2], named[3], int(named[4] or -1), loop_pass)
    old = _BEFORE_2_3.search(folder)
    return Instance(old[1], old[3], old[2], -1, loop_pass) if old else None


def loop_position(folder: str) -> str:
    """The folders that a loop adds, such as `/pass=2/map=0`."""
    position = _IN_A_LOOP.search(folder)
    return position[0] if position else ""


def try_number_of(name: str) -> int | None:
    numbered = _FILE.fullmatch(name)
    return int(numbered[1]) if numbered else None


def page_of(
    airflow: str, instance: Instance, try_number: int, region: Mapping[str, object] = {}
) -> str | None:
    """In Airflow 3's UI. A login in the address is left out, as reports get passed around."""
    # The UI finds a loop's pass by its region, which only the API tells.
    if not all(instance[:3]) or (instance.loop_pass is not None and not region):
        return None
    url = urlsplit(airflow)
    root = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"
    dag, run, task = (quote(str(name), safe="", errors="replace") for name in instance[:3])
    mapped = f"/mapped/{instance.map_index}" if instance.map_index >= 0 else ""
    return (
        f"{root}/dags/{dag}/runs/{run}/tasks/{task}{mapped}?{urlencode({**region, 'try_number': try_number})}"
    )
