"""Test connection: one tiny tool-calling turn, and which part of the set-up failed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from typing_extensions import TypedDict

from vault_runner.agent.capped_model import CappedModel
from vault_runner.agent.conversation import Conversation
from vault_runner.agent.faults import ContextOverflow, ProviderRefusal, RunFailed, SetUpPart
from vault_runner.agent.limits import Estimate, Meter, Usage, caps_of
from vault_runner.agent.models.embedded.preparation import is_ready
from vault_runner.agent.models.providers import Endpoint, ModelRef
from vault_runner.agent.models.request import ModelRequest
from vault_runner.runs.execute.budget import tightest_allowance, today
from vault_runner.runs.services import Services
from vault_runner.settings.agents import ModelOptions
from vault_runner.settings.jobs import Limits
from vault_runner.tools.base import OfferedTool

USEFUL_CONTEXT = 8192
_LIST_SECONDS = 20
_TURN_SECONDS = 120  # a local server may have to load the model
_ANSWER_TOKENS = 2048  # some models reason at length before any call
_WORD = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}
_PING = OfferedTool("ping", "Send a word.", _WORD)


class ConnectionReport(TypedDict):
    ok: bool
    failed: SetUpPart | None
    """The part to mend. It is null too for a failure such as a rate limit or a spent budget."""
    message: str
    models: list[str]
    context_tokens: int | None


async def model_names(services: Services, endpoint: Endpoint) -> list[str]:
    try:
        async with asyncio.timeout(_LIST_SECONDS):
            return await services.models.names(endpoint)
    except TimeoutError:
        cause = f"No answer came from {endpoint} in {_LIST_SECONDS} seconds."
        raise ProviderRefusal(cause, fault="passing").about("address") from None


async def try_connection(
    services: Services, endpoint: Endpoint, model: str | None
) -> ConnectionReport:
    """With no model, only the address and the key are tried."""
    report = ConnectionReport(ok=False, failed=None, message="", models=[], context_tokens=None)
    try:
        try:
            report["models"] = await model_names(services, endpoint)
        except RunFailed as failure:
            if not model or failure.fault == "passing":  # some servers only lack the list
                raise
        if model:
            report["message"] = await _try_model(services, ModelRef(endpoint, model), report)
        else:
            report["message"] = "Connected. Choose a model and test again, to try a tool call."
        report["ok"] = True
    except RunFailed as failure:
        report["message"] = str(failure)
        if isinstance(failure, ProviderRefusal | ContextOverflow):
            report["failed"] = failure.part
    return report


async def _try_model(services: Services, ref: ModelRef, report: ConnectionReport) -> str:
    if ref.endpoint.is_embedded and not await asyncio.to_thread(is_ready, ref.model):
        raise ProviderRefusal(
            f'Model "{ref.model}" is not on this machine yet.', "Its first run fetches it."
        )
    options = services.settings.options
    meter = Meter(caps_of(options, Limits(), None))
    capped = CappedModel(services.models, ref, meter, _TestLog(services), services.clock)
    task = 'Call the ping tool with the word "hello".' if ref.takes_tools else 'Say "hello".'
    asked = ModelOptions(max_output_tokens=_ANSWER_TOKENS).over(options.model_options)
    request = ModelRequest(Conversation("This is a test.", task), [_PING], options=asked)
    try:
        async with request.conversation.kept_open, asyncio.timeout(_TURN_SECONDS):
            reply = await capped.ask(request, "")
    except TimeoutError:
        raise ProviderRefusal(f"{ref} gave no answer in {_TURN_SECONDS} seconds.") from None
    size = report["context_tokens"] = capped.window.size if capped.window else None
    if ref.takes_tools and not any(call.name == _PING.name for call in reply.calls):
        raise ProviderRefusal(
            f"{ref} answered, but did not call the tool that it was asked to call.",
            'Choose a model that calls tools, or set the provider\'s "tools" off.',
        ).about("tools")
    if capped.window and size and size < USEFUL_CONTEXT:
        raise ContextOverflow(
            f"{ref} works, but its context holds only {size:,} tokens. A job that has all the "
            f"tools and reads a few notes needs {USEFUL_CONTEXT:,}.",
            capped.window.advice,
        )
    did = "called a tool" if ref.takes_tools else "answered. It is offered no tools"
    return f"Connected. {ref} {did}." + (f" Its context holds {size:,} tokens." if size else "")


@dataclass
class _TestLog:
    """The turn is no run, so only its cost is kept."""

    services: Services

    def log(self, kind: str, message: str, detail: str = "") -> None:
        pass

    @asynccontextmanager
    async def reserving(self, wanted: Estimate) -> AsyncIterator[Estimate]:
        tightest = tightest_allowance(self.services)
        yield wanted.within_dollars(tightest.left, tightest.error())

    def spend(self, model: str, usage: Usage) -> None:
        self.services.ledger.spend.add(today(self.services), "", "Not a job", usage)
