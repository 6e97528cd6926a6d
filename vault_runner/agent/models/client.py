"""Speak the protocol: one call to any model, with its key and its context. No retry, and no cap."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from vault_runner.agent.conversation import ModelReply
from vault_runner.agent.faults import ContextOverflow, ProviderRefusal, RunFailed
from vault_runner.agent.models import ollama, pricing, provider_errors
from vault_runner.agent.models.answer_text import whole_characters
from vault_runner.agent.models.credentials import Credentials, credentials_of
from vault_runner.agent.models.embedded import DEFAULT_MODEL, MAX_ANSWER_TOKENS
from vault_runner.agent.models.embedded_calls import EmbeddedCalls
from vault_runner.agent.models.exchange import (
    MAX_REPLY_BYTES,
    STREAM_BYTES_PER_TOKEN,
    HttpExchange,
    current_exchange,
)
from vault_runner.agent.models.providers import Endpoint, ModelRef
from vault_runner.agent.models.quirks import Quirks, after_refusal, may_be_the_schema, quirks_of
from vault_runner.agent.models.request import (
    NARROW_THE_TASK,
    CallProgress,
    ContextWindow,
    ModelRequest,
)
from vault_runner.agent.programs.description import Program
from vault_runner.agent.programs.installed import InstalledProgram, installed
from vault_runner.clock import Clock
from vault_runner.formats.audio import Recording
from vault_runner.settings.agents import ModelOptions

if TYPE_CHECKING:
    from vault_runner.agent.models.http_client import ProviderHttp

_log = logging.getLogger(__name__)
QUICK_WAITS = (0.5, 2.0)
MAX_OPENAI_TOOLS = 128
_SET_SIZE_ADVICE = (
    "Raise `modelOptions.contextSize` or the provider's `contextSize`, if the model can take more. "
    f"Or narrow the job: {NARROW_THE_TASK}."
)


class HttpProtocol(Protocol):
    async def call(
        self, request: ModelRequest, quirks: Quirks, exchange: HttpExchange
    ) -> ModelReply:
        """Raises whatever the libraries do. The exchange then holds what really happened."""


class ModelClient:
    """A host has one. It keeps the keys, the connections, and what it has seen of each model."""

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
        self._embedded = EmbeddedCalls(self._ask)
        self._keys: dict[Endpoint, str | None] = {}
        self._quirks: dict[ModelRef, Quirks] = {}
        self._ollama_addresses: set[str] = set()
        """Those whose replies have shown that they are Ollama's."""
        self._connections: dict[tuple[bool, bool], ProviderHttp] = {}
        self._protocols: dict[str, tuple[object, HttpProtocol]] = {}
        """By model, with what each was opened for: the embedded one's address changes often."""
        self._opening = asyncio.Lock()

    async def window(self, ref: ModelRef, options: ModelOptions) -> ContextWindow:
        """How much the model can take: as set, as its server says, or as the price table does."""
        endpoint = ref.endpoint
        wanted = options.context_size or endpoint.context_size
        if endpoint.is_embedded:
            most = await self._embedded.context_tokens(ref, options)
            size = min(most, wanted or most)
            return ContextWindow(
                size, is_asked_for=True, usual_answer=MAX_ANSWER_TOKENS, advice=_SET_SIZE_ADVICE
            )
        asks = self.cuts_silently(endpoint)
        if asks:
            fetch = partial(self._fetch, endpoint, await self._credentials(endpoint))
            if served := await ollama.context_window(ref, wanted, fetch):
                return replace(served, is_asked_for=True)
        if wanted:
            return ContextWindow(wanted, is_firm=True, is_asked_for=asks, advice=_SET_SIZE_ADVICE)
        listed = await asyncio.to_thread(pricing.listed_context, ref) if endpoint.vendor else None
        return ContextWindow(listed, is_asked_for=asks)

    def cuts_silently(self, endpoint: Endpoint) -> bool:
        return endpoint.url in self._ollama_addresses or ollama.looks_like_ollama(endpoint)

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
        if endpoint.program:
            await self._installed(endpoint, endpoint.program)
        elif not endpoint.is_embedded:
            await self._credentials(endpoint)
            await self._protocol(ref)

    async def load(self, ref: ModelRef) -> None:
        """Load what a first call would wait for. Nothing is sent, and no model is started."""
        if ref.endpoint.program:
            return
        await self._protocol(ref)
        if not ref.endpoint.is_embedded:
            await asyncio.to_thread(pricing.has_price, ref, self._clock())

    async def complete(
        self, ref: ModelRef, request: ModelRequest, progress: CallProgress
    ) -> ModelReply:
        """One turn. Runs come here through ModelChooser and CappedModel."""
        if ref.endpoint.is_embedded:
            return await self._embedded.complete(ref, request, progress)
        if program := ref.endpoint.program:
            found = await self._installed(ref.endpoint, program)
            runner = await asyncio.to_thread(_load_program_runner)
            return await runner(program, found, ref, request, progress)
        async with self._key_for(ref.endpoint) as credentials:
            served = replace(ref, model=request.served_as or ref.model)
            return await self._ask(served, request, credentials, progress)

    async def transcribe(self, ref: ModelRef, recording: Recording, progress: CallProgress) -> str:
        """What is said in a recording, by the OpenAI transcription API."""
        endpoint = ref.endpoint
        url = f"{endpoint.url}/audio/transcriptions"
        form = {
            "data": {"model": ref.model, "response_format": "json"},
            "files": {"file": (f"recording{recording.extension}", recording.data)},
        }
        async with self._key_for(endpoint) as credentials:
            exchange = HttpExchange(endpoint, credentials, self._clock, ref.model, progress)
            match body := await (await self._http(endpoint)).json_of(exchange, "POST", url, **form):
                case {"text": str(text)}:
                    return whole_characters(text).strip()
            raise exchange.explained(ValueError(body))

    async def names(self, endpoint: Endpoint) -> list[str]:
        """The models that a provider offers."""
        if endpoint.is_embedded:
            return [DEFAULT_MODEL]
        if program := endpoint.program:
            return program.models((await self._installed(endpoint, program)).answers)
        url = f"{endpoint.url}/models"
        if endpoint.api == "anthropic":
            url = f"{endpoint.url.removesuffix('/v1')}/v1/models?limit=1000"
        match body := await self._fetch(endpoint, await self._credentials(endpoint), url):
            case {"data": list(models)}:
                return sorted(str(m["id"]) for m in models if isinstance(m, dict) and "id" in m)
        raise provider_errors.not_a_reply(endpoint, body)

    def has_key(self, endpoint: Endpoint) -> bool:
        """It may block on the keyring."""
        return bool(self._keys.get(endpoint) or endpoint.read_key())

    def forget_key(self, endpoint: Endpoint) -> None:
        self._keys.pop(endpoint, None)

    async def close(self) -> None:
        await self._embedded.close()
        for http in self._connections.values():
            await http.aclose()

    async def _installed(self, endpoint: Endpoint, program: Program) -> InstalledProgram:
        if endpoint.withheld:
            raise ProviderRefusal(endpoint.withheld).about("key")
        return await installed(program)

    async def _ask(
        self, ref: ModelRef, request: ModelRequest, credentials: Credentials, progress: CallProgress
    ) -> ModelReply:
        """The request is sent again, changed, while the provider's refusals say what to change."""
        longest = MAX_REPLY_BYTES + STREAM_BYTES_PER_TOKEN * request.output_limit
        while True:
            protocol, quirks = await self._protocol(ref), self._quirks_of(ref)
            exchange = HttpExchange(
                ref.endpoint, credentials, self._clock, ref.model, progress, longest, quirks.streams
            )
            try:
                return await self._call(protocol, ref, request, quirks, exchange)
            except Exception as error:
                _log.debug("The call to %s failed: %s", ref, type(error).__name__)
                failure = exchange.explained(error)
            if isinstance(failure, ContextOverflow):
                raise failure
            said, status = provider_errors.message_in(exchange.body), exchange.status
            has_schema = request.schema and quirks.holds_to_schema
            if (changed := after_refusal(quirks, request, status, said)) != quirks:
                self._quirks[ref] = changed
            elif has_schema and not progress.may_be_billed and may_be_the_schema(failure, status):
                request = replace(request, schema=None)  # the prompt asks for it too
            else:
                raise failure

    async def _call(
        self,
        protocol: HttpProtocol,
        ref: ModelRef,
        request: ModelRequest,
        quirks: Quirks,
        exchange: HttpExchange,
    ) -> ModelReply:
        current_exchange.set(exchange)
        try:
            reply = await protocol.call(request, quirks, exchange)
        except Exception:
            if not (quirks.streams and exchange.status == 200):
                raise
            # The server does not stream. Its reply is paid for, so it is read as it came.
            exchange.replays, quirks = True, replace(quirks, streams=False)
            reply = await protocol.call(request, quirks, exchange)
            self._quirks[ref] = quirks
        if exchange.is_from_ollama:
            self._ollama_addresses.add(ref.endpoint.url)
        return reply

    async def _fetch(
        self, endpoint: Endpoint, credentials: Credentials, url: str, body: object = None
    ) -> Any:
        """GET from the provider, or POST `body`, and give the JSON that it answers."""
        exchange, http = (
            HttpExchange(endpoint, credentials, self._clock),
            await self._http(endpoint),
        )
        return await http.json_of(exchange, "POST" if body else "GET", url, json=body)

    def _quirks_of(self, ref: ModelRef) -> Quirks:
        return self._quirks.get(ref) or quirks_of(ref.endpoint)

    async def _protocol(self, ref: ModelRef) -> HttpProtocol:
        http, quirks = await self._http(ref.endpoint), self._quirks_of(ref)
        name, wanted = str(ref), (ref, quirks.encrypts_reasoning)
        async with self._opening:
            if name not in self._protocols or self._protocols[name][0] != wanted:
                opened = await asyncio.to_thread(_open_protocol, ref, quirks, http)
                self._protocols[name] = (wanted, opened)
            return self._protocols[name][1]

    async def _http(self, endpoint: Endpoint) -> ProviderHttp:
        uses_proxy = not endpoint.is_local  # a proxy would take private notes off the machine
        kind = (uses_proxy, endpoint.url.lower().startswith("https:"))
        async with self._opening:
            if kind not in self._connections:
                self._connections[kind] = await asyncio.to_thread(_open_http, *kind)
        return self._connections[kind]

    async def _credentials(self, endpoint: Endpoint) -> Credentials:
        if endpoint.withheld:
            raise ProviderRefusal(endpoint.withheld).about("key")
        if endpoint not in self._keys:
            self._keys[endpoint] = await asyncio.to_thread(endpoint.read_key)
        try:
            return credentials_of(endpoint, self._keys[endpoint])
        except RunFailed:
            self.forget_key(endpoint)
            raise

    @asynccontextmanager
    async def _key_for(self, endpoint: Endpoint) -> AsyncIterator[Credentials]:
        try:
            yield await self._credentials(endpoint)
        except RunFailed:
            self.forget_key(endpoint)  # so that a key saved meanwhile is taken up
            raise


# These block. The libraries are slow to import and large, so an idle host never loads them.


def _open_http(uses_proxy: bool, uses_tls: bool) -> ProviderHttp:
    from vault_runner.agent.models.http_client import ProviderHttp

    return ProviderHttp(uses_proxy, uses_tls)


def _open_protocol(ref: ModelRef, quirks: Quirks, http: ProviderHttp) -> HttpProtocol:
    if ref.endpoint.api == "chat" or ref.endpoint.is_embedded:
        from vault_runner.agent.models.chat_completions import ChatCompletions

        return ChatCompletions(ref, http)
    from vault_runner.agent.models.other_protocols import ResponsesOrMessages

    return ResponsesOrMessages(ref, quirks, http)


def _load_program_runner() -> Callable[..., Awaitable[ModelReply]]:
    """Blocking: it imports the MCP SDK."""
    from vault_runner.agent.programs.runner import complete

    return complete
