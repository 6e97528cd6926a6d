"""Calling models: over HTTP through the openai SDK, or the embedded one."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.models import provider_errors
from vault_runner.agent.models.chat_completions import Message, ModelReply, read_reply
from vault_runner.agent.models.embedded import Embedded
from vault_runner.agent.models.providers import Endpoint, ModelRef
from vault_runner.clock import Clock
from vault_runner.errors import Refused

if TYPE_CHECKING:
    import httpx2
    from openai import AsyncOpenAI

QUICK_WAITS = (0.5, 2.0)
_QUICK_SECONDS = 20  # with one more attempt to connect, that is within 30
_CONNECT_SECONDS = 8
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length"}


class Models:
    """One SDK client for each provider, made on first use."""

    def __init__(self, clock: Clock, quick_waits: Sequence[float] = QUICK_WAITS) -> None:
        self._clock = clock
        self._quick_waits = quick_waits
        self._embedded = Embedded()
        self._clients: dict[Endpoint, AsyncOpenAI] = {}
        self._keys: dict[Endpoint, str | None] = {}
        self._opening = asyncio.Lock()

    async def complete(
        self,
        ref: ModelRef,
        messages: list[Message],
        tools: list[dict[str, Any]],
        on_retry: Callable[[RunFailed], None],
    ) -> ModelReply:
        """One turn. A passing fault is tried again quickly, twice at most."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + _QUICK_SECONDS
        for wait in self._quick_waits:
            try:
                return await self._complete_once(ref, messages, tools)
            except RunFailed as failure:
                wait = max(wait, failure.retry_after or 0)
                if failure.fault != "passing" or loop.time() + wait > deadline:
                    raise
                on_retry(failure)
            await asyncio.sleep(wait)
        return await self._complete_once(ref, messages, tools)

    async def names(self, endpoint: Endpoint) -> list[str]:
        """The models that a provider offers."""
        self.forget_key(endpoint)
        match body := await self._request(endpoint, "", "/models", None):
            case {"data": list(models)}:
                return sorted(str(m["id"]) for m in models if isinstance(m, dict) and "id" in m)
        raise provider_errors.not_a_completion(endpoint, body)

    def forget_key(self, endpoint: Endpoint) -> None:
        self._keys.pop(endpoint, None)

    async def close(self) -> None:
        await self._embedded.close()
        for client in self._clients.values():
            await client.close()

    async def _complete_once(
        self, ref: ModelRef, messages: list[Message], tools: list[dict[str, Any]]
    ) -> ModelReply:
        if ref.endpoint.is_embedded:
            body = await self._ask_embedded(ref.model, messages)
        else:
            request = {
                "model": ref.model,
                "messages": messages,
                **({"tools": tools} if tools else {}),
            }
            body = await self._request(ref.endpoint, ref.model, "/chat/completions", request)
        if reply := read_reply(body, messages):
            return reply
        raise provider_errors.not_a_completion(ref.endpoint, body)

    async def _ask_embedded(self, model: str, messages: list[Message]) -> Any:
        try:
            return await self._embedded.complete(model, messages)
        except Refused as error:
            if "context length" in str(error):
                raise provider_errors.overflow(model) from error
            raise RunFailed(str(error)) from error

    async def _request(
        self, endpoint: Endpoint, model: str, route: str, body: dict[str, Any] | None
    ) -> Any:
        client, key = await self._client(endpoint)
        import httpx2
        import openai

        try:
            # The SDK's typed methods drop or refuse what some providers send, so read it raw.
            if body is None:
                response = await client.get(route, cast_to=httpx2.Response)
            else:
                response = await client.post(
                    route,
                    cast_to=httpx2.Response,
                    content=json.dumps(body).encode(),
                    options={"headers": {"Content-Type": "application/json"}},
                )
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIConnectionError as error:
            raise provider_errors.unreachable(endpoint, error) from error
        status, answer = response.status_code, _json_or_text(response)
        match answer:
            case {"error": {"code": int(code)}} if status == 200:  # a gateway passing one on
                status = code
        if status != 200 or (isinstance(answer, dict) and answer.get("error")):
            self.forget_key(endpoint)  # so that a key saved meanwhile is taken up
            wait = provider_errors.seconds_to_wait(response.headers, self._clock())
            raise provider_errors.refusal(endpoint, model, status, answer, key, wait)
        return answer

    async def _client(self, endpoint: Endpoint) -> tuple[AsyncOpenAI, str | None]:
        async with self._opening:
            if endpoint not in self._keys:
                self._keys[endpoint] = await asyncio.to_thread(_usable_key, endpoint)
            key = self._keys[endpoint]
            if endpoint not in self._clients:
                self._clients[endpoint] = await asyncio.to_thread(self._open, endpoint)
            self._clients[endpoint].api_key = key or _NO_KEY
        return self._clients[endpoint], key

    def _open(self, endpoint: Endpoint) -> AsyncOpenAI:
        import httpx2
        import openai

        async def only_this_providers_headers(request: httpx2.Request) -> None:
            # The SDK sends OPENAI_* variables, custom headers among them, to any address.
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
            request.headers["user-agent"] = "vault-runner"
            if client.api_key != _NO_KEY:
                request.headers["authorization"] = f"Bearer {client.api_key}"
                if endpoint.price_list == "anthropic":  # its model list is not OpenAI-compatible
                    request.headers["x-api-key"] = client.api_key
                    request.headers["anthropic-version"] = "2023-06-01"

        client = openai.AsyncOpenAI(
            base_url=endpoint.url,
            api_key=_NO_KEY,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),  # the run has a time limit
            http_client=openai.DefaultAsyncHttpxClient(
                event_hooks={"request": [only_this_providers_headers]}, follow_redirects=False
            ),
        )
        return client


_NO_KEY = "none"


def _usable_key(endpoint: Endpoint) -> str | None:
    key = endpoint.read_key()
    if key is None and endpoint.needs_key:
        raise RunFailed(f"There is no key for {endpoint}.", provider_errors.key_advice(endpoint))
    if key and not (key.isascii() and key.isprintable()):
        raise RunFailed(
            f"The key for {endpoint} holds a character that no key has.",
            provider_errors.key_advice(endpoint),
        )
    return key


def _json_or_text(response: httpx2.Response) -> Any:
    try:
        return json.loads(response.content)
    except (ValueError, RecursionError):
        return response.text
