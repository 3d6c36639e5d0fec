"""What users call their tables, files and tasks changes nothing."""

import random

import pytest
from support import RUNGS, category

from retry_ladder import TaskFailure

WORDS = """pdf pages timeout events access denied report rate limit limits exceeded expired retry deadlock
    syntax error invalid password not found missing file busy quota connection refused empty none
    orders""".split()  # noqa: SIM905
CODES = ["rate_limit_exceeded", "insufficient_quota", "invalid_grant"]
MESSAGES = """
UndefinedTable: relation "{}" does not exist
UndefinedColumn: column "{}" of relation "{}" does not exist
UndefinedColumn: column {}.{} does not exist
InsufficientPrivilege: permission denied for table {}
UniqueViolation: duplicate key value violates unique constraint "{}_pkey"
ProgrammingError: 002003 (42S02): SQL compilation error: Object 'DW.RAW.{}' does not exist or not authorized.
ProgrammingError: 000904 (42000): SQL compilation error: error line 1 at position 7 invalid identifier '{}'
ProgrammingError: (1146, "Table 'shop.{}' doesn't exist")
OperationalError: no such table: {}
OperationalError: could not translate host name "{}.internal" to address: Name or service not known
NotFound: 404 Not found: Table shop:{}.{} was not found in location EU
BadRequest: 400 Unrecognized name: {} at [3:5]
AnalysisException: [UNRESOLVED_COLUMN.WITH_SUGGESTION] A column with name `{}` cannot be resolved.
AnalysisException: [PATH_NOT_FOUND] Path does not exist: s3a://{}/{}
FileNotFoundError: [Errno 2] No such file or directory: '/data/{}/{}.csv'
PermissionError: [Errno 13] Permission denied: '{}.parquet'
NoSuchBucket: The bucket {} does not exist
KeyError: '{}'
FileNotFoundError: {}
OSError: '{}.csv'
ValidationError: {'{}': ['Not a valid integer.']}
KeyError: "['{}'] not in index"
NameError: name '{}' is not defined
ModuleNotFoundError: No module named '{}'
ImportError: cannot import name '{}' from '{}' (/opt/airflow/dags/{}.py)
TypeError: {}() got an unexpected keyword argument '{}'
TypeError: {}() missing 1 required positional argument: '{}'
AttributeError: 'S3Hook' object has no attribute '{}'
AttributeError: 'NoneType' object has no attribute '{}'
ValueError: Missing required column {}
AirflowException: {} failed with failed state failed
AirflowException: Task {} in DAG {} failed
AirflowNotFoundException: The conn_id `{}` isn't defined
ConnectionError: HTTPSConnectionPool(host='{}.example.com', port=443): Connection refused
HTTPError: 403 Client Error: Forbidden for url: https://api.example.com/{}
Exception: cp: cannot stat '{}.csv': No such file or directory
""".strip().splitlines()


def verdict(text):
    failure = TaskFailure.from_text(text)
    known = failure._assessment
    decided = RUNGS(failure).map(lambda decision: (decision.category, decision.confidence))
    return decided, known.is_certain, known.may_be_late, known.proof, known.left_nothing_running


@pytest.mark.parametrize("message", MESSAGES)
def test_another_name_gives_the_same_verdict(message):
    rng = random.Random(message)
    names = [*CODES, *("_".join(rng.sample(WORDS, rng.randint(2, 3))) for _ in range(25))]
    expected = verdict(message.replace("{}", "daily_sales"))
    assert [name for name in names if verdict(message.replace("{}", name)) != expected] == []


@pytest.mark.parametrize("name", ["throttled", "TIMEOUT_EVENTS", "SlowDown", "rate-limits"])
@pytest.mark.parametrize("message", ['Error: relation "{}" does not exist', "Error: Table {} was not found"])
def test_in_any_spelling(message, name):
    assert verdict(message.format(name)) == verdict(message.format("orders"))


@pytest.mark.parametrize(
    "place",
    ["{{'error': {{'code': '{}'}}}}", "{}", "{}: see the docs", "the call was refused ({})", "code={}"],
)
def test_a_code_counts_where_it_stands_as_one(place):
    assert category(f"VendorError: {place.format('rate_limit_exceeded')}") == "rate_limit"
    assert category(f"VendorError: {place.format('insufficient_quota')}") == "permanent"


def test_a_date_in_a_name_still_tells_that_it_may_be_late():
    missing = 'UndefinedTable: relation "{}" does not exist'.format
    late = [TaskFailure.from_text(missing(name))._assessment.may_be_late for name in ("pdf_20260301", "pdf")]
    assert late == [True, False]
