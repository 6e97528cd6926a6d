"""Read-only access to the folders outside the vault that a job's `projects` names."""

import asyncio

from vault_runner.plugins import Plugin, PluginApi, RunHandle, Tool
from vault_runner.plugins.projects.registered import RegisteredProjects
from vault_runner.plugins.projects.tools import ProjectTools


class Projects(Plugin):
    connections = (RegisteredProjects,)

    async def load(self, api: PluginApi) -> None:
        self._projects = RegisteredProjects(api)
        api.add_tool_source(self._tools)

    async def _tools(self, run: RunHandle) -> list[Tool]:
        listed = run.job.projects if run.job else ()
        names = [name for name in listed if name in self._projects.names]
        if not (names and run.allows("vault")):
            return []
        roots = {name: await asyncio.to_thread(self._projects.root, name) for name in names}
        return ProjectTools(roots).all()
