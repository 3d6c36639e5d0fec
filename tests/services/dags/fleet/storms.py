import uuid
from datetime import timedelta

from airflow.sdk import DAG, task
from patience import lengthen

from retry_ladder import RedisStore, default_ladder, fail_on_repeat

lengthen()

for name, store in {"storm": "fleet", "storm_without_a_store": "unreachable"}.items():
    with DAG(name, max_active_tasks=30, default_args={"retry_delay": 1}):

        @task(retries=1, retry_policy=default_ladder(f"{name}_model", store=RedisStore(store)))
        def load(part, ti):
            if ti.try_number == 1:
                raise RuntimeError(f"step {uuid.uuid4()} failed, part {part}")

        load.expand(part=list(range(30)))

with DAG("repeats"):

    @task(retries=5, retry_delay=timedelta(seconds=1), retry_policy=fail_on_repeat(2))
    def stuck():
        raise RuntimeError(f"step {uuid.uuid4()} failed")

    stuck()
