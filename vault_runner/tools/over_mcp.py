"""Tools served on the MCP SDK. Importing this imports the SDK."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp


def mcp_server(
    listed: Callable[[], Awaitable[list[types.Tool]]],
    call: Callable[[str, dict[str, Any]], Awaitable[types.CallToolResult]],
    instructions: str | None = None,
) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await listed())

    async def call_tool(_: object, asked: types.CallToolRequestParams) -> types.CallToolResult:
        return await call(asked.name, asked.arguments or {})

    return Server(
        "vault-runner",
        version=version("vault-runner"),
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


@asynccontextmanager
async def http_app(server: Server[Any]) -> AsyncIterator[ASGIApp]:
    """The server as an ASGI app. The task that enters must also leave.

    It keeps no sessions, so a client outlasts a restart and holds no stream open.
    """
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        yield manager.handle_request


def mcp_reply(text: str, is_error: bool = False) -> types.CallToolResult:
    content = types.TextContent(text=text.encode(errors="replace").decode())
    return types.CallToolResult(content=[content], is_error=is_error)
