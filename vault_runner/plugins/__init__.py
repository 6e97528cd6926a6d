"""The plugin API, and the built-ins that are written on it."""

from vault_runner.agent.faults import RunFailed
from vault_runner.errors import Invalid, NotFound, Refused, VaultRunnerError
from vault_runner.plugins.api import HostApi, Plugin, PluginApi, SearchHit
from vault_runner.plugins.connections import ConnectionKind
from vault_runner.plugins.inputs import Button, Input, Panel, action
from vault_runner.plugins.saved_connections import ConnectionSettings
from vault_runner.rows.rows import Row, Rows
from vault_runner.runs.json_views import RunResult, RunView
from vault_runner.runs.services import Event
from vault_runner.settings.jobs import Job
from vault_runner.tools.base import Arguments, Nothing, RunHandle, Tool, ToolContext, tool
from vault_runner.tools.items import SourceItem

__all__ = [
    "Arguments",
    "Button",
    "ConnectionKind",
    "ConnectionSettings",
    "Event",
    "HostApi",
    "Input",
    "Invalid",
    "Job",
    "NotFound",
    "Nothing",
    "Panel",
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
    "action",
    "tool",
]
