"""Calls to the embedded model: its server is started, and then asked like any other."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from vault_runner.agent.conversation import Conversation, ModelReply
from vault_runner.agent.faults import RunFailed
from vault_runner.agent.models.credentials import Credentials, credentials_of
from vault_runner.agent.models.embedded import Embedded, ModelServer
from vault_runner.agent.models.providers import ModelRef
from vault_runner.agent.models.request import CallProgress, ModelRequest
from vault_runner.errors import Refused
from vault_runner.settings.agents import ModelOptions

AskOverHttp = Callable[[ModelRef, ModelRequest, Credentials, CallProgress], Awaitable[ModelReply]]


class EmbeddedCalls:
    def __init__(self, ask: AskOverHttp) -> None:
        self._ask = ask
        self._process = Embedded()
        self._last_shared: tuple[ModelRef, ModelRequest] | None = None
        """The shared part of the last prompt, if that had one."""

    async def close(self) -> None:
        await self._process.close()

    async def context_tokens(self, ref: ModelRef, options: ModelOptions) -> int:
        async with self._server(ref, options) as server:
            return server.context_tokens

    async def complete(
        self, ref: ModelRef, request: ModelRequest, progress: CallProgress
    ) -> ModelReply:
        async with self._server(ref, request.options) as server:
            if request.tools and not server.takes_tools:
                raise RunFailed(
                    f'Model "{ref.model}" cannot call tools.',
                    "Give the job `tools: []`, or choose another model.",
                )
            endpoint = replace(
                ref.endpoint, url=server.url, api="chat", needs_key=False, is_marked_local=True
            )
            credentials = credentials_of(endpoint, server.key)
            served = ModelRef(endpoint, ref.model)
            await self._keep_shared_part(served, request, credentials)
            return await self._ask(served, request, credentials, progress)

    @asynccontextmanager
    async def _server(self, ref: ModelRef, options: ModelOptions) -> AsyncIterator[ModelServer]:
        if ref.endpoint.withheld:
            raise RunFailed(ref.endpoint.withheld)
        size = options.context_size or ref.endpoint.context_size
        try:
            async with self._process.serve(ref.model, size) as server:
                yield server
        except RunFailed:
            raise
        except Refused as error:
            raise RunFailed(str(error)) from error

    async def _keep_shared_part(
        self, served: ModelRef, request: ModelRequest, credentials: Credentials
    ) -> None:
        """Before another question comes between two items, have llama.cpp cache what they share.

        It takes up a cached prompt only if a quarter of that is of use, which rules out one with
        a long item. Sent alone while the server still holds it, the shared part costs a few tokens.
        """
        told, last = request.conversation, self._last_shared
        shared = Conversation(told.system, told.task[: told.shared_chars])
        alone = ModelRequest(shared, request.tools, max_tokens=1)
        self._last_shared = (served, alone) if told.shared_chars else None
        if last and last[0] == served and last[1] != alone:
            with suppress(RunFailed):  # it only saves time
                await self._ask(*last, credentials, CallProgress())
