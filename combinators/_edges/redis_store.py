"""A store in Redis, for a fleet."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from .._sharing.store import Change, Store, Update, decoded
from .._spelling import call

if TYPE_CHECKING:
    from redis import Redis

_SOCKET_SECONDS = 1
_TLS_OPTIONS = ("ssl", "ssl_cert_reqs", "ssl_ca_certs", "ssl_keyfile", "ssl_certfile", "ssl_check_hostname")


@dataclass(frozen=True, repr=False)
class RedisStore(Store):
    """Reads an Airflow connection as Airflow's Redis provider does, but does not need that provider."""

    conn_id: str

    def __post_init__(self) -> None:
        if not (isinstance(self.conn_id, str) and self.conn_id.strip()) or "://" in self.conn_id:
            raise TypeError("RedisStore takes an Airflow connection ID, such as 'redis_default'")

    def _load(self) -> None:
        from airflow.sdk import Connection  # noqa: F401

        try:
            import redis  # noqa: F401
        except ImportError:
            raise ImportError("redis is not installed; install the extra retry-ladder[redis]") from None

    def _open(self) -> Update:
        from airflow.sdk import Connection
        from redis import Redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        connection = Connection.get(self.conn_id)
        extra = connection.extra_dejson
        tls = {name: extra[name] for name in _TLS_OPTIONS if name in extra}
        tls["ssl"] = connection.conn_type == "rediss" or str(tls.get("ssl")).lower() == "true"
        client = Redis(
            host=connection.host or "localhost",
            port=connection.port or 6379,
            db=int(extra.get("db") or connection.schema or 0),
            username=connection.login or None,
            password=connection.password or None,
            socket_timeout=_SOCKET_SECONDS,
            socket_connect_timeout=_SOCKET_SECONDS,
            retry=Retry(NoBackoff(), 0),
            **tls,
        )
        return partial(_update, client)

    def __repr__(self) -> str:
        return call("RedisStore", self.conn_id)


def _update(client: Redis, key: str, change: Change) -> Any:
    def attempt(pipeline: Any) -> Any:
        seconds, microseconds = pipeline.time()  # one clock for every worker
        stored = pipeline.get(key)
        result, write = change(decoded(stored), seconds + microseconds / 1e6)
        if write is not None:
            pipeline.multi()
            if write.value is None:
                pipeline.delete(key)
            else:
                pipeline.set(key, json.dumps(write.value), px=math.ceil(write.seconds * 1000))
        return result

    return client.transaction(attempt, key, value_from_callable=True)
