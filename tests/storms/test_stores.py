"""What is stored, and what a store in trouble costs."""

import json
import os
import socket
import sqlite3
import stat
import tempfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from patience import AGES
from support import FAILURE, crash, decided

from retry_ladder import Decision, LocalStore, RedisStore, abstain, always, cached, with_breaker, with_budget
from retry_ladder._runtime.announcement import announce
from retry_ladder._stores.session import Session
from retry_ladder.combinators._shared import Shared

MESSAGE = "the ledger for tenant Zanzibar was refused by the gateway, password=hunter2!"


def quoting(failure):
    return Decision.retry(5, f"it said {failure.message[4:]}, and api_key=Zq81mmXq0")


def assert_survives(store, cause):
    ladder = cached(
        with_breaker(with_budget(always(Decision.retry(5)), 9, 60, store), store=store), store=store
    )
    trace = ladder.explain(FAILURE)
    assert trace.decision.unwrap() == Decision.retry(5)
    (line,) = (line for line in str(trace).splitlines() if "skipped" in line)
    assert cause in line


def test_the_default_store_is_private_and_holds_no_message():
    decided(cached(quoting), OSError(MESSAGE))
    (path,) = Path(tempfile.gettempdir()).glob("retry-ladder-*/*")
    assert [stat.S_IMODE(place.stat().st_mode) for place in (path.parent, path)] == [0o700, 0o600]
    assert not any(word in path.read_bytes() for word in (b"Zanzibar", b"hunter2", b"Zq81"))
    with closing(sqlite3.connect(path)) as database:
        ((key, value),) = database.execute("SELECT key, value FROM entries")
    assert key.startswith("retry-ladder:1:answer:")
    assert json.loads(value) == {
        "decision": {
            "should_retry": True,
            "delay": 5,
            "reason": "it said...***, and api_key=***",
            "category": None,
            "confidence": None,
        },
        "obeyed": False,
    }


def test_a_default_folder_that_others_can_write_to_is_not_used():
    folder = Path(tempfile.gettempdir(), f"retry-ladder-{os.getuid()}")
    folder.mkdir()
    folder.chmod(0o777)
    assert_survives(None, "not private")


def test_a_corrupt_default_file_is_replaced_and_a_named_one_is_left(tmp_path):
    cached(quoting)(FAILURE)
    (default,) = Path(tempfile.gettempdir()).glob("retry-ladder-*/*")
    for path, store in ((default, None), (tmp_path / "mine", LocalStore(tmp_path / "mine"))):
        path.write_text("not a database " * 100)
        assert_survives(store, "not a database")
    assert "skipped" not in str(cached(quoting).explain(FAILURE))
    assert (tmp_path / "mine").read_text().startswith("not a database")


@pytest.mark.parametrize(
    "value",
    [
        "[]",
        '{"decision": {"should_retry": "yes"}}',
        "7",
        "{torn",
        "{}",
        '{"decision": {"should_retry": true, "delay": -1}}',
    ],
)
def test_a_damaged_entry_is_a_miss(tmp_path, value):
    ladder = cached(quoting, store=LocalStore(tmp_path / "store"))
    first = ladder(FAILURE)
    with closing(sqlite3.connect(tmp_path / "store", isolation_level=None)) as database:
        database.execute("UPDATE entries SET value = ?", [value])
    assert ladder(FAILURE) == first


def test_a_local_store_that_is_locked_unwritable_or_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("retry_ladder._stores.sqlite._BUSY_SECONDS", 0)
    (tmp_path / "file").touch()
    assert_survives(LocalStore(tmp_path / "file" / "store"), "Error")
    assert_survives(LocalStore(tmp_path), "unable to open")
    store = LocalStore(tmp_path / "store")
    cached(quoting, store=store)(FAILURE)
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute(
            "CREATE TRIGGER t BEFORE INSERT ON entries BEGIN SELECT RAISE(FAIL, 'disk is full'); END"
        )
        assert_survives(store, "disk is full")
        other.execute("BEGIN EXCLUSIVE")
        assert_survives(store, "locked")


def test_a_redis_that_is_unknown_down_or_silent(monkeypatch):
    assert_survives(RedisStore("fleet"), "isn't defined")
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AIRFLOW_CONN_FLEET", f"redis://127.0.0.1:{port.getsockname()[1]}")
        assert_survives(RedisStore("fleet"), "refused")
        port.listen()
        monkeypatch.setattr("retry_ladder._stores.redis._SOCKET_SECONDS", 0.05)
        assert_survives(RedisStore("fleet"), "Timeout")


@pytest.mark.services
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("CONFIG SET maxmemory 1", "maxmemory"),
        ("CONFIG SET min-replicas-to-write 1", "replicas"),
        ("CLIENT PAUSE 3600000", "Timeout"),
        ("CONFIG SET requirepass other", "password"),
    ],
)
def test_a_redis_that_is_full_read_only_paused_or_locked(redis, command, cause, monkeypatch):
    if cause == "Timeout":
        monkeypatch.setattr("retry_ladder._stores.redis._SOCKET_SECONDS", 0.05)
    redis.execute_command(*command.split())
    assert_survives(RedisStore("fleet"), cause)


@pytest.mark.services
def test_every_redis_entry_is_versioned_json_that_expires(redis):
    store = RedisStore("fleet")
    decided(cached(with_budget(quoting, 5, 60, store), store=store), OSError(MESSAGE))
    decided(with_breaker(lambda failure: 1 / 0, store=store), OSError(MESSAGE))
    assert sorted(key.rsplit(b":", 1)[0] for key in redis.scan_iter()) == [
        b"retry-ladder:1:" + kind for kind in (b"answer", b"breaker", b"budget")
    ]
    for key in redis.scan_iter():
        assert redis.ttl(key) > 0
        assert "Zanzibar" not in str(json.loads(redis.get(key)))


@pytest.mark.parametrize(
    "value",
    [
        *(
            "7",
            '"text"',
            '["text"]',
            '{"errors": "3"}',
            '{"errors": 9}',
            "[NaN]",
            "[true]",
            "[" * 9999,
            b"\xff",
        ),
        *(f'{{"errors": {errors}, "last": {last}}}' for errors, last in [(-99, 1), (9, "NaN"), (9, "1e999")]),
        '{"errors": 9, "last": 1e12, "rung": 7}',
    ],
    ids=lambda value: str(value[:40]),
)
def test_a_damaged_breaker_or_budget_starts_afresh(tmp_path, value):
    store = LocalStore(tmp_path / "store")
    for ladder in (with_budget(abstain, 1, 60, store), with_breaker(crash, 1, store=store)):
        ladder(FAILURE)
        with closing(sqlite3.connect(store.path, isolation_level=None)) as database:
            database.execute("UPDATE entries SET value = ?", [value])
        assert [ladder.explain(FAILURE).outcome == "skipped" for _ in range(2)] == [False, True]


def test_a_damaged_lease_does_not_stop_the_probes(tmp_path):
    ladder = with_breaker(crash, 1, 1e-6, store := LocalStore(tmp_path / "store"))
    ladder(FAILURE)
    with closing(sqlite3.connect(store.path, isolation_level=None)) as database:
        leases = "SELECT replace(key, 'breaker', 'lease') || ':probing', '[7]', expires FROM entries"
        assert database.execute(f"INSERT INTO entries {leases}").rowcount == 1
    assert ladder.explain(FAILURE).outcome == "crashed"


@pytest.mark.services
def test_a_redis_key_of_another_type_is_written_over(redis):
    (ladder := with_breaker(crash, 1, store=RedisStore("fleet")))(FAILURE)
    (key,) = redis.scan_iter()
    redis.delete(key)
    redis.lpush(key, "odd")
    assert [ladder.explain(FAILURE).outcome for _ in range(2)] == ["crashed", "skipped"]


def test_each_airflow_home_has_its_own_default_store(monkeypatch):
    ladder = with_budget(abstain, 1, 60)
    for home in ("one", "other"):
        monkeypatch.setenv("AIRFLOW_HOME", home)
        assert [ladder.explain(FAILURE).why for _ in range(2)] == ["", "the budget of 1 in 60s is spent"]
    monkeypatch.delenv("AIRFLOW_HOME")
    assert str(ladder.explain(FAILURE)).count("no match") == 2


def test_a_link_in_place_of_the_default_folder_is_not_followed(tmp_path):
    Path(tempfile.gettempdir(), f"retry-ladder-{os.getuid()}").symlink_to(tmp_path)
    assert_survives(None, "not private")


def test_a_named_store_makes_its_folder_private(tmp_path):
    cached(quoting, store=LocalStore(tmp_path / "new" / "store"))(FAILURE)
    assert stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o700


def test_beneath_a_timeout_a_slow_store_leaves_the_layer_its_time(tmp_path, caplog, monkeypatch):
    def stopped(store, deadline):
        """For the store, 0.03 s of the timeout are left. The layer may really take as long as it needs."""
        assert deadline is not None
        return Session(store, SimpleNamespace(seconds_left=lambda: 0.03))

    ladder = cached(quoting, store=(store := LocalStore(tmp_path / "store")))
    ladder(FAILURE)
    monkeypatch.setattr(f"{Shared.__module__}.Session", stopped)
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        trace = ladder.with_timeout(AGES).explain(FAILURE)
    trouble, answer = trace.steps[0].steps
    assert (trouble.layer, answer.layer) == (repr(store), "lift(quoting)")
    assert trouble.why == "TimeoutError: no answer within 0.01s"
    announce(FAILURE, trace)
    assert str(trouble) in caplog.text


def test_a_store_that_hangs_costs_only_its_patience(tmp_path, monkeypatch):
    store = LocalStore(tmp_path / "store")
    cached(quoting, store=store)(FAILURE)
    monkeypatch.setattr("retry_ladder._stores.session.PATIENCE_SECONDS", 0.01)
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert_survives(store, "no answer within 0.01s")
