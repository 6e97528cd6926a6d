"""A run's tools as an MCP endpoint on loopback. It runs none: it hands each call to the run."""

import asyncio
import base64
import secrets
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import mcp_types as types
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from vault_runner.agent.conversation import ToolCall
from vault_runner.http_server import serving
from vault_runner.tools.base import OfferedTool
from vault_runner.tools.over_mcp import http_app, mcp_reply, mcp_server


class HeldCall(NamedTuple):
    """A call whose request stays open until the run answers it."""

    call: ToolCall
    reply: asyncio.Future[types.CallToolResult]

    def answer(self, text: str, jpegs: Sequence[bytes]) -> None:
        reply = mcp_reply(text)
        for jpeg in jpegs:
            data = base64.b64encode(jpeg).decode()
            reply.content.append(types.ImageContent(data=data, mime_type="image/jpeg"))
        if not self.reply.done():  # the program may have hung up
            self.reply.set_result(reply)


class ToolEndpoint:
    def __init__(self, tools: Sequence[OfferedTool], on_call: Callable[[HeldCall], None]) -> None:
        self.token = secrets.token_urlsafe(32)
        self.was_listed = False
        self._tools = tools
        self._on_call = on_call

    @asynccontextmanager
    async def open(self) -> AsyncIterator[str]:
        """Gives its address. The task that enters must also leave."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            given = dict(scope["headers"]).get(b"authorization", b"")
            if not secrets.compare_digest(given, f"Bearer {self.token}".encode()):
                await Response(status_code=401)(scope, receive, send)
            elif scope["method"] != "POST":  # it has nothing to stream
                await Response(status_code=405)(scope, receive, send)
            else:
                await app(scope, receive, send)

        with socket.create_server(("127.0.0.1", 0)) as listening:
            listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            url = f"http://127.0.0.1:{listening.getsockname()[1]}/mcp"
            server = mcp_server(self._list, self._hold)
            async with http_app(server) as app, serving(guarded, listening):
                yield url

    async def _list(self) -> list[types.Tool]:
        self.was_listed = True
        return [
            types.Tool(name=name, description=description, input_schema=dict(parameters))
            for name, description, parameters in self._tools
        ]

    async def _hold(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        call = ToolCall(f"call_{secrets.token_hex(8)}", name, arguments)
        self._on_call(held := HeldCall(call, asyncio.get_running_loop().create_future()))
        return await held.reply
