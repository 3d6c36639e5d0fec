"""A worker finds the file that the installed Airflow's own renderer names."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from airflow.utils.helpers import log_filename_template_renderer

from retry_ladder._reading.own_log.log_paths import log_paths

try:
    from airflow.utils.log.task_log_address import TaskLogContext, render_task_log_filename
except ImportError:  # before Airflow 3.4
    TaskLogContext = None

DATE = datetime(2026, 3, 1, 6, tzinfo=UTC)
IDS = {"dag_id": "d", "task_id": "t", "run_id": "run [1]*", "map_index": -1, "try_number": 2}
RUN = SimpleNamespace(logical_date=DATE, run_after=DATE, data_interval_start=DATE, data_interval_end=DATE)
ROW = SimpleNamespace(**IDS, logical_date=DATE, dag_run=RUN, pool="etl", queued_dttm=DATE)
TEMPLATES = [
    "{{ ti.run_id }}/{{ try_number|default(ti.try_number) }}.log",
    "{dag_id}/{task_id}/{logical_date}/{try_number}.log",
    "{{ ti.dag_id }}/{{ ti.logical_date }}/{{ ti.try_number }}.log",
    "{{ ti.dag_id }}/{{ ti.logical_date.strftime('%Y/%m') }}/{{ ti.try_number }}.log",
    "{{ ti.dag_id }}/{{ ti.dag_run.logical_date.isoformat() }}/{{ ti.try_number }}.log",
    "{{ ti.dag_id }}/{{ logical_date }}/{{ ts }}/{{ ti.try_number }}.log",
    "{{ ti.pool|upper }}/{{ ti.queued_dttm.strftime('%H') }}/{{ ti.try_number }}.log",
]


@pytest.fixture
def written(tmp_path, monkeypatch):
    def write(template, position="", try_number=2):
        monkeypatch.setenv("AIRFLOW__LOGGING__BASE_LOG_FOLDER", str(tmp_path))
        monkeypatch.setenv("AIRFLOW__LOGGING__LOG_FILENAME_TEMPLATE", template)
        row = SimpleNamespace(**vars(ROW) | {"try_number": try_number})
        if TaskLogContext:
            context = TaskLogContext(template, *[DATE.isoformat()] * 3, position)
            name = render_task_log_filename(row, try_number, context=context)
        else:
            name = log_filename_template_renderer.__wrapped__()(ti=row)
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        return str(path)

    return write


def found(**more):
    return log_paths({"ti": SimpleNamespace(**IDS, **more), "dag_run": RUN, "logical_date": DATE, "ts": "no"})


@pytest.mark.parametrize("template", TEMPLATES)
def test_any_template(written, template):
    written(template, try_number=1)
    own = written(template)
    assert found() == [own]


@pytest.mark.skipif(not TaskLogContext, reason="loops came with Airflow 3.4")
@pytest.mark.parametrize(
    "template", [*TEMPLATES[:2], "{{ log_position }}/{{ ti.task_id }}/{{ try_number }}.log"]
)
@pytest.mark.parametrize("position", ["pass=3", "pass=3.2", "pass=1.2/map=3", "map=0/pass=2/map=3"])
def test_any_place_in_a_loop(written, template, position):
    written(template, "pass=30")
    own = written(template, position)
    assert found(region_index=3) == [own]
