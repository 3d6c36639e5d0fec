"""The databases' own clients."""

from ..cases import commands
from ..databases import against_mariadb, against_postgres

POSTGRES_URL = "postgresql://$LOGIN:$PASSWORD@$HOST:$PORT/$DATABASE?connect_timeout=2"


def postgres():
    yield from against_postgres(f'psql {POSTGRES_URL} -c "$SQL"')
    yield from against_postgres(
        f'echo "select now(); $SQL;" > load.sql; psql {POSTGRES_URL} -v ON_ERROR_STOP=1 -f load.sql'
    )
    url = "postgresql://etl:example@db.acme.test/shop"
    yield from commands(f"""
        auth       pg_dump {url} -t salaries
        auth       pg_dump -w postgresql://etl@db.acme.test/shop
        transient  pg_dump {url} -t stock --lock-wait-timeout 100
        network    pg_dump postgresql://etl@db.acme.test:17001/shop
        network    psql -h /run/postgresql -p 5999
        resource   pg_dump {url} -t refunds
        resource   psql {url} -f refunds.sql
        permanent  pg_dump {url} --format zip
        permanent  psql {url}?sslmode=require
        permanent  psql {url}?timeout=1
        data       pg_restore -d {url} /srv/hosts
        data       echo 7,a | psql {url} -c 'copy orders from stdin csv'
        data       echo 7,a,1,2 | psql {url} -c 'copy orders from stdin csv'
    """)


def mysql():
    return against_mariadb(
        'mariadb --connect-timeout 1 -h $HOST -P $PORT -u $LOGIN -p$PASSWORD $DATABASE -e "$SQL"'
    )
