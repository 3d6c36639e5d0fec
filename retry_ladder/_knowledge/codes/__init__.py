"""What codes and names mean, one family a file. Of evidence that agrees, the earliest here is named."""

from importlib import import_module

from ..table import Weight
from ..vendor_codes import VendorCodes

_FAMILIES = """aws azure google apis grpc databricks snowflake mysql sql_server oracle sqlite sqlstate
    postgres clickhouse mongodb kafka ftp_smtp http tls addresses dns system python jvm gpus tools
    exit_codes sessions wording"""
_MODULES = [import_module(f".{name}", __name__) for name in _FAMILIES.split()]
TABLES: list[tuple[Weight, VendorCodes]] = [
    ranked for module in _MODULES for table in module.TABLES for ranked in table.items()
]
# Those that count anywhere in an error, though they are spelt as names are.
WORDS = {
    code
    for _, codes in TABLES
    if not (codes.pattern or codes.attribute)
    for code in codes._meanings
    if "_" in code
}
