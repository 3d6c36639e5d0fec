"""A store in Redis, for a fleet."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from .._support import Built, Call, Deadline
from .store import PATIENCE_SECONDS, Change, Store, Update

if TYPE_CHECKING:
    from redis import Redis

_SOCKET_SECONDS = 1
_NO_PASSWORD = ("", "none", "false")
_OFF = (*_NO_PASSWORD, "0", "f", "n", "no", "off", "disable", "disabled")
_TLS_OPTIONS = ("ssl", "ssl_cert_reqs", "ssl_ca_certs", "ssl_keyfile", "ssl_certfile", "ssl_check_hostname")


@dataclass(frozen=True, repr=False)
class RedisStore(Store, Built):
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
        tls["ssl"] = connection.conn_type == "rediss" or str(tls.get("ssl")).lower() not in _OFF
        connect = partial(
            Redis,
            db=int(extra.get("db") or connection.schema or 0),
            username=connection.login or None,
            password=None if str(connection.password).lower() in _NO_PASSWORD else connection.password,
            socket_timeout=_SOCKET_SECONDS,
            socket_connect_timeout=_SOCKET_SECONDS,
            retry=Retry(NoBackoff(), 0),
            **tls,
        )
        return partial(_update, cache(connect), (connection.host or "localhost", connection.port or 6379))

    def _call(self) -> Call:
        return Call(RedisStore, self.conn_id)


def _update(connect: Callable[[str, int], Redis], node: tuple[str, int], key: str, change: Change) -> Any:
    """The client's own `transaction` tries for ever, even after losing the reply to a write that was made."""
    from redis.exceptions import MovedError, RedisError, ResponseError, WatchError

    patience = Deadline(timedelta(seconds=PATIENCE_SECONDS))
    while not patience.has_passed():
        try:
            return _attempt(connect(*node), key, change)
        except ResponseError as error:  # redis-py 5 has MovedError for its cluster client only
            if not (isinstance(error, MovedError) or str(error).startswith("MOVED ")):
                raise
            host, _, port = str(error).split()[-1].rpartition(":")  # in a cluster, the key lives there
            node = host or node[0], int(port)
        except WatchError as error:
            if isinstance(error.__context__, RedisError):  # not a conflict, but a broken connection
                raise error.__context__ from None
    raise TimeoutError("other tasks kept changing the entry")


def _entry(pipeline: Any, key: str) -> Any:
    from redis.exceptions import ResponseError

    try:
        return pipeline.get(key)
    except ResponseError as error:
        if str(error).startswith("WRONGTYPE"):  # a list or a hash there is a damaged entry
            return None
        raise


def _attempt(client: Any, key: str, change: Change) -> Any:
    with client.pipeline() as pipeline:
        pipeline.watch(key)
        seconds, microseconds = pipeline.time()  # one clock for every worker
        result, write = change(_entry(pipeline, key), seconds + microseconds / 1e6)
        if write is not None:
            pipeline.multi()
            if write.value is None:
                pipeline.delete(key)
            else:
                pipeline.set(key, write.value, px=math.ceil(write.seconds * 1000))
            pipeline.execute()
        return result
