"""Setting up MCP servers for tests, and watching their processes."""

import asyncio
import socket
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil
import uvicorn

from tests.support.processes import until


class StdioServer:
    """`entry` is for `mcpServers`. `kind` is `bare` or `desk`."""

    def __init__(self, folder, kind="bare", *arguments, **keys):
        name = keys.setdefault("name", kind)
        self.log = folder / f"{name}.log"
        script = Path(__file__).with_name(f"mcp_{kind}.py")
        # -P, or this file would be taken for the SDK.
        arguments = ["-P", str(script), str(self.log), *arguments]
        self.entry = {"command": sys.executable, "args": arguments, **keys}

    @property
    def logged(self):
        return self.log.read_text(encoding="utf-8").splitlines() if self.log.exists() else []

    @property
    def alive(self):
        return [int(id) for line in self.logged for id in line.split() if _is_running(int(id))]


def _is_running(id):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(id).status() != psutil.STATUS_ZOMBIE
    return False


async def allow(host, *entries):
    for entry in entries:
        added = await host.mcp_servers.add(entry)
        await host.mcp_servers.consent(added["name"], added["fingerprint"])


@asynccontextmanager
async def on_http(app):
    """Serves an ASGI app on a free port, and gives the address of its /mcp."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        serving = asyncio.create_task(server.serve([listener]))
        await until(lambda: server.started)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            server.should_exit = True
            await serving
