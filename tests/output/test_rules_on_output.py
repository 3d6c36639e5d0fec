"""`output=` and `operator=` in rules, and what of a job's output reaches a model."""

import copy
import pickle
import re
from dataclasses import asdict, replace
from types import SimpleNamespace

import pytest
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.sdk.exceptions import AirflowException
from airflow.sdk.log import mask_secret
from returns.maybe import Nothing, Some
from support import recording_model

from retry_ladder import (
    Decision,
    TaskFailure,
    cached,
    classifier,
    default_ladder,
    fail_on,
    llm,
    redactor,
    retry_on,
    signals,
    truncator,
)
from retry_ladder.testing import answers, check_policy, with_models

BASH = AirflowException("Bash command failed. The command returned a non-zero exit code 1.")
PRINTED = "1 of 1 START test unique_items_id\n  Got 2 results, configured to fail if != 0\nDone."


class Export(BashOperator):
    pass


def job(output=PRINTED, operator=None):
    return replace(TaskFailure.of(BASH), output=output, operator=operator)


def of_task(task):
    return TaskFailure.of(BASH, context={"task": task, "ti": SimpleNamespace()})


def test_a_rule_on_the_output_quotes_the_line_that_matched():
    decision = fail_on(output=r"Got \d+ results?")(job()).unwrap()
    assert not decision.should_retry
    assert decision.reason.endswith("in: Got 2 results, configured to fail if != 0")


@pytest.mark.parametrize(
    ("conditions", "matches"),
    [
        ({"output": r"^Done\.$"}, True),
        ({"output": re.compile("GOT 2", re.IGNORECASE)}, True),
        ({"output": "Bash command"}, False),
        ({"matching": "Got 2"}, False),
        ({"operator": "BashOperator"}, True),
        ({"operator": BashOperator}, True),
        ({"operator": ["SSHOperator", BashOperator]}, True),
        ({"operator": "SSHOperator"}, False),
        ({"operator": "SSHOperator", "output": "Got 2"}, False),
        ({"operator": "BashOperator", "output": "Got 2", "exit_code": 1}, True),
        ({"operator": "BashOperator", "output": "Got 2", "exit_code": 2}, False),
    ],
)
@pytest.mark.parametrize("rule", [retry_on, fail_on])
def test_every_condition_must_hold(rule, conditions, matches):
    assert (rule(**conditions)(job(operator="BashOperator")) != Nothing) == matches


def test_a_rule_abstains_where_the_output_or_the_operator_is_unknown():
    assert (fail_on(output=".*") | fail_on(operator="BashOperator"))(job("")) == Nothing


def test_an_operators_subclasses_and_mapped_tasks_match():
    with DAG("etl"):
        plain = Export(task_id="plain", bash_command="true")
        mapped = Export.partial(task_id="mapped").expand(bash_command=["true"])
    for failure in map(of_task, (plain, mapped)):
        assert failure.operator == "Export"
        assert retry_on(operator=BashOperator)(failure) != Nothing


@pytest.mark.parametrize(
    ("conditions", "cause"),
    [
        ({"output": "("}, "output is not a regular expression"),
        ({"output": b"x"}, "output must be a regular expression"),
        ({"operator": 3}, "operator must be"),
        ({"operator": []}, "operator must be"),
    ],
)
def test_bad_conditions_name_their_cause(conditions, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        retry_on(**conditions)


def test_the_rule_prints_as_it_was_written_and_survives_copies():
    rule = fail_on(output="^Got", operator="Export")
    assert repr(rule) == "fail_on(output='^Got', operator='Export')"
    assert pickle.loads(pickle.dumps(rule)) == copy.deepcopy(rule) == rule


def test_a_quoted_line_is_redacted_even_where_its_name_is_on_the_line_above():
    reason = fail_on(output="hunter")(job("mysql --password \\\n  hunter2-secret")).unwrap().reason
    assert "hunter2" not in reason


def test_a_users_redactor_above_the_ladder_covers_the_quoted_line():
    ladder = redactor(lambda text: text.replace("ACME-7", "###")) >> signals()
    assert ladder(job("ERROR ACME-7: Connection refused")).unwrap().reason.endswith("###: Connection refused")


def test_beneath_a_redactor_the_output_is_masked():
    mask_secret("hunter2-secret")
    seen = []
    (redactor() >> (lambda failure: seen.append(failure) or Nothing))(
        job("using hunter2-secret\nAPI_TOKEN=t0k3n-value")
    )
    assert seen[0].output == "using ***\nAPI_TOKEN=***"
    assert "hunter2" not in str(asdict(seen[0]))


@pytest.mark.parametrize("include_traceback", [False, True])
def test_a_model_sees_the_output_only_when_asked_to(include_traceback):
    model, prompts = recording_model()
    failure = job("connecting with password=hunter2-secret\nthe ledger is unbalanced")
    for include_output in (False, True):
        llm(model=model, include_output=include_output, include_traceback=include_traceback)(failure)
    assert "ledger" not in prompts[0]
    assert prompts[1].endswith("connecting with password=***\nthe ledger is unbalanced")


def test_a_model_sees_a_cause_that_lies_far_above_the_end():
    model, prompts = recording_model()
    chatter = "26/03/01 06:00:09 INFO BlockManager: BlockManager stopped\n" * 200
    (truncator(1000) >> llm(model=model, include_output=True))(
        job(f"NameError: name 'rows' is not defined\n{chatter}")
    )
    assert "NameError: name 'rows'" in prompts[0]
    assert len(prompts[0]) < 1300


@pytest.mark.parametrize("include_output", [False, True])
@pytest.mark.parametrize("build", [default_ladder, classifier])
def test_the_default_ladder_and_a_remote_classifier_pass_the_choice_on(build, include_output):
    ladder = with_models(build("model", include_output=include_output), answers("data"))
    ladder(job("the ledger is unbalanced"))
    assert ("ledger" in ladder.prompts[0]) == include_output


def test_jobs_that_printed_different_things_do_not_share_a_cached_answer():
    ladder = cached(signals())
    assert ladder(job("ERROR Connection refused")).unwrap().should_retry
    assert not ladder(job("NameError: name 'rows' is not defined")).unwrap().should_retry


def test_check_policy_reaches_rules_on_the_output_and_the_operator():
    check_policy(fail_on(operator="Export", output=r"Got \d+ results"), examples=1)
    with pytest.raises(AssertionError, match="exceeds the bound"):
        check_policy(retry_on(operator="Export", output=r"Got \d+ results", delay=10**6), examples=1)


def test_check_policy_finds_output_that_is_put_into_a_reason():
    def quote_it(failure):
        return Some(Decision.retry(reason=failure.output))

    with pytest.raises(AssertionError, match="A secret reached the reason"):
        check_policy(quote_it, secrets=["ACME-7-internal"], examples=1)
