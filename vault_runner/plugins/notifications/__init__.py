"""Notices about runs, sent through Apprise."""

import asyncio

from vault_runner.plugins import Event, Plugin, PluginApi, RunHandle, Tool
from vault_runner.plugins.notifications.channels import Channels
from vault_runner.plugins.notifications.message_tool import NAME, message_tool, notices_of
from vault_runner.plugins.notifications.notices import notice_of
from vault_runner.plugins.notifications.outbox import Outbox, problem_of


class Notifications(Plugin):
    async def load(self, api: PluginApi) -> None:
        self._api = api
        Channels.of(api.vault_settings.options)  # faulty settings keep the plugin from loading
        self._outbox = Outbox(api)
        api.on("run_finished", self._announce)
        api.on("alert", self._announce)
        api.on("tick", self._retry)
        api.add_tool_source(self._tools)

    @property
    def _channels(self) -> Channels:
        return Channels.of(self._api.vault_settings.options)

    async def check(self) -> list[str]:
        # A job's failed deliveries reach `doctor` through its card.
        jobs = self._api.vault_settings.jobs
        failed = [problem_of(each) for each in self._outbox.failed if each["job_id"] not in jobs]
        named = [name for job in jobs.values() if job.enabled for name in job.notify.channels]
        names = dict.fromkeys([*self._channels.channels, *self._channels.default, *named])
        unusable = [await asyncio.to_thread(self._channels.problem_with, name) for name in names]
        return [*filter(None, unusable), *dict.fromkeys(failed)]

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
        return [message_tool(job, self._channels.names_for(job))] if is_used else []
