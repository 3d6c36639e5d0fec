"""Where a try is: the path of its log, and its page in Airflow's UI."""

import re
from urllib.parse import quote, urlsplit

from .records import Instance

LAYOUT = "dag_id=D/run_id=R/task_id=T/attempt=K.log or D/T/DATE/K.log"
_FOLDER = re.compile(r"dag_id=([^/]+)/run_id=([^/]+)/task_id=([^/]+)(?:/map_index=(-?\d+))?$")
_BEFORE_2_3 = re.compile(r"(?:^|/)([^/]+)/([^/]+)/(\d{4}-\d\d-\d\dT[^/]+)$")
_FILE = re.compile(r"(?:attempt=)?(\d+)\.log(?:\.gz)?")


def instance_at(folder: str) -> Instance | None:
    if place := _FOLDER.search(folder):
        return Instance(place[1], place[2], place[3], int(place[4] or -1))
    old = _BEFORE_2_3.search(folder)
    return Instance(old[1], old[3], old[2]) if old else None


def try_number_of(name: str) -> int | None:
    numbered = _FILE.fullmatch(name)
    return int(numbered[1]) if numbered else None


def page_of(airflow: str, instance: Instance, try_number: int) -> str | None:
    """In Airflow 3's UI. A login in the address is left out, as reports get passed around."""
    if not all(instance[:3]):
        return None
    url = urlsplit(airflow)
    root = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"
    dag, run, task = (quote(str(name), safe="") for name in instance[:3])
    mapped = f"/mapped/{instance.map_index}" if instance.map_index >= 0 else ""
    return f"{root}/dags/{dag}/runs/{run}/tasks/{task}{mapped}?try_number={try_number}"
