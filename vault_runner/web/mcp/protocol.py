"""The vault's tools on the MCP SDK, over either transport. Importing this imports the SDK."""

import asyncio
import json
import logging
from typing import Any

import anyio
import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from vault_runner.errors import VaultRunnerError
from vault_runner.host.host import Host
from vault_runner.tools.over_mcp import mcp_reply, mcp_server
from vault_runner.web.mcp.tools import VaultTools

_log = logging.getLogger(__name__)


async def serve_stdio(host: Host, output: int) -> None:
    """Serve MCP until standard input ends. Replies go to the file descriptor `output`."""

    async def serve() -> None:
        server = vault_server(host)
        with open(output, "w", encoding="utf-8", newline="\n") as replies:
            async with stdio_server(stdout=anyio.wrap_file(replies)) as (reading, writing):
                await server.run(reading, writing, server.create_initialization_options())

    # The SDK's wait for a line cannot be cancelled, yet a signal must close the host.
    await asyncio.shield(serve())


def vault_server(host: Host) -> Server[Any]:
    tools = VaultTools(host)

    async def listed() -> list[types.Tool]:
        return [
            types.Tool(
                name=name,
                description=" ".join((tool.__doc__ or "").split()),
                input_schema=tool.model_json_schema(),
                annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
            )
            for name, tool in (await tools.offered()).items()
        ]

    async def call(name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        try:
            result = await tools.call(name, arguments)
        except (VaultRunnerError, OSError) as error:
            return mcp_reply(str(error), True)
        except Exception as error:
            _log.exception("The MCP tool %s failed", name)
            return mcp_reply(f"{name} failed: {type(error).__name__}: {error}", True)
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
        return mcp_reply(text)

    about = f'The Obsidian vault "{host.vault.name}". Paths are from its root.'
    return mcp_server(listed, call, about)
