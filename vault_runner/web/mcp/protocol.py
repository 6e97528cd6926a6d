"""The vault's tools on the MCP SDK, over either transport. Importing this imports the SDK."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import anyio
import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp

from vault_runner.errors import VaultRunnerError
from vault_runner.host.host import Host
from vault_runner.web.mcp.tools import VaultTools

_log = logging.getLogger(__name__)


@asynccontextmanager
async def http_app(host: Host) -> AsyncIterator[ASGIApp]:
    """The MCP server as an ASGI app.

    It keeps no sessions, so a client outlasts a restart and holds no stream open.
    """
    manager = StreamableHTTPSessionManager(_server(host), json_response=True, stateless=True)
    async with manager.run():
        yield manager.handle_request


async def serve_stdio(host: Host, output: int) -> None:
    """Serve MCP until standard input ends. Replies go to the file descriptor `output`."""

    async def serve() -> None:
        server = _server(host)
        with open(output, "w", encoding="utf-8", newline="\n") as replies:
            async with stdio_server(stdout=anyio.wrap_file(replies)) as (reading, writing):
                await server.run(reading, writing, server.create_initialization_options())

    # The SDK's wait for a line cannot be cancelled, yet a signal must close the host.
    await asyncio.shield(serve())


def _server(host: Host) -> Server[Any]:
    tools = VaultTools(host)

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=" ".join((tool.__doc__ or "").split()),
                    input_schema=tool.model_json_schema(),
                    annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
                )
                for name, tool in (await tools.offered()).items()
            ]
        )

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await tools.call(call.name, call.arguments or {})
        except (VaultRunnerError, OSError) as error:
            return _reply(str(error), True)
        except Exception as error:
            _log.exception("The MCP tool %s failed", call.name)
            return _reply(f"{call.name} failed: {type(error).__name__}: {error}", True)
        return _reply(result if isinstance(result, str) else json.dumps(result, ensure_ascii=False))

    return Server(
        "vault-runner",
        version=version("vault-runner"),
        instructions=f'The Obsidian vault "{host.vault.name}". Paths are from its root.',
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _reply(text: str, is_error: bool = False) -> types.CallToolResult:
    content = types.TextContent(text=text.encode(errors="replace").decode())
    return types.CallToolResult(content=[content], is_error=is_error)
