"""What `signals()` knows, one family a file. Of evidence that agrees, the earliest here is named."""

from . import (
    apis,
    aws,
    azure,
    dns,
    exit_codes,
    ftp_smtp,
    google,
    grpc,
    http,
    mysql,
    oracle,
    postgres,
    python,
    snowflake,
    sql_server,
    sqlite,
    sqlstate,
    system,
    tls,
    wording,
)
from .table import Table

_FAMILIES = (
    *(aws, azure, google, apis, grpc),
    *(snowflake, mysql, sql_server, oracle, sqlite, sqlstate, postgres),
    *(ftp_smtp, http, tls, dns, system, python, exit_codes, wording),
)
TABLES: tuple[Table, ...] = tuple(table for family in _FAMILIES for table in family.TABLES)
