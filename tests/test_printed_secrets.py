"""The same secrets go, however a real printer lays them out."""

import io
import json
import pprint
import re

import pytest
import yaml
from rich.console import Console
from rich.panel import Panel
from rich.pretty import Pretty
from rich.table import Table

from retry_ladder._redaction import redact, without_colours

SECRET = "Zq8vKm3xTw7Lp2"
KEPT = "Evicted"
CONNECTION = json.dumps({"conn_type": "postgres", "host": "db", "login": "etl", "password": SECRET})
HOLDERS = {
    "setting": {"user": "etl", "password": SECRET},
    "suffix": {"AIRFLOW_VAR_API_KEY_SALESFORCE_PRODUCTION_EU": SECRET},
    "variable": {"env": [{"name": "DBT_ENV_SECRET_WAREHOUSE", "value": SECRET, "value_from": None}]},
    "connection": {"env": [{"name": "AIRFLOW_CONN_DW", "value": CONNECTION}]},
    "flag": {"command": ["python", "/app/jobs/load_orders.py", "--api-key", SECRET, "--full-refresh"]},
    "script": {"args": [f"cd /app/jobs && python load_orders.py --day 2026-03-01 --password {SECRET} -v"]},
    "url": {"url": f"postgresql://etl:{SECRET}@db/dw"},
    "spark": {"conf": {"spark.hadoop.fs.s3a.secret.key": SECRET}},
}


def rendered(thing, width, colour=False):
    file = io.StringIO()
    Console(file=file, width=width, force_terminal=colour, color_system="standard" if colour else None).print(
        thing
    )
    return file.getvalue()


PRINTERS = {
    "pprint": lambda value, width: pprint.pformat(value, width=width),
    "json": lambda value, width: json.dumps(value, indent=width // 20),
    "yaml": lambda value, width: yaml.safe_dump(value, width=width),
    "flow yaml": lambda value, width: yaml.safe_dump(value, width=width, default_flow_style=True),
    "rich": lambda value, width: rendered(value, width),
    "rich in colour": lambda value, width: rendered(value, width, colour=True),
    "rich panel": lambda value, width: rendered(Panel(Pretty(value)), width + 20, colour=True),
}
CARRIERS = {
    "plain": str,
    "logged": lambda text: re.sub("(?m)^", "[2026-03-01T06:00:09.120+0000] {pod.py:47} INFO - [base] ", text),
    "repr": repr,
}


def pieces_left(text):
    pieces = (SECRET[i : i + 4] for i in range(len(SECRET) - 3))
    return [piece for piece in pieces if piece in without_colours(text)]


@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize("printer", PRINTERS)
@pytest.mark.parametrize("holder", HOLDERS)
def test_a_dump_loses_its_secret_and_keeps_its_status(holder, printer, carrier):
    pod = {"spec": {"containers": [HOLDERS[holder]]}, "status": {"reason": KEPT}}
    for width in (60, 80, 120, 200):
        printed = CARRIERS[carrier](PRINTERS[printer](pod, width))
        assert pieces_left(printed)
        assert pieces_left(redact(printed)) == [], printed
        assert KEPT in redact(printed)


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize(
    "rows",
    [
        [("setting", "value"), ("password", SECRET), ("state", KEPT)],
        [("login", "password", "state"), ("etl", SECRET, KEPT)],
    ],
)
def test_a_table_loses_the_cell_beside_or_beneath_a_name(rows, colour):
    table = Table(*rows[0])
    for row in rows[1:]:
        table.add_row(*row)
    printed = rendered(table, 80, colour)
    assert redact(printed) == printed.replace(SECRET, "***")


@pytest.mark.parametrize("escape", ["\x1b", r"\x1b", r"\u001b", r"\033"])
@pytest.mark.parametrize(
    "form", ["<36mpassword<0m=<35m{}<0m", "--<1mtoken<0m {}", "postgres://etl:<1m{}<0m@db"]
)
def test_colour_codes_disguise_no_secret(form, escape):
    assert pieces_left(redact(form.replace("<", f"{escape}[").format(SECRET))) == []
