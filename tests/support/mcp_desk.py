"""A help desk as an MCP server, on the official SDK: `mcp_desk.py LOG` serves it on stdio."""

import json
import sys
from pathlib import Path

from mcp.server import MCPServer
from mcp_types import ToolAnnotations


def desk(log):
    """Each ticket that it closes is a line of `log`."""
    server = MCPServer("desk", log_level="WARNING")

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def open_tickets() -> str:
        """The tickets that are open."""
        return "7: The printer is jammed"

    @server.tool()
    def close_ticket(number: int) -> str:
        """Close a ticket."""
        with log.open("a", encoding="utf-8") as file:
            file.write(f"closed {number}\n")
        return f"Ticket {number} is closed."

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def queue() -> list[dict[str, int | str]]:
        """Every ticket."""
        return [{"id": 7, "state": "open"}, {"id": 8, "state": "closed"}]

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def board() -> str:
        """Every ticket, as JSON in text."""
        return json.dumps({"tickets": queue()})

    return server


if __name__ == "__main__":
    desk(Path(sys.argv[1])).run()
