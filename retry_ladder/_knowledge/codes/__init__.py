"""What codes and names mean, one family a file. Of evidence that agrees, the earliest here is named."""

from importlib import import_module

from ..table import Table

_FAMILIES = """aws azure google apis grpc databricks snowflake mysql sql_server oracle sqlite sqlstate
    postgres mongodb kafka ftp_smtp http tls dns system python jvm tools exit_codes wording"""
_MODULES = [import_module(f".{name}", __name__) for name in _FAMILIES.split()]
TABLES: list[Table] = [table for module in _MODULES for table in module.TABLES]
