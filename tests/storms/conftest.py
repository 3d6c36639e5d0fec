import json
from functools import partial

import pytest
from processes import redis_server

from retry_ladder import LocalStore, RedisStore


@pytest.fixture
def redis(tmp_path, monkeypatch):
    """A client of a fresh Redis, which the connection `fleet` names."""
    with redis_server(tmp_path) as (client, port):
        connection = {"conn_type": "redis", "host": "127.0.0.1", "port": port, "password": "dummy"}
        monkeypatch.setenv("AIRFLOW_CONN_FLEET", json.dumps(connection))
        yield client


@pytest.fixture(params=["local", pytest.param("redis", marks=pytest.mark.services)])
def store(request, tmp_path):
    if request.param == "local":
        return LocalStore(tmp_path / "store.sqlite")
    request.getfixturevalue("redis")
    return RedisStore("fleet")


@pytest.fixture
def watch(store, monkeypatch):
    """Put a function of `(key, change, entry, now)` in the place of each change that the store applies."""
    opened = type(store)._open

    def install(watcher):
        def open_watched(self):
            update = opened(self)
            return lambda key, change: update(key, partial(watcher, key, change))

        monkeypatch.setattr(type(store), "_open", open_watched)

    return install
