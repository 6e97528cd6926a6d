"""The built-in `projects` plugin."""

from vault_runner.plugins import Plugin, PluginApi


class Projects(Plugin):
    async def load(self, api: PluginApi) -> None:
        pass
