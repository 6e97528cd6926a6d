"""Read-only access to the folders outside the vault that a job's `projects` names."""

import asyncio
from pathlib import Path

from vault_runner.plugins import Invalid, Plugin, PluginApi, Refused, RunFailed, RunHandle, Tool
from vault_runner.plugins.projects.folder import project_root
from vault_runner.plugins.projects.git import Git
from vault_runner.plugins.projects.tools import ProjectTools


class Projects(Plugin):
    async def load(self, api: PluginApi) -> None:
        self._api = api
        api.add_tool_source(self._tools)

    async def check(self) -> list[str]:
        problems = []
        for name in self._api.vault_settings.options.projects:
            try:
                await asyncio.to_thread(self._root, name)
            except RunFailed as error:
                problems.append(str(error))
        return problems

    async def _tools(self, run: RunHandle) -> list[Tool]:
        registered = self._api.vault_settings.options.projects
        names = [name for name in (run.job.projects if run.job else ()) if name in registered]
        if not (names and run.allows("vault")):
            return []
        roots = {name: await asyncio.to_thread(self._root, name) for name in names}
        return ProjectTools(roots).all()

    def _root(self, name: str) -> Path:
        if refusal := self._api.vault_settings.options.withheld("project", name):
            raise RunFailed(refusal)
        try:
            root = project_root(name, self._api.vault_settings.options.projects[name])
            Git(root).is_in_a_repository()  # fails if git is missing, or distrusts the folder
        except Invalid as error:
            advice = f'Say where it is with `vault-runner projects add "{name}" FOLDER`.'
            raise RunFailed(str(error), advice) from error
        except Refused as error:
            raise RunFailed(f'Project "{name}" cannot be read.', str(error)) from error
        return root
