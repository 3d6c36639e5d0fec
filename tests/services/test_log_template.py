"""A full Airflow with its own `log_filename_template`. `make test-next` runs this too."""

from pathlib import Path

import pytest
from airflow.sdk import RetryAction
from deployment import deployed

pytestmark = pytest.mark.services

TEMPLATE = (
    "{{ ti.dag_id }}/{{ ti.logical_date }}/{{ ti.pool }}/{{ ti.task_id }}/{{ ts }}-{{ ti.try_number }}.log"
)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    dags = Path(__file__).with_name("dags") / "log_template"
    settings = {"CORE__DAGS_FOLDER": str(dags), "LOGGING__LOG_FILENAME_TEMPLATE": TEMPLATE}
    with deployed(tmp_path_factory.mktemp("airflow"), {}, CORE__PARALLELISM="2", **settings) as airflow:
        airflow.wait_for_runs(1)
    return airflow.home


def test_the_output_is_found(home):
    names = ["plain", "looped"] if hasattr(RetryAction, "RESCHEDULE") else ["plain"]  # both came with 3.4
    outputs = {path.stem: path.read_text() for path in home.glob("*.output")}
    assert outputs == {name: f"{name} prints" for name in names}
