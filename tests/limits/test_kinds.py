"""What the default ladder does at first sight, and when the same error comes back."""

from dataclasses import replace

import pytest
from timelines import OPAQUE, REFUSED, actions, delays

import retry_ladder
from retry_ladder import Decision, TaskFailure, always, confirmed, default_ladder, signals, unless_late
from retry_ladder.testing import answers, with_models

CERTAIN = """
SyntaxError: invalid syntax (job.py, line 3)
ModuleNotFoundError: No module named 'pandsa'
ImportError: cannot import name 'soft_unicode' from 'markupsafe'
NameError: name 'rows' is not defined
TypeError: load() got an unexpected keyword argument 'timeout'
TypeError: load() missing 1 required positional argument: 'day'
AttributeError: module 'numpy' has no attribute 'float'
psycopg2.errors.SyntaxError: syntax error at or near "form"
psycopg2.errors.UndefinedColumn: column "region" of relation "accounts" does not exist
ProgrammingError: 000904 (42000): SQL compilation error: error line 1 at position 7 invalid identifier 'TOTL'
OperationalError: FATAL:  password authentication failed for user "etl"
OperationalError: (1045, "Access denied for user 'etl'@'10.0.0.4' (using password: YES)")
InsufficientPrivilege: permission denied for table orders
PermissionError: [Errno 13] Permission denied: '/data/out.csv'
RateLimitError: Error code: 429 - {'error': {'message': 'You exceeded your current quota', 'param': None, 'code': 'insufficient_quota'}}
CosmosDbtRunError: dbt invocation completed with errors: not_null_items_id: Got 3 results, configured to fail if != 0
AirflowException: Bash command failed. The command returned a non-zero exit code 127.
"""  # noqa: E501
DOUBTFUL = """
KeyError: 'results'
TypeError: 'NoneType' object is not subscriptable
AttributeError: 'NoneType' object has no attribute 'get'
TypeError: string indices must be integers, not 'str'
UnboundLocalError: cannot access local variable 'rows' where it is not associated with a value
ValueError: could not convert string to float: '<html>'
ValueError: invalid literal for int() with base 10: ''
_pickle.UnpicklingError: pickle data was truncated
ArrowInvalid: Parquet magic bytes not found in footer. Either the file is corrupted or this is not a parquet file.
MissingTokenError: (missing_token) Missing access token parameter.
ExpiredSignatureError: Signature has expired
HTTPError: 401 Client Error: Unauthorized for url: https://api.example.com/orders
AirflowException: 403:Forbidden
HTTPError: 404 Client Error: Not Found for url: https://api.example.com/orders/7
UndefinedTable: relation "orders" does not exist
ProgrammingError: 002003 (42S02): SQL compilation error: Object 'ORDERS' does not exist or not authorized.
AirflowNotFoundException: The conn_id `pg` isn't defined
AirflowRuntimeError: VARIABLE_NOT_FOUND: {'message': 'Variable region not found'}
UniqueViolation: duplicate key value violates unique constraint "orders_pkey"
ForeignKeyViolation: insert or update on table "lines" violates foreign key constraint "lines_order_fkey"
FileNotFoundError: [Errno 2] No such file or directory: '/etc/etl/settings.yaml'
"""  # noqa: E501
LATE = """
FileNotFoundError: [Errno 2] No such file or directory: 'incoming/items.csv'
NoSuchKey: An error occurred (NoSuchKey) when calling the GetObject operation: The specified key does not exist.
ClientError: An error occurred (404) when calling the HeadObject operation: Not Found
NotFound: 404 GET https://storage.example.com/b/in/o/items.json: No such object: in/items.json
ResourceNotFoundError: The specified blob does not exist. ErrorCode:BlobNotFound
AnalysisException: [PATH_NOT_FOUND] Path does not exist: s3a://lake/orders/dt=2026-03-01.
NotFound: 404 Not found: Table shop:analytics.events_20260301 was not found in location EU
UndefinedTable: relation "orders_2026_03_01" does not exist
AirflowException: Test failed.\\nQuery:\\nselect count(*) from items\\nResults:\\n(0,)
"""  # noqa: E501


def each(table):
    return pytest.mark.parametrize(
        "error", [line.replace("\\n", "\n") for line in table.strip().splitlines()]
    )


@each(CERTAIN)
def test_a_certain_failure_is_failed_at_once(error):
    assert actions(default_ladder(), error) == "fail"


@each(DOUBTFUL)
def test_a_doubtful_one_gets_one_more_try_after_the_tasks_own_delay(error):
    assert actions(default_ladder(), error) == "retry fail"
    assert delays(default_ladder(), error, retry_delay=77) == [77]


@each(LATE)
def test_input_that_may_be_late_is_left_to_the_task(error):
    assert actions(default_ladder(), error, 2) == "default default default"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Compilation Error in model items (models/items.sql)\n  'dbt_util' is undefined", "fail"),
        (
            'Database Error in model items (models/items.sql)\n  relation "raw.items" does not exist',
            "retry fail",
        ),
        ("cp: cannot stat 'incoming/items.csv': No such file or directory", "default default default"),
    ],
)
def test_a_jobs_output_is_sorted_in_the_same_way(output, expected):
    assert actions(default_ladder(), replace(TaskFailure.from_text(OPAQUE), output=output), 2) == expected


def test_a_group_is_certain_only_if_every_member_is():
    bug = NameError("name 'rows' is not defined")
    assert actions(default_ladder(), ExceptionGroup("jobs", [bug, bug])) == "fail"
    assert actions(default_ladder(), ExceptionGroup("jobs", [bug, KeyError("results")])).startswith("retry")


def test_a_fail_from_a_language_model_is_doubtful():
    ladder = with_models(default_ladder("model"), answers("permanent"))
    assert actions(ladder, RuntimeError("boom")) == "retry fail"


def test_only_look_alikes_in_a_row_confirm():
    missing = [f"HTTPError: 404 Client Error: Not Found for url: https://h/orders/{n}" for n in (1, 2)]
    assert actions(default_ladder(), missing) == "retry fail"
    assert actions(default_ladder(), [missing[0], REFUSED, missing[0]]) == "retry retry retry success"
    assert actions(default_ladder(), [missing[0], KeyError("results")]) == "retry retry success"


@pytest.mark.parametrize("times", [1, 2, 4])
def test_confirmed_takes_as_many_tries_as_it_is_told(times):
    assert actions(confirmed(always(Decision.fail()), times), REFUSED) == "retry " * (times - 1) + "fail"


def test_the_rungs_alone_still_fail_at_first_sight():
    assert actions(signals(), "HTTPError: 404 Client Error: Not Found") == "fail"
    assert actions(signals(), FileNotFoundError(2, "No such file or directory", "a.csv")) == "fail"


def test_unless_late_passes_a_retry_on():
    assert actions(unless_late(always(Decision.retry())), [FileNotFoundError()]) == "retry success"


def test_the_default_is_an_expression_of_public_names():
    public = {name: getattr(retry_ladder, name) for name in retry_ladder.__all__}
    assert eval(repr(default_ladder()), public) == default_ladder()
