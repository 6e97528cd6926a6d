"""Every request to a provider passes here. The SDKs choose no header, and read no endless reply."""

import json
from collections.abc import AsyncIterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import httpx2

from vault_runner.agent.models.credentials import Credentials
from vault_runner.agent.models.request import CallProgress

MAX_REPLY_BYTES = 4_000_000
STREAM_BYTES_PER_TOKEN = 600
"""A stream wraps each token in an event of its own, so it may be this much longer."""
TIMEOUT = httpx2.Timeout(None, connect=8)  # the run has a time limit
# The SDKs send OPENAI_* and ANTHROPIC_* variables, custom headers among them, to any address.
_KEPT_HEADERS = {"host", "content-type", "content-length", "anthropic-beta"}
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.PoolTimeout)


class ReplyTooLong(Exception):
    """A reply passed its limit of size."""


class NotStreamed(Exception):
    """A stream was asked for, and the reply came whole. It is kept in the exchange."""


@dataclass
class HttpExchange:
    """One request and what came of it, whatever error the libraries wrap that in."""

    credentials: Credentials
    progress: CallProgress = field(default_factory=CallProgress)
    max_stream_bytes: int = MAX_REPLY_BYTES
    streams: bool = False
    """Whether the request asks for events."""
    whole: httpx2.Response | None = None
    """The reply, unless it was a stream."""
    replays: bool = False
    """Answer the next request with `whole`, and send nothing."""
    stream_end: bytes = b""
    failure: Exception | None = None

    @property
    def body(self) -> Any:
        """The whole reply, or the last event of a stream: as JSON, else as text."""
        content = self.whole.content if self.whole else self.stream_end.rpartition(b"data:")[2]
        try:
            return json.loads(content)
        except (ValueError, RecursionError):
            return content.decode(errors="replace")


current_exchange: ContextVar[HttpExchange] = ContextVar("current_exchange")


class ProviderHttp(httpx2.AsyncClient):
    def __init__(self, uses_proxy: bool = True) -> None:
        super().__init__(
            timeout=TIMEOUT, trust_env=uses_proxy, limits=httpx2.Limits(max_connections=None)
        )

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        exchange = current_exchange.get()
        stream = exchange.streams
        if exchange.replays and exchange.whole:
            return exchange.whole
        for name in set(request.headers) - _KEPT_HEADERS:
            del request.headers[name]
        request.headers.update({"user-agent": "vault-runner", "accept": "application/json"})
        request.headers.update(exchange.credentials.headers)
        exchange.whole, exchange.progress.may_be_billed = None, True
        try:
            response = await super().send(request, stream=True, follow_redirects=False)
        except httpx2.HTTPError as error:
            exchange.failure = error
            exchange.progress.may_be_billed = not isinstance(error, _NEVER_SENT)
            raise
        status = response.status_code
        exchange.progress.may_be_billed = status == 200
        headers = {
            k: v for k, v in response.headers.items() if k in ("content-type", "retry-after")
        }
        if stream and status == 200 and "event-stream" in headers.get("content-type", ""):
            events = _Bounded(response, exchange, exchange.max_stream_bytes)
            return httpx2.Response(status, headers=headers, stream=events, request=request)
        content = b"".join([part async for part in _Bounded(response, exchange, MAX_REPLY_BYTES)])
        if stream and status == 200 and content.lstrip().startswith((b"data:", b"event:")):
            return httpx2.Response(status, content=content, request=request)  # mislabelled events
        headers["content-type"] = "application/json"
        exchange.whole = httpx2.Response(status, headers=headers, content=content, request=request)
        if stream and status == 200:
            raise NotStreamed
        return exchange.whole


class _Bounded(httpx2.AsyncByteStream):
    """A reply's bytes, counted after any compression is undone."""

    def __init__(self, response: httpx2.Response, exchange: HttpExchange, limit: int) -> None:
        self._response = response
        self._exchange = exchange
        self._limit = limit

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size, exchange = 0, self._exchange
        try:
            async for part in self._response.aiter_bytes():
                size += len(part)
                if size > self._limit:
                    raise ReplyTooLong(f"{self._limit / 1e6:.0f} MB")
                exchange.stream_end = (exchange.stream_end + part)[-20_000:]
                yield part
        except (httpx2.HTTPError, ReplyTooLong) as error:
            exchange.failure = error
            raise
        finally:
            await self.aclose()

    async def aclose(self) -> None:
        await self._response.aclose()
