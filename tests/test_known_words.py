"""Keeping only known words. values.tsv is model-written: a kind, a text with «a value», and what stays."""

import base64
import json
import random
import re
import string
import uuid
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import python

from retry_ladder._knowledge.table import vendor_wording
from retry_ladder._redaction import LONGEST, VOCABULARY, Known, only_known, redact
from retry_ladder._training.vocabulary import built, listed

ROOT = Path(__file__).parents[1]
VALUES = [line.split("\t") for line in (ROOT / "tests/values.tsv").read_text("utf-8").splitlines()]


def leaks(secret, text, rest=""):
    pieces = (secret[i : i + 5] for i in range(len(secret) - 4))
    return [piece for piece in pieces if piece in text and piece not in rest]


def test_the_shipped_vocabulary_is_what_the_corpus_gives():
    assert Path(VOCABULARY).read_text("utf-8") == built(), "run python -m retry_ladder._training.vocabulary"


def test_the_vocabulary_holds_no_names_secrets_or_ids():
    words = set(Path(VOCABULARY).read_text("utf-8").replace("*", "").split())
    names = """james mary john patricia robert jennifer michael linda david elizabeth william susan alice bob
        carol jane maria jose wei li priya ahmed olga smith johnson jones garcia miller davis brown baker doe
        london paris berlin york acme contoso street road avenue hunter dragon qwerty letmein changeme welcome
        summer winter monkey horse"""
    assert words & {*names.split(), *listed("barred") - listed("added")} == set()
    ids = {word for word in words - listed("added") if not re.fullmatch(r"[a-z]{3,30}|[a-z\d]{5,6}", word)}
    assert ids == set()


@pytest.mark.parametrize(("kind", "marked", "diagnosis"), VALUES, ids=[row[0] for row in VALUES])
def test_a_value_goes_whole_and_the_diagnosis_stays(kind, marked, diagnosis):
    text = only_known(redact(re.sub("[«»]", "", marked)))
    assert leaks(re.findall("«(.*)»", marked)[0], text) == []
    assert diagnosis in text


def random_token(rng):
    def of(alphabet, least, most=40):
        return "".join(rng.choices(alphabet, k=rng.randint(least, most)))

    capitals = string.ascii_uppercase + string.digits
    return rng.choice(
        [
            of(string.ascii_letters + string.digits, 8),
            of(string.ascii_letters, 8),
            of(string.ascii_lowercase, 6),
            of(capitals, 8),
            of("0123456789abcdef", 8, 64),
            of(string.digits, 7, 20),
            of(string.ascii_letters + string.digits + string.punctuation, 10),
            base64.b64encode(rng.randbytes(rng.randint(9, 48))).decode(),
            base64.urlsafe_b64encode(rng.randbytes(rng.randint(9, 48))).decode(),
            str(uuid.UUID(int=rng.getrandbits(128))),
            rng.choice("- .:").join(of(capitals, 4, 5) for _ in range(4)),
            rng.choice("- ./").join(of(string.digits, 3, 4) for _ in range(3)),
        ]
    )


def test_random_tokens_in_generated_places_seldom_leak():
    rng, leaked, trials = random.Random(0), [], 5000
    errors = [
        line.split("\t")[2]
        for line in (ROOT / "benchmarks/errors/tuning.tsv").read_text("utf-8").splitlines()
    ]
    forms = """{}|'{}'|"{}"|({})|[{}]|<{}>|b'{}'|id={}|--flag={}|-x {}|-p{}|"value": "{}"|code {}|{}:|{}.
        |/data/{}/part.csv|https://example.com/{}?page=2|https://example.com/?q={}&n=1|user:{}@host|job_{}
        |{}.json|error: {}|\x1b[31m{}\x1b[0m|\\n{}\\n|'the value {} is not valid'"""
    for _ in range(trials):
        words, token = rng.choice(errors).split(" "), random_token(rng)
        at, form = rng.randint(0, len(words)), rng.choice(re.split(r"\s*\|", forms))
        text = only_known(" ".join([*words[:at], form.format(token), *words[at:]]))
        leaked += [(token, text)] * bool(leaks(token, text, " ".join(words) + form))
    assert len(leaked) <= 0.005 * trials, leaked[:10]


@pytest.mark.parametrize(
    "text",
    [
        "ORA-01017: invalid username/password; logon denied",
        "(18456, b\"Login failed for user 'etl'.\")",
        "250001 (08001): Failed to connect. SQLSTATE 42P01, AADSTS50076, HRESULT 0x80004005",
        "ZenfooSyncError: [Errno 111] ECONNREFUSED at localhost:27017",
        "CKR_PIN_INCORRECT, gRPC StatusCode.DEADLINE_EXCEEDED",
        "2026-03-04T10:30:59.123+00:00 resets at 23:59:59, after 30000ms, 1h30m or 1073741824 bytes (99.5%)",
        "GET https://api.example.com:8443/v2/orders?page=3&limit=100 HTTP/1.1 returned 503",
        'Traceback (most recent call last):\n  File "/opt/airflow/dags/etl.py", line 12, in run\n  ^^^',
        "Can't connect, won't retry; it isn\u2019t up. postgres://etl:***@db/dw",
    ],
)
def test_what_tells_the_cause_stays(text):
    assert only_known(text) == text


def test_an_unknown_frame_or_address_keeps_its_shape():
    frame = (
        'File "/srv/zuora7/dags/kvq.py", line 12, in kvq_sync\nkvq.errors.QuotaError: https://kvq.io:8443/v1'
    )
    expected = 'File "/srv/***/dags/***.py", line 12, in ***\n***.QuotaError: https://***:8443/v1'
    assert only_known(frame) == expected


def test_all_the_evidence_that_signals_can_give_stays():
    wording = [text for text in vendor_wording() if "*" not in text]
    assert [text for text in wording if only_known(f"from {text}") != f"from {text}"] == []


@pytest.mark.parametrize(
    "value", ["Xq7", "Xq7" * 50, "Rosalind Maria Achterberg", "+61 491 570 156", "a9-f/3q:2z"]
)
def test_a_placeholder_tells_no_length(value):
    assert only_known(f"no row for {value} was found") == "no row for *** was found"


def test_names_count_anywhere_and_phrases_only_whole():
    known = Known(frozenset({"fct_Zuorix", "münchen"}), frozenset({"ask Rosalind", "Xq", "7k"}))
    text = "ZUORIX: stg_zuorix_2024 in München failed for Xq7k; ask Rosalind, not Rosalind or zuorix_kvq"
    expected = "ZUORIX: stg_zuorix_2024 in München failed for ***; ask Rosalind, not *** or ***"
    assert only_known(text, known) == expected


@given(st.text() | st.text("aZ9 '\"\\*.:-/\n\x1b[\ud800"))
def test_any_text_is_taken_and_no_foreign_letter_stays(text):
    assert not any(char.isalnum() and not char.isascii() for char in only_known(text))


@pytest.mark.parametrize(
    "unit", ["a", "1 ", "'", "'a ", "Aa", "1s", "zq zq ", "?", "\x1b]", "1,", "error: ", "."]
)
def test_enormous_text_is_read_only_at_its_ends(unit):
    assert len(only_known(unit * 2_000_000)) <= 2 * LONGEST


def test_few_tokens_of_real_outputs_are_masked():
    lines = (
        line for path in ROOT.glob("benchmarks/outputs/*.jsonl") for line in path.read_bytes().splitlines()
    )
    texts = [json.loads(line)["output"] for line in lines]
    masked = sum((Counter(text.split()) - Counter(only_known(text).split())).total() for text in texts)
    assert masked < 0.07 * sum(len(text.split()) for text in texts)


def test_a_task_that_succeeds_loads_none_of_it():
    code = """
import sys
from retry_ladder import LLMRetryPolicy, default_ladder, known_words
ladder = known_words("zuorix") >> (default_ladder("c") | LLMRetryPolicy("c"))
print(bool(repr(ladder)), "retry_ladder._redaction.known" in sys.modules)
"""
    assert python(code).split() == ["True", "False"]
