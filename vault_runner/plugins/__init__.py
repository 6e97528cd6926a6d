"""The plugin API, and the built-ins that are written on it."""

from vault_runner.agent.faults import RunFailed
from vault_runner.plugins.api import HostApi, Plugin, PluginApi, SearchHit
from vault_runner.runs.parts import Event
from vault_runner.runs.views import RunResult, RunView
from vault_runner.tools.base import Arguments, RunHandle, Tool, ToolContext, tool

__all__ = [
    "Arguments",
    "Event",
    "HostApi",
    "Plugin",
    "PluginApi",
    "RunFailed",
    "RunHandle",
    "RunResult",
    "RunView",
    "SearchHit",
    "Tool",
    "ToolContext",
    "tool",
]
