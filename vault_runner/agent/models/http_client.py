"""Every request to a provider passes here. The SDKs choose no header, and read no endless reply."""

import ssl
from collections.abc import AsyncIterator
from functools import cache
from typing import Any

import httpx2

from vault_runner.agent.models.exchange import (
    MAX_REPLY_BYTES,
    HttpExchange,
    ReplyTooLong,
    current_exchange,
)

_TIMEOUT = httpx2.Timeout(None, connect=8)  # the run has a time limit
# The SDKs send OPENAI_* and ANTHROPIC_* variables, custom headers among them, to any address.
_KEPT_HEADERS = {"host", "content-type", "content-length", "anthropic-beta"}
_OUR_HEADERS = {"user-agent": "vault-runner", "accept": "application/json"}
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.PoolTimeout)


_certificates = cache(httpx2.create_ssl_context)


class _NotStreamed(Exception):
    """A stream was asked for, and the reply came whole. It is kept in the exchange."""


class ProviderHttp(httpx2.AsyncClient):
    def __init__(self, uses_proxy: bool, uses_tls: bool) -> None:
        """Blocking. Without `uses_tls` it trusts no certificate, and saves reading them all."""
        super().__init__(
            timeout=_TIMEOUT,
            trust_env=uses_proxy,
            limits=httpx2.Limits(max_connections=None),
            verify=_certificates() if uses_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )

    @property
    def sdk_options(self) -> dict[str, Any]:
        """What makes an SDK send through this client, once, and with no key of its own finding."""
        return {"api_key": "none", "max_retries": 0, "timeout": _TIMEOUT, "http_client": self}

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        exchange = current_exchange.get()
        stream = exchange.streams
        if exchange.replays and exchange.whole:
            return exchange.whole
        kept = {name: value for name, value in request.headers.items() if name in _KEPT_HEADERS}
        request.headers = httpx2.Headers(kept | _OUR_HEADERS | exchange.credentials.headers)
        exchange.whole, exchange.progress.may_be_billed = None, True
        try:
            response = await super().send(request, stream=True, follow_redirects=False)
        except httpx2.HTTPError as error:
            exchange.error = error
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
            raise _NotStreamed
        return exchange.whole

    async def json_of(self, exchange: HttpExchange, *route: str, **content: Any) -> Any:
        """The answer to a request that needs no SDK. Raises RunFailed."""
        current_exchange.set(exchange)
        try:
            (await self.request(*route, **content)).raise_for_status()
        except (httpx2.HTTPError, httpx2.InvalidURL, ReplyTooLong) as error:
            raise exchange.explained(error) from None
        return exchange.body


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
            exchange.error = error
            raise
        finally:
            await self.aclose()

    async def aclose(self) -> None:
        await self._response.aclose()
