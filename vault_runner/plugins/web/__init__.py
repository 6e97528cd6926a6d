"""The built-in `web` plugin."""

from vault_runner.plugins import Plugin, PluginApi


class Web(Plugin):
    async def load(self, api: PluginApi) -> None:
        pass
