"""A full Airflow on loopback, read through its database and its task logs."""

import json
import os
import shutil
import subprocess
import sys
import urllib.request
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import patience
import sqlalchemy
from processes import free_port, postgres_server, running, wait_for

AIRFLOW = [sys.executable, "-m", "airflow"]
COLUMNS = "try_number, state, retry_delay_override, retry_reason, start_date, end_date, hostname"
FINISHED_RUNS = "dag_run WHERE state IN ('success', 'failed')"


def importable():
    """The environment in which Airflow finds the tests' triggers and secrets backends."""
    paths = [str(Path(__file__).with_name("importable")), os.environ.get("PYTHONPATH")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, paths))}


class Deployment:
    def __init__(self, home, url, database, start_triggerer):
        self.home, self.url, self.start_triggerer = home, url, start_triggerer
        self.engine = sqlalchemy.create_engine(database, poolclass=sqlalchemy.NullPool)

    def query(self, sql, **values):
        with self.engine.connect() as database:
            return database.execute(sqlalchemy.text(sql), values).all()

    def tries(self, task_id, dag_id="ladders", map_index=-1):
        # Airflow 3.4 keeps every try in one table, and has another name for the map index.
        has_history = sqlalchemy.inspect(self.engine).has_table("task_instance_history")
        tables = ["task_instance_history"] * has_history + ["task_instance"]
        index = "map_index" if has_history else "region_index"
        select = f"SELECT {COLUMNS} FROM {{}} WHERE dag_id = :dag AND task_id = :task AND {index} = :index"
        every = " UNION ALL ".join(map(select.format, tables))
        return self.query(f"{every} ORDER BY 1", dag=dag_id, task=task_id, index=map_index)

    def tries_in_each_run(self, task_id, dag_id):
        # Airflow 3.4 has a row for every try.
        select = "SELECT MAX(try_number) FROM task_instance JOIN dag_run USING (dag_id, run_id)"
        each = f"{select} WHERE dag_id = :dag AND task_id = :task GROUP BY dag_run.id ORDER BY dag_run.id"
        return [tries for (tries,) in self.query(each, dag=dag_id, task=task_id)]

    def log(self, task_id, dag_id="ladders", run_id="*"):
        """The first try's, of every mapped instance."""
        paths = self.home.glob(f"logs/dag_id={dag_id}/run_id={run_id}/task_id={task_id}/**/attempt=1.log")
        return "\n".join(
            json.loads(line)["event"] for path in paths for line in path.read_text().splitlines()
        )

    def token(self):
        with urllib.request.urlopen(f"{self.url}/auth/token", timeout=patience.AGES) as response:
            return json.load(response)["access_token"]

    def post(self, path, body, method="POST"):
        headers = {"Authorization": f"Bearer {self.token()}", "Content-Type": "application/json"}
        url, data = f"{self.url}/api/v2/{path}", json.dumps(body).encode()
        request = urllib.request.Request(url, data, headers, method=method)
        return urllib.request.urlopen(request, timeout=patience.AGES).read()

    def trigger(self, dag_id, run_id, logical_date=None):
        parsed = "dag WHERE dag_id = :dag AND dag_id IN (SELECT dag_id FROM serialized_dag)"
        self._wait_for_rows(1, f"the DAG {dag_id}", parsed, dag=dag_id)
        self.post(f"dags/{dag_id}/dagRuns", {"logical_date": logical_date, "dag_run_id": run_id})

    def wait_for_runs(self, count):
        self._wait_for_rows(count, "the DAG runs", FINISHED_RUNS)

    def wait_for_dag(self, dag_id, runs):
        self._wait_for_rows(runs, f"the runs of {dag_id}", f"{FINISHED_RUNS} AND dag_id = :dag", dag=dag_id)

    def _wait_for_rows(self, count, what, rows, **values):
        def are_there():
            broken = self.query("SELECT stacktrace FROM import_error")
            assert not broken, broken[0].stacktrace
            return len(self.query(f"SELECT 1 FROM {rows}", **values)) == count

        wait_for(are_there, what, self.home, seconds=1200)


@contextmanager
def deployed(home, connections, workers=(), triggerer=False, **settings):
    """An api-server, a dag-processor, a scheduler and the named Celery workers. A setting is SECTION__KEY."""
    with ExitStack() as stack:
        # On SQLite, the api-server answers 500 now and then when two requests write at once.
        postgres = stack.enter_context(postgres_server())
        database = f"postgresql+psycopg2://etl:dummy@127.0.0.1:{postgres}/postgres"
        port = free_port()
        url = f"http://127.0.0.1:{port}"
        env = _environment(
            home, url, {"API__PORT": str(port), "DATABASE__SQL_ALCHEMY_CONN": database} | settings
        )
        (home / "config").mkdir(exist_ok=True)  # Airflow puts it on the path
        shutil.copy(patience.__file__, home / "config")
        (home / "connections.json").write_text(json.dumps(connections))
        for command in (["db", "migrate"], ["connections", "import", home / "connections.json"]):
            subprocess.run([*AIRFLOW, *command], env=env, check=True)

        def start(name, *command):
            # Each has a temporary folder of its own, as on separate machines, so no LocalStore is shared.
            (home / name).mkdir()
            own = env | {"TMPDIR": str(home / name)}
            stack.enter_context(running([*AIRFLOW, *(command or [name])], own, home / f"{name}.out"))

        start("api-server")
        wait_for(lambda: urllib.request.urlopen(f"{url}/api/v2/version", timeout=10).read(), "the API", home)
        start("dag-processor")
        start("scheduler", "scheduler", "--skip-serve-logs")
        start_triggerer = partial(start, "triggerer", "triggerer", "--skip-serve-logs")
        if triggerer:
            start_triggerer()
        for name in workers:
            own = ["-H", name, "--queues", f"default,{name}", "--pid", home / f"{name}.pid"]
            start(name, "celery", "worker", "--skip-serve-logs", *own)
        yield Deployment(home, url, database, start_triggerer)


def _environment(home, url, settings):
    settings = {
        "API__HOST": "127.0.0.1",
        "API__BASE_URL": url,
        "CORE__EXECUTION_API_SERVER_URL": f"{url}/execution/",
        "CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
        "CORE__LOAD_EXAMPLES": "False",
        "CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": "True",
        # On a busy machine the first request outlasts the default 5 s, and its repeat fails the task.
        "WORKERS__EXECUTION_API_TIMEOUT": "120",
        "CORE__DAGBAG_IMPORT_TIMEOUT": "600",
        "DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": "600",
    } | settings
    named = {f"AIRFLOW__{key}": value for key, value in settings.items()}
    return os.environ | importable() | {"AIRFLOW_HOME": str(home)} | named
