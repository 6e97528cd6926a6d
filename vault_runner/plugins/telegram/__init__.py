"""Proposals, questions and results on the phone, and the user's answers from there."""

from vault_runner.plugins import Plugin, PluginApi
from vault_runner.plugins.telegram.bots import TelegramBots
from vault_runner.plugins.telegram.session import BotSession


class Telegram(Plugin):
    connections = (TelegramBots,)

    async def load(self, api: PluginApi) -> None:
        bots = TelegramBots(api)
        valid = [entry.connection for entry in bots.entries if entry.connection]
        for session in (BotSession(bots, settings) for settings in valid):
            api.while_serving(session.run)
            api.on("run_finished", session.hear)
            api.on("tick", session.hear)
