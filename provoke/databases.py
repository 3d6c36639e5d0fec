"""Postgres and MariaDB, with a fault behind each of a list of statements and logins."""

from collections.abc import Iterator
from functools import cache

from .cases import Case, prepare, rows, run
from .faults import over_bad_links

LOGIN = {"HOST": "db.acme.test", "LOGIN": "etl", "PASSWORD": "example", "DATABASE": "shop"}
POSTGRES, STANDBY, MARIADB = 5432, 5433, 3306

_ANY_SQL = """
    permanent  selec id from orders
    permanent  select id, from orders
    permanent  select to_cents(total) from orders
    permanent  select id from orders, orders o
    permanent  create table orders (id int)
    resource   select * from order_lines
    data       select discount from orders
    data       insert into orders values (1, 'a', 1)
    data       insert into orders values (2, null, 1)
    data       insert into orders values (3, 'a', 'n/a')
    data       insert into orders values (4, 'far too long', 1)
    auth       select * from salaries
"""
# The functions are in programs/postgres.sql.
POSTGRES_SQL = f"""{_ANY_SQL}
    permanent  select id, count(*) from orders
    permanent  select * from orders where code > 1
    data       select total / 0 from orders
    data       select date '2024-02-31'
    transient  select settle()
    transient  select refresh()
    transient  select * from stock
    transient  select pg_terminate_backend(pg_backend_pid())
    transient  select * from shipments for update nowait
    unclear    select pg_sleep(9)
"""
_MARIADB_SQL = f"""{_ANY_SQL}
    transient  update stock set id = 2
    transient  alter table stock nowait add note text
    transient  kill connection_id()
"""
BAD_LOGINS = (
    ("auth", {"PASSWORD": "outdated"}),
    ("auth", {"LOGIN": "analyst"}),
    ("resource", {"DATABASE": "sales"}),
    ("transient", {"LOGIN": "reports"}),  # its one connection is taken
)


def against_postgres(command: str) -> Iterator[Case]:
    """The command runs $SQL as $LOGIN, with $PASSWORD, in $DATABASE at $HOST and $PORT."""
    start_postgres()
    yield from _against(command, POSTGRES, POSTGRES_SQL)
    yield run("transient", f"recovering: {command}", command, **LOGIN, PORT=STANDBY, SQL="select 1")


def against_mariadb(command: str) -> Iterator[Case]:
    _start_mariadb()
    return _against(command, MARIADB, _MARIADB_SQL)


def _against(command: str, port: int, statements: str) -> Iterator[Case]:
    for label, sql in rows(statements):
        yield run(label, f"{sql}: {command}", command, **LOGIN, PORT=port, SQL=sql)
    for label, change in BAD_LOGINS:
        yield run(label, f"{change}: {command}", command, **LOGIN | change, PORT=port, SQL="select 1")
    yield from over_bad_links(f"export LOGIN=etl PASSWORD=example DATABASE=shop SQL='select 1'; {command}")


@cache
def start_postgres() -> None:
    prepare(f"""
        PATH=$PATH:$(echo /usr/lib/postgresql/*/bin); as='setpriv --reuid postgres'
        install -d -o postgres /srv/pg /run/postgresql; cd /srv/pg
        $as initdb -N -A trust --auth-host scram-sha-256 main; cp -a main standby
        touch standby/standby.signal
        $as pg_ctl -D main -l main.log start
        $as pg_ctl -D standby -l standby.log -o '-p {STANDBY} -c hot_standby=off' start
        psql -U postgres -v ON_ERROR_STOP=1 -f /srv/job/postgres.sql
        psql -U reports shop -c 'begin; lock stock; select * from shipments for update' \\
            -c 'select pg_sleep(1e5)' &
        sleep 1
    """)


@cache
def _start_mariadb() -> None:
    prepare("""
        install -d -o mysql /srv/maria /run/mysqld
        mariadb-install-db --no-defaults --user=mysql --datadir=/srv/maria --skip-test-db 2>&1
        mariadbd --no-defaults --user=mysql --datadir=/srv/maria --socket=/run/mysqld/mysqld.sock \
            --innodb-lock-wait-timeout=1 2>&1 &
        for try in $(seq 60); do mariadb-admin ping 2>&1 && break; sleep 1; done
        mariadb < mariadb.sql
        mariadb -u reports -pexample shop -e 'begin; update stock set id = 3; select sleep(1e5)' &
        sleep 1
    """)
