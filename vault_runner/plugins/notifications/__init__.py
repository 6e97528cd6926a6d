"""Notices about runs, sent through Apprise."""

from vault_runner.plugins import Plugin, PluginApi


class Notifications(Plugin):
    async def load(self, api: PluginApi) -> None:
        self._api = api
