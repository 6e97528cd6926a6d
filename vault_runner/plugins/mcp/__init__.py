"""The tools of other programs, over the Model Context Protocol."""

from vault_runner.plugins.mcp.client import McpClient

__all__ = ["McpClient"]
