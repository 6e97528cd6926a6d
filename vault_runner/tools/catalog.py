"""Every built-in tool that works on the vault."""

from vault_runner.tools.base import Tool
from vault_runner.tools.read.catalog import READ_TOOLS
from vault_runner.tools.write import WRITE_TOOLS

VAULT_TOOLS: tuple[Tool, ...] = (*READ_TOOLS, *WRITE_TOOLS)
