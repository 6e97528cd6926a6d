"""Sending a request and making sense of what comes back. Slow to import."""

import asyncio
import logging
from dataclasses import replace
from typing import Any

import httpx2
from pydantic_ai.models import Model

from vault_runner.agent.conversation import ModelReply
from vault_runner.agent.faults import ContextOverflow, RunFailed
from vault_runner.agent.models import protocols, provider_errors
from vault_runner.agent.models.answer_text import whole_characters
from vault_runner.agent.models.credentials import Credentials
from vault_runner.agent.models.exchange import (
    MAX_REPLY_BYTES,
    STREAM_BYTES_PER_TOKEN,
    HttpExchange,
    ProviderHttp,
    ReplyTooLong,
    current_exchange,
)
from vault_runner.agent.models.providers import Endpoint, ModelRef
from vault_runner.agent.models.quirks import Quirks, after_refusal, may_be_the_schema, quirks_of
from vault_runner.agent.models.request import CallProgress, ModelRequest
from vault_runner.clock import Clock
from vault_runner.formats.audio import Recording

_log = logging.getLogger(__name__)


class Sender:
    """Keeps the connections, and what each model has shown of its ways."""

    def __init__(self, clock: Clock, uses_proxy: bool = True) -> None:
        self._clock = clock
        self._http = ProviderHttp(uses_proxy)
        self._quirks: dict[ModelRef, Quirks] = {}
        self._opened: dict[tuple[ModelRef, Quirks], Model] = {}
        self._opening = asyncio.Lock()
        self.ollama_addresses: set[str] = set()
        """Those whose replies have shown that they are Ollama's."""

    async def close(self) -> None:
        await self._http.aclose()

    async def open(self, ref: ModelRef) -> tuple[Model, Quirks]:
        quirks = self._quirks.get(ref) or quirks_of(ref.endpoint)
        key = (ref, replace(quirks, streams=True))
        async with self._opening:
            if key not in self._opened:
                self._opened[key] = await asyncio.to_thread(protocols.open_model, *key, self._http)
        return self._opened[key], quirks

    async def complete(
        self, ref: ModelRef, request: ModelRequest, credentials: Credentials, progress: CallProgress
    ) -> ModelReply:
        """One turn. It is sent again, changed, while the provider's refusals say what to change."""
        longest = MAX_REPLY_BYTES + STREAM_BYTES_PER_TOKEN * request.output_limit
        while True:
            model, quirks = await self.open(ref)
            current_exchange.set(exchange := HttpExchange(credentials, progress, longest))
            try:
                return await self._call(model, ref, request, quirks, exchange)
            except Exception as error:
                _log.debug("The call to %s failed: %s", ref, type(error).__name__)
                failure = self._failure(ref.endpoint, ref.model, exchange, error)
            status = exchange.whole.status_code if exchange.whole else None
            changed = _changed_by(failure, status, exchange.body, quirks, request)
            has_schema = request.schema and quirks.holds_to_schema
            if changed != quirks:
                self._quirks[ref] = changed
            elif has_schema and not progress.may_be_billed and may_be_the_schema(failure, status):
                request = replace(request, schema=None)  # the prompt asks for it too
            else:
                raise failure

    async def fetch(
        self, endpoint: Endpoint, credentials: Credentials, url: str, body: object = None
    ) -> Any:
        """GET from the provider, or POST `body`, and give the JSON that it answers."""
        exchange = HttpExchange(credentials)
        return await self._request(
            endpoint, "", exchange, "POST" if body else "GET", url, json=body
        )

    async def transcribe(
        self, ref: ModelRef, recording: Recording, credentials: Credentials, progress: CallProgress
    ) -> str:
        """What is said in a recording, by the OpenAI transcription API."""
        endpoint, exchange = ref.endpoint, HttpExchange(credentials, progress)
        form = {
            "data": {"model": ref.model, "response_format": "json"},
            "files": {"file": (f"recording{recording.extension}", recording.data)},
        }
        url = f"{endpoint.url}/audio/transcriptions"
        match body := await self._request(endpoint, ref.model, exchange, "POST", url, **form):
            case {"text": str(text)}:
                return whole_characters(text).strip()
        raise self._failure(endpoint, ref.model, exchange, ValueError(body))

    async def _request(
        self, endpoint: Endpoint, model: str, exchange: HttpExchange, *route: str, **content: Any
    ) -> Any:
        current_exchange.set(exchange)
        try:
            response = await self._http.request(*route, **content)
            response.raise_for_status()
        except (httpx2.HTTPError, httpx2.InvalidURL, ReplyTooLong) as error:
            raise self._failure(endpoint, model, exchange, error) from None
        return exchange.body

    async def _call(
        self,
        model: Model,
        ref: ModelRef,
        request: ModelRequest,
        quirks: Quirks,
        exchange: HttpExchange,
    ) -> ModelReply:
        try:
            reply, extras = await protocols.call(model, ref, request, quirks, exchange)
        except Exception:
            if not (quirks.streams and exchange.whole and exchange.whole.status_code == 200):
                raise
            # The server does not stream. Its reply is paid for, so it is read as it came.
            exchange.replays, quirks = True, replace(quirks, streams=False)
            reply, extras = await protocols.call(model, ref, request, quirks, exchange)
            self._quirks[ref] = quirks
        if extras.is_ollama:
            self.ollama_addresses.add(ref.endpoint.url)
        return reply

    def _failure(
        self, endpoint: Endpoint, model: str, exchange: HttpExchange, error: Exception
    ) -> RunFailed:
        redact, whole = exchange.credentials.redact, exchange.whole
        if isinstance(exchange.failure, ReplyTooLong):
            return provider_errors.too_long(endpoint, str(exchange.failure))
        if exchange.failure and provider_errors.error_in(exchange.body) is None:
            return provider_errors.unreachable(endpoint, exchange.failure, redact)
        if whole is None and not exchange.progress.may_be_billed:
            return provider_errors.not_sent(endpoint, redact(str(error)))
        body, status = exchange.body, whole.status_code if whole else 200
        exchange.progress.may_be_billed = whole is None and exchange.progress.tokens_so_far > 0
        if whole is None and not provider_errors.error_in(body):  # events may follow an error
            body = {"error": said} if (said := getattr(error, "body", None)) else body
        if status == 200 and not provider_errors.error_in(body):
            return provider_errors.not_a_reply(endpoint, body)
        wait = provider_errors.seconds_to_wait(whole.headers if whole else {}, body, self._clock())
        return provider_errors.refusal(endpoint, model, status, body, redact, wait)


def _changed_by(
    failure: RunFailed, status: int | None, body: Any, quirks: Quirks, request: ModelRequest
) -> Quirks:
    if status not in (400, 404, 422, 500, 501) or isinstance(failure, ContextOverflow):
        return quirks
    changed = after_refusal(quirks, request, provider_errors.message_in(body))
    # Local servers answer 500 when asked for a stream or an image that they cannot handle.
    is_plainer = (changed.streams, changed.takes_images) < (quirks.streams, quirks.takes_images)
    return changed if status != 500 or is_plainer else quirks
