"""The way to every model: its key, its context, and one call to it."""

from __future__ import annotations

import asyncio
import datetime
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from pydantic_core import core_schema

from vault_runner.agent.conversation import ModelReply
from vault_runner.agent.faults import ProviderRefusal, RunFailed
from vault_runner.agent.models import ollama, pricing, provider_errors
from vault_runner.agent.models.credentials import Credentials, credentials_of
from vault_runner.agent.models.embedded import (
    DEFAULT_MODEL,
    MAX_ANSWER_TOKENS,
    Embedded,
    ModelServer,
)
from vault_runner.agent.models.providers import Endpoint, ModelRef
from vault_runner.agent.models.request import (
    NARROW_THE_TASK,
    CallProgress,
    ContextWindow,
    ModelRequest,
)
from vault_runner.clock import Clock
from vault_runner.errors import Refused
from vault_runner.formats.audio import Recording
from vault_runner.settings.agents import ModelOptions

if TYPE_CHECKING:
    from vault_runner.agent.models.sender import Sender

QUICK_WAITS = (0.5, 2.0)
MAX_OPENAI_TOOLS = 128
_SET_SIZE_ADVICE = (
    "Raise `modelOptions.contextSize` or the provider's `contextSize`, if the model can take more. "
    f"Or narrow the job: {NARROW_THE_TASK}."
)


class ModelClient:
    def __init__(
        self,
        clock: Clock,
        quick_waits: Sequence[float] = QUICK_WAITS,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self.quick_waits = quick_waits
        self.rate_limit_wait = 15 * max(quick_waits, default=0)
        """For a rate limit that does not say how long it lasts. Most are by the minute."""
        self.sleep = sleep
        self._clock = clock
        self._embedded = Embedded()
        self._keys: dict[Endpoint, str | None] = {}
        self._senders: dict[bool, Sender] = {}
        self._opening = asyncio.Lock()

    async def window(self, ref: ModelRef, options: ModelOptions) -> ContextWindow:
        """How much the model can take: as set, as its server says, or as the price table does."""
        endpoint = ref.endpoint
        wanted = options.context_size or endpoint.context_size
        if endpoint.is_embedded:
            async with self._embedded_server(ref, options) as server:
                size = min(server.context_tokens, wanted or server.context_tokens)
            return ContextWindow(
                size, is_asked_for=True, usual_answer=MAX_ANSWER_TOKENS, advice=_SET_SIZE_ADVICE
            )
        asks = self.cuts_silently(endpoint)
        if asks:
            credentials = await self.credentials(endpoint)
            fetch = partial((await self._sender(endpoint)).fetch, endpoint, credentials)
            if served := await ollama.context_window(ref, wanted, fetch):
                return replace(served, is_asked_for=True)
        if wanted:
            return ContextWindow(wanted, is_firm=True, is_asked_for=asks, advice=_SET_SIZE_ADVICE)
        listed = await asyncio.to_thread(pricing.listed_context, ref) if endpoint.vendor else None
        return ContextWindow(listed, is_asked_for=asks)

    def cuts_silently(self, endpoint: Endpoint) -> bool:
        seen = any(endpoint.url in sender.ollama_addresses for sender in self._senders.values())
        return seen or ollama.looks_like_ollama(endpoint)

    async def prepare(self, ref: ModelRef, request: ModelRequest) -> None:
        """Refuse what could not be sent, and load the libraries, before any money is held."""
        endpoint = ref.endpoint
        has_limit = endpoint.api == "responses" or endpoint.vendor in ("openai", "groq", "deepseek")
        if has_limit and len(request.tools) > MAX_OPENAI_TOOLS:
            raise RunFailed(
                f"The job has {len(request.tools)} tools, and {endpoint} takes "
                f"{MAX_OPENAI_TOOLS} at most.",
                "Name the ones that it needs in the job's `tools`, or fewer servers in its "
                "`mcpServers`.",
            )
        if not endpoint.is_embedded:
            await self.credentials(endpoint)
            await (await self._sender(ref.endpoint)).open(ref)

    async def load(self, ref: ModelRef) -> None:
        """Load what a first call would wait for. Nothing is sent, and no model is started."""
        sender = await self._sender(ref.endpoint)
        if not ref.endpoint.is_embedded:
            await sender.open(ref)
            await asyncio.to_thread(pricing.has_price, ref, self._clock())

    async def complete(
        self, ref: ModelRef, request: ModelRequest, progress: CallProgress
    ) -> ModelReply:
        """One turn, with no retry and no cap. Runs go through ModelChooser."""
        if ref.endpoint.is_embedded:
            return await self._ask_embedded(ref, request, progress)
        credentials = await self.credentials(ref.endpoint)
        served = replace(ref, model=request.served_as or ref.model)
        try:
            return await (await self._sender(ref.endpoint)).complete(
                served, request, credentials, progress
            )
        except RunFailed:
            self.forget_key(ref.endpoint)  # so that a key saved meanwhile is taken up
            raise

    async def transcribe(self, ref: ModelRef, recording: Recording, progress: CallProgress) -> str:
        """One call, with no retry and no cap."""
        credentials = await self.credentials(ref.endpoint)
        try:
            return await (await self._sender(ref.endpoint)).transcribe(
                ref, recording, credentials, progress
            )
        except RunFailed:
            self.forget_key(ref.endpoint)
            raise

    async def names(self, endpoint: Endpoint) -> list[str]:
        """The models that a provider offers."""
        if endpoint.is_embedded:
            return [DEFAULT_MODEL]
        credentials = await self.credentials(endpoint)
        url = f"{endpoint.url}/models"
        if endpoint.api == "anthropic":
            url = f"{endpoint.url.removesuffix('/v1')}/v1/models?limit=1000"
        match body := await (await self._sender(endpoint)).fetch(endpoint, credentials, url):
            case {"data": list(models)}:
                return sorted(str(m["id"]) for m in models if isinstance(m, dict) and "id" in m)
        raise provider_errors.not_a_reply(endpoint, body)

    async def credentials(self, endpoint: Endpoint) -> Credentials:
        if endpoint.withheld:
            raise ProviderRefusal(endpoint.withheld).about("key")
        if endpoint not in self._keys:
            self._keys[endpoint] = await asyncio.to_thread(endpoint.read_key)
        try:
            return credentials_of(endpoint, self._keys[endpoint])
        except RunFailed:
            self.forget_key(endpoint)
            raise

    def has_key(self, endpoint: Endpoint) -> bool:
        """It may block on the keyring."""
        return bool(self._keys.get(endpoint) or endpoint.read_key())

    def forget_key(self, endpoint: Endpoint) -> None:
        self._keys.pop(endpoint, None)

    async def close(self) -> None:
        await self._embedded.close()
        for sender in self._senders.values():
            await sender.close()

    async def _sender(self, endpoint: Endpoint) -> Sender:
        uses_proxy = not endpoint.is_local  # a proxy would take private notes off the machine
        async with self._opening:
            if uses_proxy not in self._senders:
                self._senders[uses_proxy] = await asyncio.to_thread(
                    _load_sender, self._clock, uses_proxy
                )
        return self._senders[uses_proxy]

    @asynccontextmanager
    async def _embedded_server(
        self, ref: ModelRef, options: ModelOptions
    ) -> AsyncIterator[ModelServer]:
        if ref.endpoint.withheld:
            raise RunFailed(ref.endpoint.withheld)
        size = options.context_size or ref.endpoint.context_size
        try:
            async with self._embedded.serve(ref.model, size) as server:
                yield server
        except RunFailed:
            raise
        except Refused as error:
            raise RunFailed(str(error)) from error

    async def _ask_embedded(
        self, ref: ModelRef, request: ModelRequest, progress: CallProgress
    ) -> ModelReply:
        sender = await self._sender(ref.endpoint)
        async with self._embedded_server(ref, request.options) as server:
            if request.tools and not server.takes_tools:
                raise RunFailed(
                    f'Model "{ref.model}" cannot call tools.',
                    "Give the job `tools: []`, or choose another model.",
                )
            endpoint = replace(ref.endpoint, url=server.url, api="chat", needs_key=False)
            credentials = credentials_of(endpoint, server.key)
            return await sender.complete(
                ModelRef(endpoint, ref.model), request, credentials, progress
            )


def _load_sender(clock: Clock, uses_proxy: bool) -> Sender:
    """Blocking: the libraries take over a second to import, so an idle host never does."""
    # Under freezegun these classes are stand-ins that pydantic does not know, and the import fails.
    for name, schema in (
        ("datetime", core_schema.datetime_schema),
        ("date", core_schema.date_schema),
    ):
        if (kind := getattr(datetime, name)).__name__ != name:
            kind.__get_pydantic_core_schema__ = staticmethod(lambda *_, schema=schema: schema())
    from vault_runner.agent.models.sender import Sender

    return Sender(clock, uses_proxy)
