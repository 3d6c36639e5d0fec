"""One question to a chain of models, cancelled at the deadline."""

import asyncio
import re
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import Any

import pydantic_ai
from pydantic_ai import Agent, Choices, NativeOutput, PromptedOutput
from pydantic_ai.exceptions import (
    FallbackExceptionGroup,
    ModelAPIError,
    ModelFeatureUnsupportedError,
    ModelHTTPError,
)
from pydantic_ai.models import Model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.settings import ModelSettings

from ...combinators._edges.clock import Deadline
from ...combinators._secrets.registered import mask
from . import CallFailed, Reply
from .connections import Source

pydantic_ai.BANNER_ENABLED = False  # it would write to the task log, and look for updates online

_OUTPUT_MODE_WORDS = re.compile(r"\btool|function.?call|response.format|json.schema|structured.output", re.I)


def ask(
    source: Source, instructions: str, prompt: str, output: type | Mapping[str, str], deadline: Deadline
) -> Reply | None:
    """The first answer, or None at the deadline. Call it on a thread with no running event loop.

    Each call has its own loop and sockets, so none is shared between threads or across a fork.
    """
    output_type = Choices(output, name="category") if isinstance(output, Mapping) else output
    # The prompt was redacted before these connections were read, which is when Airflow learns their keys.
    question = mask(prompt, [*source.keys, *_cut_short(source.keys, prompt)])

    async def until_deadline() -> Reply:
        async with asyncio.timeout(deadline.seconds_left()):
            return await _first_answer(source, instructions, question, output_type)

    try:
        return None if deadline.has_passed() else asyncio.run(until_deadline())
    except TimeoutError:
        return None


def _cut_short(keys: tuple[str, ...], prompt: str) -> Iterator[str]:
    """The part of a key that a truncator left."""
    for key in keys:
        yield from (key[:n] for n in range(4, len(key)) if f"{key[:n]}... (truncated)" in prompt)
        yield from (key[-n:] for n in range(4, len(key)) if f"(truncated) ...{key[-n:]}" in prompt)


async def _first_answer(source: Source, instructions: str, prompt: str, output_type: Any) -> Reply:
    problems = []
    for model in source.models:
        settings = _without_keep_alive(model) if source.borrowed else None
        agent = Agent(model, instructions=instructions, model_settings=settings, name="retry_ladder")
        try:
            async with nullcontext() if source.borrowed else model:
                return await _answer(agent, prompt, output_type)
        except Exception as error:
            problems.append(_describe(error))
            if not isinstance(error, ModelAPIError):  # a chain is for outages, not for bad answers
                break
    raise CallFailed("; ".join(problems))


def _without_keep_alive(model: Model) -> ModelSettings | None:
    """A user's model outlives this loop, and a connection that it pooled would be dead on the next one."""
    members = model.models if isinstance(model, FallbackModel) else [model]
    headers = [(member.settings or {}).get("extra_headers", {}) for member in members]
    # Bedrock would sign the header, and its client is not tied to a loop.
    if any(m.system == "bedrock" or "extra_headers" in m.unsupported_settings for m in members):
        return None
    same = all(each == headers[0] for each in headers)  # these settings replace every member's headers
    return {"extra_headers": {**headers[0], "Connection": "close"}} if same else None


async def _answer(agent: Agent[Any, str], prompt: str, output_type: Any) -> Reply:
    """No profile says reliably whether a model can call tools, so a refusal moves on to the next mode."""
    refusals = []
    for mode in (output_type, NativeOutput(output_type), PromptedOutput(output_type)):
        try:
            result = await agent.run(prompt, output_type=mode)
        except Exception as error:
            if not _refuses_mode(error):
                raise
            refusals.append(error)
        else:
            reported = (result.response.provider_details or {}).get("confidence")
            return Reply(result.output, reported.get("response") if isinstance(reported, Mapping) else None)
    raise refusals[0]


def _refuses_mode(error: Exception) -> bool:
    if isinstance(error, FallbackExceptionGroup):
        return any(map(_refuses_mode, error.exceptions))
    if isinstance(error, ModelHTTPError):
        return error.status_code in (400, 404, 422, 500, 501) and bool(
            _OUTPUT_MODE_WORDS.search(str(error.body))
        )
    return isinstance(error, ModelFeatureUnsupportedError)


def _describe(error: Exception) -> str:
    if isinstance(error, FallbackExceptionGroup):
        return "; ".join(map(_describe, error.exceptions))
    if isinstance(error, ModelHTTPError):
        body = "" if error.status_code in (401, 403) else f": {error.body}"  # a rejection may quote the key
        return f"{error.model_name} answered HTTP {error.status_code}{body}"
    return f"{type(error).__name__}: {getattr(error, 'message', error)}"
