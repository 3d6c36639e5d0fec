"""Python programs, and scripts of several steps in which the last error is not always the cause."""

from .. import faults
from ..cases import commands, rows, run, write
from ..databases import against_postgres, start_postgres
from ..faults import over_bad_http

_BUGS = """
    permanent  import etl_common
    permanent  from json import load_lines
    permanent  from . import settings
    permanent  print(rows)
    permanent  print 'rows'
    permanent  import argparse; p = argparse.ArgumentParser(); p.add_argument('day'); p.parse_args()
    permanent  import argparse; argparse.ArgumentParser().parse_args(['--day', '1'])
    permanent  import click; click.command()(lambda: 0)(['--day'])
    permanent  import os; os.environ['RUN_DATE']
    resource   open('refunds.csv')
    data       import datetime; datetime.date.fromisoformat('n/a')
    data       import yaml; yaml.safe_load('a: [')
    data       import pandas; pandas.DataFrame({'id': [1]})[['total']]
    data       import pandas; pandas.read_parquet('export.py')
    unclear    import sys; sys.exit('The job failed')
    unclear    bytearray(1 << 50)
"""


def python():
    for label, source in rows(_BUGS):
        write("job.py", source)
        yield run(label, source, "python job.py")
    yield from commands("""
        permanent  python -m etl.load
        permanent  python --unbuffered job.py
        resource   python jobs/load.py
    """)
    yield from over_bad_http("STYLE=print python export.py fetch")
    yield from against_postgres("STYLE=print python export.py query")


def scripts():
    faults.start()
    start_postgres()
    for style in ("raise", "log", "wrap", "retry"):
        yield from over_bad_http(f"STYLE={style} python export.py fetch")
    yield from against_postgres("STYLE=log python export.py query")
    down, busy = f"http://localhost:{faults.REFUSED}", f"http://localhost:{faults.port_of(503)}"
    psql = "psql postgresql://etl:example@db.acme.test/shop"
    yield from commands(f"""
        network    curl -sS {down} > day.json; python -m json.tool day.json
        network    curl -sS {down} | tar xz
        network    wget -nv {down}/day.zip; unzip day.zip
        network    git clone {down}/models.git; cd models
        network    set -e; trap 'echo Cleaning up; rm /srv/job/scratch' EXIT; curl -sS {down}
        network    for try in 1 2 3; do curl -sS {down} && exit; echo Retrying; done; echo Giving up; exit 1
        network    set -ex; mkdir -p out; curl -sS {down}; echo Done
        transient  curl -fsS {busy} -o day2.csv; python -c 'open("day2.csv")'
        transient  curl -fsS {busy} | python -c 'import json, sys; json.load(sys.stdin)'
        transient  rm scratch; {psql} -c 'select settle()' || {{ echo 'ERROR: the load failed'; exit 1; }}
        transient  printf 'all:\\n\\t{psql} -c "table stock"' | make -f -
        permanent  curl -sS {down} || echo 'No metrics server, continuing'; echo Loaded 40 rows; loader
        permanent  curl -sS {down}; echo Connected to the mirror; {psql} -c 'selec 1'
        permanent  echo 'WARNING: the connection timed out, retrying'; echo Connected; python -c 'import etlx'
        permanent  set -eux; echo 'timeout=30 retries=3'; echo $RUN_DATE
        permanent  {psql} -c 'selec 1' || {{ echo 'ERROR: the load failed'; exit 1; }}
        permanent  printf 'all:\\n\\tloader' | make -f -
        unclear    rm scratch; echo Loaded 40 rows; echo Wrote the report; false
        unclear    echo 'Validation done: 0 errors'; echo 'Job failed'; exit 1
        unclear    curl -sf {busy}
    """)
