"""One open connection to a server. Importing this imports the SDK."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

import mcp_types as types
from mcp import Client, MCPError
from mcp.client._transport import TransportStreams
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from vault_runner.plugins import Refused, RunFailed
from vault_runner.plugins.mcp.server import Server
from vault_runner.plugins.mcp.transports import Http, Stdio

MAX_TOOLS = 500


class Connection:
    start_seconds = 30.0
    """The least time that a server gets to start and list its tools."""

    def __init__(self, server: Server, secrets: dict[str, str]) -> None:
        self.server = server
        self.secrets = secrets
        self.users = 0
        """Requests in flight."""
        self.has_answered = False
        self._transport = (Stdio if server.command else Http)(server, secrets)
        self._client: Client | None = None
        self._error: BaseException = ConnectionError("the connection was closed")
        self._opened_or_failed = asyncio.Event()
        self._is_closing = False
        self._may_be_cancelled = False
        # The SDK's task groups must be left by the task that entered them, and runs come and go.
        self.task = asyncio.create_task(self._keep_open())
        self.task.add_done_callback(lambda _: self._opened_or_failed.set())
        if not (sdk_log := logging.getLogger("mcp")).hasHandlers():
            sdk_log.addHandler(logging.NullHandler())  # or a server's banner prints a traceback

    @property
    def is_open(self) -> bool:
        return not (self.task.done() or self._is_closing)

    def close(self) -> None:
        """Start closing. `task` is done once the server's processes have ended."""
        if self.is_open and self._may_be_cancelled:
            self.task.cancel()
        self._is_closing = True

    async def tools(self) -> list[types.Tool]:
        """List the server's tools. On failure, close the connection and raise RunFailed."""
        seconds = max(self.start_seconds, self.server.timeout_seconds)
        try:
            async with self._using(seconds) as client:
                tools, cursor = [], None
                for _ in range(MAX_TOOLS):
                    page = await client.list_tools(cursor=cursor)
                    tools += page.tools
                    if len(tools) > MAX_TOOLS:
                        break
                    if not (cursor := page.next_cursor):
                        self.has_answered = True
                        return tools
                raise ValueError(f"it lists over {MAX_TOOLS} tools")
        except Exception as error:
            raise await self._close_with_failure(error) from None

    async def call(self, tool: str, arguments: dict[str, object], as_data: bool = False) -> str:
        """Call a tool and return its result as text, or raise Refused.

        With `as_data`, the text is the JSON of its structured result, if it has one.
        A call is never retried, since one that got no answer may still have taken effect.
        """
        seconds, unsure = self.server.timeout_seconds, "The call may have been carried out."
        try:
            async with self._using(seconds) as client:
                result = await client.call_tool(tool, arguments)
        except TimeoutError:
            raise Refused(
                f"{self.server} did not answer within {seconds:g} seconds. {unsure}"
            ) from None
        except (ConnectionClosedError, SessionNotFoundError, ConnectionError) as error:
            failure = await self._close_with_failure(error)
            raise Refused(f"{failure.cause} {unsure}") from None
        except (MCPError, ValueError, RuntimeError) as error:
            raise Refused(self._without_secrets(f"{self.server} failed: {error}")) from None
        if result.is_error:
            raise Refused(self._without_secrets(_text_of(result)))
        return self._without_secrets(_data_of(result) if as_data else _text_of(result))

    @asynccontextmanager
    async def _using(self, seconds: float) -> AsyncIterator[Client]:
        self.users += 1
        try:
            async with asyncio.timeout(seconds):
                await self._opened_or_failed.wait()
                if self._client is None:
                    raise self._error
                yield self._client
        finally:
            self.users -= 1

    async def _keep_open(self) -> None:
        try:
            async with self._transport.open() as streams:
                if not self._is_closing:
                    await self._talk_over(streams)
        except Exception as error:
            self._error = error
            while isinstance(self._error, BaseExceptionGroup):
                self._error = self._error.exceptions[0]

    async def _talk_over(self, streams: TransportStreams) -> None:
        """Until cancelled, which only this part may be.

        Cancelled while it starts a process, asyncio kills the supervisor alone, and then waits
        for ever on the pipes that the server holds. A cancelled shutdown leaves the server running.
        """
        self._may_be_cancelled = True
        try:
            async with Client(nullcontext(streams), cache=None) as self._client:
                self._opened_or_failed.set()
                await asyncio.Event().wait()
        finally:
            self._client, self._may_be_cancelled = None, False

    async def _close_with_failure(self, error: BaseException) -> RunFailed:
        """Close the connection, and return a RunFailed that explains `error`."""
        self.close()
        if isinstance(error, TimeoutError):
            error, cause = TimeoutError(), "it did not answer in time"
        else:
            cause = str(error.__cause__ or "") or str(error) or type(error).__name__
        failure = await self._transport.failure(error, cause.rstrip("."))
        return RunFailed(self._without_secrets(failure.cause)[:1000], failure.advice, failure.fault)

    def _without_secrets(self, text: str) -> str:
        """`text` with each secret replaced by its `${VARIABLE}`.

        Servers quote their token in errors, and this text goes to models and notes.
        """
        for variable, secret in self.secrets.items():
            if len(secret) >= 8:  # anything shorter would be found in ordinary text
                text = text.replace(secret, f"${{{variable}}}")
        return text


def _data_of(result: types.CallToolResult) -> str:
    data = result.structured_content
    if isinstance(data, dict) and data.keys() == {"result"}:  # the SDKs wrap what is no object
        data = data["result"]
    if isinstance(data, dict | list):
        return json.dumps(data, ensure_ascii=False)
    return _text_of(result) if result.content else "[]"


def _text_of(result: types.CallToolResult) -> str:
    if not result.content and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n".join(map(_block_text, result.content)) or "The tool returned nothing."


def _block_text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
    return f"[The {block.type} is left out: only text can be passed on.]"
