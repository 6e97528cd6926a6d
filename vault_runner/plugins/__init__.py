"""The plugin API, and the built-ins that are written on it."""

from vault_runner.agent.faults import RunFailed
from vault_runner.errors import Invalid, NotFound, Refused, VaultRunnerError
from vault_runner.plugins.api import HostApi, Plugin, PluginApi, SearchHit
from vault_runner.rows.rows import Row, Rows
from vault_runner.runs.json_views import RunResult, RunView
from vault_runner.runs.services import Event
from vault_runner.settings.jobs import Job
from vault_runner.tools.base import Arguments, Nothing, RunHandle, Tool, ToolContext, tool
from vault_runner.tools.items import SourceItem

__all__ = [
    "Arguments",
    "Event",
    "HostApi",
    "Invalid",
    "Job",
    "NotFound",
    "Nothing",
    "Plugin",
    "PluginApi",
    "Refused",
    "Row",
    "Rows",
    "RunFailed",
    "RunHandle",
    "RunResult",
    "RunView",
    "SearchHit",
    "SourceItem",
    "Tool",
    "ToolContext",
    "VaultRunnerError",
    "tool",
]
