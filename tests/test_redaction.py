import base64
import html
import json
import shlex
from urllib.parse import quote, quote_plus

import pytest
import requests
from airflow.sdk import Connection
from airflow.sdk.log import mask_secret
from hypothesis import given
from hypothesis import strategies as st
from support import caused, context, raised, recording_model

from retry_ladder import (
    Nothing,
    TaskFailure,
    known_words,
    llm,
    redact_registered_secrets,
    redactor,
    truncator,
)
from retry_ladder._redaction.registered import mask

SECRET = "p@ss w/rd+\"é'\\&%\n😀tail"
ENCODINGS = [
    str,
    quote,
    quote_plus,
    lambda text: quote(text, safe="@+'"),
    lambda text: quote(quote(text, safe=""), safe=""),
    lambda text: repr(text)[1:-1],
    lambda text: ascii(text)[1:-1],
    lambda text: repr(text.encode())[2:-1],
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    lambda text: repr(json.dumps(text, ensure_ascii=False)[1:-1])[1:-1],
    lambda text: shlex.quote(f" {text} ")[2:-2],
    lambda text: text.replace("'", "''"),
    html.escape,
    lambda text: base64.b64encode(text.encode()).decode(),
    lambda text: base64.urlsafe_b64encode(text.encode()).decode().rstrip("="),
    lambda text: quote(base64.b64encode(text.encode()), safe=""),
]


@pytest.mark.parametrize("encode", ENCODINGS)
@given(st.just(SECRET) | st.text(max_size=12).map("ab{}yz1".format))
def test_a_secret_is_masked_however_it_is_encoded(encode, secret):
    assert mask(f"with <{encode(secret)}> failed", [secret]) == "with <***> failed"


@pytest.mark.parametrize(
    ("secret", "shown"),
    [
        ("token-from-a-file\n", "token-from-a-file"),
        ("pässword", quote("pässword", encoding="latin-1")),
        ("ab%41cd 88", requests.utils.requote_uri("ab%41cd 88")),
        ("long key " * 20, base64.encodebytes(b"long key " * 20).decode().strip()),
        ("long key " * 20, repr(base64.encodebytes(b"long key " * 20).strip())[2:-1]),
        (SECRET, base64.b64encode(json.dumps(SECRET)[1:-1].encode()).decode()),
    ],
)
def test_a_secret_is_masked_after_other_handling(secret, shown):
    assert mask(f"before <{shown}> after", [secret]) == "before <***> after"


@pytest.mark.parametrize("user", ["u", "us", "usr"])
def test_a_password_inside_basic_auth_is_masked(user):
    header = base64.b64encode(f"{user}:{SECRET}".encode()).decode()
    shown, masked, rest = mask(header, [SECRET]).partition("***")
    assert (masked, rest) == ("***", "")
    assert len(shown) <= 6


def test_overlapping_secrets_leave_nothing_of_either():
    assert mask("<abcdefgh> <abcde>", ["abcde", "defgh", "abcdef"]) == "<***> <***>"


def test_a_near_miss_full_of_backslashes_does_not_hang():
    secret = 'a\\"' * 60 + "end"
    text = json.dumps(json.dumps(secret)).replace("end", "other")
    assert mask(text, [secret]) == text


def test_only_registered_values_are_masked():
    uri = Connection(conn_id="db", conn_type="postgres", login="etl", password=SECRET, host="db").get_uri()
    assert redact_registered_secrets(uri) == uri
    mask_secret(SECRET)
    assert redact_registered_secrets(uri) == "postgres://etl:***@db"


def test_secrets_known_only_to_airflow_core_are_masked():
    from airflow._shared.secrets_masker import mask_secret, reset_secrets_masker

    mask_secret("core-only-secret")
    masked = redact_registered_secrets("core-only-secret")
    reset_secrets_masker()
    assert masked == "***"


def prompt_for(build, error, **options):
    model, prompts = recording_model()
    build(llm(model=model, **options))(TaskFailure.of(error))
    return prompts[0].partition("\n\n")[2] if prompts else None


def hide_names(text):
    return text.replace("ada", "<name>")


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda model: model, "OSError: *** used ***"),
        (lambda model: known_words("Ada") >> model, "OSError: ada used ***"),
        (lambda model: known_words("ada", "hunter22") >> redactor() >> model, "OSError: ada used ***"),
        (lambda model: redactor(hide_names) >> model, "OSError: <name> used ***"),
        (lambda model: redactor(hide_names, builtin=False) >> model, "OSError: <name> used hunter22"),
        (lambda model: redactor(builtin=False) >> model, "OSError: ada used hunter22"),
        (lambda model: redactor(builtin=False) >> (lambda failure: None) | model, "OSError: *** used ***"),
        (lambda model: truncator(11) >> model, "OSError: *** used **... (truncated)"),
    ],
)
def test_what_a_model_sees(build, expected):
    mask_secret("hunter22")
    assert prompt_for(build, OSError("ada used hunter22")) == expected


def test_text_is_cut_at_4096_unless_a_truncator_says_otherwise():
    error = OSError("exit " * 1200)
    assert prompt_for(lambda model: model, error) == f"OSError: {str(error)[:4096]}... (truncated)"
    assert prompt_for(lambda model: truncator(5000) >> model, error).count("exit ") == 1000


def test_a_traceback_is_redacted_and_keeps_its_tail():
    error = raised(caused(RuntimeError("outer"), OSError("ada")))
    whole = prompt_for(lambda model: redactor(hide_names) >> model, error, include_traceback=True)
    assert whole.startswith("OSError: <name>\n")
    tail = prompt_for(lambda model: truncator(19) >> model, error, include_traceback=True)
    assert tail == "(truncated) ...RuntimeError: outer"


def test_beneath_a_redactor_there_is_only_redacted_text():
    seen = []
    redactor(hide_names)(
        TaskFailure.of(caused(OSError("ada"), KeyError("ada")), context=context()), seen.append
    )
    (failure,) = seen
    assert (failure.exception, failure.causes[0].exception, failure.context) == (None, None, None)
    assert "ada" not in repr(failure) + failure.traceback
    assert failure.task_id == "load"


@pytest.mark.parametrize("broken", [int, len, lambda text: None, lambda text: exit(text)])
@pytest.mark.parametrize("include_traceback", [False, True])
def test_a_redactor_that_breaks_sends_nothing_and_quotes_nothing(broken, include_traceback, caplog):
    model, prompts = recording_model()
    ladder = redactor(broken) >> llm(model=model, include_traceback=include_traceback)
    trace = ladder.explain(TaskFailure.of(OSError("unregistered-secret")))
    assert (trace.outcome, trace.decision, prompts) == ("crashed", Nothing, [])
    assert "unregistered" not in str(trace) + caplog.text


def test_nothing_is_sent_if_airflows_masker_cannot_be_read(monkeypatch):
    model, prompts = recording_model()
    with monkeypatch.context() as patch:
        patch.delattr("airflow.sdk._shared.secrets_masker._secrets_masker")
        answer = llm(model=model).evaluate(OSError("text"), 1, 3)
    assert (answer.action.value, prompts) == ("default", [])
    assert "withheld" in answer.reason


def test_every_occurrence_is_masked():
    mask_secret("OtterPlum")
    assert redact_registered_secrets("OtterPlum, " * 4) == "***, " * 4


def test_text_that_is_only_the_secret_without_its_padding_is_masked():
    for number in range(20):  # its forms are tried in no set order
        mask_secret(f"  OtterPlum{number:02}\n")
        assert redact_registered_secrets(f"OtterPlum{number:02}") == "***"
