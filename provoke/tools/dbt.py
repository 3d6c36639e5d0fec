"""dbt on Postgres: a fresh project for each fault."""

import shutil

from .. import faults
from ..cases import rows, run, write
from ..databases import BAD_LOGINS, LOGIN, POSTGRES, STANDBY, start_postgres

_PROFILE = """
    shop:
      target: dev
      outputs:
        dev: {{type: postgres, host: {HOST}, port: {PORT}, user: {LOGIN}, password: {PASSWORD},
              dbname: {DATABASE}, schema: marts, connect_timeout: 2, retries: 0}}
"""
_MODELS = """
    permanent  select id, from where orders
    permanent  select to_cents(total) from orders
    permanent  select id, count(*) from orders
    permanent  select * from {{ ref('stg_orders') }}
    permanent  select {{ cents('total') }} from orders
    permanent  select {{ var('day') }}
    permanent  select {% if true %} 1
    resource   select * from raw.order_lines
    data       select discount from orders
    data       select code::int from orders
    auth       select * from salaries
    transient  select settle()
    transient  select refresh()
    transient  select * from stock
    transient  select pg_terminate_backend(pg_backend_pid())
    unclear    select pg_sleep(9)::text
"""
_COMMANDS = """
    permanent  dbt run --target prod
    permanent  dbt run --profile sales
    permanent  dbt run --project-dir /srv/home
    permanent  dbt run --profiles-dir /srv/profiles
    permanent  dbt run --full
    permanent  dbt run-operation vacuum
    permanent  echo 'models: [' > models/schema.yml; dbt run
    permanent  echo 'packages: [{package: acme/utils, version: 1.0.0}]' > packages.yml; dbt run
    data       mkdir tests; echo 'select 1' > tests/no_refunds.sql; dbt test
    network    echo 'packages: [{package: acme/utils, version: 1.0.0}]' > packages.yml; dbt deps
    network    echo 'packages: [{git: "http://localhost:17001/utils.git"}]' > packages.yml; dbt deps
"""


def dbt():
    faults.start()
    start_postgres()
    for label, model in rows(_MODELS):
        yield _in_project(label, model, model=model)
    for label, command in rows(_COMMANDS):
        yield _in_project(label, command, command=command)
    links = [("network", {"PORT": port}) for port in (faults.REFUSED, faults.CLOSED, faults.SILENT)]
    for label, change in (*BAD_LOGINS, *links, ("transient", {"PORT": STANDBY})):
        yield _in_project(label, str(change), **change)


def _in_project(label, fault, model="select 1 as id", command="dbt run", **change):
    shutil.rmtree("shop", ignore_errors=True)
    write("shop/dbt_project.yml", "{name: shop, profile: shop, models: {+materialized: table}}")
    write("shop/profiles.yml", _PROFILE.format(**LOGIN | {"PORT": POSTGRES} | change))
    write("shop/models/daily.sql", model)
    hub = f"http://localhost:{faults.REFUSED}/"
    quiet = {"DO_NOT_TRACK": 1, "DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_PACKAGE_HUB_URL": hub}
    return run(label, fault, f"cd shop; {command}", **quiet)
