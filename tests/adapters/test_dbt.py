"""dbt's failures, from what it printed and from what its operators raise."""

import re
from textwrap import indent

import pytest
from wrapped_jobs import BASH_FAILED, assert_decides, captured, failure, verdict

CosmosDbtRunError = type("CosmosDbtRunError", (Exception,), {})
DbtCloudJobRunException = type("DbtCloudJobRunException", (Exception,), {})

DEADLOCK, LOCKED, TYPO = "deadlock detected", "due to lock timeout", 'syntax error at or near "frm"'
FAILED_TEST = "Got 1 result, configured to fail"
RUNS = {
    "backup": ("retry", '"orders__dbt_tmp" already exists'),
    "bad_flag": ("fail", "No such option"),
    "bad_jinja": ("fail", "unexpected 'end of print statement'"),
    "bad_parameter": ("fail", "Invalid grain"),
    "bad_ref": ("fail", "depends on a node named 'connection_timeouts'"),
    "bad_ref_json": ("fail", "depends on a node named 'ordrs'"),
    "bad_yaml": ("fail", "Syntax error near line 3"),
    "contract": ("fail", "data type mismatch"),
    "cycle": ("fail", "Found a cycle"),
    "deadlock_fail_fast": ("retry", DEADLOCK),
    "debug_refused": ("retry", "Connection refused"),
    "deprecations": ("fail", FAILED_TEST),
    "deps_git": ("retry", "503"),
    "deps_hub": ("retry", "503 Server Error"),
    "deps_missing": ("fail", 'Run "dbt deps"'),
    "env_var": ("fail", "Env var required"),
    "freshness_lock": ("retry", LOCKED),
    "hook": ("retry", LOCKED),
    "hook_end": ("fail", 'syntax error at or near "grnt"'),
    "introspection": ("retry", "server closed the connection"),
    "killed": ("retry", "server closed the connection"),
    "mixed": ("retry", DEADLOCK),
    "mixed_debug": ("retry", DEADLOCK),
    "mixed_json": ("retry", DEADLOCK),
    "mixed_quiet": ("retry", DEADLOCK),
    "no_profile": ("fail", "Could not find profile"),
    "ok": (None, ""),
    "operation": ("retry", LOCKED),
    "operation_syntax": ("fail", 'syntax error at or near "vacum"'),
    "password": ("fail", "password authentication failed"),
    "raised": (None, ""),
    "refused": ("retry", "Connection refused"),
    "seed": ("fail", "invalid input syntax for type integer"),
    "snapshot": ("retry", LOCKED),
    "stale": (None, ""),
    "syntax": ("fail", f"Database Error in model refunds: {TYPO}"),
    "syntax_debug": ("fail", f"Database Error in model refunds: {TYPO}"),
    "syntax_fail_fast": ("fail", TYPO),
    "syntax_verbose": ("fail", TYPO),
    "test": ("fail", f"Failure in test unique_orders_id: {FAILED_TEST}"),
    "test_described": ("fail", FAILED_TEST),
    "test_json": ("fail", FAILED_TEST),
    "test_stored": ("fail", FAILED_TEST),
    "undefined_macro": ("fail", "'cents' is undefined"),
    "unit_test": ("fail", "actual differs from expected"),
    "warn_error": ("fail", "does not match any enabled nodes"),
}


def under_bash(output, code=1):
    return failure(BASH_FAILED.format(code), output)


def printed(name):
    return re.sub(r"\x1b\[\d+m", "", captured(f"dbt/{name}"))


def run_that_said(message, kind="Database"):
    """The real run with a typo, with another message in its place."""
    said = rf"(?s)Database( Error in [^\n]*\n)  {TYPO}.*?\^\n"
    output, count = re.subn(said, lambda old: f"{kind}{old[1]}{indent(message, '  ')}\n", printed("syntax"))
    assert count == 1
    return output


@pytest.mark.parametrize("name", RUNS)
def test_a_run_is_judged_by_its_errors(name):
    assert_decides(under_bash(captured(f"dbt/{name}")), *RUNS[name])


@pytest.mark.parametrize(
    "stamp", ["[base] ", "[base] logs: ", "[2026-01-05 10:00:00,123] "], ids=["pod", "deferred", "cloudwatch"]
)
@pytest.mark.parametrize("name", [name for name in RUNS if name not in ("debug_refused", "bad_flag")])
def test_a_label_before_each_line_changes_nothing(name, stamp):
    output = "\n".join(stamp + line for line in printed(name).splitlines())
    assert_decides(under_bash(output), *RUNS[name])


@pytest.mark.parametrize(
    ("kind", "message", "action"),
    [
        ("Database", 'duplicate key value violates unique constraint "DeadlockDetected"', "fail"),
        ("Database", 'relation "shop.refunds__dbt_tmp" does not exist', "retry"),
        ("Database", "Already Exists: Table shop:mart.refunds__dbt_tmp", "retry"),
        ("Database", "Not found: Table shop:mart.refunds__dbt_tmp was not found in location EU", "retry"),
        (
            "Database",
            'null value in column "id" of relation "refunds__dbt_tmp" violates not-null constraint',
            "fail",
        ),
        (
            "Database",
            "1023\nDETAIL:  Serializable isolation violation on table - 4312, transactions",
            "retry",
        ),
        ("Database", "001003 (42000): SQL compilation error:\nsyntax error line 7 at position 19", "fail"),
        (
            "Database",
            "000625 (57014): Statement '01b2' has locked table 'REFUNDS' in transaction 17 and this lock has "
            "not yet been released.\nYour statement '01b3' was aborted because the number of waiters for "
            "this lock exceeds the 20 statements limit.",
            "retry",
        ),
        ("Database", 'Syntax error: Expected end of input but got identifier "orders" at [7:24]', "fail"),
        ("Database", "Exceeded rate limits: too many table update operations for this table.", "retry"),
        ("Database", '{"errors": [{"message": "See the job", "reason": "rateLimitExceeded"}]}', "retry"),
        (
            "Database",
            "('08S01', '[08S01] [Microsoft][ODBC Driver 18 for SQL Server] (SQLExecDirectW)')",
            "retry",
        ),
        (
            "Runtime",
            "\n[PARSE_SYNTAX_ERROR] Syntax error at or near 'orders'. SQLSTATE: 42601 (line 7, pos 19)\n\n"
            "== SQL ==\nselect 'connection reset by peer' as reason frm orders",
            "fail",
        ),
        ("Runtime", "The query failed.\n\nCaused by: java.net.SocketException: Connection reset", "retry"),
        ("Compilation", "Database Error\n  could not serialize access due to concurrent update", "retry"),
        ("Compilation", "The export is still running", None),
    ],
)
def test_other_messages_and_warehouses(kind, message, action):
    assert_decides(under_bash(run_that_said(message, kind)), action)


DUPLICATE = 'duplicate key value violates unique constraint "{}"\nDETAIL:  Key (a)=(refunds) already exists.'


@pytest.mark.parametrize(
    ("message", "action"),
    [
        (DUPLICATE.format("pg_type_typname_nsp_index"), "retry"),
        (DUPLICATE.format("pg_namespace_nspname_index"), "retry"),
        (DUPLICATE.format("pg_description_o_c_o_index"), "retry"),
        (DUPLICATE.format("refunds_pkey"), "fail"),
        ("could not find tuple for relation 16411 in pg_class", None),
        ('deadlock detected\nCONTEXT:  while updating tuple (0,1) in relation "pg_class"', "retry"),
        (f"{TYPO}\nLINE 3: select relname frm pg_class", "fail"),
        ('relation "refunds" already exists', "retry"),
        ('type "refunds" already exists', "retry"),
        ('relation "refunds__dbt_backup" already exists', "retry"),
        ('relation "an_alias__dbt_tmp" already exists', "retry"),
        ("002002 (42710): SQL compilation error:\nObject 'SHOP.MART.REFUNDS' already exists.", "retry"),
        ("Already Exists: Table shop:mart.refunds", "retry"),
        ("There is already an object named 'refunds' in the database.", "retry"),
        ('relation "an_alias" already exists', None),
        ('column "id" of relation "refunds" already exists', "fail"),
    ],
)
def test_a_clash_with_another_run_is_not_failed(message, action):
    assert_decides(under_bash(run_that_said(message)), action)
    node = f"refunds: Database Error in model refunds (models/refunds.sql)\n{indent(message, '  ')}"
    assert_decides(failure(CosmosDbtRunError(f"dbt invocation completed with errors: {node}")), action)


@pytest.mark.parametrize(
    ("error", "action"),
    [
        ("ConnectionResetError: [Errno 104] Connection reset by peer", "retry"),
        ("NameError: name 'pd' is not defined", "fail"),
    ],
)
def test_a_python_model_is_judged_by_the_end_of_its_traceback(error, action):
    frames = '  File "_udf_code.py", line 7, in main\n    fetch(on_error="too many requests")\n' * 40
    message = (
        f"100357 (P0000): Python Interpreter Error:\nTraceback (most recent call last):\n{frames}{error}"
    )
    assert_decides(under_bash(run_that_said(message)), action, error)


@pytest.mark.parametrize("name", ["connection_refused", "rate_limit_exceeded", "DeadlockDetected"])
def test_a_models_name_changes_nothing(name):
    assert_decides(under_bash(printed("syntax").replace("refunds", name)), "fail", TYPO)
    assert_decides(under_bash(printed("bad_ref").replace("orders", name)), "fail")


@pytest.mark.parametrize("name", ["mixed", "mixed_debug", "mixed_json", "mixed_quiet"])
def test_no_part_of_a_run_that_hides_its_deadlock_is_failed(name):
    lines = printed(name).splitlines()
    typo = next(i for i, line in enumerate(lines) if "syntax error at or near" in line)
    for end in range(len(lines)):
        assert verdict(under_bash("\n".join(lines[:end])))[0] != "fail", lines[end]
    assert DEADLOCK not in "\n".join(lines[: typo + 1])


def test_an_error_that_was_cut_from_the_start_may_have_been_a_passing_one():
    assert_decides(under_bash(printed("syntax").replace("ERROR=1", "ERROR=2")), None)


def test_many_failed_tests_are_failed_unless_one_node_may_pass():
    message = (
        "10:00:00  Failure in test t{0} (t.yml)\n10:00:00    Got {0} results, configured to fail if != 0\n"
    )
    tests = "".join(map(message.format, range(2, 200)))
    assert_decides(under_bash(tests), "fail", "Got 2 results")
    assert_decides(under_bash(tests + printed("killed")), "retry")


def test_errors_of_a_run_that_was_repeated_with_success_are_forgotten():
    assert_decides(under_bash(printed("syntax") + printed("ok")), None)
    assert_decides(under_bash(printed("mixed") + printed("ok") + printed("test")), "fail", FAILED_TEST)


def test_what_a_script_prints_next_is_not_part_of_the_message():
    _, reason = verdict(under_bash(printed("bad_ref") + "Removing the working folder"))
    assert reason.endswith("which was not found")


def test_another_programs_heading_is_not_taken_for_dbts():
    output = "Validation Error\n  row 7 was set aside\ncurl: (22) The requested URL returned error: 503"
    assert "Validation" not in verdict(under_bash(output))[1]
    assert_decides(under_bash("Validation Error\n  the lease is held elsewhere", 137), None)


@pytest.mark.parametrize(
    ("name", "action", "shows"),
    [
        ("compile_error", "fail", "depends on a node named 'ordrs'"),
        ("deadlock", "retry", DEADLOCK),
        ("failed_test", "fail", FAILED_TEST),
        ("mixed", "retry", DEADLOCK),
        ("refused", "retry", "Connection refused"),
        ("wrong_password", "fail", "password authentication failed"),
    ],
)
def test_dbt_runners_message_is_enough(name, action, shows):
    assert_decides(failure(CosmosDbtRunError(captured(f"cosmos/{name}"))), action, shows)


@pytest.mark.parametrize(
    ("node", "action"),
    [
        ("shop-on-run-end-0: shop.on-run-end.0 failed, error:\n deadlock detected", "retry"),
        ("refunds: ('Connection aborted.', ConnectionResetError(104, 'Connection reset by peer'))", "retry"),
        ("events: None", None),
        ("adds: \n\nactual differs from expected:\n\n@@ ,id\n", "fail"),
    ],
)
def test_each_node_of_dbt_runner_counts(node, action):
    assert_decides(failure(CosmosDbtRunError(f"{captured('cosmos/failed_test')}\n{node}")), action)


def test_an_older_cosmos_passes_the_output_as_arguments():
    lead = "dbt command failed. The command returned a non-zero exit code 1. Details: "
    failed = failure(Exception(lead, *captured("dbt/syntax").splitlines()))
    assert_decides(failed, "fail", TYPO)
    assert failed.exit_code == 1


@pytest.mark.parametrize(
    "raised",
    [
        "dbt command failed. The command returned a non-zero exit code 2.",
        "Dbt build task finished with an error status",
        "dbt model 'model.shop.invalid_logins' failed. Review the producer task 'watch' logs for details.",
        "Model 'model.shop.timeouts' finished with status 'error'",
        CosmosDbtRunError("dbt invocation completed with errors: "),
        DbtCloudJobRunException("Job run 404 has failed or has been cancelled."),
    ],
    ids=str,
)
def test_a_wrapper_stands_for_the_output(raised):
    assert_decides(failure(raised), None)
    assert_decides(failure(raised, captured("dbt/mixed")), "retry", DEADLOCK)
    assert_decides(failure(raised, captured("dbt/test")), "fail", FAILED_TEST)


def test_dbt_cloud_is_judged_by_its_steps_log_and_not_by_its_command():
    raised = DbtCloudJobRunException("Job run 7 has failed.")
    logged = (
        "dbt Cloud job run 7 ended with status ERROR.\n"
        "dbt Cloud failed step — step 4: Invoke dbt with `dbt build -s invalid_logins` | status=Error"
    )
    assert_decides(failure(raised, logged), None)
    assert_decides(failure(raised, f"{logged} | logs={printed('syntax')}"), "fail", TYPO)
