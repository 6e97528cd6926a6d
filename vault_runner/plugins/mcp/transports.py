"""The stdio and HTTP transports. Each records why it failed, which the SDK does not."""

import asyncio
import os
import threading
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

import httpx2
from mcp import StdioServerParameters, stdio_client
from mcp.client._transport import TransportStreams
from mcp.client.streamable_http import streamable_http_client

from vault_runner.plugins import RunFailed
from vault_runner.plugins.kit import way_out
from vault_runner.plugins.mcp.server import Server
from vault_runner.process import supervised

_LAST_OUTPUT_SECONDS = 5


class Stdio:
    def __init__(self, server: Server, secrets: dict[str, str]) -> None:
        self._server = server
        self._environment = server.passed_with(secrets)
        self._last_lines: deque[str] = deque(maxlen=5)
        self._reader: threading.Thread | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[TransportStreams]:
        command = supervised([self._server.program, *self._server.args])
        # The SDK adds only such variables as PATH and HOME, so no key of the host's goes along.
        parameters = StdioServerParameters(
            command=command[0], args=command[1:], env=self._environment, cwd=self._server.folder
        )
        reading, writing = os.pipe()
        self._reader = threading.Thread(target=self._keep_last_lines, args=(reading,), daemon=True)
        self._reader.start()
        with open(writing, "w", encoding="utf-8") as errors:
            async with stdio_client(parameters, errors) as streams:
                errors.close()  # so that the pipe ends when the server does
                yield streams

    async def failure(self, error: BaseException, cause: str) -> RunFailed:
        """Call it once the connection is closing: it waits for the last of the server's output."""
        if self._reader and not isinstance(error, TimeoutError):
            await asyncio.to_thread(self._reader.join, _LAST_OUTPUT_SECONDS)
        name = self._server.name
        printed = " ".join(" ".join(self._last_lines.copy()).split())
        return RunFailed(
            f"{self._server} failed: {cause}." + (f" It last printed: {printed}" * bool(printed)),
            way_out("Try it", f'mcp-servers test "{name}"', "mcp-servers", name),
        )

    def _keep_last_lines(self, pipe: int) -> None:
        with open(pipe, encoding="utf-8", errors="replace") as errors:
            while line := errors.readline(4000):
                self._last_lines.append(line)


class Http:
    def __init__(self, server: Server, secrets: dict[str, str]) -> None:
        self._server = server
        self._address = server.address_with(secrets)
        self._headers = server.passed_with(secrets)
        self._status = 0

    @asynccontextmanager
    async def open(self) -> AsyncIterator[TransportStreams]:
        async with (
            httpx2.AsyncClient(
                headers=self._headers,
                timeout=httpx2.Timeout(None, connect=15),
                event_hooks={"response": [self._keep_status]},
            ) as http,
            streamable_http_client(
                self._address, http_client=http, keep_open_on_network_error=True
            ) as streams,
        ):
            yield streams

    async def failure(self, error: BaseException, cause: str) -> RunFailed:
        server, status = self._server, self._status
        outages = TimeoutError | httpx2.NetworkError | httpx2.TimeoutException
        if isinstance(error.__cause__ or error, outages | httpx2.RemoteProtocolError):
            return RunFailed(
                f"{server} cannot be reached: {cause}.", "Check that it is running.", "passing"
            )
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS:
            return RunFailed(f"{server} is unavailable: HTTP {status}.", "Try later.", "passing")
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return RunFailed(f"{server} refused access: HTTP {status}.", "Check its `headers`.")
        return RunFailed(
            f"{server} failed: {cause}.", "Check that its `url` serves MCP over Streamable HTTP."
        )

    async def _keep_status(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self._status = response.status_code
