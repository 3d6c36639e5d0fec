"""secrets.tsv holds model-written messages: a kind, a text with each «secret» marked, and what must stay.

A ¦ is dropped. It keeps secret scanners from taking a made-up value for a real one, and a backslash and an n
from being read as a newline. ␛ is the escape character.
"""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import caused, raised, recording_model

from retry_ladder import (
    Decision,
    LLMRetryPolicy,
    TaskFailure,
    lift,
    llm,
    redact_registered_secrets,
    redactor,
    truncator,
)
from retry_ladder._redaction import redact
from retry_ladder.testing import answers, with_models

LINES = Path(__file__).with_name("secrets.tsv").read_text("utf-8").replace("␛", "\x1b").splitlines()
CASES = [[field.replace("\\n", "\n").replace("¦", "") for field in line.split("\t")] for line in LINES]


def leaked(marked, text):
    """Any five characters in a row of a secret, unless the rest of the message has them too."""
    rest = re.sub("(?s)«.*?»", "", marked)
    secrets = re.findall("(?s)«(.*?)»", marked)
    pieces = (secret[i : i + 5] for secret in secrets for i in range(max(len(secret) - 4, 1)))
    return [piece for piece in pieces if piece in text and piece not in rest]


@pytest.mark.parametrize(("kind", "marked", "diagnostic"), CASES, ids=[case[0] for case in CASES])
def test_secrets_go_and_diagnostics_stay(kind, marked, diagnostic):
    message = re.sub("[«»]", "", marked)
    failure = TaskFailure.of(RuntimeError(message))
    model = with_models(llm("gpt"), answers("auth"))
    model(failure)
    said = model.prompts[0].partition("RuntimeError: ")[2]
    trace = lift(lambda f: Decision.fail(f.message)).explain(failure)
    assert leaked(marked, said + trace.decision.unwrap().reason + redact(message)) == []
    assert diagnostic in redact(message)  # not in `said`: an adapter keeps a command from the model


def test_causes_notes_and_tracebacks_are_covered():
    error = raised(caused(RuntimeError("load failed"), OSError("postgres://etl:" + "Tr0ub4dor@db/x")))
    error.add_note("retried with --password " + "c0rrectHorse")
    model, prompts = recording_model()
    llm(model=model, include_traceback=True)(TaskFailure.of(error))
    assert "postgres://etl:***@db/x" in prompts[0]
    assert prompts[0].endswith("--password ***")


def test_a_truncator_alone_hides_them_before_it_cuts():
    model = with_models(truncator(22) >> llm("gpt"), answers("auth"))
    model(TaskFailure.of(OSError("postgres://etl:Tr0ub4dor@db/warehouse")))
    assert "Tr0" not in model.prompts[0]


def test_the_prebuilt_classes_opt_out_with_one_argument():
    def prompt(**options):
        policy = with_models(LLMRetryPolicy("gpt", **options), answers("auth"))
        policy.evaluate(OSError("password=Tr0ub4dor"), 1, 3)
        return policy.prompts[0]

    assert prompt().endswith("password=***")
    assert prompt(redactor=redact_registered_secrets).endswith("password=Tr0ub4dor")
    assert repr(LLMRetryPolicy("gpt", redactor=redactor())) == "LLMRetryPolicy('gpt')"


def test_the_models_own_key_is_not_left_in_part_by_a_cut(server, connect):
    for above in (redactor(), redactor(builtin=False)):
        (above >> truncator(12) >> llm(connect()))(TaskFailure.of(OSError("with dummy-key")))
    assert b'with ***"' in server.requests[0].body
    assert b"with ***... (truncated)" in server.requests[1].body


values = st.from_regex(r"[A-Za-z][0-9][A-Za-z0-9!$%*+@^_~/-]{4,20}[0-9]", fullmatch=True)
forms = st.sampled_from(
    [
        "password={}",
        "DB_PASSWORD={}",
        "mysql://etl:{}@db/x",
        '{{"apiKey": "{}"}}',
        "{{'client_secret': '{}'}}",
        "Server=db;Pwd={};Uid=etl",
        "--token {}",
        "IDENTIFIED BY '{}'",
        "https://x.example.com/a?sig={}&v=1",
    ]
)
prose = st.text("abc xyz.,\n", max_size=20)


@given(forms, values, values, prose, prose)
def test_the_value_of_a_secret_makes_no_difference(form, one, other, before, after):
    assert redact(f"{before} {form.format(one)} {after}") == redact(f"{before} {form.format(other)} {after}")


@pytest.mark.parametrize(
    "form",
    [
        *("Authorization: Api-Key {}", 'Authorization = "Token {}"', '{{"Authorization":["Token {}"]}}'),
        *("PASSWORD_PROD={}", "SECRET_KEY_BASE={}", "DBPASS={}", "DB_PW={}", "DB_PASSWORD=(ab){}"),
        *('{{"password_confirmation": "{}"}}', "{{'stripe_key': '{}'}}", '{{"password":\n  "{}"}}'),
        *('{{"credentials": {{"a": {{"b": 1}}, "c": "{}"}}}}', "Server=db;Password=ab {}", "--password  {}"),
        *(r"postgres:\/\/etl:{}@db\/dw", "&quot;password&quot;: &quot;{}&quot;", "%22password%22%3A%22{}%22"),
        *("SET PASSWORD FOR 'etl'@'%' = '{}'", "curl -su etl:{}", "curl -b 'sid={}'", "sqlplus etl/{}"),
        *("['mysql', '-u', 'etl', '-p', '{}']", "Cookie: theme; sid={}"),
    ],
)
def test_other_spellings(form):
    assert "Zq81mm" not in redact(form.format("Zq81mmXq0Lr4Tt7w"))


@pytest.mark.parametrize(
    "text",
    [
        "Max retries exceeded with url: /oauth/token (Caused by ConnectTimeoutError())",
        "Failed to get secret: AccessDeniedException",
        "Failed to refresh access_token: 429 Too Many Requests",
        "Failed to fetch token: [Errno 111] Connection refused",
        "Invalid password (ORA-01017)",
    ],
)
def test_a_code_after_a_telling_word_survives(text):
    assert redact(text) == text


@pytest.mark.parametrize("newline", ["\n", "\r\n", r"\n"])
@pytest.mark.parametrize("header", ["|", ">-", "|+", "|2", "| "])
@pytest.mark.parametrize("first", ["Zq81mm", "the first", "{", '"a": 1,'])
def test_a_yaml_block_goes_whole(newline, header, first):
    lines = ["db:", f"  private_key: {header}", f"    {first}", "      Xq0L r4", "", "    Tt7w", "  port: x"]
    assert redact(newline.join(lines)) == newline.join([*lines[:2], "    ***", lines[-1]])
    assert redact(newline.join(lines[:-1])) == newline.join([*lines[:2], "    ***"])


@pytest.mark.parametrize("scheme", ["postgresql+psycopg2", "mysql", "rediss", "mongodb+srv", "AMQP"])
@pytest.mark.parametrize("password", ["123/abc", "7,Zq81", "42)x/y", "1/a@b"])
def test_a_password_that_begins_as_a_port_would(scheme, password):
    assert redact(f"bad {scheme}://etl:{password}@db:1/dw") == f"bad {scheme}://etl:***@db:1/dw"


@pytest.mark.parametrize(
    "url",
    [
        "https://registry:8443/@scope/package",
        "docker://registry:5000/image@sha256",
        "jdbc:postgresql://db:5432/dw?user=etl@server",
        "mongodb://one:27017,two:27017/dw",
    ],
)
def test_a_real_port_survives(url):
    assert redact(url) == url


def test_enormous_bind_parameters_go_and_what_came_before_them_stays():
    model = with_models(truncator(10**6) >> llm("gpt"), answers("auth"))
    model(
        TaskFailure.of(OSError("deadlock detected [parameters: [" + "('abc', 'Tr0ub4dor'), " * 10_000 + "]]"))
    )
    assert ("deadlock detected" in model.prompts[0], "Tr0ub" in model.prompts[0]) == (True, False)
    assert redact("params={'page': 2} status=503") == "params=*** status=503"
