"""Notices about runs, sent through Apprise."""

from vault_runner.plugins import Event, Plugin, PluginApi, RunHandle, Tool
from vault_runner.plugins.notifications.channels import Channels
from vault_runner.plugins.notifications.message_tool import NAME, notices_of, notification_tool
from vault_runner.plugins.notifications.notices import notice_of


class Notifications(Plugin):
    connections = (Channels,)

    async def load(self, api: PluginApi) -> None:
        self._channels = Channels(api)
        self._channels.read(api.vault_settings)  # faulty settings keep the plugin from loading
        self._outbox = self._channels.outbox
        api.on("run_finished", self._announce)
        api.on("alert", self._announce)
        api.on("tick", self._retry)
        api.add_tool_source(self._tools)

    async def _announce(self, event: Event) -> None:
        job, run, outcome = event.job, event.run, event.outcome
        notices = notices_of(job.name, outcome.messages) if job and outcome else []
        if (names := self._channels.names_for(job)) and (notice := notice_of(event)):
            notices += [(name, notice) for name in names]
        if notices:
            await self._outbox.post(notices, job.id if job else None, run["id"] if run else None)

    async def _retry(self, _: Event) -> None:
        await self._outbox.send_due()

    async def _tools(self, run: RunHandle) -> list[Tool]:
        if (job := run.job) is None:
            return []
        is_used = job.notify.channels or NAME in (step.tool for step in (*job.steps, *job.then))
        return [notification_tool(job, self._channels.names_for(job))] if is_used else []
