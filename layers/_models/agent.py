"""One question to a chain of models, cancelled at the deadline."""

import asyncio
import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from typing import Any, cast

import pydantic_ai
from pydantic_ai import Agent, Choices, NativeOutput, PromptedOutput
from pydantic_ai.exceptions import (
    FallbackExceptionGroup,
    ModelAPIError,
    ModelFeatureUnsupportedError,
    ModelHTTPError,
)
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from ..._support import Deadline
from .connections import Source, members
from .reply import CallFailed, Reply

pydantic_ai.BANNER_ENABLED = False  # it would write to the task log, and look for updates online

_OUTPUT_MODE_WORDS = re.compile(r"\btool|function.?call|response.format|json.schema|structured.output", re.I)


def ask_models(
    source: Source,
    instructions: str,
    prompt: str,
    output: type | Mapping[str, str],
    deadline: Deadline,
    once: bool,
) -> Reply | None:
    """The first answer, or None at the deadline. Call it on a thread with no running event loop.

    Each call has its own loop and sockets, so none is shared between threads or across a fork.
    """
    output_type = Choices(output, name="category") if isinstance(output, Mapping) else output

    async def until_deadline() -> Reply:
        asyncio.get_running_loop().set_default_executor(_DaemonThreads())
        async with asyncio.timeout(deadline.seconds_left()):
            return await _first_answer(source, instructions, prompt, output_type, once)

    try:
        return None if deadline.has_passed() else asyncio.run(until_deadline())
    except TimeoutError:
        return None


class _DaemonThreads(ThreadPoolExecutor):
    """For the loop's DNS lookups. The process would wait at exit for a pool's thread that is stuck in one."""

    def submit(self, work: Callable[..., Any], /, *args: Any, **options: Any) -> Future[Any]:
        future: Future[Any] = Future()

        def run() -> None:
            try:
                future.set_result(work(*args, **options))
            except BaseException as error:
                future.set_exception(error)

        future.set_running_or_notify_cancel()
        threading.Thread(target=run, name="retry-ladder-lookup", daemon=True).start()
        return future


async def _first_answer(
    source: Source, instructions: str, prompt: str, output_type: Any, once: bool
) -> Reply:
    problems = []
    for model in source.models:
        settings = _settings(model, source.borrowed, may_retry=not once and model is source.models[-1])
        agent = Agent(model, instructions=instructions, model_settings=settings, name="retry_ladder")
        try:
            async with nullcontext() if source.borrowed else model:
                return await _answer(agent, prompt, output_type)
        except Exception as error:
            problems.append(_describe(error))
            if not isinstance(error, ModelAPIError):  # a chain is for outages, not for bad answers
                break
    raise CallFailed("; ".join(problems))


def _settings(model: Model, borrowed: bool, may_retry: bool) -> ModelSettings:
    wanted: dict[str, Any] = {}
    if not may_retry:  # an SDK's retries would triple what a budget counts, or keep the next model waiting
        wanted["max_retries"] = 0
    if borrowed:
        wanted |= _without_keep_alive(members(model))
    elif type(model).__name__ == "OpenAIResponsesModel":
        wanted["openai_store"] = False  # that API keeps every prompt unless it is told not to
    refused = {name for member in members(model) for name in member.unsupported_settings}
    return cast(ModelSettings, {name: value for name, value in wanted.items() if name not in refused})


def _without_keep_alive(models: list[Model]) -> dict[str, Any]:
    """A user's model outlives this loop, and a connection that it pooled would be dead on the next one."""
    if any(model.system == "bedrock" for model in models):
        return {}  # it would sign the header, and its client is not tied to a loop
    first, *others = ((model.settings or {}).get("extra_headers", {}) for model in models)
    same = all(headers == first for headers in others)  # the setting replaces every member's headers
    return {"extra_headers": {**first, "Connection": "close"}} if same else {}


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
        names_the_mode = _OUTPUT_MODE_WORDS.search(str(error.body)) is not None
        return error.status_code in (400, 404, 422, 500, 501) and names_the_mode
    return isinstance(error, ModelFeatureUnsupportedError)


def _describe(error: Exception) -> str:
    if isinstance(error, FallbackExceptionGroup):
        return "; ".join(map(_describe, error.exceptions))
    if isinstance(error, ModelHTTPError):
        body = "" if error.status_code in (401, 403) else f": {error.body}"  # a rejection may quote the key
        return f"{error.model_name} answered HTTP {error.status_code}{body}"
    return f"{type(error).__name__}: {getattr(error, 'message', error)}"
