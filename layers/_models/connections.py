"""From an Airflow connection, or a model's name, to pydantic-ai models."""

from __future__ import annotations

import inspect
import re
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.providers import Provider, infer_provider_class

from ..._airflow import registered_secrets
from ..._redaction import SHORTEST_SECRET
from .reply import NotConfigured

if TYPE_CHECKING:
    from airflow.sdk import Connection

EXTRAS = frozenset({"anthropic", "bedrock", "cohere", "google", "groq", "mistral", "openai", "typesafe"})


@dataclass(frozen=True)
class Source:
    """The models to try, in order."""

    models: tuple[Model, ...]
    keys: tuple[str, ...] = field(default=(), repr=False)
    borrowed: bool = False  # the user's own object, which outlives the call


def source_of(conn_id: str | None, model_id: str | None, model: Model | str | None) -> Source:
    if isinstance(model, Model):
        return Source((model,), borrowed=True)
    try:
        return _chain(conn_id, model_id) if conn_id else Source((infer_model(str(model)),))
    except ImportError as error:
        raise NotConfigured(_missing_sdk(error)) from None
    except (UserError, ValueError) as error:
        named = f"connection {conn_id!r}" if conn_id else f"model {model!r}"
        raise NotConfigured(f"{named} cannot be used: {error}") from None


def _missing_sdk(error: ImportError) -> str:
    found = re.search(r"pydantic-ai-slim\[([\w-]+)\]", str(error))
    if found and found[1] in EXTRAS:
        return f"the {found[1]} SDK is not installed; install the extra retry-ladder[{found[1]}]"
    return f"a package that the model needs is not installed: {error}"


def _chain(conn_id: str, model_id: str | None) -> Source:
    known = registered_secrets()
    first = _connection(conn_id)
    # A vendor's hook follows its own chain.
    rest = [] if _is_vendors(first) else [_connection(name) for name in _fallback_ids(first)]
    if len({connection.conn_id for connection in (first, *rest)}) <= len(rest):
        raise ValueError("its fallback_conn_ids repeat a connection")
    if nested := next(filter(_fallback_ids, rest), None):
        raise ValueError(
            f"its fallback {nested.conn_id!r} has fallback_conn_ids too; list them all on the first"
        )
    models = (*_models(first, model_id), *(model for other in rest for model in _models(other, None)))
    # Reading a connection registers its secrets: those in its extras, and those that a hook reads, too.
    keys = {given.password or "" for given in (first, *rest)} | (registered_secrets() - known)
    return Source(models, tuple(key for key in keys if len(key) >= SHORTEST_SECRET))


def _connection(conn_id: str) -> Connection:
    from airflow.sdk import Connection
    from airflow.sdk.exceptions import AirflowNotFoundException

    try:
        connection: Connection = Connection.get(conn_id)
    except AirflowNotFoundException:
        raise NotConfigured(f"connection {conn_id!r} was not found") from None
    return connection


def _is_vendors(connection: Connection) -> bool:
    """Whether it has fields of its own. Any other type, even `generic`, is read as a plain `pydanticai`."""
    return (connection.conn_type or "").startswith(("pydanticai_", "pydanticai-"))


def _fallback_ids(connection: Connection) -> list[str]:
    names = connection.extra_dejson.get("fallback_conn_ids")
    if not (names is None or (isinstance(names, list) and all(isinstance(name, str) for name in names))):
        raise ValueError("fallback_conn_ids must be a list of connection IDs")
    return [name.strip() for name in names or () if name.strip()]  # the form saves blank lines


def _models(connection: Connection, model_id: str | None) -> list[Model]:
    if _is_vendors(connection):
        return members(_through_hook(connection, model_id))
    name = model_id or connection.extra_dejson.get("model")
    if not (name and isinstance(name, str)):
        raise NotConfigured(
            f"connection {connection.conn_id!r} names no model; "
            'set its extra to {"model": "provider:name"}, or pass model_id'
        )
    return [infer_model(name, provider_factory=partial(_provider, connection))]


def members(model: Model) -> list[Model]:
    return model.models if isinstance(model, FallbackModel) else [model]


def _through_hook(connection: Connection, model_id: str | None) -> Model:
    from airflow.sdk.exceptions import AirflowException

    try:
        hook = connection.get_hook(hook_params={"model_id": model_id})  # type: ignore[no-untyped-call]
    except AirflowException:
        raise NotConfigured(
            f"connection {connection.conn_id!r} has the type {connection.conn_type!r}, and no hook for it is "
            "installed; apache-airflow-providers-common-ai has those for Azure, Bedrock and Vertex"
        ) from None
    return infer_model(hook.get_conn())


def _provider(connection: Connection, name: str) -> Provider[Any]:
    cls = infer_provider_class(name)
    signature = inspect.signature(cls)
    url = next((word for word in ("api_base", "azure_endpoint") if word in signature.parameters), "base_url")
    given = {key: value for key, value in (("api_key", connection.password), (url, connection.host)) if value}
    try:
        signature.bind(**given)
    except TypeError as error:  # dropping the host would send the error text to a different endpoint
        raise ValueError(f"its password or host does not suit the provider {name!r}: {error}") from None
    return cls(**given)
